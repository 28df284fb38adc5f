"""Asking members to review a version, and saying whose approval a project needs."""

from uuid import UUID

from pydantic import Field

from whyledger.artifacts import review_requests
from whyledger.artifacts.approvers import Approvers
from whyledger.artifacts.changes import LockedArtifact
from whyledger.artifacts.store import ArtifactRow
from whyledger.db.database import Tx
from whyledger.deferred import DeferredModel
from whyledger.errors import Invalid
from whyledger.ledger.project_ledger import Actor, Change, NewStep
from whyledger.limits import Text, Title
from whyledger.projects import review_rules
from whyledger.projects.review_rules import ReviewRules


class NewRequest(DeferredModel):
    reviewers: list[Title] = Field(min_length=1, max_length=50, description="Their `user_id`s.")
    version: int | None = Field(None, description="Needed once there is more than one.")
    note: Text | None = None


def ask(tx: Tx, actor: Actor, artifact_id: UUID, new: NewRequest) -> ArtifactRow:
    locked = LockedArtifact.by_pm(tx, actor, artifact_id)
    row = locked.artifact
    row.require_seen(new.version)
    locked.require("approve")
    awaited = Approvers.of(tx, row).awaited
    for reviewer in new.reviewers:
        name = review_rules.require_reviewer(tx, actor.access, reviewer, "reviewers")
        if reviewer == actor.access.user_id:
            raise Invalid("reviewers: name someone other than yourself.")
        if reviewer not in awaited:
            raise Invalid(f"reviewers: {name} is an author of this version; ask someone else.")
    note = (new.note or "").strip() or None
    if sum(review_requests.ask(tx, row, reviewer, note) for reviewer in new.reviewers):
        locked.note("review_requested")
    return row


def withdraw(tx: Tx, actor: Actor, artifact_id: UUID, reviewer: str) -> ArtifactRow:
    """A reviewer may decline their own."""
    is_own = reviewer == actor.access.user_id
    locked = LockedArtifact.by_pm(tx, actor, artifact_id, role="reviewer" if is_own else "editor")
    review_requests.withdraw(tx, locked.artifact, reviewer)
    return locked.artifact


def set_rules(tx: Tx, actor: Actor, rules: ReviewRules) -> None:
    """All members see the change, so that the rule cannot be lifted for one approval unnoticed."""
    change = Change.begin(tx, actor, "owner")
    if rules != review_rules.get(tx, actor.access):
        review_rules.save(tx, actor.access, rules)
        change.log(
            NewStep(
                subject_id=actor.access.project_id,
                action="required" if rules.approval_by_other else "lifted",
                entry_type="user_clarification",
                summary="Approval by someone other than the author",
            )
        )
