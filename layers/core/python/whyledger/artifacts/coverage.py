"""Which decisions and questions a document covers, by its tags."""

from collections.abc import Collection, Iterable, Sequence
from typing import Protocol

from whyledger.ledger.questions import Question


class Tagged(Protocol):
    @property
    def kind(self) -> str: ...
    @property
    def tags(self) -> Sequence[str]: ...


def covers(artifact_tags: Collection[str], decision: Tagged) -> bool:
    """With tags, it covers the decisions that have one of them, and untagged constraints."""
    return _covers(artifact_tags, decision.tags, untagged=decision.kind == "constraint")


def covers_question(artifact_tags: Collection[str], question: Question) -> bool:
    return _covers(artifact_tags, question.tags, untagged=True)


def unused(artifact_tags: Sequence[str], decisions: Iterable[Tagged]) -> list[str]:
    """The tags that no decision has, which are likely misspelt."""
    used = {tag for decision in decisions for tag in decision.tags}
    return [tag for tag in artifact_tags if tag not in used]


def _covers(artifact_tags: Collection[str], tags: Sequence[str], *, untagged: bool) -> bool:
    if not artifact_tags:
        return True
    return any(tag in artifact_tags for tag in tags) if tags else untagged
