"""Recording and changing decisions. Only the PM changes one; a model can propose it."""

from collections.abc import Mapping
from datetime import date, datetime, timedelta
from itertools import pairwise
from typing import Any
from uuid import UUID, uuid4

from pydantic import Field

from whyledger import limits
from whyledger.actions import decision_links
from whyledger.actions.decision_links import MOST_LINKS, Keep
from whyledger.artifacts import basis
from whyledger.db.database import Tx
from whyledger.deferred import DeferredModel
from whyledger.errors import Conflict, Invalid
from whyledger.ledger import decision_log, decisions, links, quotes, scopes
from whyledger.ledger.decision_log import Action
from whyledger.ledger.decisions import Decision, Kind
from whyledger.ledger.entries import Options
from whyledger.ledger.events import DecisionEvent, StaleEvent
from whyledger.ledger.parts import join, phrase
from whyledger.ledger.project_ledger import Actor, Change, Details, NewStep, Step
from whyledger.ledger.scopes import Scope
from whyledger.ledger.tags import Tags
from whyledger.limits import Summary, Text, Title
from whyledger.moments import Day, Past
from whyledger.projects import projects


class NewDecision(DeferredModel):
    summary: Summary
    kind: Kind = "decision"
    reasoning: Text | None = None
    scope: Scope | None = None
    supersedes: UUID | None = None
    rejected_options: list[Summary] | None = Field(None, max_length=limits.REJECTED_OPTIONS)
    decided_at: Past | None = None
    decided_by: Title | None = Field(None, description="A name.")
    tags: Tags | None = Field(None, description="By default, those of what it supersedes.")
    depends_on: list[UUID] | None = Field(None, max_length=MOST_LINKS)
    revisit_on: Day | None = None
    outcome: Text | None = None


class Amendment(DeferredModel):
    """What is left out stays as it is. A blank reason removes the reason."""

    summary: Summary | None = None
    reasoning: Text | None = None
    scope: Scope | None = None
    tags: Tags | None = None
    depends_on: list[UUID] | None = Field(
        None, max_length=MOST_LINKS, description="Those that its reason names stay linked."
    )
    revisit_on: Day | None = Field(None, description="Null removes it.")
    outcome: Text | None = Field(None, description="Null or blank removes it.")

    def given(self) -> dict[str, Any]:
        named = self.model_dump(include=set(Amendment.model_fields), exclude_unset=True)
        return {
            name: _reason(value) if name in ("reasoning", "outcome") else value
            for name, value in named.items()
            if value is not None or name in ("revisit_on", "outcome")
        }


_OPEN_AFTER_ENDING = {"scope", "tags", "revisit_on", "outcome"}


def record(tx: Tx, actor: Actor, new: NewDecision, *, imported: bool = False) -> Decision:
    """An `imported` reason was written elsewhere, so its `D-7` may not be this project's."""
    change, decision_id = Change.begin(tx, actor), uuid4()
    old = _in_force(change, new.supersedes) if new.supersedes else None
    presented = list(dict.fromkeys([*(new.rejected_options or ()), new.summary]))
    rejected = [each for each in presented if each != new.summary]
    linked = decision_links.for_new(
        tx,
        actor.access,
        decision_id,
        new.depends_on or (),
        None if imported else new.reasoning,
        old,
    )
    # A change that does not say otherwise has the kind, scope and tags of what it replaces.
    details = {
        "tags": old.tags if old and new.tags is None else new.tags,
        "depends_on": [each.other_id for each in linked],
        "revisit_on": new.revisit_on,
        "outcome": _reason(new.outcome),
    }
    step = change.log(
        NewStep(
            entry_id=decision_id,
            subject_id=decision_id,
            action="recorded",
            effective_at=_not_before(change, old, new.decided_at),
            entry_type=old.kind if old and "kind" not in new.model_fields_set else new.kind,
            scope=new.scope or (old.scope if old else scopes.GENERAL),
            summary=new.summary,
            reasoning=_reason(new.reasoning),
            raw_options=Options(presented=presented, selected=new.summary) if rejected else None,
            related_entries=[old.decision_id] if old else [],
            details=_details({name: value for name, value in details.items() if value}),
        )
    )
    decision = decisions.insert(change, step, new.decided_by, rejected)
    links.save(tx, actor.access, linked)
    change.name_session(new.summary)
    _show(change, decision, "recorded")
    if old is None:
        return decision
    _supersede(change, old, decision, decision.decided_at)
    return _get(change, decision_id)


def replace(
    tx: Tx, actor: Actor, decision_id: UUID, old_id: UUID, reasoning: str | None = None
) -> Decision:
    """Have a decision that is already recorded replace another."""
    change = Change.begin(tx, actor)
    new = _in_force(change, decision_id)
    if decision_id == old_id:
        raise Invalid("A decision cannot replace itself.")
    if all(each.decision_id != old_id for each in new.replaces):
        old = _in_force(change, old_id)
        at = new.decided_at if new.decided_at >= _held_since(change, old) else None
        _supersede(change, old, new, at, reasoning)
    return _get(change, decision_id)


