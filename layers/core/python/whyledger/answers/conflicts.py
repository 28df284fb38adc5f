"""Pairs of decisions in force of which the later may have been meant to replace the earlier.

Those that share words are found on reading. Those that share only a meaning were stored.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import lru_cache
from uuid import UUID

from pydantic import Field

from whyledger import references
from whyledger.answers import resemblance, topics
from whyledger.answers.resemblance import Likeness
from whyledger.db.database import Tx
from whyledger.db.paging import Page, Window, page_of
from whyledger.deferred import DeferredModel
from whyledger.ledger import decisions, links, statements
from whyledger.ledger.decisions import Decision
from whyledger.ledger.statements import Statement, Statements
from whyledger.projects.access import Access

MOST_ALIKE = 3
"""Of the earlier decisions, for each one."""


class Pair(DeferredModel):
    newer: Decision
    older: Decision
    turned_down: str | None = Field(
        None, description="The option that the older one rejected, if the newer one decides it."
    )
    changed_in: int = Field(description="Rises when either changes. `keep` takes it.")


class Precedent(DeferredModel):
    """An earlier decision, no longer in force, that bears on a new one."""

    decision: Decision
    turned_down: str | None = Field(description="Null if it said the same, and was reversed.")


class Comparison(DeferredModel):
    pairs: list[Pair] = Field([], description="The open conflicts in which it is the newer one.")
    precedents: list[Precedent] = []
    tags: list[str] = Field([], description="The project's tags that it names, if it has none.")


def in_brief(tx: Tx, access: Access) -> Iterator[Likeness]:
    """The open ones, found part by part as they are wanted, without their decisions in full.

    One is open until either decision replaces the other or goes, or the PM keeps both.
    """
    every = statements.in_project(tx, access)
    for count, part in enumerate(every.parts, 1):
        by_words = _by_words(Statements(every.parts[:count]))
        yield from _open(tx, access, every, part.statements, by_words)


def among(tx: Tx, access: Access, numbers: Collection[int]) -> list[Likeness]:
    every = statements.in_project(tx, access)
    wanted = [every.by_number[number] for number in sorted(numbers)]
    found = _open(tx, access, every, wanted, resemblance.by_words(every, _in_force(wanted)))
    return [each for each in found if each.older.number in numbers]


def page_in(tx: Tx, access: Access, window: Window, older: UUID | None = None) -> Page[Pair]:
    wanted = (x for x in in_brief(tx, access) if older in (None, x.older.decision_id))
    found = page_of(wanted, window)
    return Page(items=_pairs(tx, access, found.items), next=found.next)


def compared(tx: Tx, access: Access, decision: Decision) -> Comparison:
    """One decision against the earlier ones."""
    every = statements.in_project(tx, access)
    own = every.by_id[decision.decision_id]
    if own.status != "active":
        return Comparison()
    named = topics.of(own.summary).affirmed
    in_use = {tag for each in every for tag in each.tags} if not own.tags else set()
    still_open = _open(tx, access, every, [own], resemblance.by_words(every, [own]))
    return Comparison(
        pairs=_pairs(tx, access, still_open),
        precedents=_precedents(tx, access, every, own),
        tags=sorted(tag for tag in in_use if named & topics.of(tag).subject),
    )


def _open(
    tx: Tx,
    access: Access,
    every: Statements,
    wanted: Sequence[Statement],
    by_words: Iterable[Likeness],
) -> list[Likeness]:
    """Those in which one of the wanted is the newer."""
    found: defaultdict[int, dict[int, Likeness]] = defaultdict(dict)
    kept = set()
    for link in links.rivals(tx, access, [each.decision_id for each in wanted]):
        newer, older = every.by_number.get(link.newer), every.by_number.get(link.older)
        if newer and older and newer.status == older.status == "active":
            now = links.wordings(older, newer)
            if now in link.kept_both:
                kept.add((newer.number, older.number))
            if link.resembles == now and resemblance.by_meaning(newer, older, link.nearness):
                found[newer.number][older.number] = Likeness(newer, older, link.nearness)
    for each in by_words:
        found[each.newer.number][each.older.number] = each
    return [
        each
        for number in map(_number, wanted)
        for each in _best(found[number].values())
        if (number, each.older.number) not in kept
    ]


@lru_cache(maxsize=400)
def _by_words(so_far: Statements) -> list[Likeness]:
    """Of the last part. No later decision bears on it, so a new one leaves the rest cached."""
    return list(resemblance.by_words(so_far, _in_force(so_far.parts[-1].statements)))


def _in_force(some: Iterable[Statement]) -> list[Statement]:
    return [each for each in some if each.status == "active"]


def _pairs(tx: Tx, access: Access, still_open: Sequence[Likeness]) -> list[Pair]:
    known = _read(tx, access, [x for each in still_open for x in (each.newer, each.older)])
    return [
        Pair(
            newer=known[x.newer.number],
            older=known[x.older.number],
            turned_down=x.turned_down,
            changed_in=max(x.newer.changed_in, x.older.changed_in),
        )
        for x in still_open
    ]


def _precedents(tx: Tx, access: Access, every: Statements, own: Statement) -> list[Precedent]:
    found = _best(list(_reversed_like(every, own)))
    known = _read(tx, access, [each.older for each in found])
    return [
        Precedent(decision=known[each.older.number], turned_down=each.turned_down)
        for each in found
        # What it replaces is expected to be like it.
        if each.turned_down or known[each.older.number].superseded_by != own.decision_id
    ]


def _reversed_like(every: Statements, own: Statement) -> Iterator[Likeness]:
    for older in every:
        if older.number < own.number and older.status in ("superseded", "retracted"):
            if option := resemblance.turned_down(own, older):
                yield Likeness(own, older, 2, option)
            elif resemblance.says_the_same(own, older):
                yield Likeness(own, older, 1)


def _best(found: Collection[Likeness]) -> list[Likeness]:
    return sorted(found, key=lambda each: (-each.score, -each.older.number))[:MOST_ALIKE]


def _read(tx: Tx, access: Access, wanted: Sequence[Statement]) -> dict[int, Decision]:
    found = decisions.by_numbers(tx, access, set(map(_number, wanted))) if wanted else []
    return {references.number_in(each.ref): each for each in found}


def _number(statement: Statement) -> int:
    return statement.number
