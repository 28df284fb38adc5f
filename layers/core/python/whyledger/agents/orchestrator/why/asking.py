"""Tell a question from other text, and look it up."""

import re

from whyledger import references
from whyledger.agents.orchestrator.turn import Turn
from whyledger.answers import why
from whyledger.answers.why import subjects
from whyledger.answers.why.answer import WhyAnswer
from whyledger.answers.why.finder import Maybes
from whyledger.context.selection import query_for
from whyledger.errors import NotFound
from whyledger.ledger import decisions, turns
from whyledger.ledger.parts import Quotation
from whyledger.limits import SUMMARY_CHARS
from whyledger.projects.access import Access, access_to, granted
from whyledger.search import questions

_FOR_A_REASON = re.compile(
    r"\W*(?:(?:so|and|but|ok|hey|remind me|tell me|explain)\W+)*(?:why|how come)\b", re.I
)
_OPENS_AS_QUESTION = re.compile(
    r"\W*(?:(?:what|when|where|who|which|how)(?:['’]s| (?:did|do|does|is|are|was|were|decided))"
    r"|did (?:we|anyone)|have we)\b",
    re.I,
)
_ABOUT_THE_PAST = re.compile(
    r"\b(?:did|didn['’]t|was|were|decided|chose|agreed|happened|reason|rationale|behind|why)\b",
    re.I,
)
_POINTS_BACK = re.compile(r"\b(?:why|come|not|it|that|this|them|so)\W*$", re.I)


def asks_for_a_reason(text: str) -> bool:
    return len(text) <= SUMMARY_CHARS and bool(_FOR_A_REASON.match(text))


def is_question(text: str) -> bool:
    """By its form alone. A reference, a key or an address by itself asks about that."""
    return len(text) <= SUMMARY_CHARS and bool(
        text.rstrip("!. ").endswith(("?", "？", "؟"))
        or _FOR_A_REASON.match(text)
        or _OPENS_AS_QUESTION.match(text)
        or subjects.is_address(text)
    )


def asks_about_the_past(text: str) -> bool:
    return is_question(text) and bool(
        _FOR_A_REASON.match(text) or _ABOUT_THE_PAST.search(text) or subjects.is_address(text)
    )


def here(turn: Turn, question: str, maybes: Maybes = "outlined") -> WhyAnswer:
    """In this session's project. Call it before the step's transaction begins."""
    with turn.services.db.autocommit() as tx:
        access = access_to(tx, turn.user_id, turn.project_id)
    question = _meant(turn, access, question) or question
    return why.ask(turn.services.memory, [access], question, maybes)


def elsewhere(turn: Turn, question: str, found_here: WhyAnswer) -> WhyAnswer:
    """In the PM's other projects, if one has a better answer than this one."""
    own_reference = (
        why.refs_in(question) or references.find("Q", question) or subjects.source_ref(question)
    )
    if found_here.is_sure or found_here.subject or own_reference or not questions.subject(question):
        return WhyAnswer()
    with turn.services.db.autocommit() as tx:
        others = [x for x in granted(tx, turn.user_id) if x.project_id != turn.project_id]
    guess = found_here.is_empty
    maybes: Maybes = "outlined" if guess else "none"
    found = why.decisions_for(turn.services.memory, others, query_for(question), maybes)
    if not found.is_sure:
        return found if guess else WhyAnswer()
    answered = [each for each in found.questions if each.match == "sure"]
    return WhyAnswer(decisions=found.sure, questions=answered)


def require_known(question: str, found: WhyAnswer) -> None:
    if (refs := why.refs_in(question)) and not found.decisions:
        raise NotFound(f"This project has no decision {refs[0]}.")
    if (ref := subjects.source_ref(question)) and not found.source:
        raise NotFound(f"This project has no source {ref}.")


def _meant(turn: Turn, access: Access, question: str) -> str | None:
    """For "why?" or "why did we drop it?": the decision that the last reply began with."""
    if questions.subject(question) or not _POINTS_BACK.search(question):
        return None
    with turn.services.db.autocommit() as tx:
        last = turns.finished(tx, turn.session_id, [turn.claimed.turn_number - 1])
        quoted = [x.id for each in last for x in each.parts if isinstance(x, Quotation)]
        found = decisions.by_ids(tx, access, quoted[:1])
    dropping = questions.is_about_dropping(question)
    return next((x.ref for x in found if x.status != "active" or not dropping), None)
