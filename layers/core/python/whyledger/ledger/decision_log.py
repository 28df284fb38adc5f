"""A decision's steps in the project's ledger, and what it said and whether it held at any time."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import date, datetime
from typing import Any, Literal
from uuid import UUID

from pydantic import Field

from whyledger.db.database import Tx
from whyledger.deferred import DeferredModel
from whyledger.ledger import decisions, project_ledger
from whyledger.ledger.decisions import Decision, DecisionRef, Status
from whyledger.ledger.project_ledger import Details, Step
from whyledger.projects.access import Access

Action = Literal["recorded", "replaced", "amended", "retracted", "undone", "restored", "kept"]

_WORDING = {"summary", "reasoning", "scope"}
_STATUS_AFTER: dict[str, Status] = {
    "recorded": "active",
    "replaced": "superseded",
    "retracted": "retracted",
    "undone": "undone",
    "restored": "active",
}


EXPLAINED = "explained"
"""A step that gives a retraction or a keep its reason later. It is read as part of that step."""


class LogItem(DeferredModel):
    at: datetime
    by: str
    by_name: str
    action: Action
    summary: str = Field(description="The decision's wording after this step.")
    reasoning: str | None = Field(description="This step's own reason.")
    replaced_by: DecisionRef | None = None
    beside: list[DecisionRef] = Field([], description="Those that it was kept in spite of.")
    changed: list[str] = Field([], description="The fields that an amendment changed.")
    scope: str = Field("general", description="This and the rest: as they were after this step.")
    tags: list[str] = []
    depends_on: list[UUID] = []
    revisit_on: date | None = None
    outcome: str | None = None


def steps(tx: Tx, access: Access, decision_id: UUID) -> list[Step]:
    return explained(project_ledger.steps_of(tx, access, [decision_id]))


def explained(taken: Iterable[Step]) -> list[Step]:
    """The steps, with each reason that was given later in its own step."""
    found: dict[UUID, Step] = {}
    for step in taken:
        if step.action == EXPLAINED:
            found[step.related_entries[0]].reasoning = step.reasoning
        else:
            found[step.entry_id] = step
    return list(found.values())


def moves(of_decision: Sequence[Step]) -> list[Step]:
    """The steps that put a decision in force or took it out."""
    return [step for step in of_decision if step.action in _STATUS_AFTER]


def details_after(of_decision: Sequence[Step]) -> Details:
    given = [step.details.given() for step in of_decision if step.details]
    return Details.model_validate({name: value for each in given for name, value in each.items()})


def wordings(of_decision: Sequence[Step]) -> list[Step]:
    """The steps that worded a decision: its versions, from the first."""
    return [step for step in of_decision if step.action in ("recorded", "amended")]


def was_last_retracted(tx: Tx, access: Access, decision_id: UUID) -> bool:
    """Whether its latest retraction, restored or not, is what an undo is about."""
    taken = [step.action for step in steps(tx, access, decision_id)]
    return next((x for x in reversed(taken) if x in ("retracted", "undone")), None) == "retracted"


def log(tx: Tx, access: Access, decision_id: UUID) -> list[LogItem]:
    taken = steps(tx, access, decision_id)
    related = {x for step in taken for x in step.related_entries}
    return items(taken, {x.decision_id: x for x in decisions.by_ids(tx, access, related)})


def items(taken: Sequence[Step], known: Mapping[UUID, Decision]) -> list[LogItem]:
    """The log of one decision, from its steps and the decisions that they name."""
    found: list[LogItem] = []
    before: dict[str, Any] = {}
    for step in taken:
        wording = step.model_dump(include=_WORDING) if wordings([step]) else {}
        after = before | wording | (step.details.given() if step.details else {})
        related = [known[each] for each in step.related_entries if each in known]
        successor = related[0] if related and step.action == "replaced" else None
        # A replacement's reason is looked up, so that erasing the successor takes it from here too.
        reason = step.reasoning or (successor.reasoning if successor else None)
        changed = [name for name in after if after[name] != before.get(name)]
        found.append(
            LogItem(
                **after | {"reasoning": reason},
                at=step.timestamp,
                by=step.acted_by,
                by_name=step.acted_by_name,
                action=step.action,
                replaced_by=successor and DecisionRef(**vars(successor)),
                beside=[DecisionRef(**vars(x)) for x in related if step.action == "kept"],
                changed=changed if step.action == "amended" else [],
            )
        )
        before = after
    return found


def as_of(
    tx: Tx, accesses: Sequence[Access], today: Sequence[Decision], moment: datetime
) -> list[Decision]:
    """The decisions in the wording and the status that they had at `moment`."""
    until_then: defaultdict[UUID, list[Step]] = defaultdict(list)
    for access in accesses:
        if ids := [each.decision_id for each in today if each.project_id == access.project_id]:
            for step in explained(project_ledger.steps_of(tx, access, ids)):
                if step.effective_at <= moment:
                    until_then[step.subject_id].append(step)
    then = {each.decision_id: _after(each, until_then[each.decision_id]) for each in today}
    for each in then.values():
        if each.status == "superseded" and not each.ended_because:
            successor = then.get(each.superseded_by or each.decision_id)
            each.ended_because = successor.reasoning if successor else None
    return list(then.values())


def _after(decision: Decision, taken: Sequence[Step]) -> Decision:
    versions = wordings(taken)
    last = moves(taken)[-1]
    status = _STATUS_AFTER[last.action]
    return decision.model_copy(
        update={
            **versions[-1].model_dump(include=_WORDING),
            **vars(details_after(taken)),
            "revisit_due": False,
            "ended_because": None if status == "active" else last.reasoning,
            "version": len(versions),
            "status": status,
            "superseded_by": None if status == "active" else next(iter(last.related_entries), None),
            "ended_at": None if status == "active" else last.effective_at,
        }
    )
