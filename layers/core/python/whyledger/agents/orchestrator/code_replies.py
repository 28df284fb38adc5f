"""Answer a turn by code: a picked option, a command, or free text when there is no model."""

import re
from collections.abc import Callable
from typing import Any

from whyledger import references
from whyledger.agents.orchestrator import (
    batches,
    child_tasks,
    decision_replies,
    free_text,
    link_replies,
    options,
    picks,
    preference_replies,
    question_replies,
    reasons,
    roles,
    staleness,
)
from whyledger.agents.orchestrator.commands import reversals, table
from whyledger.agents.orchestrator.replies import Reply, saying
from whyledger.agents.orchestrator.syntax import command_in, split_reason
from whyledger.agents.orchestrator.turn import Turn
from whyledger.agents.orchestrator.why import asking
from whyledger.agents.orchestrator.why import replies as why_replies
from whyledger.answers.why import subjects
from whyledger.limits import SUMMARY_CHARS
from whyledger.search import questions

_SENTENCE_BREAK = re.compile(r"[.!?]\s|\n")
_ON_PICK: dict[type, Callable[[Turn, Any], Reply]] = {
    options.Record: decision_replies.record,
    options.Propose: roles.propose,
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
    options.UndoAll: batches.undo,
    options.Several: lambda turn, action: batches.run(turn, action, _carry_out),
    **link_replies.ON_PICK,
    options.Decline: lambda _, action: saying(action.reply),
}


def by_code(turn: Turn) -> Reply | None:
    """None if the turn is one for the model."""
    if turn.claimed.option_id:
        return _carry_out(turn, picks.action_of(turn, turn.claimed.option_id))
    if typed := command_in(turn.claimed.text):
        return table.run(turn, typed)
    text, has_model = turn.claimed.text.strip(), turn.services.settings.has_model
    summary, reason = split_reason(text)
    # What follows a first sentence may be a new request, which only a model can tell apart.
    if reason and not summary and not (has_model and _SENTENCE_BREAK.search(reason)):
        with turn.services.db.autocommit() as tx:
            bare = decision_replies.awaiting_reason(turn, tx)
        # After other talk, only a model can tell what a "because" is about.
        meant = bare.of_last_reply or ([] if has_model else bare.invited)
        if len(meant) == 1:
            action = options.GiveReason(decision_id=meant[0].decision_id, reasoning=reason)
            return decision_replies.give_reason(turn, action)
    if questions.asks_for_reversals(text):
        return reversals.since(turn, "")
    if has_model:
        return None
    sentences = free_text.sentences(text)
    if len(sentences) > 1 and not asking.asks_about_the_past(text):
        return free_text.by_sentence(turn, sentences)
    text = sentences[0] if len(sentences) == 1 else text
    found = asking.here(turn, text if asking.is_question(text) else summary or text)
    names_a_document = found.subject and len(text) <= SUMMARY_CHARS
    if asking.is_question(text) or names_a_document or references.number_of("D", text):
        answer = why_replies.whole(turn, text, found)
        if subjects.is_address(text) or (found.is_sure and asking.asks_about_the_past(text)):
            return answer
        return answer + free_text.as_one(turn, text, asked=True)
    related = [each for each in found.decisions[:1] if each.status == "active"]
    reply = saying("Related decisions:") + reasons.listed(related) if related else Reply()
    return reply + free_text.as_one(turn, text, asked=False)


def _carry_out(turn: Turn, action: options.Action) -> Reply:
    return _ON_PICK[type(action)](turn, action)
