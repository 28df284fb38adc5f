"""Cuts a text down to the stretches around chosen lines, which parse as they do in all of it."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

_FENCE = re.compile(r" {0,3}(?:```|~~~)")
_INTERRUPTS = re.compile(r"(?:#{1,6}|[-*+]|1[.)]) +\S")


def excerpt(lines: Sequence[str], wanted: set[int]) -> list[str]:
    """Blank all other stretches, but for those with a fence, which could make code of the rest."""
    last = max(wanted)
    wanted = wanted | {index for index in range(last) if _FENCE.match(lines[index])}
    kept = [""] * len(lines)
    for start, end in pairwise(_fresh_starts(lines)):
        if not wanted.isdisjoint(range(start, end)):
            kept[start:end] = lines[start:end]
        if end > last:
            return kept[: end + 1]
    return kept


def _fresh_starts(lines: Sequence[str]) -> Iterator[int]:
    """Both ends, and the lines that mean the same whatever is above them, but for an open fence."""
    yield 0
    after_blank, quoted = False, False
    for index, line in enumerate(lines):
        at_margin = line[:1] not in " \t" and "|" not in line
        if at_margin and (
            after_blank or (line[0] == ">" and not quoted) or _INTERRUPTS.match(line)
        ):
            quoted = False
            yield index
        after_blank, quoted = not line.strip(" \t"), quoted or ">" in line
    yield len(lines)
