"""The parsed document: the few shapes that both renderers and the story parser read."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace


@dataclass(frozen=True, slots=True)
class Span:
    """A run of text in one style. An image's text is its description."""

    text: str
    marks: tuple[str, ...] = ()  # of strong, em, strike and code
    href: str | None = None
    image: str | None = None

    @property
    def struck(self) -> bool:
        return "strike" in self.marks


@dataclass(frozen=True, slots=True)
class Line:
    """What lies between two line breaks. Parts split by `<br>` share a number."""

    number: int
    spans: tuple[Span, ...]
    at_margin: bool = False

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
class Quote:
    line: int
    blocks: tuple["Block", ...]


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


Block = Paragraph | Heading | Code | Rule | Quote | ItemList | Table


@dataclass(frozen=True, slots=True)
class Document:
    blocks: tuple[Block, ...]
    warnings: tuple[str, ...]


def plain_text(lines: Sequence[Line]) -> str:
    """The words alone, with one space between them."""
    return " ".join(" ".join([line.text for line in lines]).split())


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
