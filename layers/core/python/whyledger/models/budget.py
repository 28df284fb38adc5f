"""Fit texts into a prompt's limit: long ones are shortened first, then the last are left out."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

T = TypeVar("T")

SHORTEST_CHARS = 300
"""A text is shortened no further than this."""
_STEP_CHARS = 100


def fit(
    items: Iterable[T],
    element: Callable[[T, int], str],
    room: int,
    shortest: int = SHORTEST_CHARS,
) -> tuple[list[T], int]:
    """The first items that fit, and the most characters that each one's text may have.

    `element` renders an item with its text cut to a length. Short texts stay whole, and the long
    ones share what is left equally.
    """

    def size(some: Iterable[T], cap: int) -> int:
        return sum(len(element(item, cap)) + len(",\n") for item in some)

    kept: list[T] = []
    used = 0
    for item in items:
        used += size([item], shortest)
        if used > room:
            break
        kept.append(item)
    if room <= shortest or size(kept, room) <= room:
        return kept, max(room, shortest)
    caps = range(shortest, room, _STEP_CHARS)
    return kept, caps[max(bisect_right(caps, room, key=lambda cap: size(kept, cap)) - 1, 0)]


def excerpt(text: str, cap: int, words: Sequence[str] = ()) -> str:
    """`cap` characters of the text, with a marker wherever some are missing."""
    if len(text) <= cap:
        return text
    half = cap // 2
    lowered = text.lower()

    def matches(start: int) -> int:
        return sum(lowered.find(word, start, start + half) >= 0 for word in words)

    # The opening says what a text is. The other half is its end, or the part that is asked about.
    start = max(range(len(text) - half, half, -(half // 2)), key=matches, default=half)
    end = start + half
    return text[:half] + _gap(start - half) + text[start:end] + _gap(len(text) - end)


def _gap(chars: int) -> str:
    return f" [… {chars:,} characters not shown …] " if chars else ""
