"""A document as a list of sections which, joined, give back the same bytes."""

import re
from dataclasses import dataclass, field
from itertools import pairwise

from markdown_it import MarkdownIt
from markdown_it.token import Token

from whyledger.documents.marks import FEEDBACK_HEADING as NOTES

_BLOCKS = MarkdownIt("js-default").disable("inline")
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
_STORY = re.compile(r"\W*(?:(?!epic)[a-z]+-\d+|(?:user )?story\b)", re.IGNORECASE)
_EPIC = re.compile(r"\W*epic\b", re.IGNORECASE)
_CLOSING = re.compile(r"[\s*_#]*decisions[\s*_:#]*", re.IGNORECASE)


def lines_of(text: str) -> list[str]:
    """Lines with their endings, counted as Markdown counts them."""
    return _LINE.findall(text)


def blocks(text: str) -> list[Token]:
    return _BLOCKS.parse(text.removeprefix("\ufeff"))


@dataclass
class Section:
    title: str
    level: int
    body: str
    """From the heading up to the list of decisions."""
    closing: str = ""
    """The list of decisions with its label or heading, and anything after it."""
    old_body: str = ""
    """The body before this revision."""

    @property
    def text(self) -> str:
        return self.body + self.closing

    @property
    def is_story(self) -> bool:
        return bool(_STORY.match(self.title))

    @property
    def is_issue(self) -> bool:
        return self.is_story or bool(_EPIC.match(self.title))

    def is_named(self, name: str) -> bool:
        return self.title.strip("0123456789.:*_ ").casefold() == name.casefold()


@dataclass
class Document:
    """Its methods take new text with `\\n`, and write the document's own line ending."""

    backlog: bool
    sections: list[Section] = field(default_factory=list)
    newline: str = "\n"
    mark: str = ""
    """A byte-order mark, which stays first whatever happens to the first section."""

    @classmethod
    def read(cls, text: str, *, backlog: bool) -> "Document":
        ending = re.search(r"\r\n?|\n", text)
        mark = "\ufeff" if text.startswith("\ufeff") else ""
        sections = split(text.removeprefix(mark), backlog=backlog)
        for section in sections:
            section.old_body = section.body
        return cls(backlog, sections, ending[0] if ending else "\n", mark)

    @property
    def text(self) -> str:
        return self.mark + "".join(section.text for section in self.sections)

    def named(self, name: str) -> Section | None:
        return next((each for each in reversed(self.sections) if each.is_named(name)), None)

    def native(self, text: str) -> str:
        return re.sub(r"\r\n?|\n", self.newline, text)

    def in_place_of(self, old: str, new: str) -> str:
        """`new`, ending with the white space that `old` ended with."""
        return self.native(new.strip("\r\n").rstrip()) + old[len(old.rstrip()) :]

    def extended(self, old: str, more: str, gap: str = "\n\n") -> str:
        kept = old.rstrip()
        return kept + self.native(gap + more) + (old[len(kept) :] or self.newline)

    def parted(self, text: str) -> str:
        """`text`, ending with a blank line."""
        ends = len(re.findall(r"\r\n?|\n", text[len(text.rstrip()) :]))
        return text + self.newline * (2 - ends) if text else text

    def insert(self, at: int, markdown: str) -> None:
        text = self.native(markdown.strip("\r\n") + "\n")
        if at:
            before = self.sections[at - 1]
            if before.closing:
                before.closing = self.parted(before.closing)
            else:
                before.body = self.parted(before.body)
        if at < len(self.sections):
            text = self.parted(text)
        self.sections[at:at] = split(text, backlog=self.backlog)

    def add_last(self, title: str, markdown: str) -> None:
        """A new top-level section, after all but a document's list of decisions."""
        level = min([2, *(each.level for each in self.sections[1:] if each.level)])
        at = len(self.sections)
        if at and self.sections[-1].is_named("Decisions"):
            at -= 1
        self.insert(at, f"{'#' * level} {title}\n\n{markdown}")

    def note(self, notes: list[str]) -> None:
        """List what is left for the PM to do, each thing once."""
        section = self.named(NOTES)
        new = [f"- {note}" for note in notes if not section or note not in section.body]
        if new and section:
            section.body = self.extended(section.body, "\n".join(new), "\n")
        elif new:
            self.add_last(NOTES, "\n".join(new))


def split(text: str, *, backlog: bool) -> list[Section]:
    """In a backlog, a story keeps the headings below it."""
    lines = lines_of(text)
    sections, starts, closings = [Section("", 0, "")], [0], {}
    for token, inline in pairwise(blocks(text)):
        if token.level or not token.map or inline.type != "inline":
            continue
        line, last = token.map[0], sections[-1]
        closes = _CLOSING.fullmatch(inline.content)
        heading = token.type == "heading_open"
        if heading and not (backlog and last.is_story and int(token.tag[1]) > last.level):
            sections.append(Section(inline.content, int(token.tag[1]), ""))
            starts.append(line)
        if closes and (heading or backlog):
            closings[len(sections) - 1] = line
    for index, (start, end) in enumerate(pairwise([*starts, len(lines)])):
        middle = closings.get(index, end)
        sections[index].body = "".join(lines[start:middle])
        sections[index].closing = "".join(lines[middle:end])
    return [section for section in sections if section.text]
