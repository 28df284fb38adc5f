"""Epics and stories as first found, before summaries are merged and the whole is checked."""

from dataclasses import dataclass, field

from whyledger.documents.backlog.details import Details
from whyledger.documents.backlog.labels import Section
from whyledger.documents.backlog.names import Name
from whyledger.documents.markdown.flat import Unit
from whyledger.errors import Invalid


class Ambiguous(Invalid):
    """The stories cannot be published as written."""

    code = "ambiguous_stories"


@dataclass(eq=False)
class EpicDraft:
    name: Name
    opening: Unit
    body: list[Unit] = field(default_factory=list)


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
