"""A decision's steps in the project's ledger, and what it said and whether it held at any time."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from typing import Literal
from uuid import UUID

from pydantic import Field

from whyledger.db.database import Tx
from whyledger.deferred import DeferredModel
from whyledger.ledger import decisions, project_ledger
from whyledger.ledger.decisions import Decision, DecisionRef, Status
from whyledger.ledger.project_ledger import Step
from whyledger.projects.access import Access

Action = Literal["recorded", "replaced", "amended", "retracted", "undone", "restored"]

_STATUS_AFTER: dict[str, Status] = {
    "recorded": "active",
    "replaced": "superseded",
    "retracted": "retracted",
    "undone": "undone",
    "restored": "active",
}


class LogItem(DeferredModel):
    at: datetime
    by: str
    action: Action
    summary: str = Field(description="The decision's wording after this step.")
    reasoning: str | None = Field(description="This step's own reason.")
    replaced_by: DecisionRef | None = None


def steps(tx: Tx, access: Access, decision_id: UUID) -> list[Step]:
    return project_ledger.steps_of(tx, access, [decision_id])


def wordings(of_decision: Sequence[Step]) -> list[Step]:
    """The steps that worded a decision: its versions, from the first."""
    return [step for step in of_decision if step.action in ("recorded", "amended")]


def was_last_retracted(tx: Tx, access: Access, decision_id: UUID) -> bool:
    """Whether its latest retraction, restored or not, is what an undo is about."""
    taken = [step.action for step in steps(tx, access, decision_id)]
    return next((x for x in reversed(taken) if x in ("retracted", "undone")), None) == "retracted"


def log(tx: Tx, access: Access, decision_id: UUID) -> list[LogItem]:
    items, summary = [], ""
    for step in steps(tx, access, decision_id):
        summary = step.summary if wordings([step]) else summary
        related = step.related_entries if step.action == "replaced" else []
        # A replacement's reason is looked up, so that erasing the successor takes it from here too.
        successor = next(iter(decisions.by_ids(tx, access, related)), None) if related else None
        items.append(
            LogItem(
                at=step.timestamp,
                by=step.acted_by,
                action=step.action,
                summary=summary,
                reasoning=step.reasoning or (successor.reasoning if successor else None),
                replaced_by=successor and DecisionRef(**vars(successor)),
            )
        )
    return items


def as_of(
    tx: Tx, accesses: Sequence[Access], today: Sequence[Decision], moment: datetime
) -> list[Decision]:
    """The decisions in the wording and the status that they had at `moment`."""
    until_then: defaultdict[UUID, list[Step]] = defaultdict(list)
    for access in accesses:
        if ids := [each.decision_id for each in today if each.project_id == access.project_id]:
            for step in project_ledger.steps_of(tx, access, ids):
                if step.effective_at <= moment:
                    until_then[step.subject_id].append(step)
    return [_after(each, until_then[each.decision_id]) for each in today]


def _after(decision: Decision, taken: Sequence[Step]) -> Decision:
    versions = wordings(taken)
    last = next(step for step in reversed(taken) if step.action in _STATUS_AFTER)
    status = _STATUS_AFTER[last.action]
    return decision.model_copy(
        update={
            **versions[-1].model_dump(include={"summary", "reasoning", "scope"}),
            "version": len(versions),
            "status": status,
            "superseded_by": None if status == "active" else next(iter(last.related_entries), None),
            "ended_at": None if status == "active" else last.effective_at,
        }
    )
