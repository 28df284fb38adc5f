"""Finds the decisions that a text cites, and the closing sections that only list them."""

import re
from collections.abc import Sequence

from whyledger import references
from whyledger.documents.markdown.flat import Unit

_REFERENCE = re.compile(references.pattern("D"))
_DECISIONS = re.compile(r"[\W\d]{0,12}decisions\W{0,3}", re.IGNORECASE)
_DECISIONS_LABEL = re.compile(r"\W{0,4}decisions ?(?::|$)", re.IGNORECASE)


def cited(unit: Unit) -> list[int]:
    """The decisions that a unit or its footnotes name, outside code blocks and addresses."""
    if unit.kind == "code" or unit.metadata:
        return []
    return references.numbers("D", f"{unit.text} {unit.footnotes}")


def appendix_lines(units: Sequence[Unit]) -> set[int]:
    """The lines under a "Decisions" heading or label that closes a document, section or story.

    One that lists decisions by reference still counts when text has been added after it.
    """
    lines: set[int] = set()
    index = 0
    while index < len(units):
        head, end = units[index], index + 1
        if head.level and _DECISIONS.fullmatch(head.text):
            while end < len(units) and units[end].rank > head.level:
                end += 1
            closing = end == len(units) or units[end].level < head.level
            entries = (unit for unit in units[index:end] if unit.item or unit.row)
            if closing or any(_REFERENCE.match(unit.text) for unit in entries):
                lines.update(unit.line for unit in units[index:end])
        elif head.kind == "text" and _DECISIONS_LABEL.match(head.text):
            while end < len(units) and units[end].depth > head.depth:
                end += 1
            if end > index + 1:
                lines.update(unit.line for unit in units[index:end])
        index = end
    return lines
