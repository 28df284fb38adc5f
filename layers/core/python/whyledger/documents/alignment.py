"""Lines up two sequences: what is the same in both, and what took whose place."""

import re
from collections.abc import Hashable, Iterator, Sequence
from difflib import SequenceMatcher
from itertools import pairwise
from typing import NamedTuple

_WORD = re.compile(r"[\u3040-\u9fff]|[^\W_\u3040-\u9fff]+")
_ALIKE = 0.4
_MOST_PAIRS = 40_000
_MOST_EXACT = 4_000


class Hunk(NamedTuple):
    """`old` was replaced by `new`. Either may be empty."""

    old: range
    new: range


def hunks(old: Sequence[Hashable], new: Sequence[Hashable]) -> list[Hunk]:
    most = min(len(old), len(new))
    head = next((n for n in range(most) if old[n] != new[n]), most)
    tail = next((n for n in range(most - head) if old[-1 - n] != new[-1 - n]), most - head)
    a, b = old[head : len(old) - tail], new[head : len(new) - tail]
    # Matching on what repeats often, such as blank lines, takes quadratic time.
    matcher = SequenceMatcher(None, a, b, autojunk=len(b) > _MOST_EXACT)
    return [
        Hunk(range(head + i, head + j), range(head + k, head + m))
        for tag, i, j, k, m in matcher.get_opcodes()
        if tag != "equal"
    ]


def matches(old: Sequence[Hashable], new: Sequence[Hashable]) -> Iterator[tuple[int, int]]:
    """The places of what is the same in both."""
    i = j = 0
    for hunk in hunks(old, new):
        yield from zip(range(i, hunk.old.start), range(j, hunk.new.start), strict=True)
        i, j = hunk.old.stop, hunk.new.stop
    yield from zip(range(i, len(old)), range(j, len(new)), strict=True)


def likeness(one: str, other: str) -> float:
    """The share of their words that two texts have in common."""
    return _shared(words_in(one), words_in(other))


def words_in(text: str) -> frozenset[str]:
    return frozenset(_WORD.findall(text.casefold()))


def paired(old: Sequence[str], new: Sequence[str]) -> dict[int, int]:
    """For each new text, the old one that it is, or that it is an edit of. The order is kept."""
    pairs = {j: i for i, j in matches(old, new)}
    for hunk in hunks(old, new):
        pairs |= _likest(hunk, old, new)
    return dict(sorted(pairs.items()))


def _likest(hunk: Hunk, old: Sequence[str], new: Sequence[str]) -> dict[int, int]:
    """The likest two are a pair, and so on at each side. So is what is left one for one."""
    if len(hunk.old) * len(hunk.new) > _MOST_PAIRS:
        return dict(zip(hunk.new, hunk.old, strict=False))
    theirs = {j: words_in(new[j]) for j in hunk.new}
    scores = [
        (-share, i, j)
        for i in hunk.old
        for ours in [words_in(old[i])]
        for j in hunk.new
        if (share := _shared(ours, theirs[j])) >= _ALIKE
    ]
    found = [(hunk.old.start - 1, hunk.new.start - 1), (hunk.old.stop, hunk.new.stop)]
    for _, i, j in sorted(scores):
        if all((i - a) * (j - b) > 0 for a, b in found):
            found.append((i, j))
    found.sort()
    pairs = {j: i for i, j in found[1:-1]}
    for (a, b), (c, d) in pairwise(found):
        if c - a == d - b:
            pairs |= dict(zip(range(b + 1, d), range(a + 1, c), strict=True))
    return pairs


def _shared(one: frozenset[str], other: frozenset[str]) -> float:
    return 2 * len(one & other) / (len(one) + len(other)) if one or other else 0
