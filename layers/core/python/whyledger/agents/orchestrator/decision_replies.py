"""Record and change decisions in the chat, and say what that did."""

from collections.abc import Sequence
from dataclasses import dataclass
from uuid import UUID

from whyledger import moments
from whyledger.actions import amendments
from whyledger.actions import decisions as actions
from whyledger.actions.amendments import Amendment
from whyledger.actions.decisions import NewDecision
from whyledger.agents.orchestrator import reasons, staleness
from whyledger.agents.orchestrator.options import (
    GiveReason,
    Record,
    Replace,
    Restore,
    Retract,
    SkipReason,
    Undo,
    UndoAll,
)
from whyledger.agents.orchestrator.replies import Reply, joined, offering, quoting, saying
from whyledger.agents.orchestrator.turn import Turn
from whyledger.answers.artifact_views import impact
from whyledger.artifacts import store
from whyledger.artifacts.kinds import KINDS
from whyledger.db.database import Tx
from whyledger.errors import Conflict, NotFound
from whyledger.ledger import decisions, events, project_ledger, questions, quotes, scopes
from whyledger.ledger.choices import Offer
from whyledger.ledger.decisions import Decision
from whyledger.ledger.entries import EntrySource
from whyledger.ledger.parts import phrase
from whyledger.projects.access import access_to

USUAL_DEFERRAL = "3 months"
PENDING_TURNS = 5
"""For so many turns, a message may be the answer to what a reply asked in words."""


def checked(proposal: Record) -> NewDecision:
    fields = proposal.model_dump(include=set(NewDecision.model_fields), exclude_none=True)
    return NewDecision.model_validate(fields | {"rejected_options": proposal.alternatives})


@dataclass(frozen=True)
class Recorded:
    decision: Decision
    effects: Reply
    """The question that it settled, and what it made stale."""


def write(turn: Turn, proposal: Record, source: EntrySource = "user") -> Recorded:
    """The question whether it replaces another follows once this has committed."""
    new = checked(proposal)
    decision = actions.record(turn.tx, turn.actor(source), new)
    effects = _settle(turn, proposal.answers, decision)
    if new.supersedes:
        effects += consequences(turn, new.supersedes)
    turn.recorded.append(decision)
    return Recorded(decision, effects)


def record(turn: Turn, proposal: Record) -> Reply:
    recorded = write(turn, proposal)
    reply = receipt(turn, [recorded], with_undo=bool(proposal.supersedes))
    if recorded.decision.reasoning:
        return reply
    if proposal.alternatives:
        return reply + saying("To keep the reason with it, reply “because …”.")
    return reply + _note_no_reason(recorded.decision).left_to_card()


def receipt(
    turn: Turn, recorded: Sequence[Recorded], reasoned: Sequence[Decision] = (), *, with_undo: bool
) -> Reply:
    """For all that one message or click recorded. `reasoned` are those that it gave a reason."""
    new = [each.decision for each in recorded]
    alone = len(new) == 1 and not reasoned
    if len(new) == 1:
        reply = _in_full(turn, new[0]).left_to_card()
    else:
        reply = saying("Recorded:" * bool(new)) + joined(map(_in_a_line, new), "\n")
    reply += joined(map(_reason_recorded, reasoned)) + joined(x.effects for x in recorded)
    if not (with_undo and (new or reasoned)):
        return reply
    if alone:
        undo = Offer(f"Undo {new[0].ref}", Undo(decision_id=new[0].decision_id))
        return reply + offering(undo).left_to_card()
    every = UndoAll(
        versions={each.decision_id: each.version for each in new},
        reasons={each.decision_id: each.version for each in reasoned},
    )
    count = len(new) + len(reasoned)
    what = {1: "the reason", 2: "both"}.get(count, f"all {count}")
    return reply + offering(Offer(f"Undo {what}", every))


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
    return said + offering(*offers) + consequences(turn, old.decision_id)


def restore(turn: Turn, action: Restore) -> Reply:
    was_in_force = decisions.get(turn.tx, turn.access, action.decision_id).status == "active"
    back = actions.restore(turn.tx, turn.actor(), action.decision_id, action.reasoning)
    turn.recorded.append(back)
    stale = [consequences(turn, old.decision_id) for old in back.replaces]
    said = _back_in_force(back) + _why(action.reasoning) + joined(stale)
    return said if was_in_force else said + _in_revision(turn, [back])


def undo(turn: Turn, action: Undo) -> Reply:
    before = decisions.get(turn.tx, turn.access, action.decision_id)
    if before.status == "retracted":
        raise Conflict(f"{before.ref} has changed since this was offered.")
    actions.withdraw(turn.tx, turn.actor(), action.decision_id, action.reasoning)
    said = quoting("Undid **{}**: {}", before.ref, quotes.summary(before))
    back = _replaced_by(turn, before)
    said += _why(action.reasoning) + joined(map(_back_in_force, back)) + _in_revision(turn, back)
    way_back = Offer(f"Put {before.ref} back in force", Restore(decision_id=before.decision_id))
    return said + consequences(turn, before.decision_id) + offering(way_back)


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


