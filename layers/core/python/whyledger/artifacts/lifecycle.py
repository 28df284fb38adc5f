"""Which moves each status allows."""

from dataclasses import dataclass
from typing import Literal

from whyledger.errors import Conflict, with_details
from whyledger.projects.access import Access, Role

Status = Literal[
    "draft",
    "review",
    "revision_requested",
    "revising",
    "approved",
    "rejected",
    "publishing",
    "published",
    "publish_failed",
]
Move = Literal[
    "approve",
    "request_revision",
    "reject",
    "edit",
    "publish",
    "start_revising",
    "finish_writing",
    "fail_writing",
    "finish_publishing",
    "fail_publishing",
]
FAILED_DRAFT = "a draft that failed"
_STANDING = {
    "draft": "is still being written",
    FAILED_DRAFT: "could not be drafted",
    "review": "is waiting for approval",
    "revision_requested": "is being revised",
    "revising": "is being revised",
    "approved": "has been approved",
    "rejected": "has been rejected",
    "publishing": "is being published",
    "published": "is published",
    "publish_failed": "is approved, but its publishing stopped",
}


@dataclass(frozen=True)
class Rule:
    sources: tuple[str, ...]
    target: Status
    by_pm: str | None = None
    """How a refusal names the move. Moves without it are the workflows'."""
    role: Role = "editor"


_AT_REST = ("review", "approved", "published", "publish_failed", "rejected", FAILED_DRAFT)
RULES: dict[Move, Rule] = {
    "approve": Rule(("review",), "approved", "approved", "reviewer"),
    "request_revision": Rule(_AT_REST, "revision_requested", "sent for revision", "reviewer"),
    "reject": Rule(("review", FAILED_DRAFT), "rejected", "rejected", "reviewer"),
    "edit": Rule(_AT_REST, "review", "edited"),
    "publish": Rule(("approved", "publish_failed"), "publishing", "published"),
    "start_revising": Rule(("revision_requested",), "revising"),
    "finish_writing": Rule(("draft", "revising"), "review"),
    "fail_writing": Rule(("draft", "revising"), "review"),
    "finish_publishing": Rule(("publishing",), "published"),
    "fail_publishing": Rule(("publishing",), "publish_failed"),
}


def stage_of(status: Status, error: str | None) -> str:
    return FAILED_DRAFT if status == "draft" and error else status


def is_busy(stage: str) -> bool:
    return stage not in _AT_REST


def after(move: Move, stage: str, version: int) -> Status:
    """The status that `move` leads to, or a Conflict that says when it is allowed."""
    rule = RULES[move]
    if stage not in rule.sources:
        moved = rule.by_pm or "moved on"
        way_on = " Try again when that is done." * is_busy(stage)
        raise Conflict(
            with_details(
                f"This document {_STANDING[stage]}, so it cannot be {moved} now.{way_on}",
                f"Its status is {stage}. It can be {moved} only from: {', '.join(rule.sources)}.",
            )
        )
    # With no text there is nothing to review.
    return "draft" if move == "fail_writing" and version == 0 else rule.target


def open_to(access: Access, stage: str) -> list[Move]:
    return [
        move
        for move, rule in RULES.items()
        if rule.by_pm and stage in rule.sources and access.allows(rule.role)
    ]
