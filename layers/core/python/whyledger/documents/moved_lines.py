"""Where the lines of one text are in another, though they were moved or reworded."""

import re
from collections.abc import Collection, Sequence
from difflib import SequenceMatcher

ALIKE_IN_PLACE = 0.4
ALIKE_ELSEWHERE = 0.75
"""The share of its words that a line must keep to count as the same line."""

_WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff\u0e00-\u0e7f]|\w+")


def follow(old: Sequence[str], new: Sequence[str], lines: Collection[int]) -> dict[int, int]:
    """The number in `new` of each of these lines of `old` that is still there, from 1."""
    kept: dict[int, int] = {}
    in_place_of: dict[int, range] = {}
    for how, start, end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes():
        if how == "equal":
            kept |= zip(range(start, end), range(new_start, new_end), strict=True)
        else:
            in_place_of |= dict.fromkeys(range(start, end), range(new_start, new_end))
    lost = {at: _words(old[at]) for at in in_place_of}
    added = {at: _words(new[at]) for at in sorted(set(range(len(new))) - set(kept.values()))}
    for at in {line - 1 for line in lines} & lost.keys():
        scores = {to: _likeness(lost[at], words) for to, words in added.items()}
        near = in_place_of[at]
        alike = [
            to for to in added if scores[to] >= (ALIKE_IN_PLACE if to in near else ALIKE_ELSEWHERE)
        ]
        best = max(alike, key=lambda to: (scores[to], to in near, -abs(to - at)), default=None)
        # In a list of similar lines, the rewording of one must not pass for its deleted neighbour.
        if best is not None and all(
            _likeness(words, added[best]) <= scores[best] for words in lost.values()
        ):
            kept[at] = best
    return {line: kept[line - 1] + 1 for line in lines if line - 1 in kept}


def _words(line: str) -> frozenset[str]:
    return frozenset(_WORD.findall(line.casefold()) or line.split())


def _likeness(one: frozenset[str], other: frozenset[str]) -> float:
    return 2 * len(one & other) / (len(one) + len(other) or 1)
