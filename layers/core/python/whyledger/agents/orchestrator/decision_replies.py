"""Record and change decisions in the chat, and say what that did."""

from uuid import UUID

from whyledger import moments
from whyledger.actions import amendments
from whyledger.actions import decisions as actions
from whyledger.actions.amendments import Amendment
from whyledger.actions.decisions import NewDecision
from whyledger.agents.orchestrator import staleness
from whyledger.agents.orchestrator.options import (
    GiveReason,
    Record,
    Replace,
    Restore,
    Retract,
    SkipReason,
    Undo,
)
from whyledger.agents.orchestrator.replies import Reply, joined, offering, quoting, saying
from whyledger.agents.orchestrator.turn import Turn
from whyledger.db.database import Tx
from whyledger.errors import Conflict, NotFound
from whyledger.ledger import decisions, project_ledger, questions, queue, quotes, scopes
from whyledger.ledger.decisions import Decision
from whyledger.ledger.entries import EntrySource
from whyledger.ledger.parts import phrase
from whyledger.ledger.queue import Offer
from whyledger.projects.access import access_to

USUAL_DEFERRAL = "3 months"


def checked(proposal: Record) -> NewDecision:
    fields = proposal.model_dump(include=set(NewDecision.model_fields), exclude_none=True)
    return NewDecision.model_validate(fields | {"rejected_options": proposal.alternatives})


def record(
    turn: Turn,
    proposal: Record,
    *,
    source: EntrySource = "user",
    invite_reason: bool = False,
    suggestion: str | None = None,
) -> Reply:
    """Record it. The question whether it replaces another follows once that has committed.

    `suggestion` is a model's wording of the reason, which only the PM can accept.
    """
    new = checked(proposal)
    decision = actions.record(turn.tx, turn.actor(source), new)
    reply = _receipt(turn, decision).left_to_card() + _settle(turn, proposal.answers, decision)
    if new.supersedes:
        reply += consequences(turn, new.supersedes)
    turn.recorded.append(decision)
    if not decision.reasoning:
        reply += (
            _invite_reason(turn, decision, suggestion)
            if invite_reason
            else _note_no_reason(decision).left_to_card()
        )
    if source != "user" or new.supersedes:
        reply += offering(
            [Offer(f"Undo {decision.ref}", Undo(decision_id=decision.decision_id))]
        ).left_to_card()
    return reply


def replace(turn: Turn, action: Replace) -> Reply:
    new = actions.replace(turn.tx, turn.actor(), action.decision_id, action.old_id)
    old = decisions.get(turn.tx, turn.access, action.old_id)
    said = quoting("**{}** now replaces {}: {}", new.ref, old.ref, quotes.summary(old))
    return said + consequences(turn, action.old_id)


def retract(turn: Turn, action: Retract) -> Reply:
    old = actions.retract(
        turn.tx, turn.actor(), action.decision_id, action.reasoning, action.revisit_on
    )
    offers = [Offer(f"Undo retracting {old.ref}", Restore(decision_id=old.decision_id))]
    if old.revisit_on:
        said = quoting("Deferred **{}** until {}: {}", old.ref, old.revisit_on, quotes.summary(old))
    else:
        said = quoting("Retracted **{}**: {}", old.ref, quotes.summary(old))
        later = Retract(decision_id=old.decision_id, revisit_on=moments.ahead(USUAL_DEFERRAL))
        offers.append(Offer(f"Revisit {old.ref} in {USUAL_DEFERRAL}", later))
    if not old.ended_because:
        how = saying(f"No reason was given. `/retract {old.ref} because …` adds one.")
        said += how.shown_as(saying(f"No reason was given. Open {old.ref} to add one."))
    elif (action.reasoning or "").strip() in ("", old.ended_because):
        said += quoting("Why: {}", quotes.ended_because(old))
    else:
        said += quoting(
            "It was retracted already, and keeps its reason: {}", quotes.ended_because(old)
        )
    turn.changed += [action.after] if action.after else []
    return said + offering(offers) + consequences(turn, old.decision_id)


def restore(turn: Turn, action: Restore) -> Reply:
    back = actions.restore(turn.tx, turn.actor(), action.decision_id, action.reasoning)
    turn.recorded.append(back)
    stale = [consequences(turn, old.decision_id) for old in back.replaces]
    return _back_in_force(back) + _why(action.reasoning) + joined(stale)


def undo(turn: Turn, action: Undo) -> Reply:
    before = decisions.get(turn.tx, turn.access, action.decision_id)
    if before.status == "retracted":
        raise Conflict(f"{before.ref} has changed since this was offered.")
    actions.withdraw(turn.tx, turn.actor(), action.decision_id, action.reasoning)
    said = quoting("Undid **{}**: {}", before.ref, quotes.summary(before))
    said += _why(action.reasoning) + joined(map(_back_in_force, _replaced_by(turn, before)))
    way_back = Offer(f"Put {before.ref} back in force", Restore(decision_id=before.decision_id))
    return said + consequences(turn, before.decision_id) + offering([way_back])


