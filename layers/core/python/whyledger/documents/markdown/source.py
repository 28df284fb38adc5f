"""A stored text as numbered lines, free of control characters."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from whyledger.limits import without_controls


@dataclass(frozen=True)
class Source:
    """The lines that are parsed, each with its number in the stored text."""

    lines: Sequence[str]
    numbers: Sequence[int]


def source_lines(content: str, warnings: list[str]) -> list[str]:
    """Split at any kind of line ending, with a warning for each line that had to be changed."""
    text = content.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    typed, lines = text.split("\n"), without_controls(text).split("\n")
    warnings += [
        f"Line {number}: a control character was replaced."
        for number, (before, after) in enumerate(zip(typed, lines, strict=True), 1)
        if before != after
    ]
    return lines


def blanked(text: str, places: Sequence[tuple[int, int]]) -> str:
    """The text with spaces in these places, so that every offset and line stays the same."""
    parts, at = [], 0
    for start, end in places:
        parts += [text[at:start], re.sub(r"[^\r\n]", " ", text[start:end])]
        at = end
    return "".join(parts) + text[at:]
