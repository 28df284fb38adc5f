"""Rules for when one decision may be meant to replace another, or decides what it turned down."""

from bisect import bisect_left
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, pairwise, takewhile
from operator import attrgetter, eq

from whyledger.answers import topics
from whyledger.answers.topics import Topic
from whyledger.ledger.scopes import OUT_OF_SCOPE
from whyledger.ledger.statements import Recorded, Statement, Statements
from whyledger.memory.comparison import CROWD, NEAR

_ALIKE = 0.7
# What a general word, an amount or a swapped name counts for, beside a telling word.
_SLIGHT = 0.3


@dataclass(frozen=True)
class Likeness:
    newer: Statement
    older: Statement
    score: float
    turned_down: str | None = None


def by_words(every: Statements, wanted: Iterable[Statement]) -> Iterator[Likeness]:
    """Each of those wanted, against the earlier ones in force.

    Words that a crowd of decisions share are a pattern and lead nowhere. That bounds the work.
    """
    having, rejecting = every.index(_keys), every.index(_rejected_terms)
    for newer in wanted:
        found = [x for key in _keys(newer) if len(x := _before(newer, having[key])) <= CROWD]
        found += [_before(newer, rejecting[x])[-CROWD:] for x in topics.of(newer.summary).affirmed]
        for older in dict.fromkeys(chain(*found)):
            if alike := _compared(newer, older):
                yield alike


def _before(newer: Statement, others: list[Recorded]) -> list[Recorded]:
    return others[: bisect_left(others, newer.number, key=attrgetter("number"))]


@lru_cache(maxsize=50_000)
def _compared(newer: Statement, older: Statement) -> Likeness | None:
    if option := turned_down(newer, older):
        return Likeness(newer, older, 2, option)
    score = likeness(newer, older)
    return Likeness(newer, older, score) if score >= _ALIKE else None


def _rejected_terms(of: Statement) -> set[str]:
    options = of.rejected_options if of.status == "active" else ()
    return {term for option in options for term in _new_in(option, of)}


def by_meaning(newer: Statement, older: Statement, cosine: float) -> bool:
    """Less nearness is enough when one of the two rules something out."""
    ours, theirs = topics.of(newer.summary), topics.of(older.summary)
    is_near = cosine >= NEAR or _excludes(newer) != _excludes(older)
    return is_near and not _share_only_a_name(ours, theirs)


def likeness(one: Statement, other: Statement) -> float:
    """From 0 to 1. Two that differ in an amount, a name or a `not` are nearly the same."""
    ours, theirs = topics.of(one.summary), topics.of(other.summary)
    shared = ours.subject & theirs.subject
    if one.summary.casefold() == other.summary.casefold():
        return 1
    if not shared:
        is_bare = (
            ours.general and not ours.subject | theirs.subject and ours.general == theirs.general
        )
        is_named = ours.names and theirs.names and _words_around_a_swap(ours, theirs) > 2
        return _ALIKE if is_bare or is_named else 0
    if _denies(one, other) or _denies(other, one):
        return 1
    if _share_only_a_name(ours, theirs):
        return 0
    differing = ours.subject ^ theirs.subject
    swapped = differing & (ours.names | theirs.names) if ours.names and theirs.names else set()
    slight = (ours.general & theirs.general) | (ours.amounts & theirs.amounts)
    same = 2 * (_words(shared) + _SLIGHT * len(slight))
    score = same / (same + _words(differing) - (1 - _SLIGHT) * len(swapped))
    return max(score, _ALIKE) if _words_around_a_swap(ours, theirs) > 2 else score


def is_alike(one: Statement, other: Statement) -> bool:
    return likeness(one, other) >= _ALIKE


def says_the_same(one: Statement, other: Statement) -> bool:
    ours, theirs = topics.of(one.summary), topics.of(other.summary)
    is_same = (ours.subject, ours.amounts) == (theirs.subject, theirs.amounts)
    return is_same and _denied(one) == _denied(other) and is_alike(one, other)


def turned_down(newer: Statement, older: Statement) -> str | None:
    """The option of the older one that the newer one decides. One plain word is not enough."""
    ours, theirs = topics.of(newer.summary), topics.of(older.summary)
    for option in older.rejected_options if newer.scope != OUT_OF_SCOPE else ():
        new = _new_in(option, older)
        found = new & ours.affirmed
        is_telling = len(found - ours.amounts) > 1 or found & ours.names
        is_about_it = ours.subject & theirs.subject or (ours.subject and ours.subject <= found)
        if found and len(found) >= 0.75 * len(new) and (is_telling or is_about_it):
            return option
    return None


def _words(terms: frozenset[str]) -> int:
    """`self-serve` is one word, though its terms are both parts and the whole."""
    cuts = ((term[:at], term[at:]) for term in terms for at in range(1, len(term)))
    return len(terms.difference(*(cut for cut in cuts if terms.issuperset(cut))))


def _new_in(option: str, of: Statement) -> frozenset[str]:
    return topics.of(option).affirmed - topics.of(of.summary).affirmed


def _denied(statement: Statement) -> frozenset[str]:
    topic = topics.of(statement.summary)
    return (
        topic.denied or topic.subject if statement.scope == OUT_OF_SCOPE else topic.denied
    ) - topic.amounts


def _excludes(statement: Statement) -> bool:
    return statement.scope == OUT_OF_SCOPE or topics.of(statement.summary).excludes


def _denies(one: Statement, other: Statement) -> bool:
    denied, theirs = _denied(one), topics.of(other.summary)
    found = denied & (theirs.subject - _denied(other))
    is_telling = _words(found) > 1 or found & theirs.names or len(theirs.subject) <= 2
    return bool(found and is_telling) and 3 * _words(found) >= 2 * _words(denied)


def _words_around_a_swap(ours: Topic, theirs: Topic) -> int:
    """If they begin alike and differ in one place, as `by email` and `by SMS`: the rest."""
    before = _common_start(ours.words, theirs.words)
    after = _common_start(ours.words[before:][::-1], theirs.words[before:][::-1])
    swapped = [len(each.words) - before - after for each in (ours, theirs)]
    return before + after if before and min(swapped) <= 1 and max(swapped) <= 2 else 0


def _common_start(one: Sequence[str], other: Sequence[str]) -> int:
    return len(list(takewhile(bool, map(eq, one, other))))


def _share_only_a_name(ours: Topic, theirs: Topic) -> bool:
    """`Use Stripe Tax` does not replace `Use Stripe Billing`."""
    shared = ours.subject & theirs.subject
    each_has_more = shared < ours.subject and shared < theirs.subject
    return bool(shared) and shared <= ours.names | theirs.names and each_has_more


def _keys(of: Statement) -> set[Hashable]:
    if of.status != "active":
        return set()
    topic, whole = topics.of(of.summary), (of.summary.casefold(),)
    wholes = (topic.subject, topic.general, (topic.subject, topic.amounts), whole)
    return {*topic.subject, *pairwise(topic.in_order), *wholes}
