"""Answering a question, and recording that answer as a decision."""

from uuid import UUID

from pydantic import Field

from whyledger.actions import decisions
from whyledger.actions.decisions import NewDecision
from whyledger.db.database import Tx
from whyledger.deferred import DeferredModel
from whyledger.errors import Invalid
from whyledger.ledger import questions
from whyledger.ledger.project_ledger import Actor
from whyledger.ledger.questions import Question, QuestionState
from whyledger.limits import SUMMARY_CHARS, Text
from whyledger.projects import projects
from whyledger.search.words import is_light, key_terms, terms


class Resolution(DeferredModel):
    answer: Text | None = None
    decides: bool = Field(False, description="Also record the answer as a decision.")
    reasoning: Text | None = Field(None, description="That decision's.")


def resolve(tx: Tx, actor: Actor, question_id: UUID, resolution: Resolution) -> QuestionState:
    projects.lock(tx, actor.access.project_id)
    question = questions.resolve(tx, actor, question_id, resolution.answer)
    if not resolution.decides or question.decision_id:
        return question
    summary = as_summary(question, question.answer or "")
    if not (question.answer and len(summary) <= SUMMARY_CHARS):
        raise Invalid(f"answer: a decision has from 1 to {SUMMARY_CHARS:,} characters.")
    new = NewDecision(summary=summary, reasoning=resolution.reasoning, tags=question.tags)
    decision = decisions.record(tx, actor, new)
    return questions.resolve(tx, actor, question_id, decision_id=decision.decision_id)


def as_summary(question: Question, answer: str) -> str:
    """An answer such as "14 days" says nothing alone: it keeps the question, or restates it."""
    asked = {term for term in key_terms(question.text) if not is_light(term)}
    if not answer or 2 * len(asked.intersection(terms(answer))) > len(asked):
        return answer
    return f"{question.text}{'' if question.text.endswith(('?', '？', ':', '.')) else ':'} {answer}"
