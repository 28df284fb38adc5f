"""Where the lines of one text are in another, though they were moved or reworded."""

from collections.abc import Collection, Sequence

from whyledger.documents.alignment import hunks, likeness, matches

ALIKE_IN_PLACE = 0.4
ALIKE_ELSEWHERE = 0.75
"""The share of its words that a line must keep to count as the same line."""


def follow(old: Sequence[str], new: Sequence[str], lines: Collection[int]) -> dict[int, int]:
    """The number in `new` of each of these lines of `old` that is still there, from 1."""
    kept, changed = dict(matches(old, new)), hunks(old, new)
    in_place_of = {at: hunk.new for hunk in changed for at in hunk.old}
    added = [to for hunk in changed for to in hunk.new]
    for at in {line - 1 for line in lines} & in_place_of.keys():
        scores = {to: likeness(old[at], new[to]) for to in added}
        near = in_place_of[at]
        alike = [
            to for to in added if scores[to] >= (ALIKE_IN_PLACE if to in near else ALIKE_ELSEWHERE)
        ]
        best = max(alike, key=lambda to: (scores[to], to in near, -abs(to - at)), default=None)
        # In a list of similar lines, the rewording of one must not pass for its deleted neighbour.
        if best is not None and all(
            likeness(old[x], new[best]) <= scores[best] for x in in_place_of
        ):
            kept[at] = best
    return {line: kept[line - 1] + 1 for line in lines if line - 1 in kept}
