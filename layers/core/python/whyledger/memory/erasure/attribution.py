"""Which of the things that a model was given its prose uses.

This is judged once, when the prose is written. Erasing and forgetting then follow the ids.
"""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from uuid import UUID

from whyledger import references
from whyledger.db.database import Tx
from whyledger.ledger.decisions import Decision
from whyledger.ledger.parts import Excerpt, Part, Words
from whyledger.search.words import key_terms

_RETOLD_SHARE = 0.5
_RUN = 3
_SENTENCES = re.compile(r"(?<=[.!?;。])\s+|\n")
# A capital inside a sentence, or a figure of two digits or more.
_NAME_OR_FIGURE = re.compile(r"(?<=[\w,] )[A-ZÀ-Þ]\w+|(?<![\w-])\w*\d[.,]?\d\w*")


@dataclass
class Material:
    """What a model was given or fetched in one turn."""

    texts: set[tuple[UUID, str, str | None]] = field(default_factory=set)

    def add(self, source_id: UUID, text: str, ref: str | None = None) -> None:
        self.texts.add((source_id, text, ref))

    def add_decision(self, decision: Decision) -> None:
        said = [decision.summary, decision.reasoning or "", *decision.rejected_options]
        self.add(decision.decision_id, "\n".join(said), decision.ref)
        for old in decision.replaces:
            self.add(old.decision_id, old.summary, old.ref)

    def add_parts(self, parts: Iterable[Part]) -> None:
        for part in parts:
            if not isinstance(part, Words):
                sources = part.sources if isinstance(part, Excerpt) else None
                self.texts |= {(each, part.text, None) for each in sources or [part.id]}

    def used_by(self, prose: str, message: str) -> set[UUID]:
        """In doubt it counts as used: a reply withheld is better than an erased word shown."""
        terms = key_terms(prose)
        said, runs = set(terms), _runs(terms)
        unprompted, named = said - set(key_terms(message)), _names(prose)
        refs = {*references.find("D", prose), *references.find("Q", prose)}

        def retold(sentence: str) -> bool:
            own = key_terms(sentence)
            names = _names(sentence) | named.intersection(own)
            return bool(own) and (
                len(said.intersection(own)) >= _RETOLD_SHARE * len(set(own))
                or not runs.isdisjoint(_runs(own))
                or not unprompted.isdisjoint(names)
            )

        return {
            source_id
            for source_id, text, ref in self.texts
            if ref in refs or any(map(retold, _SENTENCES.split(text)))
        }


def with_origins(tx: Tx, ids: Collection[UUID]) -> frozenset[UUID]:
    """The ids, and all that the memory items among them came from.

    Memory drops a passage when its document is edited, and makes an episode again when one of its
    facts changes. What was quoted from those must still go with the document or the fact.
    """
    if not ids:
        return frozenset()
    found = tx.values(
        """WITH RECURSIVE above (item_id) AS (
               SELECT unnest(%s::uuid[])
               UNION SELECT source_id FROM memory_sources JOIN above USING (item_id) WHERE derived)
           SELECT item_id FROM above
           UNION SELECT origin_id::uuid FROM memory_items JOIN above USING (item_id)
           WHERE origin_kind = 'artifact'""",
        (list(ids),),
    )
    return frozenset(found)


def _names(text: str) -> set[str]:
    return set(key_terms(" ".join(_NAME_OR_FIGURE.findall(text))))


def _runs(terms: list[str]) -> set[tuple[str, ...]]:
    return {tuple(terms[at : at + _RUN]) for at in range(len(terms) - _RUN + 1)}
