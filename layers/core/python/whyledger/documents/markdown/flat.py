"""The document as a flat run of lines, and the way back from chosen lines to blocks."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, takewhile
from typing import Literal

from whyledger.documents.markdown.tree import (
    Block,
    Code,
    FrontMatter,
    Heading,
    ItemList,
    Line,
    ListItem,
    Paragraph,
    Quote,
    Row,
    Rule,
    Span,
    Table,
    footnotes_of,
    lines_in,
    plain_text,
)

_PLAIN = 7  # the rank below the six levels of heading
_SPACE = Span(" ")


@dataclass(frozen=True, slots=True)
class Unit:
    """A heading, a line of text, a table row, a code block or a rule."""

    kind: Literal["heading", "text", "row", "code", "rule"]
    line: int
    text: str
    level: int = 0  # of a heading
    depth: int = 0  # how many lists it is in
    item: ItemList | None = None  # the list in which it begins an item
    wrapped: bool = False  # it goes on from the line before, in one paragraph
    bold: str = ""  # the bold text that it begins with
    spans: tuple[Span, ...] = ()  # of a heading or a line of text
    row: Row | None = None
    header: Row | None = None
    end: int = 0  # its last line, if it can have several
    struck: bool = False  # its author has cancelled it
    erased: str = ""  # words that its author has struck out, and that `text` lacks
    footnotes: str = ""  # the words of the footnotes that it refers to
    metadata: bool = False  # it is a story's field in front matter, and no part of the text

    @property
    def start(self) -> str:
        """Enough of its text to find it by in a message."""
        text = " ".join(self.text.split())
        return text[:60] + "…" * (len(text) > 60)

    @property
    def rank(self) -> int:
        """How deep in the document's structure it sits: headings, then text, then lists."""
        return self.level or _PLAIN + self.depth


def units(blocks: Sequence[Block], depth: int = 0, item: ItemList | None = None) -> Iterator[Unit]:
    """Every unit, in reading order."""
    for block in blocks:
        match block:
            case Heading():
                text, end = plain_text(block.lines), block.lines[-1].number
                spans = [span for line in block.lines for span in (_SPACE, *line.spans)][1:]
                yield Unit(
                    "heading",
                    block.line,
                    text,
                    block.level,
                    spans=tuple(span for span in spans if span.text),
                    end=end,
                    footnotes=_footnotes(block.lines),
                )
            case FrontMatter():
                fields = _text_units(Paragraph(block.line, block.story_fields), 0, None)
                yield from (replace(unit, metadata=True) for unit in fields)
            case Paragraph():
                yield from _text_units(block, depth, item)
            case Code():
                yield Unit("code", block.line, block.text, depth=depth, end=block.last_line)
            case Rule():
                yield Unit("rule", block.line, "", depth=depth)
            case Quote():
                yield from units(block.blocks, depth, item)
            case ItemList():
                for child in block.items:
                    yield from units(child.blocks, depth + 1, block)
            case Table():
                for row in block.rows:
                    text = " | ".join(cell.text for cell in row.cells if cell.text)
                    yield Unit(
                        "row",
                        row.line,
                        text,
                        depth=depth,
                        row=row,
                        header=block.rows[0],
                        footnotes=_footnotes([line for cell in row.cells for line in cell.lines]),
                    )
        item = None


def _text_units(block: Paragraph, depth: int, item: ItemList | None) -> Iterator[Unit]:
    shown = (line for line in block.lines if line.text.strip() or _footnotes([line]))
    for index, line in enumerate(shown):
        # Markdown folds an unindented line into the list item above. Its author rarely means that.
        outside = line.at_margin and line.number > block.line
        yield Unit(
            "text",
            line.number,
            " ".join(line.text.split()),
            depth=0 if outside else depth,
            item=None if index else item,
            wrapped=index > 0,
            bold=_bold_lead(line.spans),
            spans=tuple(span for span in line.spans if span.text),
            footnotes=_footnotes([line]),
        )


def _footnotes(lines: Sequence[Line]) -> str:
    return " ".join(plain_text(list(lines_in(note.blocks))) for note in footnotes_of(lines))


def respelt(unit: Unit, spans: tuple[Span, ...]) -> Unit:
    """The same heading or line of text, with other spans."""
    text = plain_text([Line(unit.line, spans)])
    return replace(unit, text=text, bold="" if unit.level else _bold_lead(spans), spans=spans)


def _bold_lead(spans: Sequence[Span]) -> str:
    lead = list(takewhile(lambda span: "strong" in span.marks or not _has_word(span.text), spans))
    while lead and "strong" not in lead[-1].marks:
        lead.pop()
    return " ".join("".join(span.text for span in lead).split())


def _has_word(text: str) -> bool:
    return any(map(str.isalnum, text))


def share(blocks: Sequence[Block], owners: Mapping[int, int]) -> dict[int, list[Block]]:
    """Deal blocks out by the owner of each line, splitting any block that has several owners.

    Lines with no owner are left out. An owner does not get the lists that merely enclose its text.
    """
    shares: dict[int, list[Block]] = defaultdict(list)
    for block in blocks:
        for owner, part in _parts(block, owners):
            shares[owner].append(part)
    return shares


def _parts(block: Block, owners: Mapping[int, int]) -> Iterator[tuple[int, Block]]:
    def owner_of(line: Line) -> int | None:
        return owners.get(line.number)

    match block:
        case Paragraph():
            for owner, group in groupby(block.lines, owner_of):
                lines = tuple(group)
                if owner is not None:
                    yield owner, Paragraph(lines[0].number, lines)
        case Quote():
            for owner, blocks in share(block.blocks, owners).items():
                yield owner, replace(block, blocks=tuple(blocks))
        case ItemList():
            yield from _list_parts(block, owners)
        case Table():
            header, *body = block.rows
            for owner, rows in groupby(body or [header], lambda row: owners.get(row.line)):
                if owner is not None:
                    yield owner, Table(block.line, (header, *rows) if body else (header,))
        case FrontMatter():
            pass
        case _ if block.line in owners:
            yield owners[block.line], block


def _list_parts(block: ItemList, owners: Mapping[int, int]) -> Iterator[tuple[int, Block]]:
    parts: list[tuple[int, int, ListItem | Block]] = []
    for index, item in enumerate(block.items):
        first = owners.get(item.blocks[0].line) if item.blocks else None
        for owner, blocks in share(item.blocks, owners).items():
            if owner == first:
                parts.append((owner, index, replace(item, blocks=tuple(blocks))))
            else:
                parts.extend((owner, index, child) for child in blocks)
    for (owner, listed), group in groupby(parts, lambda p: (p[0], isinstance(p[2], ListItem))):
        run = list(group)
        if listed:
            items = tuple(part for _, _, part in run if isinstance(part, ListItem))
            start = None if block.start is None else block.start + run[0][1]
            yield owner, ItemList(items[0].line, start, items)
        else:
            yield from ((owner, part) for _, _, part in run if not isinstance(part, ListItem))
