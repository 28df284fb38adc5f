"""Open questions, and choices between alternatives."""

from collections.abc import Sequence

from whyledger.agents.orchestrator import decision_replies, staleness
from whyledger.agents.orchestrator.options import Ask, Decline, Record, Resolve
from whyledger.agents.orchestrator.replies import Reply, quoting
from whyledger.agents.orchestrator.turn import Turn
from whyledger.errors import Invalid, NotFound
from whyledger.ledger import questions, quotes
from whyledger.ledger.choices import Offer
from whyledger.ledger.entries import EntrySource
from whyledger.ledger.questions import Question
from whyledger.limits import SUMMARY_CHARS

MOST_ALTERNATIVES = 8


def ask(turn: Turn, action: Ask, source: EntrySource = "user") -> Reply:
    if not 0 < len(action.text) <= SUMMARY_CHARS:
        raise Invalid(f"A question has from 1 to {SUMMARY_CHARS:,} characters.")
    question = questions.ask(turn.tx, turn.actor(source), action.text, action.tags)
    return quoting("Opened question **{}**: {}", question.ref, quotes.question(question))


def resolve(turn: Turn, action: Resolve, source: EntrySource = "user") -> Reply:
    question = questions.resolve(turn.tx, turn.actor(source), action.question_id, action.answer)
    reply = quoting("Resolved **{}**: {}", question.ref, quotes.question(question))
    if action.answer:
        reply += quoting("Answer: {}", action.answer)
    return reply + staleness.listing(turn, question)


def reopen(turn: Turn, question: Question) -> Reply:
    questions.reopen(turn.tx, turn.actor(), question.question_id)
    said = quoting("**{}** is open again: {}", question.ref, quotes.question(question))
    return said + staleness.listing(turn, question)


def open_by_ref(turn: Turn, ref: str) -> Question:
    for question in questions.open_in(turn.tx, turn.access):
        if question.ref == ref:
            return question
    raise NotFound(f"This project has no open question {ref}.")


def choice_between(alternatives: Sequence[str], like: Record) -> list[Offer]:
    """Each records itself as `like` would be, with the others as the options turned down."""
    distinct = list(dict.fromkeys(filter(None, (each.strip() for each in alternatives))))
    if not 2 <= len(distinct) <= MOST_ALTERNATIVES:
        raise Invalid(f"A choice needs from 2 to {MOST_ALTERNATIVES} different alternatives.")
    records = [like.model_copy(update={"summary": x, "alternatives": distinct}) for x in distinct]
    offers = [Offer(decision_replies.checked(each).summary, each) for each in records]
    return [*offers, Offer("None of these", Decline(reply="Nothing was recorded."))]
