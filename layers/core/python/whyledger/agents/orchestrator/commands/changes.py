"""Commands that record and change decisions."""

import re
from collections.abc import Callable

from whyledger import moments, references
from whyledger.actions import amendments
from whyledger.actions.amendments import Amendment
from whyledger.agents.orchestrator import decision_replies, question_replies, reasons
from whyledger.agents.orchestrator.commands.arguments import Misused, day_in, named_decision, needed
from whyledger.agents.orchestrator.options import GiveReason, Record, Restore, Retract, Undo
from whyledger.agents.orchestrator.replies import Reply, question, saying
from whyledger.agents.orchestrator.syntax import split_reason
from whyledger.agents.orchestrator.turn import Turn
from whyledger.ledger import decision_log, tags
from whyledger.ledger.decisions import Decision, Kind

_BETWEEN_ALTERNATIVES = re.compile(r"(?<!\\)\|")


def recording(kind: Kind, scope: str | None = None) -> Callable[[Turn, str], Reply]:
    def record(turn: Turn, text: str) -> Reply:
        words, rest = tags.split(text)
        summary, reason = split_reason(rest)
        summary = needed(summary, f"what the {kind} is")
        proposal = Record(summary=summary, kind=kind, reasoning=reason, scope=scope, tags=words)
        return decision_replies.record(turn, proposal)

    return record


def change(turn: Turn, text: str) -> Reply:
    old, words, summary, reason = _rewording(turn, text)
    summary = needed(summary, f"what replaces {old.ref}")
    proposal = Record(summary=summary, reasoning=reason, tags=words, supersedes=old.decision_id)
    return decision_replies.record(turn, proposal)


def amend(turn: Turn, text: str) -> Reply:
    old, words, summary, reason = _rewording(turn, text)
    if not words:
        needed(summary or reason or "", "the new wording or the new reason")
    amendment = Amendment(
        summary=summary or None, reasoning=reason, tags=words and old.tags + words
    )
    new = amendments.amend(turn.tx, turn.actor(), old.decision_id, amendment)
    account = saying("Amended.") + reasons.account_of(turn, new)
    if words:
        account += decision_replies.details_of(turn, new)
    if new.summary == old.summary:
        return account
    turn.recorded.append(new)
    return account + decision_replies.consequences(turn, new.decision_id)


def because(turn: Turn, text: str) -> Reply:
    ref, reason = references.split("D", text, optional=True)
    decision = named_decision(turn, text)[0] if ref else decision_replies.last_changed(turn)
    reason = needed(reason, "the reason")
    if decision.status == "retracted" and not decision.ended_because:
        return retract(turn, f"{decision.ref} {reason}")
    if decision.reasoning and not ref:
        raise Misused(f"{decision.ref} has a reason already; name it to replace that reason.")
    return decision_replies.give_reason(
        turn, GiveReason(decision_id=decision.decision_id, reasoning=reason)
    )


def retract(turn: Turn, text: str) -> Reply:
    decision, rest = named_decision(turn, text)
    if _names_a_day(split_reason(rest)[0]):
        return defer(turn, text)
    action = Retract(decision_id=decision.decision_id, reasoning=_reason_in(rest))
    return decision_replies.retract(turn, action)


def defer(turn: Turn, text: str) -> Reply:
    decision, rest = named_decision(turn, text)
    until, reason = split_reason(rest)
    day = day_in(until or decision_replies.USUAL_DEFERRAL)
    if until and decision.status == "retracted":
        amendments.amend(turn.tx, turn.actor(), decision.decision_id, Amendment(revisit_on=day))
    action = Retract(decision_id=decision.decision_id, reasoning=reason, revisit_on=day)
    return decision_replies.retract(turn, action)


def restore(turn: Turn, text: str) -> Reply:
    decision, rest = named_decision(turn, text)
    action = Restore(decision_id=decision.decision_id, reasoning=_reason_in(rest))
    return decision_replies.restore(turn, action)


def undo(turn: Turn, text: str) -> Reply:
    if split_reason(text)[0]:
        decision, rest = named_decision(turn, text)
        is_retraction = decision_log.was_last_retracted(turn.tx, turn.access, decision.decision_id)
    else:
        decision, rest = decision_replies.last_changed(turn), text
        is_retraction = decision.status == "retracted"
    if is_retraction:
        return restore(turn, f"{decision.ref} {rest}")
    action = Undo(decision_id=decision.decision_id, reasoning=_reason_in(rest))
    return decision_replies.undo(turn, action)


def choose(turn: Turn, text: str) -> Reply:
    words, text = tags.split(text)
    alternatives = [each.replace("\\|", "|") for each in _BETWEEN_ALTERNATIVES.split(text)]
    if len(alternatives) < 2:
        raise Misused("Put `|` between the alternatives.")
    choice = question_replies.choice_between(alternatives, Record(summary="", tags=words))
    return question(
        saying("Which one? The others are kept as the options you turned down."), *choice
    )


def _rewording(turn: Turn, text: str) -> tuple[Decision, list[str] | None, str, str | None]:
    """The decision, and the tags, wording and reason that follow its reference."""
    before, text = tags.split(text)
    old, rest = named_decision(turn, text)
    after, rest = tags.split(rest)
    return old, before + after or None, *split_reason(rest)


def _names_a_day(words: str) -> bool:
    """`until march` does, and `until Legal agrees` is a reason."""
    try:
        return words.lower().startswith("until ") and bool(moments.ahead(words))
    except ValueError:
        return False


def _reason_in(rest: str) -> str | None:
    """All that follows the reference is the reason, with or without its `because`."""
    before, after = split_reason(rest)
    return rest if before else after
