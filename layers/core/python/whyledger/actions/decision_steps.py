"""The steps that every change of a decision is made of: checked, logged and shown."""

from collections.abc import Mapping
from datetime import date, datetime
from uuid import UUID

from whyledger.artifacts import basis
from whyledger.db.database import Tx
from whyledger.errors import Conflict, Invalid, require_version
from whyledger.ledger import decision_log, decisions, project_ledger, quotes
from whyledger.ledger.decision_log import Action
from whyledger.ledger.decisions import Decision
from whyledger.ledger.events import DecisionEvent, StaleEvent
from whyledger.ledger.parts import join, phrase
from whyledger.ledger.project_ledger import Change, Details, NewStep, Step
from whyledger.projects import projects
from whyledger.projects.access import Access


def get(change: Change, decision_id: UUID) -> Decision:
    return decisions.get(change.tx, change.access, decision_id)


def in_force(change: Change, decision_id: UUID) -> Decision:
    tx, access = change.tx, change.access
    found = decisions.by_ids(tx, access, [decision_id])
    if not found:
        other = decisions.access_to(tx, access.user_id, decision_id)
        raise Invalid(f"{decisions.get(tx, other, decision_id).ref} belongs to another project.")
    decision = found[0]
    if decision.status != "active":
        now = decisions.successor(tx, access, decision_id)
        instead = f"; {now.ref} is in force in its place" if now else ""
        by = project_ledger.last_actor(tx, access, decision_id, ("replaced", "retracted", "undone"))
        raise Conflict(
            f"{decision.ref} is already {decision.status}{instead}."
            + (f" {by} did that." if by else ""),
            code="not_in_force",
            changed_by_name=by,
        )
    return decision


def require_seen(tx: Tx, access: Access, decision_id: UUID, version: int | None) -> None:
    """Lock the project, and refuse if the decision was amended after `version`."""
    projects.lock(tx, access.project_id)
    stored = decisions.get(tx, access, decision_id)
    by = project_ledger.last_actor(tx, access, decision_id, ("recorded", "amended"))
    require_version(stored.ref, version, stored.version, by)


def reopen(change: Change, decision: Decision, reasoning: str | None) -> Step:
    """It comes back with the day to revisit that it had, and not that of its deferral."""
    taken = decision_log.steps(change.tx, change.access, decision.decision_id)
    before = taken[: taken.index(decision_log.moves(taken)[-1])]
    day = new_day(decision, decision_log.details_after(before).revisit_on)
    step = log(change, decision, "restored", reasoning, changed=day)
    decisions.reopen(change, step)
    decisions.set_details(change, decision, step)
    return step


def supersede(
    change: Change, old: Decision, new: Decision, at: datetime | None, reasoning: str | None = None
) -> None:
    step = log(change, old, "replaced", reasoning, related=[new.decision_id], at=at)
    decisions.close(change, step, "superseded", new.decision_id)
    report_stale(change, old, f"was replaced by {new.ref}")


def log(
    change: Change,
    decision: Decision,
    action: Action,
    reasoning: str | None,
    *,
    related: list[UUID] | None = None,
    at: datetime | None = None,
    changed: Mapping[str, object] | None = None,
) -> Step:
    step = NewStep(
        subject_id=decision.decision_id,
        action=action,
        effective_at=at,
        entry_type=decision.kind,
        summary=f"{action.capitalize()} {decision.ref}",
        reasoning=reason(reasoning),
        related_entries=related or [],
        details=details(changed or {}),
    )
    show(change, decision, action)
    return change.log(step, decision.session_id)


def explain(change: Change, old: Decision, bare: Step, reasoning: str | None) -> Step:
    step = NewStep(
        subject_id=old.decision_id,
        action=decision_log.EXPLAINED,
        entry_type="user_clarification",
        summary=f"Gave the reason why {old.ref} was {bare.action}",
        reasoning=reason(reasoning),
        related_entries=[bare.entry_id],
    )
    show(change, old, "amended")
    return change.log(step, old.session_id)


def show(change: Change, decision: Decision, action: Action) -> None:
    event = DecisionEvent(change=action, decision_id=decision.decision_id, ref=decision.ref)
    change.show(event, decision.session_id)


def report_stale(change: Change, old: Decision, how: str) -> None:
    if stale := basis.made_stale_by(change.tx, change.access, old.decision_id):
        titles = join((phrase("“{}”", quotes.title(artifact)) for artifact in stale), ", ")
        event = StaleEvent.of(
            text=phrase(
                f"{old.ref} {how}. Now stale, because it rests on {old.ref}: {{}}.", titles
            ),
            decision_id=old.decision_id,
            artifact_ids=[artifact.artifact_id for artifact in stale],
        )
        if change.actor.turn_id:
            change.show(event)
        else:
            change.announce(event, old.session_id)


def details(fields: Mapping[str, object]) -> Details | None:
    given = Details.model_validate(fields) if fields else None
    return given if given and given.model_fields_set else None


def new_day(old: Decision, day: date | None) -> dict[str, date | None]:
    return {"revisit_on": day} if day != old.revisit_on else {}


def reason(text: str | None) -> str | None:
    return (text or "").strip() or None
