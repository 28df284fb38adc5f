"""Recording, replacing, retracting and restoring decisions. A model can only propose a change."""

from datetime import date, datetime, timedelta
from itertools import pairwise
from uuid import UUID, uuid4

from pydantic import Field

from whyledger import limits, moments
from whyledger.actions import decision_links
from whyledger.actions import decision_steps as steps
from whyledger.actions.amendments import Amendment, amend
from whyledger.actions.decision_links import MOST_LINKS, Keep
from whyledger.answers import topics
from whyledger.db.database import Tx
from whyledger.deferred import DeferredModel
from whyledger.errors import Invalid
from whyledger.ledger import decision_log, decisions, links, questions, scopes
from whyledger.ledger.decisions import Decision, Kind
from whyledger.ledger.entries import Options
from whyledger.ledger.project_ledger import Actor, Change, NewStep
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
    supersedes_version: int | None = Field(None, description="409 if that has been amended since.")
    rejected_options: list[Summary] | None = Field(None, max_length=limits.REJECTED_OPTIONS)
    decided_at: Past | None = None
    decided_by: Title | None = Field(None, description="A name.")
    tags: Tags | None = Field(None, description="By default, those of what it supersedes.")
    depends_on: list[UUID] | None = Field(None, max_length=MOST_LINKS)
    revisit_on: Day | None = None
    outcome: Text | None = None


def record(tx: Tx, actor: Actor, new: NewDecision, *, imported: bool = False) -> Decision:
    """An `imported` reason was written elsewhere, so its `D-7` may not be this project's."""
    change, decision_id = Change.begin(tx, actor), uuid4()
    old = steps.in_force(change, new.supersedes) if new.supersedes else None
    if old and new.supersedes_version is not None:
        steps.require_seen(tx, actor.access, old.decision_id, new.supersedes_version)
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
        "outcome": steps.reason(new.outcome),
    }
    step = change.log(
        NewStep(
            entry_id=decision_id,
            subject_id=decision_id,
            action="recorded",
            effective_at=_not_before(change, old, new.decided_at),
            entry_type=old.kind if old and "kind" not in new.model_fields_set else new.kind,
            scope=new.scope or _inherited_scope(old, new.summary),
            summary=new.summary,
            reasoning=steps.reason(new.reasoning),
            raw_options=Options(presented=presented, selected=new.summary) if rejected else None,
            related_entries=[old.decision_id] if old else [],
            details=steps.details({name: value for name, value in details.items() if value}),
        )
    )
    decision = decisions.insert(change, step, new.decided_by, rejected)
    links.save(tx, actor.access, linked)
    change.name_session(new.summary)
    steps.show(change, decision, "recorded")
    if old is None:
        return decision
    steps.supersede(change, old, decision, decision.decided_at)
    return steps.get(change, decision_id)


def replace(
    tx: Tx, actor: Actor, decision_id: UUID, old_id: UUID, reasoning: str | None = None
) -> Decision:
    """Have a decision that is already recorded replace another."""
    change = Change.begin(tx, actor)
    new = steps.in_force(change, decision_id)
    if decision_id == old_id:
        raise Invalid("A decision cannot replace itself.")
    if all(each.decision_id != old_id for each in new.replaces):
        put_in_place(change, new, steps.in_force(change, old_id), reasoning)
    return steps.get(change, decision_id)


def put_in_place(
    change: Change, new: Decision, old: Decision, reasoning: str | None = None
) -> None:
    """Both were read under the project's lock, and are in force."""
    at = new.decided_at if new.decided_at >= _held_since(change, old) else None
    steps.supersede(change, old, new, at, reasoning)


