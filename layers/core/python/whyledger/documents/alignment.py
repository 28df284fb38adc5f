"""Lines up two sequences: what is the same in both, and what took whose place."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from difflib import Match, SequenceMatcher
from functools import partial
from itertools import accumulate, pairwise
from typing import NamedTuple

_WORD = re.compile(r"[\u3040-\u9fff]|[^\W_\u3040-\u9fff]+")
_ALIKE = 0.4
_MOST_PAIRS = 40_000
_MOST_STEPS = 2_000_000
_WIDTHS = (1, 1, 1, 8, 32)

_Places = Iterator[tuple[int, int]]
_Method = Callable[[Sequence[Hashable], Sequence[Hashable]], _Places]


class Hunk(NamedTuple):
    """`old` was replaced by `new`. Either may be empty."""

    old: range
    new: range


def hunks(old: Sequence[Hashable], new: Sequence[Hashable]) -> list[Hunk]:
    places = [(-1, -1), *matches(old, new), (len(old), len(new))]
    return [
        Hunk(range(i + 1, k), range(j + 1, m))
        for (i, j), (k, m) in pairwise(places)
        if k - i > 1 or m - j > 1
    ]


def matches(old: Sequence[Hashable], new: Sequence[Hashable]) -> Iterator[tuple[int, int]]:
    """The places of what is the same in both. The work is at most in step with their length."""
    return _with_ends(old, new, _in_longest_runs)


def _with_ends(old: Sequence[Hashable], new: Sequence[Hashable], middle: _Method) -> _Places:
    most = min(len(old), len(new))
    head = next((n for n in range(most) if old[n] != new[n]), most)
    tail = next((n for n in range(most - head) if old[-1 - n] != new[-1 - n]), most - head)
    yield from ((n, n) for n in range(head))
    if head + tail < most:
        inner = middle(old[head : len(old) - tail], new[head : len(new) - tail])
        yield from ((head + i, head + j) for i, j in inner)
    yield from ((len(old) - n, len(new) - n) for n in range(tail, 0, -1))


class _TooSlow(Exception):
    pass


class _Matcher(SequenceMatcher[Hashable]):
    """Its work is cubic at worst, so it counts its steps and gives up."""

    def __init__(self, old: Sequence[Hashable], new: Sequence[Hashable]) -> None:
        super().__init__(None, old, new, autojunk=False)
        uses = Counter(new)
        self._steps_before = [0, *accumulate(uses[each] + 1 for each in old)]
        self._steps = 0

    def find_longest_match(
        self, alo: int = 0, ahi: int | None = None, blo: int = 0, bhi: int | None = None
    ) -> Match:
        self._steps += self._steps_before[-1 if ahi is None else ahi] - self._steps_before[alo]
        if self._steps > _MOST_STEPS:
            raise _TooSlow
        return super().find_longest_match(alo, ahi, blo, bhi)


def _in_longest_runs(old: Sequence[Hashable], new: Sequence[Hashable]) -> _Places:
    try:
        runs = _Matcher(old, new).get_matching_blocks()
    except _TooSlow:
        return _around_unique(old, new)
    return ((i + n, j + n) for i, j, size in runs for n in range(size))


def _around_unique(
    old: Sequence[Hashable], new: Sequence[Hashable], widths: Sequence[int] = _WIDTHS
) -> _Places:
    """A patience diff: match what each has just once, and then look in the gaps.

    Where items repeat it tries runs of them, and at last compares place by place.
    """
    if not widths:
        yield from ((n, n) for n, (a, b) in enumerate(zip(old, new, strict=False)) if a == b)
        return
    ours, theirs = _unique(old, widths[0]), _unique(new, widths[0])
    anchors = _rising([(i, theirs[run]) for run, i in ours.items() if run in theirs])
    within = partial(_around_unique, widths=widths[1:])
    for (i, j), (k, m) in pairwise([(-1, -1), *anchors, (len(old), len(new))]):
        gap = _with_ends(old[i + 1 : k], new[j + 1 : m], within)
        yield from ((i + 1 + a, j + 1 + b) for a, b in gap)
        if k < len(old):
            yield k, m


def _unique(items: Sequence[Hashable], width: int) -> dict[Hashable, int]:
    runs = [tuple(items[n : n + width]) for n in range(len(items) - width + 1)]
    uses = Counter(runs)
    return {run: n for n, run in enumerate(runs) if uses[run] == 1}


def _rising(places: Sequence[tuple[int, int]]) -> list[tuple[int, int]]:
    """The most of these, which rise in their first number, that rise in their second too."""
    ends: list[int] = []
    lengths = []
    for _, j in places:
        lengths.append(length := bisect_left(ends, j))
        ends[length : length + 1] = [j]
    found: list[tuple[int, int]] = []
    for place, length in zip(reversed(places), reversed(lengths), strict=True):
        if length == len(ends) - len(found) - 1:
            found.append(place)
    return found[::-1]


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
