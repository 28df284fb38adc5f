"""Where each epic and story of a backlog stands in its stored text."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Literal

from whyledger.documents.backlog.cleanup import tidied
from whyledger.documents.backlog.reader import read_backlog
from whyledger.documents.markdown.comments import without_comments
from whyledger.documents.markdown.flat import Unit, units
from whyledger.documents.markdown.parse import parse
from whyledger.documents.markdown.source import Source, source_lines

Shape = Literal["heading", "item", "row", "text"]


@dataclass(frozen=True, slots=True)
class LineSpan:
    """Lines `first` to `last`, counted from 1, so `lines[first - 1 : last]`.

    Blank lines and rules at its end are not part of it, and no two spans share a line.
    """

    first: int
    last: int
    shape: Shape  # what its first line is
    level: int = 0  # of the heading that it begins with


@dataclass(frozen=True, slots=True)
class Located:
    """An epic or a story. An epic's spans hold its own text, not that of its stories."""

    kind: Literal["epic", "story"]
    written_id: str  # as typed, like "US-01"; empty if it has none
    title: str
    epic: int | None  # a story's epic, as an index into the same list
    spans: tuple[LineSpan, ...]  # its own first, then any others, such as a summary row


def spans(content: str) -> list[Located]:
    """The epics, then the stories, as preview lists them.

    Those that are struck through are left out, and an epic that only its stories name has no span.
    A backlog that cannot be published, with a repeated id for instance, is read all the same.
    Raises `Invalid` only for a text that is past a limit.
    """
    text = list(tidied(units(parse(content).blocks)))
    backlog = read_backlog(text)
    entries = [*backlog.epics, *backlog.stories]
    found: list[list[LineSpan]] = [[] for _ in entries]
    for index, span in _runs(text, backlog.owners(), source_lines(content, [])):
        own = span.first <= entries[index].opening.line <= span.last
        found[index].insert(0 if own else len(found[index]), span)
    return [
        Located(
            "epic" if index < len(backlog.epics) else "story",
            entry.name.written,
            entry.title,
            entry.epic,
            tuple(found[index]),
        )
        for index, entry in enumerate(entries)
    ]


def _runs(
    text: Sequence[Unit], owners: dict[int, int], lines: Sequence[str]
) -> Iterator[tuple[int, LineSpan]]:
    """Each run of units that have one owner, with that owner."""
    starts = {unit.line for unit in text}
    source = without_comments(Source(lines, range(1, len(lines) + 1)), [])
    public = dict(zip(source.numbers, source.lines, strict=True))
    for owner, group in groupby(text, lambda unit: owners.get(unit.line)):
        run = [unit for unit in group if unit.kind != "rule"]
        if owner is None or not run:
            continue
        last = max(run[-1].line, run[-1].end)
        # A unit can take more lines than it names, such as a heading's underline.
        while last + 1 not in starts and public.get(last + 1, "").strip(" \t>"):
            last += 1
        # Replacing half of a comment would make the other half public.
        if public.get(last) != lines[last - 1]:
            while last < len(lines) and last + 1 not in public:
                last += 1
        yield owner, LineSpan(run[0].line, last, _shape(run[0]), run[0].level)


def _shape(unit: Unit) -> Shape:
    return "heading" if unit.level else "row" if unit.row else "item" if unit.item else "text"