def consequences(turn: Turn, decision_id: UUID) -> Reply:
    """The documents and tickets that a change leaves stale. Its dependants follow the commit."""
    turn.changed.append(decision_id)
    return staleness.caused_by(turn, decision_id)


def details_of(turn: Turn, decision: Decision) -> Reply:
    """Its scope, tags, links, day to revisit and outcome, if it has any."""
    own, facts = decision.decision_id, []
    if decision.scope != scopes.GENERAL:
        facts.append(phrase("Scope: {}", quotes.excerpt(decision.scope.replace("_", " "), own)))
    if decision.tags:
        facts.append(phrase("Tags: {}", quotes.excerpt("#" + " #".join(decision.tags), own)))
    if decision.depends_on:
        grounds = decisions.by_ids(turn.tx, turn.access, decision.depends_on)
        facts.append(phrase("Rests on {}", ", ".join(each.ref for each in grounds)))
    if decision.revisit_on:
        facts.append(phrase("Revisit on {}", decision.revisit_on))
    if decision.outcome:
        facts.append(phrase("Outcome: {}", quotes.excerpt(decision.outcome, own)))
    return joined(map(Reply, facts), " · ")


def give_reason(turn: Turn, action: GiveReason) -> Reply:
    amendment = Amendment(reasoning=action.reasoning)
    decision = amendments.amend(turn.tx, turn.actor(), action.decision_id, amendment)
    if decision.reasoning is None:
        return quoting("**{}** now has no recorded reason.", decision.ref)
    return quoting("Recorded the reason for **{}**: {}", decision.ref, quotes.reasoning(decision))


def skip_reason(turn: Turn, action: SkipReason) -> Reply:
    return _note_no_reason(decisions.get(turn.tx, turn.access, action.decision_id))


def awaiting_reason(turn: Turn, tx: Tx) -> Decision | None:
    """The decision whose reason the last reply asked for."""
    offered = queue.on_offer(tx, turn.session_id, turn.claimed.turn_number - 1)
    asked = [SkipReason(**each).decision_id for each in offered if each["do"] == "skip_reason"]
    if not asked:
        return None
    found = decisions.by_ids(tx, access_to(tx, turn.user_id, turn.project_id), asked)
    return next((each for each in found if each.status == "active" and not each.reasoning), None)


def last_changed(turn: Turn) -> Decision:
    """The latest decision that this session recorded and that stands, or that it retracted."""
    leaves = {"recorded": "active", "retracted": "retracted"}
    for step in project_ledger.latest_in(turn.tx, turn.access, turn.session_id, leaves):
        decision = decisions.get(turn.tx, turn.access, step.subject_id)
        if decision.status == leaves[step.action]:
            return decision
    raise NotFound("This session has no recent decision. Name one, such as `D-7`.")


def _why(reasoning: str | None) -> Reply:
    return quoting("Why: {}", reasoning) if reasoning else Reply()


def _receipt(turn: Turn, decision: Decision) -> Reply:
    reply = quoting("Recorded {} **{}**: {}", decision.kind, decision.ref, quotes.summary(decision))
    if decision.reasoning:
        reply += quoting("Why: {}", quotes.reasoning(decision))
    reply += details_of(turn, decision)
    replaced = _replaced_by(turn, decision)
    return reply + joined(quoting("It replaces {}: {}", x.ref, quotes.summary(x)) for x in replaced)


def _replaced_by(turn: Turn, decision: Decision) -> list[Decision]:
    ids = [old.decision_id for old in decision.replaces]
    return decisions.by_ids(turn.tx, turn.access, ids) if ids else []


def _back_in_force(decision: Decision) -> Reply:
    return quoting("**{}** is back in force: {}", decision.ref, quotes.summary(decision))


def _settle(turn: Turn, question_id: UUID | None, decision: Decision) -> Reply:
    """The decision keeps its question, whether or not that is still open."""
    asked = questions.all_in(turn.tx, turn.access) if question_id else []
    for question in (x for x in asked if x.question_id == question_id and not x.decision_id):
        questions.resolve(turn.tx, turn.actor(), question.question_id, None, decision.decision_id)
        return saying(f"That {'resolves' if question.open else 'answers'} {question.ref}.")
    return Reply()


def _invite_reason(turn: Turn, decision: Decision, suggestion: str | None) -> Reply:
    how = "Tell me" if turn.services.settings.has_model else "Reply with `because …`"
    skip = Offer("Leave it without a reason", SkipReason(decision_id=decision.decision_id))
    if suggestion:
        action = GiveReason(decision_id=decision.decision_id, reasoning=suggestion)
        asked = quoting(
            "No reason is recorded for {} yet. Is it this? {}",
            decision.ref,
            turn.prose(suggestion),
        )
        return asked + offering([Offer("Yes, that is the reason", action), skip])
    return saying(f"What is the reason? {how}, and it is kept with {decision.ref}.", [skip])


def _note_no_reason(decision: Decision) -> Reply:
    said = saying(f"No reason was given. `/because {decision.ref} …` adds one at any time.")
    return said.shown_as(saying("No reason was given. You can add one on its card at any time."))
