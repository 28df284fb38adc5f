"""Answer a turn by code: a picked option, a command, or free text when there is no model."""

import re
from collections.abc import Callable
from typing import Any

from whyledger import references
from whyledger.agents.orchestrator import (
    child_tasks,
    decision_replies,
    link_replies,
    options,
    picks,
    preference_replies,
    question_replies,
    reasons,
    staleness,
)
from whyledger.agents.orchestrator.commands import reversals, table
from whyledger.agents.orchestrator.replies import Reply, offering, saying
from whyledger.agents.orchestrator.syntax import command_in, split_reason
from whyledger.agents.orchestrator.turn import Turn
from whyledger.agents.orchestrator.why import asking
from whyledger.agents.orchestrator.why import replies as why_replies
from whyledger.answers.why import subjects
from whyledger.ledger.queue import Offer
from whyledger.limits import SUMMARY_CHARS
from whyledger.search import questions

_SENTENCE_BREAK = re.compile(r"[.!?]\s|\n")
_ON_PICK: dict[type, Callable[[Turn, Any], Reply]] = {
    options.Record: lambda turn, action: decision_replies.record(turn, action, invite_reason=True),
    options.RecordPassage: why_replies.record,
    options.Replace: decision_replies.replace,
    options.Retract: decision_replies.retract,
    options.Restore: decision_replies.restore,
    options.Undo: decision_replies.undo,
    options.GiveReason: decision_replies.give_reason,
    options.SkipReason: decision_replies.skip_reason,
    options.Ask: question_replies.ask,
    options.Resolve: question_replies.resolve,
    options.Refresh: staleness.refresh,
    options.Draft: lambda turn, action: child_tasks.draft(
        turn, **action.model_dump(exclude={"do"})
    ),
    options.Revise: child_tasks.revise,
    options.SearchOutside: lambda turn, action: Reply(
        child_tasks.research(turn, action.question, action.plan_step)[1]
    ),
    options.Prefer: preference_replies.remember,
    options.UndoPreference: preference_replies.undo,
    options.KeepPreferences: preference_replies.keep_both,
    options.ReplacePreference: preference_replies.replace,
    **link_replies.ON_PICK,
    options.Decline: lambda _, action: saying(action.reply),
}


def by_code(turn: Turn) -> Reply | None:
    """None if the turn is one for the model."""
    if turn.claimed.option_id:
        action = picks.action_of(turn, turn.claimed.option_id)
        return _ON_PICK[type(action)](turn, action)
    if typed := command_in(turn.claimed.text):
        return table.run(turn, typed)
    text, has_model = turn.claimed.text.strip(), turn.services.settings.has_model
    summary, reason = split_reason(text)
    # What follows a first sentence may be a new request, which only a model can tell apart.
    if reason and not summary and not (has_model and _SENTENCE_BREAK.search(reason)):
        with turn.services.db.autocommit() as tx:
            waiting = decision_replies.awaiting_reason(turn, tx)
        if waiting:
            action = options.GiveReason(decision_id=waiting.decision_id, reasoning=reason)
            return decision_replies.give_reason(turn, action)
    if questions.asks_for_reversals(text):
        return reversals.since(turn, "")
    if has_model:
        return None
    found = asking.here(turn, text if asking.is_question(text) else summary or text)
    names_a_document = found.subject and len(text) <= SUMMARY_CHARS
    if asking.is_question(text) or names_a_document or references.number_of("D", text):
        answer = why_replies.whole(turn, text, found)
        if subjects.is_address(text) or (found.is_sure and asking.asks_about_the_past(text)):
            return answer
        return answer + offering(_ways_to_record(turn, text, asked=True))
    related = [each for each in found.decisions[:1] if each.status == "active"]
    reply = saying("Related decisions:") + reasons.listed(related) if related else Reply()
    return reply + _cannot_discuss(_ways_to_record(turn, text, asked=False))


def _ways_to_record(turn: Turn, text: str, *, asked: bool) -> list[Offer]:
    """Without a model nothing is understood, so the PM says what their text is."""
    as_question = Offer("Record as an open question", options.Ask(text=text))
    if asked and (text.endswith("?") or asking.asks_for_a_reason(text)):
        return [as_question]
    summary, reason = split_reason(text)
    offers = []
    if waiting := decision_replies.awaiting_reason(turn, turn.tx):
        action = options.GiveReason(decision_id=waiting.decision_id, reasoning=text)
        offers.append(Offer(f"Record as the reason for {waiting.ref}", action))
    if 0 < len(summary) <= SUMMARY_CHARS:
        offers += link_replies.replacement_offers(turn, summary, reason)
        offers += [
            Offer(
                f"Record as a {kind}", options.Record(summary=summary, kind=kind, reasoning=reason)
            )
            for kind in ("decision", "constraint")
        ]
    if len(text) <= SUMMARY_CHARS:
        offers.append(as_question)
    return offers


def _cannot_discuss(offers: list[Offer]) -> Reply:
    no_model = "No model is set up (`WHYLEDGER_MODEL`), so I cannot discuss this"
    on_page = "No model is connected, so I cannot discuss this"
    if offers:
        said = saying(f"{no_model}, but I can record it. `/help` lists the rest.", offers)
        return said.shown_as(saying(f"{on_page}, but I can record it."))
    too_long = (
        "It is kept and searchable, but too long to record as a decision "
        f"({SUMMARY_CHARS:,} characters at most)"
    )
    said = saying(f"{no_model}. {too_long}: use `/decide` for each point.")
    return said.shown_as(saying(f"{on_page}. {too_long}: record each point by itself."))
