"""Passages: runs of a source's consecutive turns that bear on a query."""

from collections.abc import Collection, Iterator, Sequence
from datetime import date, datetime
from itertools import accumulate
from typing import Self
from uuid import UUID

from pydantic import Field

from whyledger import limits
from whyledger.db.database import Database, Tx
from whyledger.deferred import DeferredModel
from whyledger.projects.access import Access
from whyledger.search.index import SearchIndex
from whyledger.search.items import Run, Scope
from whyledger.search.store import ITEMS
from whyledger.search.wording import shortened
from whyledger.sources import sources
from whyledger.sources.reading import Kind


class PassageTurn(DeferredModel):
    turn_id: UUID
    external_id: str
    speaker: str | None
    text: str
    timestamp: datetime | None = Field(description="Null if no date is known.")


class Passage(DeferredModel):
    source_id: UUID
    ref: str
    version: int
    title: str
    kind: Kind
    held_at: datetime | None = Field(description="Null if no date is known.")
    held_on: date | None = Field(description="The day where it was held: the one to show.")
    project_id: UUID
    relevance: float = Field(description="How much of the query its best turn matches, 0–1.")
    best_turn_id: UUID = Field(description="The turn at which to open the source.")
    turns: list[PassageTurn]

    @property
    def text(self) -> str:
        return "\n".join(f"{t.speaker}: {t.text}" if t.speaker else t.text for t in self.turns)

    @property
    def name(self) -> str:
        day = f", {self.held_on}" if self.held_on else ""
        return f"{self.title}{day} ({self.ref})"

    def narrowed(self, chars: int) -> Self:
        """The best turn, and as many of those after and before it as fit."""
        best = [turn.turn_id for turn in self.turns].index(self.best_turn_id)
        places = sorted(range(len(self.turns)), key=lambda at: (abs(at - best), -at))
        sizes = accumulate(len(self.turns[at].text) for at in places)
        kept = places[: max(sum(size <= chars for size in sizes), 1)]
        return self.model_copy(update={"turns": self.turns[min(kept) : max(kept) + 1]})


def find(
    index: SearchIndex,
    db: Database,
    accesses: Sequence[Access],
    query: str,
    budget: int = limits.PASSAGE_CHARS,
    *,
    source_ids: Collection[UUID] | None = None,
) -> list[Passage]:
    """Best first, with at most `budget` characters of text. Call it outside any transaction."""
    scope, conversations = Scope.of(accesses), None
    if source_ids is not None:
        with db.autocommit() as tx:
            conversations = tx.values(
                f"""SELECT conversation FROM {sources.NAMES} s
                    WHERE source_id = ANY(%(ids)s) AND project_id = ANY(%(projects)s)""",
                scope.params | {"ids": list(source_ids)},
            )
    runs = index.runs(scope, query, budget, conversations=conversations).runs
    found = load(db, scope, runs, query, budget)
    return [each for each in found if source_ids is None or each.source_id in source_ids]


def load(db: Database, scope: Scope, runs: Sequence[Run], query: str, budget: int) -> list[Passage]:
    """Text comes from Postgres every time, so a turn that has just gone is not shown."""
    if not runs:
        return []
    with db.autocommit() as tx:
        found = list(_read(tx, scope, runs))
    if found:
        first = found[0].turns[0]
        first.text = shortened(first.text, budget, query)
    return found


def _read(tx: Tx, scope: Scope, runs: Sequence[Run]) -> Iterator[Passage]:
    rows = tx.rows(
        f"""SELECT t.*, s.ref, s.title, s.kind, s.held_at, s.held_on,
                (SELECT text FROM {ITEMS} i WHERE item_id = turn_id)
            FROM unnest(%(ids)s::uuid[]) AS wanted (id),
                 LATERAL (SELECT * FROM {sources.TURNS} t
                          WHERE turn_id = id AND is_current LIMIT 1) t
                 JOIN {sources.NAMES} s USING (source_id)
            WHERE s.project_id = ANY(%(projects)s) AND s.in_force""",
        scope.params | {"ids": [turn_id for run in runs for turn_id in run.turn_ids]},
    )
    known = {row["turn_id"]: row for row in rows}
    for run in runs:
        if turns := [known[each] for each in run.turn_ids if each in known]:
            best = known.get(run.best_turn_id, turns[0])
            yield Passage(
                **best,
                relevance=run.relevance,
                best_turn_id=best["turn_id"],
                turns=[PassageTurn(**turn) for turn in turns],
            )
