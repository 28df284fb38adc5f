"""Briefs for the writers, and what the ledger would make of their answers."""

from datetime import UTC, datetime
from uuid import UUID

from whyledger.agents.children.writers.writer import write
from whyledger.artifacts.basis import DecisionState
from whyledger.artifacts.ties import EarlierVersion, Ties, WriterRun
from whyledger.delegation.briefs import (
    Change,
    DecisionBrief,
    Replaced,
    Revision,
    Source,
    WritingBrief,
)
from whyledger.documents.outline import outline
from whyledger.publishing.items import render
from whyledger.settings import Settings


def decision(number, summary, reasoning=None, kind="decision", **fields):
    day = datetime(2026, 3, number % 28 + 1, tzinfo=UTC)
    return DecisionBrief(
        ref=f"D-{number}", kind=kind, summary=summary, reasoning=reasoning, decided_at=day, **fields
    )


PUSH = decision(1, "Send push alerts", "Most users are on phones", rejected_options=["SMS"])
NO_EMAIL = decision(2, "No email in v1", "Deliverability takes a quarter")
CAP = decision(3, "At most five alerts a day", kind="constraint")
LAUNCH = decision(4, "Launch in June", "The conference", scope="timeline")
EMAIL = decision(
    5,
    "Ship email in v1",
    "Sales needs it",
    replaces=[Replaced(ref="D-2", summary="No email in v1")],
)
BEFORE = [PUSH, NO_EMAIL, CAP, LAUNCH]
AFTER = [PUSH, CAP, LAUNCH, EMAIL]
REPLACED = Change(ref="D-2", summary="No email in v1", replaced_by="D-5")
RETRACTED = Change(ref="D-2", summary="No email in v1")


def brief(kind="prd", decisions=BEFORE, **fields):
    return WritingBrief(
        artifact_type=kind, title="Alerts", project="Mobile", decisions=decisions, **fields
    )


def revising(content, kind="prd", decisions=BEFORE, written=None, **fields):
    """`written` is the writer's own last version: any other line of `content` is the PM's."""
    ours = {line.strip() for line in (content if written is None else written).splitlines()}
    typed = [line.strip() for line in content.splitlines() if line.strip() not in ours]
    return brief(kind, decisions, revision=Revision(content=content, typed_lines=typed, **fields))


def written(request):
    return write(Settings(), request).content


def stories_from(prd, **fields):
    return written(
        brief("user_stories", sources=[Source(title="", text=prd, kind="prd")], **fields)
    )


def issues(content):
    found = outline("user_stories", "jira", "Alerts", content, None)
    return render("user_stories", "jira", "Alerts", content, found).items


def rests_on(content, kind="prd", *, replaced=True):
    """The numbers of the decisions that the text rests on, once D-2 has changed."""
    target = "jira" if kind == "user_stories" else "confluence"
    states = {
        n: DecisionState(
            decision_id=UUID(int=n),
            number=n,
            summary="",
            status="superseded" if n == 2 else "active",
            successor=5 if n == 2 and replaced else None,
            version=1,
            summary_version=1,
            changed_in=1,
        )
        for n in range(1, 10)
    }
    places = outline(kind, target, "Alerts", content, None).places
    ties = Ties(places, frozenset(), states, EarlierVersion(), WriterRun({}, True), "Mobile", [])
    return {tie.decision_id.int for tie in ties.all()}
