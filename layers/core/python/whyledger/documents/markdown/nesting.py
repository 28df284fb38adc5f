"""Finds nesting that is too deep without parsing all of the text before it."""

import re
from collections.abc import Sequence

from whyledger.documents.markdown.dialect import MAX_DEPTH, Notes, block_tokens
from whyledger.documents.markdown.excerpt import excerpt

# Each level takes a column of the line that opens it, and a tab is at most four columns.
_SHORTEST = MAX_DEPTH // 4
_MARKER = re.compile(r"(?:[-*+]|\d{1,9}[.)])(?:[ \t]|$)|> ?| |\t")
_LEVELS = {">": 1, " ": 1, "\t": 4}  # and two for a list's marker


def refuse_deep_nesting(lines: Sequence[str]) -> None:
    """The parser itself raises `Invalid`, so nothing is refused here that it would have kept."""
    suspects = {n for n, line in enumerate(lines) if len(line) > _SHORTEST and _may_be_deep(line)}
    if suspects:
        block_tokens(excerpt(lines, suspects), {"notes": Notes(range(1, len(lines) + 1))})


def _may_be_deep(line: str) -> bool:
    """Count a line's markers as the parser would, and all of its indentation as open lists."""
    depth = position = 0
    while depth <= MAX_DEPTH and (marker := _MARKER.match(line, position)):
        depth += _LEVELS.get(line[position], 2)
        position = marker.end()
    return depth > MAX_DEPTH
