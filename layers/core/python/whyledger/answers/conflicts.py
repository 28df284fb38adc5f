"""Pairs of decisions in force of which the later may have been meant to replace the earlier.

Those that share words are found on reading. Those that share only a meaning were stored.
"""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache

from pydantic import Field

from whyledger import references
from whyledger.answers import resemblance, topics
from whyledger.answers.resemblance import Likeness
from whyledger.db.database import Tx
from whyledger.db.paging import Page, Window, page_of
from whyledger.deferred import DeferredModel
from whyledger.ledger import decisions, links, statements
from whyledger.ledger.decisions import Decision
from whyledger.ledger.statements import Statement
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


def open_in(tx: Tx, access: Access) -> list[Pair]:
    """Until one replaces the other, one goes, or the PM keeps both."""
    return _pairs(tx, access, in_brief(tx, access))


def in_brief(tx: Tx, access: Access, among: Collection[int] | None = None) -> list[Likeness]:
    """The open ones, or those between these numbers, without reading their decisions in full."""
    every = statements.in_project(tx, access)
    if among is None:
        return _open(tx, access, every, None)
    earlier = every[: bisect_right(every, max(among), key=_number)]
    return [x for x in _open(tx, access, earlier, among) if x.older.number in among]


def page_in(tx: Tx, access: Access, window: Window) -> Page[Pair]:
    found = page_of(in_brief(tx, access), window)
    return Page(items=_pairs(tx, access, found.items), next=found.next)


def compared(tx: Tx, access: Access, decision: Decision) -> Comparison:
    """One decision against the earlier ones."""
    every = statements.in_project(tx, access)
    own = next(each for each in every if each.decision_id == decision.decision_id)
    if own.status != "active":
        return Comparison()
    named = topics.of(own.summary).affirmed
    in_use = {tag for each in every for tag in each.tags} if not own.tags else set()
    return Comparison(
        pairs=_pairs(tx, access, _open(tx, access, every, [own.number])),
        precedents=_precedents(tx, access, every, own),
        tags=sorted(tag for tag in in_use if named & topics.of(tag).subject),
    )


def _open(
    tx: Tx, access: Access, every: Sequence[Statement], only: Collection[int] | None
) -> list[Likeness]:
    in_force = tuple(each for each in every if each.status == "active")
    rivals = links.between_rivals(tx, access, only)
    held = {each.decision_id: each for each in in_force} if rivals else {}
    found: defaultdict[int, dict[int, Likeness]] = defaultdict(dict)
    kept = set()
    for link in rivals:
        if link.decision_id in held and link.other_id in held:
            older, newer = sorted((held[link.decision_id], held[link.other_id]), key=_number)
            now = links.wordings(older, newer)
            if now in link.kept_both:
                kept.add((newer.number, older.number))
            if link.resembles == now and resemblance.by_meaning(newer, older, link.nearness):
                found[newer.number][older.number] = Likeness(newer, older, link.nearness)
    for each in _by_words(in_force, frozenset(only) if only else None):
        found[each.newer.number][each.older.number] = each
    return [
        each
        for number in sorted(found if only is None else only)
        for each in _best(found[number].values())
        if (number, each.older.number) not in kept
    ]


@lru_cache(maxsize=32)
def _by_words(held: tuple[Statement, ...], only: frozenset[int] | None) -> list[Likeness]:
    """Cached, because the page reads a project's conflicts again and again."""
    return list(resemblance.by_words(held, only))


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


def _precedents(
    tx: Tx, access: Access, every: Sequence[Statement], own: Statement
) -> list[Precedent]:
    found = _best(list(_reversed_like(every, own)))
    known = _read(tx, access, [each.older for each in found])
    return [
        Precedent(decision=known[each.older.number], turned_down=each.turned_down)
        for each in found
        # What it replaces is expected to be like it.
        if each.turned_down or known[each.older.number].superseded_by != own.decision_id
    ]


def _reversed_like(every: Sequence[Statement], own: Statement) -> Iterator[Likeness]:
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