def retract(
    tx: Tx,
    actor: Actor,
    decision_id: UUID,
    reasoning: str | None = None,
    revisit_on: date | None = None,
) -> Decision:
    """With a day, it is deferred. Asked again, it only adds a reason or a day that was missing."""
    change = Change.begin(tx, actor)
    old = _get(change, decision_id)
    if old.status != "retracted":
        _in_force(change, decision_id)
        step = _step(change, old, "retracted", reasoning, details=_new_day(old, revisit_on))
        decisions.close(change, step, "retracted")
        decisions.set_details(change, old, step)
        _report_stale(change, old, "was deferred" if revisit_on else "was retracted")
        return _get(change, decision_id)
    if _reason(reasoning) and not old.ended_because:
        ending = decision_log.moves(decision_log.steps(tx, actor.access, decision_id))[-1]
        decisions.explain_ending(change, _explain(change, old, ending, reasoning))
    if revisit_on and not old.revisit_on:
        return amend(tx, actor, decision_id, Amendment(revisit_on=revisit_on))
    return _get(change, decision_id)


def keep(tx: Tx, actor: Actor, decision_id: UUID, answer: Keep) -> Decision:
    """It still holds, though these changed or resemble it. Asked again, it only adds a reason."""
    change = Change.begin(tx, actor)
    old = _in_force(change, decision_id)
    others = list(dict.fromkeys(answer.decision_ids))
    if not decision_links.keep(tx, actor.access, old, answer):
        taken = decision_log.steps(tx, actor.access, decision_id)
        kept = [x for x in taken if x.action == "kept" and set(others) & set(x.related_entries)]
        if kept and not kept[-1].reasoning and _reason(answer.reasoning):
            _explain(change, old, kept[-1], answer.reasoning)
            decisions.touch(change, decision_id)
        return old
    new = _get(change, decision_id)
    moved = {"depends_on": new.depends_on} if new.depends_on != old.depends_on else {}
    _step(change, old, "kept", answer.reasoning, related=others, details=moved)
    decisions.touch(change, decision_id)
    return new


def undo(tx: Tx, actor: Actor, decision_id: UUID, reasoning: str | None = None) -> Decision:
    """Take back its latest recording or retraction, unless that has been done."""
    projects.lock(tx, actor.access.project_id)
    action = restore if decision_log.was_last_retracted(tx, actor.access, decision_id) else withdraw
    return action(tx, actor, decision_id, reasoning)


def withdraw(tx: Tx, actor: Actor, decision_id: UUID, reasoning: str | None = None) -> Decision:
    """Take back its recording, which puts what it replaced back in force."""
    change = Change.begin(tx, actor)
    if _get(change, decision_id).status != "undone":
        decision = _in_force(change, decision_id)
        back = [old.decision_id for old in decision.replaces]
        for old in decisions.by_ids(tx, change.access, back):
            _reopen(change, old, None)
        step = _step(change, decision, "undone", reasoning, related=back)
        decisions.close(change, step, "undone", next(iter(back), None))
        _report_stale(change, decision, "was undone")
    return _get(change, decision_id)


def restore(tx: Tx, actor: Actor, decision_id: UUID, reasoning: str | None = None) -> Decision:
    """Put it back in force, again in place of what it replaced, unless another holds by now."""
    change = Change.begin(tx, actor)
    decision = _get(change, decision_id)
    is_replaced = decision.status == "superseded" and decisions.successor(
        tx, change.access, decision_id
    )
    if decision.status in ("active", "erased") or is_replaced:
        return _in_force(change, decision_id)
    taken = decision_log.steps(tx, change.access, decision_id)
    ids = {old for x in taken if x.action in ("recorded", "undone") for old in x.related_entries}
    put_back = [
        x for x in decisions.by_ids(tx, change.access, ids) if x.superseded_by != decision_id
    ]
    # Restoring it beside a later replacement of the same decision would put two in force.
    replaced = [
        _in_force(change, old.decision_id)
        for old in put_back
        if old.status == "active" or decisions.successor(tx, change.access, old.decision_id)
    ]
    step = _reopen(change, decision, reasoning)
    for old in replaced:
        _supersede(change, old, decision, step.effective_at)
    return _get(change, decision_id)