def retract(
    tx: Tx,
    actor: Actor,
    decision_id: UUID,
    reasoning: str | None = None,
    revisit_on: date | None = None,
) -> Decision:
    """With a day, it is deferred. Asked again, it only adds a reason or a day that was missing."""
    change = Change.begin(tx, actor)
    old = steps.get(change, decision_id)
    if old.status != "retracted":
        steps.in_force(change, decision_id)
        step = steps.log(
            change, old, "retracted", reasoning, changed=steps.new_day(old, revisit_on)
        )
        decisions.close(change, step, "retracted")
        decisions.set_details(change, old, step)
        steps.report_stale(change, old, "was deferred" if revisit_on else "was retracted")
        return steps.get(change, decision_id)
    if steps.reason(reasoning) and not old.ended_because:
        ending = decision_log.moves(decision_log.steps(tx, actor.access, decision_id))[-1]
        decisions.explain_ending(change, steps.explain(change, old, ending, reasoning))
    if revisit_on and not old.revisit_on:
        return amend(tx, actor, decision_id, Amendment(revisit_on=revisit_on))
    return steps.get(change, decision_id)


def keep(tx: Tx, actor: Actor, decision_id: UUID, answer: Keep) -> Decision:
    """It still holds, though these changed or resemble it. Asked again, it only adds a reason."""
    change = Change.begin(tx, actor)
    old = steps.in_force(change, decision_id)
    others = list(dict.fromkeys(answer.decision_ids))
    if not decision_links.keep(tx, actor.access, old, answer):
        taken = decision_log.steps(tx, actor.access, decision_id)
        kept = [x for x in taken if x.action == "kept" and set(others) & set(x.related_entries)]
        if kept and not kept[-1].reasoning and steps.reason(answer.reasoning):
            steps.explain(change, old, kept[-1], answer.reasoning)
            decisions.touch(change, decision_id)
        return old
    new = steps.get(change, decision_id)
    moved = {"depends_on": new.depends_on} if new.depends_on != old.depends_on else {}
    steps.log(change, old, "kept", answer.reasoning, related=others, changed=moved)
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
    if steps.get(change, decision_id).status != "undone":
        decision = steps.in_force(change, decision_id)
        back = [old.decision_id for old in decision.replaces]
        for old in decisions.by_ids(tx, change.access, back):
            steps.reopen(change, old, None)
        step = steps.log(change, decision, "undone", reasoning, related=back)
        decisions.close(change, step, "undone", next(iter(back), None))
        steps.report_stale(change, decision, "was undone")
        questions.reopen_without(change, decision_id)
    return steps.get(change, decision_id)


def restore(tx: Tx, actor: Actor, decision_id: UUID, reasoning: str | None = None) -> Decision:
    """Put it back in force, again in place of what it replaced, unless another holds by now."""
    change = Change.begin(tx, actor)
    decision = steps.get(change, decision_id)
    is_replaced = decision.status == "superseded" and decisions.successor(
        tx, change.access, decision_id
    )
    if decision.status in ("active", "erased") or is_replaced:
        return steps.in_force(change, decision_id)
    taken = decision_log.steps(tx, change.access, decision_id)
    ids = {old for x in taken if x.action in ("recorded", "undone") for old in x.related_entries}
    put_back = [
        x for x in decisions.by_ids(tx, change.access, ids) if x.superseded_by != decision_id
    ]
    # Restoring it beside a later replacement of the same decision would put two in force.
    replaced = [
        steps.in_force(change, old.decision_id)
        for old in put_back
        if old.status == "active" or decisions.successor(tx, change.access, old.decision_id)
    ]
    step = steps.reopen(change, decision, reasoning)
    for old in replaced:
        steps.supersede(change, old, decision, step.effective_at)
    questions.resolve_again(change, decision_id)
    return steps.get(change, decision_id)


def _inherited_scope(old: Decision | None, summary: str) -> str:
    """What replaces an exclusion brings its subject back in, unless its own words exclude."""
    if old is None or (old.scope == scopes.OUT_OF_SCOPE and not topics.of(summary).excludes):
        return scopes.GENERAL
    return old.scope


def _not_before(change: Change, old: Decision | None, at: datetime | None) -> datetime | None:
    """A day has no hour, so a change on the day of what it replaces comes after that."""
    if old is None or at is None:
        return at
    since = _held_since(change, old)
    day, first = moments.day_of(at), moments.day_of(since)
    if day < first:
        raise Invalid(
            f"decided_at: {old.ref} holds from {first}, so a decision of {day} cannot replace it."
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
