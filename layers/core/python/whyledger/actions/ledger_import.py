"""Exported decision records become a project's ledger again, with their references and history."""

from collections import Counter
from collections.abc import Mapping, Sequence
from graphlib import CycleError, TopologicalSorter
from uuid import UUID

from whyledger.actions import decision_steps as steps
from whyledger.actions import decisions as actions
from whyledger.actions.amendments import Amendment, amend
from whyledger.actions.decisions import NewDecision
from whyledger.answers import decision_records
from whyledger.db.database import Tx
from whyledger.errors import Conflict, Invalid
from whyledger.ledger import decisions
from whyledger.ledger.project_ledger import Actor, Change
from whyledger.projects import projects
from whyledger.projects.access import Access
from whyledger.sources.labelled.madr import Exported

_RECORDED = {"summary", "kind", "reasoning", "scope", "tags", "rejected_options"}
_RECORDED |= {"decided_at", "decided_by", "revisit_on", "outcome"}


def restore(tx: Tx, access: Access, records: Sequence[Exported]) -> bool:
    """Into a project with no decisions. False if it has exactly these already."""
    access.require("editor")
    projects.lock(tx, access.project_id)
    records = sorted(records, key=lambda each: each.number)
    _check(records)
    if last := projects.last_number(tx, access, "decision_num"):
        there = decisions.by_numbers(tx, access, range(1, last + 1))
        if [record for record, _ in decision_records.exported(there, access.user_id)] == records:
            return False
        raise Conflict(
            f"{access.project} has other decisions, so the references would clash. Name a new "
            "project, or import without --as to get these as proposals."
        )
    actor, ids = Actor(access), dict[int, UUID]()
    for each in records:
        for _ in range(max(ids, default=0) + 1, each.number):  # undone or erased, so never reused
            projects.next_number(tx, access, "decision_num")
        new = NewDecision(**each.model_dump(include=_RECORDED))
        ids[each.number] = actions.record(tx, actor, new, imported=True).decision_id
    for each in records:
        if each.depends_on:
            rests_on = Amendment(depends_on=[ids[number] for number in each.depends_on])
            amend(tx, actor, ids[each.number], rests_on)
    for each in _oldest_first(records):
        _end(Change.begin(tx, actor), each, ids)
    return True


def _check(records: Sequence[Exported]) -> None:
    counts = Counter(each.number for each in records)
    for each in records:
        if counts[each.number] > 1:
            raise Invalid(f"Two of the files are {each.ref}. Give one project's folder alone.")
        for number in filter(None, [each.successor, *each.depends_on]):
            if number not in counts:
                raise Invalid(f"{each.ref} names D-{number}, whose file is missing.")


def _oldest_first(records: Sequence[Exported]) -> list[Exported]:
    """Those that have ended, each before the one that replaced it."""
    ended = {each.number: each for each in records if each.status != "active"}
    order = TopologicalSorter[int](dict.fromkeys(ended, ()))
    for each in ended.values():
        if each.successor:
            order.add(each.successor, each.number)
    try:
        return [ended[number] for number in order.static_order() if number in ended]
    except CycleError as error:
        raise Invalid(f"D-{error.args[1][0]} is superseded by itself, in a circle.") from None


def _end(change: Change, record: Exported, ids: Mapping[int, UUID]) -> None:
    old = steps.get(change, ids[record.number])
    if record.successor:
        new = steps.get(change, ids[record.successor])
        own_reason = None if record.ended_because == new.reasoning else record.ended_because
        steps.supersede(change, old, new, record.ended_at, own_reason)
    else:
        step = steps.log(change, old, "retracted", record.ended_because, at=record.ended_at)
        decisions.close(change, step, "retracted")
