"""Whether a diff of two texts keeps at least half of their words."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise

ENOUGH = 0.5

Words = Sequence[str]

# Up to this many words a side the diff is exact. Longer texts are compared piece by piece, which
# may find less in common, and never more.
_EXACT_WORDS = 20_000
_PIECE_WORDS = 2_000
_ANCHOR_WORDS = 4


def kept_share(old: Words, new: Words) -> float:
    """The share of both texts' words that a diff leaves alone, or 0 if that is not `ENOUGH`."""
    mean = (len(old) + len(new)) / 2
    if not mean or (Counter(old) & Counter(new)).total() < ENOUGH * mean:
        return 0
    kept = len(old) if old == new else sum(_in_common(*piece) for piece in _pieces(old, new))
    return kept / mean if kept >= ENOUGH * mean else 0


def _in_common(old: Words, new: Words) -> int:
    """The length of the longest common subsequence, by Hyyrö's bit-parallel method."""
    places: dict[str, int] = {}
    for place, word in enumerate(old):
        places[word] = places.get(word, 0) | 1 << place
    unmatched = every = (1 << len(old)) - 1
    for word in new:
        if matched := unmatched & places.get(word, 0):
            unmatched = ((unmatched + matched) | (unmatched - matched)) & every
    return len(old) - unmatched.bit_count()


def _pieces(old: Words, new: Words) -> Iterator[tuple[Words, Words]]:
    """Cut both texts where they agree. A stretch that is still too long is cut evenly."""
    cuts = [(0, 0)]
    if max(len(old), len(new)) > _EXACT_WORDS:
        for anchor in _anchors(old, new):
            if sum(anchor) - sum(cuts[-1]) >= 2 * _PIECE_WORDS:
                cuts.append(anchor)
    for (old_from, new_from), (old_to, new_to) in pairwise([*cuts, (len(old), len(new))]):
        left, right = old[old_from:old_to], new[new_from:new_to]
        count = 1 + (len(left) - 1) // _EXACT_WORDS
        for n in range(count):
            yield _part(left, n, count), _part(right, n, count)


def _part(words: Words, n: int, count: int) -> Words:
    return words[len(words) * n // count : len(words) * (n + 1) // count]


def _anchors(old: Words, new: Words) -> list[tuple[int, int]]:
    """The longest chain, in the order of both, of phrases that each text has once."""
    in_new = _unique_phrases(new)
    pairs = [(at, in_new[key]) for key, at in _unique_phrases(old).items() if key in in_new]
    ends: list[int] = []
    lengths = []
    for _, at in pairs:
        length = bisect_left(ends, at)
        ends[length : length + 1] = [at]
        lengths.append(length)
    chain: list[tuple[int, int]] = []
    for pair, length in zip(reversed(pairs), reversed(lengths), strict=True):
        if length == len(ends) - len(chain) - 1:
            chain.append(pair)
    return chain[::-1]


def _unique_phrases(words: Words) -> dict[int, int]:
    """Where each phrase that occurs once begins, by its hash."""
    phrases = list(map(hash, zip(*(words[n:] for n in range(_ANCHOR_WORDS)), strict=False)))
    counts = Counter(phrases)
    return {phrase: at for at, phrase in enumerate(phrases) if counts[phrase] == 1}
