"""The parsed document: the few shapes that both renderers and the story parser read."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

Tone = Literal["note", "tip", "important", "warning", "caution"]
PART_SCHEME = "kept:"
PART_LINK = re.compile(rf"\[((?:\\.|[^\[\]\\])*)\]\(({PART_SCHEME}[0-9a-f]+)\)")
"""Its groups are the label and the address."""


@dataclass(frozen=True, slots=True)
class Span:
    """A run of text in one style. An image's text is its description. A footnote has none."""

    text: str
    marks: tuple[str, ...] = ()  # of strong, em, strike and code
    href: str | None = None  # an address, or `#` and the name of an anchor in the document
    image: str | None = None
    footnote: "Footnote | None" = None
    part: str | None = None  # the key of something on the site that Markdown cannot hold

    @property
    def struck(self) -> bool:
        return "strike" in self.marks


@dataclass(frozen=True, slots=True)
class Line:
    """What lies between two line breaks. Parts split by `<br>` share a number."""

    number: int
    spans: tuple[Span, ...]
    at_margin: bool = False
    after_newline: bool = False  # a bare newline is before it, which may only wrap a sentence
    width: int = 0  # as it was typed
    anchor: str | None = None

    @property
    def text(self) -> str:
        return "".join([span.text for span in self.spans])

    @property
    def struck(self) -> bool:
        """Whether any of it is struck through."""
        return any(span.struck for span in self.spans)


@dataclass(frozen=True, slots=True)
class Paragraph:
    line: int
    lines: tuple[Line, ...]


@dataclass(frozen=True, slots=True)
class Heading:
    line: int
    level: int
    lines: tuple[Line, ...]


@dataclass(frozen=True, slots=True)
class Code:
    line: int
    last_line: int
    language: str
    text: str


@dataclass(frozen=True, slots=True)
class Rule:
    line: int


@dataclass(frozen=True, slots=True)
class Alert:
    tone: Tone
    label: str  # empty if its first line is a title


@dataclass(frozen=True, slots=True)
class Quote:
    line: int
    blocks: tuple["Block", ...]
    alert: Alert | None = None


@dataclass(frozen=True, slots=True)
class ListItem:
    line: int
    checked: bool | None
    blocks: tuple["Block", ...]


@dataclass(frozen=True, slots=True)
class ItemList:
    line: int
    start: int | None  # None for bullets
    items: tuple[ListItem, ...]


@dataclass(frozen=True, slots=True)
class Cell:
    lines: tuple[Line, ...]
    align: str | None = None
    text: str = field(init=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "text", plain_text(self.lines))


@dataclass(frozen=True, slots=True)
class Row:
    line: int
    cells: tuple[Cell, ...]


@dataclass(frozen=True, slots=True)
class Table:
    line: int
    rows: tuple[Row, ...]  # the header first


@dataclass(frozen=True, slots=True)
class Contents:
    """Asks for a table of contents."""

    line: int


@dataclass(frozen=True, slots=True)
class FrontMatter:
    """Never rendered. It keeps only its title, and the fields that can name a story."""

    line: int
    title: str
    story_fields: tuple[Line, ...]


Block = Paragraph | Heading | Code | Rule | Quote | ItemList | Table | Contents | FrontMatter


@dataclass(eq=False, slots=True)
class Footnote:
    """It hangs on the spans that refer to it, so it goes wherever their text goes."""

    anchor: str
    blocks: tuple[Block, ...] = field(default=(), repr=False)


@dataclass(frozen=True, slots=True)
class Document:
    blocks: tuple[Block, ...]
    warnings: tuple[str, ...]


def plain_text(lines: Sequence[Line]) -> str:
    """The words alone, with one space between them."""
    return " ".join(" ".join([line.text for line in lines]).split())


def lines_in(blocks: Sequence[Block]) -> Iterator[Line]:
    """Every line of text, at any depth."""
    for block in blocks:
        match block:
            case Paragraph() | Heading():
                yield from block.lines
            case Quote():
                yield from lines_in(block.blocks)
            case ItemList():
                yield from lines_in([child for item in block.items for child in item.blocks])
            case Table():
                yield from (line for row in block.rows for c in row.cells for line in c.lines)


def footnotes_of(lines: Iterable[Line]) -> dict[Footnote, int]:
    """The footnotes that lines lead to, directly or through others, numbered in that order."""
    numbers: dict[Footnote, int] = {}
    queue = list(lines)
    for line in queue:
        for span in line.spans:
            if span.footnote and span.footnote not in numbers:
                numbers[span.footnote] = len(numbers) + 1
                queue.extend(lines_in(span.footnote.blocks))
    return numbers


def labelled(quote: Quote) -> tuple[Block, ...]:
    """A quote's blocks, under the label of its alert."""
    if not (quote.alert and quote.alert.label):
        return quote.blocks
    label = Line(quote.line, (Span(quote.alert.label, ("strong",)),))
    return (Paragraph(quote.line, (label,)), *quote.blocks)


def runs(block: ItemList) -> list[ItemList]:
    """Split a list where tasks and plain items meet, since neither format mixes them."""
    items = block.items
    edges = [
        index
        for index, item in enumerate(items)
        if index == 0 or (item.checked is None) != (items[index - 1].checked is None)
    ]
    return [
        ItemList(items[a].line, None if block.start is None else block.start + a, items[a:b])
        for a, b in zip(edges, [*edges[1:], len(items)], strict=True)
    ]


def marked(lines: Sequence[Line], mark: str) -> tuple[Line, ...]:
    """The same lines with one more mark on all of their text."""
    return tuple(
        replace(
            line,
            spans=tuple(replace(s, marks=tuple(sorted({*s.marks, mark}))) for s in line.spans),
        )
        for line in lines
    )
