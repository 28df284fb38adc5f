"""The parts by which a reply or a notice quotes something."""

from typing import Protocol
from uuid import UUID

from whyledger.ledger import scopes
from whyledger.ledger.decisions import Decision
from whyledger.ledger.parts import Excerpt, Quotation, Text, phrase, shortened
from whyledger.ledger.questions import Question
from whyledger.ledger.renderer import BETWEEN_OPTIONS


class Titled(Protocol):
    @property
    def artifact_id(self) -> UUID: ...
    @property
    def title(self) -> str: ...


def summary(decision: Decision, limit: int | None = None) -> Text:
    words = _of(decision, kind="summary", text=decision.summary, limit=limit)
    return phrase(scopes.label(decision.scope) + "{}", words)


def reasoning(decision: Decision) -> Quotation:
    return _of(decision, kind="reasoning", text=decision.reasoning or "")


def ended_because(decision: Decision) -> Excerpt:
    """It may be the successor's reason, so it goes with either."""
    sources = filter(None, [decision.decision_id, decision.superseded_by])
    return Excerpt(text=decision.ended_because or "", sources=frozenset(sources))


def rejected_options(decision: Decision) -> Quotation:
    text = BETWEEN_OPTIONS.join(decision.rejected_options)
    return _of(decision, kind="rejected_options", text=text)


def question(asked: Question, limit: int | None = None) -> Quotation:
    return Quotation(kind="question", id=asked.question_id, text=asked.text, limit=limit)


def title(artifact: Titled, limit: int | None = None) -> Excerpt:
    return excerpt(artifact.title, artifact.artifact_id, limit)


def excerpt(text: str, source_id: UUID, limit: int | None = None) -> Excerpt:
    return Excerpt(text=shortened(text, limit) if limit else text, sources=frozenset([source_id]))


def _of(decision: Decision, **fields: object) -> Quotation:
    named = {"id": decision.decision_id, "version": decision.version}
    return Quotation.model_validate(named | fields)
