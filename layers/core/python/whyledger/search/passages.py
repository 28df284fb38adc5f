"""Cutting a document into pieces short enough for an embedder to take in whole."""

import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass

PASSAGE_CHARS = 1_000

_HEADING_CHARS = 300
_HEADING = re.compile(r" {0,3}#{1,6}[ \t]+(\S.*)")
_FENCE = re.compile(r" {0,3}(?:```|~~~)")


@dataclass(frozen=True)
class Passage:
    heading: str
    text: str

    @property
    def titled(self) -> str:
        """The text under its heading, which often holds the words that it is searched by."""
        return f"{self.heading}\n{self.text}" if self.heading else self.text


def split(markdown: str) -> list[Passage]:
    """A passage ends at a heading, or before the line that would make it too long."""
    passages: list[Passage] = []
    for heading, lines in _sections(markdown):
        texts = [""]
        for line in lines:
            for piece in textwrap.wrap(line, PASSAGE_CHARS) if line[PASSAGE_CHARS:] else [line]:
                if len(texts[-1]) + len(piece) > PASSAGE_CHARS:
                    texts.append("")
                texts[-1] += piece + "\n"
        found = [Passage(heading, text.strip()) for text in texts if text.strip()]
        passages += found or ([Passage("", heading)] if heading else [])
    return passages


def _sections(markdown: str) -> Iterator[tuple[str, list[str]]]:
    """A heading with nothing under it, such as a title, is joined to the next."""
    heading, fenced = "", False
    lines: list[str] = []
    for line in markdown.removeprefix("\ufeff").splitlines():
        fenced ^= bool(_FENCE.match(line))
        if fenced or len(line) > _HEADING_CHARS or not (found := _HEADING.fullmatch(line)):
            lines.append(line)
            continue
        if any(each.strip() for each in lines) or len(heading) > _HEADING_CHARS:
            yield heading, lines
            heading = ""
        heading, lines = "\n".join([heading, found[1].strip()]).strip(), []
    yield heading, lines
