"""Epics and stories as first found, before summaries are merged and the whole is checked."""

from bisect import bisect_right
from dataclasses import dataclass, field

from whyledger.documents.backlog.details import Details
from whyledger.documents.backlog.labels import Section
from whyledger.documents.backlog.names import Name
from whyledger.documents.markdown.flat import Unit
from whyledger.errors import Invalid


class Ambiguous(Invalid):
    """The stories cannot be published as written."""

    code = "ambiguous_stories"


def place_in_list(unit: Unit) -> int:
    """The index of the item that a unit begins."""
    items = unit.item.items if unit.item else ()
    return bisect_right(items, unit.line, key=lambda item: item.line) - 1


@dataclass(eq=False)
class EpicDraft:
    name: Name
    opening: Unit
    body: list[Unit] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class Leftover:
    """A heading, list item or table row that is part of no story."""

    unit: Unit
    name: Name
    headings: tuple[Unit, ...]  # those that it is under, the outermost first
    caption: Unit | None  # the last heading or paragraph line above an item or a row
    epic: EpicDraft | None


@dataclass(eq=False)
class StoryDraft:
    name: Name
    opening: Unit
    epic: EpicDraft | None
    section: int  # the line of the heading or table header that it is under
    under: Section | None  # what that heading announces
    heading: str = ""  # its own, or the one that it is directly under
    sentence_lines: int = 0  # how many units of the body finish the opening's sentence
    body: list[Unit] = field(default_factory=list)
    more_rows: list[Unit] = field(default_factory=list)  # they add criteria to the opening row
    details: Details = field(default_factory=Details)

    @property
    def number(self) -> str:
        """What it is numbered, in its own text or by its list."""
        items = self.opening.item
        if self.name.number or not items or items.start is None:
            return self.name.number
        return str(items.start + place_in_list(self.opening))

    @property
    def aside(self) -> bool:
        return self.under == "aside"

    @property
    def struck(self) -> bool:
        """Its opening line is struck through, or its epic's, or all that would name it."""
        nameless = not self.title and any(unit.struck for unit in self.body)
        return nameless or self.opening.struck or bool(self.epic and self.epic.opening.struck)

    @property
    def sentence(self) -> str:
        return self.name.sentence or self.details.sentence

    @property
    def title(self) -> str:
        return self.name.title or self.details.labels.get("title") or self.sentence