def amend(tx: Tx, actor: Actor, decision_id: UUID, amendment: Amendment) -> Decision:
    """A new summary makes what rests on it stale; nothing else does.

    One that is out of force keeps its wording and its links.
    """
    given = amendment.given()
    if not given:
        raise Invalid(f"Give at least one of: {', '.join(Amendment.model_fields)}.")
    change = Change.begin(tx, actor)
    old = _get(change, decision_id)
    if old.status == "erased" or given.keys() - _OPEN_AFTER_ENDING:
        _in_force(change, decision_id)
    new = old.model_copy(update=given)
    if given.keys() & {"reasoning", "depends_on"}:
        decision_links.relink(tx, actor.access, old, amendment.depends_on, new.reasoning)
        new.depends_on = _get(change, decision_id).depends_on
    changed = {name: value for name, value in new if value != getattr(old, name)}
    if old.revisit_due and given.get("outcome"):
        changed["outcome"] = new.outcome
    if not changed:
        return old
    step = change.log(
        NewStep(
            subject_id=decision_id,
            action="amended",
            entry_type="user_clarification",
            **new.model_dump(include={"summary", "reasoning", "scope"}),
            details=_details(changed),
        ),
        old.session_id,
    )
    # Going back to an earlier wording makes what was written under it fresh again.
    versions = decision_log.wordings(decision_log.steps(tx, change.access, decision_id))
    decisions.reword(change, step, [each.summary for each in versions].index(new.summary) + 1)
    decisions.set_details(change, old, step)
    _show(change, old, "amended")
    if new.summary != old.summary:
        _report_stale(change, old, "was reworded")
    return _get(change, decision_id)


def _details(fields: Mapping[str, object]) -> Details | None:
    details = Details.model_validate(fields) if fields else None
    return details if details and details.model_fields_set else None


def _new_day(old: Decision, day: date | None) -> dict[str, date | None]:
    return {"revisit_on": day} if day != old.revisit_on else {}


def _explain(change: Change, old: Decision, bare: Step, reasoning: str | None) -> Step:
    step = NewStep(
        subject_id=old.decision_id,
        action=decision_log.EXPLAINED,
        entry_type="user_clarification",
        summary=f"Gave the reason why {old.ref} was {bare.action}",
        reasoning=_reason(reasoning),
        related_entries=[bare.entry_id],
    )
    _show(change, old, "amended")
    return change.log(step, old.session_id)


def _reason(text: str | None) -> str | None:
    return (text or "").strip() or None


def _not_before(change: Change, old: Decision | None, at: datetime | None) -> datetime | None:
    """A day has no hour, so a change on the day of what it replaces comes after that."""
    if old is None or at is None:
        return at
    since = _held_since(change, old)
    if at.date() < since.date():
        raise Invalid(
            f"decided_at: {old.ref} holds from {since.date()}, so a decision of {at.date()} "
            "cannot replace it."
        )
    return max(at, since + timedelta.resolution)


def _held_since(change: Change, decision: Decision) -> datetime:
    """Its own time, or if another once held in its place, the time when it came back."""
    taken = decision_log.steps(change.tx, change.access, decision.decision_id)
    returns = (
        after
        for before, after in pairwise(decision_log.moves(taken))
        if before.action == "replaced"
    )
    return max((step.effective_at for step in returns), default=decision.decided_at)


def _get(change: Change, decision_id: UUID) -> Decision:
    return decisions.get(change.tx, change.access, decision_id)


def _in_force(change: Change, decision_id: UUID) -> Decision:
    tx, access = change.tx, change.access
    found = decisions.by_ids(tx, access, [decision_id])
    if not found:
        other = decisions.access_to(tx, access.user_id, decision_id)
        raise Invalid(f"{decisions.get(tx, other, decision_id).ref} belongs to another project.")
    decision = found[0]
    if decision.status != "active":
        now = decisions.successor(tx, access, decision_id)
        instead = f"; {now.ref} is in force in its place" if now else ""
        raise Conflict(
            f"{decision.ref} is already {decision.status}{instead}.", code="not_in_force"
        )
    return decision


def _reopen(change: Change, decision: Decision, reasoning: str | None) -> Step:
    """It comes back with the day to revisit that it had, and not that of its deferral."""
    taken = decision_log.steps(change.tx, change.access, decision.decision_id)
    before = taken[: taken.index(decision_log.moves(taken)[-1])]
    day = _new_day(decision, decision_log.details_after(before).revisit_on)
    step = _step(change, decision, "restored", reasoning, details=day)
    decisions.reopen(change, step)
    decisions.set_details(change, decision, step)
    return step


def _supersede(
    change: Change, old: Decision, new: Decision, at: datetime | None, reasoning: str | None = None
) -> None:
    step = _step(change, old, "replaced", reasoning, related=[new.decision_id], at=at)
    decisions.close(change, step, "superseded", new.decision_id)
    _report_stale(change, old, f"was replaced by {new.ref}")


def _step(
    change: Change,
    decision: Decision,
    action: Action,
    reasoning: str | None,
    *,
    related: list[UUID] | None = None,
    at: datetime | None = None,
    details: Mapping[str, object] | None = None,
) -> Step:
    step = NewStep(
        subject_id=decision.decision_id,
        action=action,
        effective_at=at,
        entry_type=decision.kind,
        summary=f"{action.capitalize()} {decision.ref}",
        reasoning=_reason(reasoning),
        related_entries=related or [],
        details=_details(details or {}),
    )
    _show(change, decision, action)
    return change.log(step, decision.session_id)


def _show(change: Change, decision: Decision, action: Action) -> None:
    event = DecisionEvent(change=action, decision_id=decision.decision_id, ref=decision.ref)
    change.show(event, decision.session_id)


def _report_stale(change: Change, old: Decision, how: str) -> None:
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
