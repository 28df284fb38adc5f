"""Every labelled decision of a text."""

from whyledger.sources.labelled import madr, notes, outline, records
from whyledger.sources.labelled.entries import Labelled


def find(name: str, markdown: str, *, is_minutes: bool) -> list[Labelled]:
    """In the text's order, with those that it says are superseded, rejected or still open."""
    if exported := madr.read(markdown):
        return [exported.labelled()]
    root = outline.read(markdown)
    record = records.in_outline(name, root)
    return [record.decision] if record else notes.find(root, is_minutes=is_minutes)
