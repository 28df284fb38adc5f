"""What a new or changed decision means for the others, and the PM's answers to that.

The looking is optional work, so it is done once the turn's writes have committed.
"""

from collections.abc import Callable, Sequence
from itertools import groupby
from typing import Any
from uuid import UUID

from whyledger.actions import amendments
from whyledger.actions import decisions as actions
from whyledger.actions.amendments import Amendment
from whyledger.actions.decision_links import Keep
from whyledger.agents.orchestrator import options
from whyledger.agents.orchestrator.decision_replies import PENDING_TURNS
from whyledger.agents.orchestrator.options import AskChange, Record, Replace, Retract
from whyledger.agents.orchestrator.replies import (
    Reply,
    controls,
    joined,
    offering,
    question,
    quoting,
    saying,
)
from whyledger.agents.orchestrator.turn import Turn
from whyledger.answers import conflicts, dependants, resemblance
from whyledger.answers.conflicts import Pair, Precedent
from whyledger.answers.dependants import Dependant
from whyledger.db.database import Tx
from whyledger.db.paging import Window
from whyledger.ledger import choices, decisions, quotes
from whyledger.ledger.choices import Offer
from whyledger.ledger.decisions import Decision
from whyledger.ledger.statements import Statement
from whyledger.memory import comparison
from whyledger.projects.access import Access, access_to

MOST_LISTED = 8
LINE_CHARS = 300


def follow_up(turn: Turn) -> Reply:
    """It may wait for the embedder."""
    db = turn.services.db
    with db.autocommit() as tx:
        access = access_to(tx, turn.user_id, turn.project_id)
        resting = dependants.unanswered(tx, access, turn.changed) if turn.changed else []
    # Two that the PM stated in one message are both meant, and a reply asks one thing.
    together = {each.decision_id for each in turn.recorded}
    said, may_ask = (
        listed(resting),
        not (turn.stored.asks or turn.asked_for_reasons or turn.model_asked),
    )
    for decision in turn.recorded:
        comparison.now(turn.services.memory, access, decision.decision_id)
        with db.autocommit() as tx:
            found = conflicts.compared(tx, access, decision)
        said += joined(_precedent(decision, each) for each in found.precedents)
        pairs = [each for each in found.pairs if each.older.decision_id not in together]
        # A model that saw the others took it for new, or the PM has said what it replaces. Mere
        # nearness of meaning, which one feature's decisions all have, does not reopen that.
        if turn.given or decision.replaces:
            pairs = [each for each in pairs if _shares_its_wording(each)]
        if pairs:
            said += ask_if_it_replaces(pairs) if may_ask else _left_open(pairs)
            may_ask = False
        elif found.tags and len(turn.recorded) == 1 and not turn.stored.choices:
            said += offering(*(_tag_offer(decision, tag) for tag in found.tags[:2]))
    return said


def unsettled(tx: Tx, access: Access) -> Reply:
    """The dependants that wait, or else the first open conflict."""
    if resting := dependants.unanswered(tx, access):
        return listed(resting)
    if pairs := conflicts.page_in(tx, access, Window(limit=conflicts.MOST_ALIKE)).items:
        newer = pairs[0].newer
        heading = quoting("**{}**: {}", newer.ref, quotes.summary(newer, LINE_CHARS))
        return heading + ask_if_it_replaces([each for each in pairs if each.newer == newer])
    return saying("No decision rests on a change, and no conflict is open.")


def resting_on(turn: Turn, decision: Decision) -> Reply:
    every = dependants.of(turn.tx, turn.access, decision.decision_id)
    settled = [_named(each) for each in every if not each.unanswered]
    said = listed([each for each in every if each.unanswered])
    if settled:
        said += saying(f"Decisions on {decision.ref}:") + joined(settled[:MOST_LISTED], "\n")
    more = len(settled[MOST_LISTED:])
    return said + saying(f"{more:,} more are on its page.") if more else said


def listed(resting: Sequence[Dependant]) -> Reply:
    """Each with keep, change and retract."""
    parts = []
    shown = sorted(resting[:MOST_LISTED], key=lambda each: each.rests_on.ref)
    for ref, some in groupby(shown, lambda each: each.rests_on.ref):
        parts.append(saying(f"Decisions to check, because {ref} has changed:"))
        parts.append(joined(map(_dependant, some), "\n"))
    if more := len(resting[MOST_LISTED:]):
        parts.append(saying(f"{more:,} more will follow as you answer these."))
    return joined(parts)


def ask_if_it_replaces(pairs: Sequence[Pair]) -> Reply:
    new = pairs[0].newer
    offers = [
        Offer(
            f"Replace {each.older.ref} with {new.ref}",
            Replace(decision_id=new.decision_id, old_id=each.older.decision_id),
        )
        for each in pairs
    ]
    which, all_of_them = ("this one", "both") if len(pairs) == 1 else ("one of these", "them all")
    both = options.KeepBoth(
        decision_id=new.decision_id, old_ids=[x.older.decision_id for x in pairs]
    )
    said = joined(_turned_down(new, x.older, x.turned_down) for x in pairs if x.turned_down)
    said += saying(f"Does {new.ref} replace {which}?")
    said += joined((_line(each.older) for each in pairs), "\n")
    return question(said, *offers, Offer(f"Keep {all_of_them}", both))


