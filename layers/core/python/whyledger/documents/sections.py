"""A document as a list of sections which, joined, give back the same bytes."""

import re
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import pairwise

from whyledger.documents import quotations
from whyledger.documents.backlog.spans import Located, Shape, spans
from whyledger.documents.markdown.flat import Unit, units
from whyledger.documents.markdown.parse import parse
from whyledger.documents.markdown.tree import Heading
from whyledger.documents.prose import lines_of, newline_of

_CLOSING = re.compile(r"[\d. ]*decisions ?:?", re.IGNORECASE)
_ITEM = re.compile(r"[ \t>]*(?:[-*+]|\d{1,9}[.)])[ \t]+")


@dataclass
class Section:
    """What stands under a heading or, in a backlog, an epic, a story or the text between them."""

    title: str
    level: int
    """Of its heading; 0 with none."""
    body: str
    """From its first line up to the list of decisions."""
    closing: str = ""
    """The list of decisions with its label or heading, and anything after it."""
    issue: Located | None = None
    shape: Shape = "text"
    is_main: bool = False
    """It is the issue's own text, and not a summary of it somewhere else."""

    @property
    def text(self) -> str:
        return self.body + self.closing

    @property
    def is_story(self) -> bool:
        return self.issue is not None and self.issue.kind == "story"

    @property
    def bullet(self) -> str:
        """The indentation and marker of the list item that it begins with, if it does."""
        return found[0] if (found := _ITEM.match(self.text)) else ""

    def is_named(self, name: str) -> bool:
        return not self.issue and self.title.strip("0123456789.: ").casefold() == name.casefold()


@dataclass
class Document:
    """Its methods take new text with `\\n`, and write the document's own line ending."""

    backlog: bool
    sections: list[Section] = field(default_factory=list)
    newline: str = "\n"
    bom: str = ""
    """A byte-order mark, which stays first whatever happens to the first section."""

    @classmethod
    def read(cls, text: str, *, backlog: bool) -> "Document":
        bom = "\ufeff" if text.startswith("\ufeff") else ""
        return cls(
            backlog,
            [replace(each) for each in _sections(text.removeprefix(bom), backlog)],
            newline_of(text),
            bom,
        )

    @property
    def text(self) -> str:
        return self.bom + "".join(section.text for section in self.sections)

    def named(self, name: str) -> Section | None:
        return next((each for each in reversed(self.sections) if each.is_named(name)), None)

    def top_sections(self) -> list[Section]:
        """Copies of the title and of each section below it, with its subsections in its body."""
        found: list[Section] = []
        for section in self.sections:
            if found and 1 < found[-1].level < section.level:
                found[-1].body += section.body
            elif section.body:
                found.append(replace(section))
        return found

    def native(self, text: str) -> str:
        return re.sub(r"\r\n?|\n", self.newline, text)

    def in_place_of(self, old: str, new: str) -> str:
        """`new`, ending with the white space that `old` ended with."""
        return self.native(new.strip("\r\n").rstrip()) + _tail(old)

    def extended(self, old: str, more: str, gap: str = "\n\n") -> str:
        """`more` goes at the end of `old`, but above any quotations that close it."""
        own = old.rstrip()
        for quotation in reversed(quotations.find(own)):
            if own.endswith(quotation.line.rstrip()):
                own = own[: quotation.start].rstrip()
        quoted = old.rstrip()[len(own) :]
        if quoted and own and _ITEM.match(more) and _ITEM.match(lines_of(own)[-1]):
            gap = "\n"
        return own + self.native(gap + more) + quoted + (_tail(old) or self.newline)

    def parted(self, text: str) -> str:
        """`text`, ending with a blank line."""
        return text + self.newline * (2 - len(re.findall(r"\r\n?|\n", _tail(text)))) if text else ""

    def insert(self, at: int, markdown: str) -> None:
        """A list item or a row joins the list or table above it; other text is set apart."""
        text = self.native(markdown.strip("\r\n") + "\n")
        above = self.sections[at - 1] if at else None
        if above and _continues(above, text):
            text = text.rstrip() + _tail(above.text)
            _end_with(above, self.newline)
        else:
            if above:
                _end_with(above, _tail(self.parted(above.text)))
            text = self.parted(text) if at < len(self.sections) else text
        self.sections[at:at] = split(text, backlog=self.backlog)

    def remove(self, at: int) -> None:
        """The blank line that ended a list or a table stays."""
        tail = _tail(self.sections.pop(at).text)
        if at and len(tail) > len(_tail(self.sections[at - 1].text)):
            _end_with(self.sections[at - 1], tail)

    def add_last(self, title: str, markdown: str) -> None:
        """A new top-level section, after all but a document's list of decisions."""
        level = min([2, *(each.level for each in self.sections[1:] if each.level)])
        at = len(self.sections)
        if at and self.sections[-1].is_named("Decisions"):
            at -= 1
        self.insert(at, f"{'#' * level} {title}\n\n{markdown}")


@lru_cache(maxsize=2)  # Each step of a refresh reads the old text or the new one again.
def _sections(text: str, backlog: bool) -> tuple[Section, ...]:
    return tuple(split(text, backlog=backlog))


def split(text: str, *, backlog: bool) -> list[Section]:
    """Cut at each heading and, in a backlog, where the reader's epics and stories begin and end."""
    lines, blocks = lines_of(text), parse(text).blocks
    found = list(units(blocks))
    headings = {block.line for block in blocks if isinstance(block, Heading)}
    starts = {1: Section("", 0, "")} | {
        unit.line: Section(unit.text, unit.level, "", shape="heading")
        for unit in found
        if unit.level and unit.line in headings
    }
    owned = [(each, s) for each in (spans(text) if backlog else []) for s in each.spans]
    for issue, span in sorted(owned, key=lambda pair: pair[1].first):
        for line in range(span.first, span.last + 1):
            starts.pop(line, None)
        is_main = span == issue.spans[0]
        starts[span.first] = Section(issue.title, span.level, "", "", issue, span.shape, is_main)
        rest = (n for n in range(span.last + 1, len(lines) + 1) if lines[n - 1].strip())
        starts.setdefault(next(rest, len(lines) + 1), Section("", 0, ""))
    labels = {unit.line: unit for unit in found if _CLOSING.fullmatch(unit.text)}
    for start, end in pairwise([*sorted(starts), len(lines) + 1]):
        section = starts[start]
        closings = (n for n in range(start, end) if _closes(section, labels.get(n), start, backlog))
        middle = max(closings, default=end)
        section.body = "".join(lines[start - 1 : middle - 1])
        section.closing = "".join(lines[middle - 1 : end - 1])
    return [starts[line] for line in sorted(starts) if starts[line].text]


def _closes(section: Section, label: Unit | None, start: int, backlog: bool) -> bool:
    if label is None:
        return False
    if section.issue:
        return label.line > start
    return backlog or (label.line == start and bool(section.level))


def _continues(above: Section, text: str) -> bool:
    if above.shape == "row":
        return "|" in lines_of(text)[0]
    return above.shape == "item" and bool(_ITEM.match(text))


def _tail(text: str) -> str:
    return text[len(text.rstrip()) :]


def _end_with(section: Section, tail: str) -> None:
    if section.closing:
        section.closing = section.closing.rstrip() + tail
    else:
        section.body = section.body.rstrip() + tail
