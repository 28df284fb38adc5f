"""A line of a PRD, both as plain words to read and as Markdown to carry into a story."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby

from whyledger.documents.markdown.tree import Line, Span
from whyledger.documents.prose import CITATION, as_line, escaped
from whyledger.documents.requirements.labels import MODAL

_LABEL = re.compile(r"(?P<label>[^:.!?\[]{1,50}?) ?:(?: |$)")
_AFTER_BOLD = re.compile(r" ?(?:\([^()]{1,30}\))?(?: ?: ?| [-–—] |[–—])")
_PLACEHOLDER = re.compile(
    r"\\\[(gap|assumption|needs clarification): ?(.{0,300}?)\\\]", re.IGNORECASE
)
_OPEN = re.compile(r"\\\[(?:TBD|TBC|TODO)\\\]")
_PHRASE_WORDS = 7


@dataclass(frozen=True)
class Words:
    """What its author struck through is left out."""

    spans: tuple[Span, ...] = ()
    mark: str = ""
    """The `[Changed: …]` marks that stood on it."""
    struck: bool = False
    """It begins with struck words, or has only an id before them and a remark after."""

    @classmethod
    def plain(cls, text: str) -> "Words":
        return cls((Span(text),))

    @classmethod
    def of(cls, lines: Sequence[Line], marks: Mapping[int, str]) -> "Words":
        spans = [span for line in lines for span in (Span(" "), *line.spans)]
        kept = [span for span in spans if not (span.struck or span.image)]
        left = re.sub(r"\(.*\)", "", "".join(span.text for span in kept))
        erased = "".join(span.text for span in spans if span.struck)
        struck = len(erased) > len(left.strip()) and len(left.split()) < 3
        mark = " ".join(marks[n] for n in dict.fromkeys(x.number for x in lines) if n in marks)
        return cls(() if struck else tuple(kept), mark, struck)

    def __add__(self, more: "Words") -> "Words":
        return Words((*self.spans, Span(" "), *more.spans), self.mark).marked(more.mark)

    def completing(self, lead: "Words") -> "Words":
        """After a lead-in like "The system shall", unless it is a whole sentence already."""
        if not self.text or MODAL.search(self.text) or self.label:
            return self
        first = self.text.split(" ")[0]
        if not first.istitle():
            return lead + self
        return lead + replace(self, spans=(Span(first.lower()), *self.after(len(first)).spans))

    def marked(self, mark: str) -> "Words":
        return replace(self, mark=f"{self.mark} {mark}".strip())

    @cached_property
    def _letters(self) -> list[tuple[str, Span]]:
        """Each character of `text`, with the span that styles it."""
        letters: list[tuple[str, Span]] = []
        for span in self.spans:
            for letter in re.sub(r"\s", " ", span.text):
                if letter != " " or (letters and letters[-1][0] != " "):
                    letters.append((letter, span))
        return letters[:-1] if letters and letters[-1][0] == " " else letters

    @cached_property
    def text(self) -> str:
        return "".join(letter for letter, _ in self._letters)

    def between(self, start: int, end: int | None) -> "Words":
        runs = groupby(self._letters[start:end], lambda each: each[1])
        spans = (replace(span, text="".join(letter for letter, _ in run)) for span, run in runs)
        return replace(self, spans=tuple(spans))

    def after(self, start: int) -> "Words":
        return self.between(start, None) if start else self

    @cached_property
    def _bold(self) -> int:
        """Where the bold text that it begins with ends."""
        end = 0
        for at, (letter, span) in enumerate(self._letters, 1):
            if "strong" in span.marks:
                end = at
            elif letter.isalnum():
                break
        return end

    @property
    def opens_bold(self) -> bool:
        return self._bold > 0

    @property
    def is_bold(self) -> bool:
        """All of it is, apart from a remark in brackets."""
        rest = re.sub(r"\([^()]*\)|\[[^\[\]]*\]", "", self.text[self._bold :])
        return self.opens_bold and not any(map(str.isalnum, rest))

    @property
    def is_phrase(self) -> bool:
        """A name rather than a sentence."""
        text = re.sub(r"\([^()]*\)", "", self.text)
        short = len(text.split()) <= _PHRASE_WORDS
        return short and not MODAL.search(text) and not text.endswith((".", "!", "?"))

    @property
    def cites(self) -> bool:
        return bool(CITATION.search(self.text))

    @cached_property
    def _label(self) -> tuple[str, int]:
        bold = self.text[: self._bold]
        if bold and not self.is_bold:
            if found := _AFTER_BOLD.match(self.text, self._bold):
                return bold, found.end()
            if bold.endswith((":", ".")):
                return bold[:-1], self._bold
        found = _LABEL.match(self.text)
        if not found or found.end() == len(self.text) or not Words.plain(found["label"]).is_phrase:
            return "", 0
        return found["label"], found.end()

    @property
    def label(self) -> str:
        """The name in "Name: more words" or "**Name** - more words"."""
        return self._label[0]

    @property
    def after_label(self) -> "Words":
        return self.after(self._label[1])

    @property
    def markdown(self) -> str:
        """With its links and code. Bold is dropped, since a backlog reads it as structure."""
        parts = []
        runs = groupby(self._letters, lambda each: ("code" in each[1].marks, each[1].href))
        for (is_code, address), run in runs:
            text = "".join(letter for letter, _ in run)
            ticks = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
            space = " " * (len(ticks) > 1)
            part = f"{ticks}{space}{text}{space}{ticks}" if is_code else escaped(text)
            if address and not address.startswith("#"):  # a place in the PRD is none in a story
                target = address.replace("(", "%28").replace(")", "%29")
                part = text if text == address else f"[{part}]({target})"
            parts.append(part)
        line = _OPEN.sub("[Gap: still to be decided]", _PLACEHOLDER.sub(_gap, "".join(parts)))
        return f"{as_line(line)} {self.mark}".strip() if line else ""


def _gap(found: re.Match[str]) -> str:
    return f"[{'Assumption' if found[1].lower() == 'assumption' else 'Gap'}: {found[2]}]"