def set_reason(turn: Turn, action: GiveReason) -> Decision:
    amendment = Amendment(reasoning=action.reasoning)
    return amendments.amend(turn.tx, turn.actor(), action.decision_id, amendment)


def give_reason(turn: Turn, action: GiveReason) -> Reply:
    return _reason_recorded(set_reason(turn, action))


def skip_reason(turn: Turn, action: SkipReason) -> Reply:
    return _note_no_reason(decisions.get(turn.tx, turn.access, action.decision_id))


@dataclass(frozen=True)
class WithoutReason:
    """Decisions whose reason this message may give, the latest first."""

    every: list[Decision]
    of_last_reply: list[Decision]
    invited: list[Decision]
    """The one that was picked among alternatives, or that a draft asked about alone."""


def awaiting_reason(turn: Turn, tx: Tx) -> WithoutReason:
    now = turn.claimed.turn_number
    rows = events.open_to_reasons(tx, turn.session_id, range(now - PENDING_TURNS, now))
    if not rows:
        return WithoutReason([], [], [])
    access = access_to(tx, turn.user_id, turn.project_id)
    found = decisions.by_ids(tx, access, [row["decision_id"] for row in rows])
    bare = {x.decision_id: x for x in found}
    every = [bare[key] for key in dict.fromkeys(row["decision_id"] for row in rows)]
    last = [bare[x["decision_id"]] for x in rows if x["turn_number"] == now - 1]
    asked = [bare[x["decision_id"]] for x in rows if x["type"] == "reasons"]
    invited = [each for each in every if each.rejected_options or asked == [each]]
    return WithoutReason(every, [each for each in every if each in last], invited)


def ask_for_reasons(turn: Turn, bare: Sequence[Decision]) -> Reply:
    """The page has a card for this, with a field for each."""
    if not bare:
        return Reply()
    turn.asked_for_reasons = True
    how = "Tell me" if turn.services.settings.has_model else f"`/because {bare[0].ref} …` adds one"
    which = "was this" if len(bare) == 1 else "were these"
    asked = saying(f"Why {which} decided? {how}, or leave it: the draft does not wait.")
    return (asked + reasons.listed(bare)).left_to_card()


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


def _reason_recorded(decision: Decision) -> Reply:
    if decision.reasoning is None:
        return quoting("**{}** now has no recorded reason.", decision.ref)
    return quoting("Recorded the reason for **{}**: {}", decision.ref, quotes.reasoning(decision))


def _in_a_line(decision: Decision) -> Reply:
    notes = ["constraint"] * (decision.kind == "constraint")
    notes += [f"replaces {old.ref}" for old in decision.replaces]
    note = f" ({', '.join(notes)})" if notes else ""
    lines = [quoting("- **{}**{}: {}", decision.ref, note, quotes.summary(decision))]
    if decision.reasoning:
        lines.append(quoting("  - Why: {}", quotes.reasoning(decision)))
    if decision.rejected_options:
        lines.append(quoting("  - Turned down: {}", quotes.rejected_options(decision)))
    return joined(lines, "\n")


def _in_full(turn: Turn, decision: Decision) -> Reply:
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


def _in_revision(turn: Turn, back: Sequence[Decision]) -> Reply:
    """The workflow stops a revision, but no new draft, when what it rests on is back in force."""
    resting = (x for old in back for x in impact(turn.tx, turn.access, old.decision_id))
    busy = {x.artifact_id for x in resting if x.status in ("revision_requested", "revising")}
    stops = "The revision of “{}” stops, and its text stays as it was."
    goes_on = "“{}” is still being drafted again. Check its new version for the change."
    return joined(
        quoting(goes_on if row.redraft else stops, quotes.title(row))
        for row in store.by_ids(turn.tx, turn.access, busy)
        if not KINDS[row.artifact_type].by_code
    )


def _settle(turn: Turn, question_id: UUID | None, decision: Decision) -> Reply:
    """The decision keeps its question, whether or not that is still open."""
    asked = questions.all_in(turn.tx, turn.access) if question_id else []
    for question in (x for x in asked if x.question_id == question_id and not x.decision_id):
        questions.resolve(turn.tx, turn.actor(), question.question_id, None, decision.decision_id)
        return saying(f"That {'resolves' if question.open else 'answers'} {question.ref}.")
    return Reply()


def _note_no_reason(decision: Decision) -> Reply:
    said = saying(f"No reason was given. `/because {decision.ref} …` adds one at any time.")
    return said.shown_as(saying("No reason was given. You can add one on its card at any time."))