def keep(turn: Turn, action: options.Keep) -> Reply:
    decision = actions.keep(turn.tx, turn.actor(), action.decision_id, Keep(**vars(action)))
    turn.changed += action.decision_ids
    said = quoting("**{}** still holds: {}", decision.ref, quotes.summary(decision))
    return said + quoting("Why: {}", action.reasoning) if action.reasoning else said


def keep_both(turn: Turn, action: options.KeepBoth) -> Reply:
    actions.keep(turn.tx, turn.actor(), action.decision_id, Keep(decision_ids=action.old_ids))
    return saying(f"Kept {'both' if len(action.old_ids) == 1 else 'them all'} in force.")


def ask_change(turn: Turn, action: AskChange) -> Reply:
    old = decisions.get(turn.tx, turn.access, action.decision_id)
    asked = quoting("What holds instead of **{}** ({})?", old.ref, quotes.summary(old, LINE_CHARS))
    how = saying(f"Say it, or write `/change {old.ref} X because Y`.").shown_as(Reply())
    after_all = options.Keep(**action.model_dump(exclude={"do"}), in_place_of_change=True)
    return question(asked + how, Offer(f"Keep {old.ref} after all", after_all))


def replacement_offers(turn: Turn, summary: str, reason: str | None) -> list[Offer]:
    """For free text, if a recent reply asked what holds instead of a decision."""
    now = turn.claimed.turn_number
    offered = choices.on_offer(turn.tx, turn.session_id, range(now - PENDING_TURNS, now))
    asked = [UUID(each["decision_id"]) for each in offered if each.get("in_place_of_change")]
    return [
        Offer(
            f"Replace {old.ref} with this",
            Record(summary=summary, reasoning=reason, supersedes=old.decision_id),
        )
        for old in (decisions.by_ids(turn.tx, turn.access, asked) if asked else ())
        if old.status == "active"
    ]


def add_tag(turn: Turn, action: options.Tag) -> Reply:
    old = decisions.get(turn.tx, turn.access, action.decision_id)
    amendments.amend(
        turn.tx, turn.actor(), old.decision_id, Amendment(tags=[*old.tags, action.tag])
    )
    return quoting("Tagged **{}** with #{}.", old.ref, quotes.excerpt(action.tag, old.decision_id))


ON_PICK: dict[type, Callable[[Turn, Any], Reply]] = {
    options.Keep: keep,
    options.KeepBoth: keep_both,
    AskChange: ask_change,
    options.Tag: add_tag,
}


def _shares_its_wording(pair: Pair) -> bool:
    newer, older = (
        Statement(x.decision_id, 0, x.status, x.summary, 1, 0, x.scope, x.tags, x.rejected_options)
        for x in (pair.newer, pair.older)
    )
    return bool(pair.turned_down) or resemblance.is_alike(newer, older)


def _dependant(each: Dependant) -> Reply:
    ground = each.rests_on
    seen = {
        "decision_id": each.decision_id,
        "decision_ids": [ground.decision_id],
        "changed_in": each.changed_in,
    }
    offers = [
        Offer(f"Keep {each.ref}", options.Keep.model_validate(seen)),
        Offer(f"Change {each.ref}", AskChange.model_validate(seen)),
        Offer(
            f"Retract {each.ref}", Retract(decision_id=each.decision_id, after=ground.decision_id)
        ),
    ]
    return _named(each) + controls(*offers)


def _named(each: Dependant) -> Reply:
    how = "rests on it" if each.link == "recorded" else "may rest on it"
    return quoting("{} ({})", _line(each).said, how)


def _line(decision: Decision) -> Reply:
    return quoting("- **{}**: {}", decision.ref, quotes.summary(decision, LINE_CHARS))


def _left_open(pairs: Sequence[Pair]) -> Reply:
    refs = ", ".join(each.older.ref for each in pairs)
    said = joined(_turned_down(x.newer, x.older, x.turned_down) for x in pairs if x.turned_down)
    return said + saying(f"{pairs[0].newer.ref} may conflict with {refs}. That stays open.")


def _turned_down(new: Decision, old: Decision, option: str) -> Reply:
    said = quoting(
        "{} decides what **{}** turned down: {}",
        new.ref,
        old.ref,
        quotes.excerpt(option, old.decision_id, LINE_CHARS),
    )
    if not old.reasoning:
        return said + saying(f"No reason was given for {old.ref}.")
    return said + quoting("The reason for {}: {}", old.ref, quotes.reasoning(old))


def _precedent(new: Decision, found: Precedent) -> Reply:
    old = found.decision
    if found.turned_down:
        return _turned_down(new, old, found.turned_down)
    how = (
        "replaced" if old.status == "superseded" else "deferred" if old.revisit_on else "retracted"
    )
    if not old.ended_because:
        return saying(f"**{old.ref}** said the same, and was {how}.")
    reason = quotes.ended_because(old)
    return quoting("**{}** said the same, and was {}. Why: {}", old.ref, how, reason)


def _tag_offer(decision: Decision, tag: str) -> Offer:
    label = quoting("Tag {} #{}", decision.ref, quotes.excerpt(tag, decision.decision_id)).said
    return Offer(label, options.Tag(decision_id=decision.decision_id, tag=tag))
