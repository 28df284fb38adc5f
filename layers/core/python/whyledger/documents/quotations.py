"""A source's own words on a line of their own: `> “Nobody reads it.” — Pim (S-3)`.

Such a line reports what was once said. It is no requirement, and it rests on no decision.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass

from whyledger import references
from whyledger.documents.prose import SOURCE_REF, plain

FEWEST_WORDS = 4
"""Fewer words in quotation marks name a thing, such as a button."""
_LINE = re.compile(
    r"(?<![^\r\n])[ \t]{0,3}>[ \t]*[“\"](?P<words>[^\r\n]+)[”\"]"
    rf"(?: — [^\r\n“”\"]{{1,300}}?)? \((?P<ref>{SOURCE_REF})\)\.?[ \t]*(?![^\r\n])"
)
_ENDING = re.compile(r"(?:\r\n?|\n)?(?:[ \t]*(?:\r\n?|\n))?")
_IN_MARKS = re.compile(r"“([^“”]+)”|(?<!\w)\"([^\"]+)\"(?!\w)")


@dataclass(frozen=True)
class Quotation:
    """`line` is its Markdown, which begins at the offset `start`."""

    start: int
    line: str
    words: str
    ref: str

    @property
    def span(self) -> tuple[int, int]:
        return self.start, self.start + len(self.line)


def written(words: str, speaker: str | None, ref: str) -> str:
    by = " — " + plain(re.sub('[“”"]', "", speaker)) if speaker else ""
    return f"> “{plain('“' + words)[1:]}”{by} ({ref})"


def find(markdown: str) -> list[Quotation]:
    return [
        Quotation(
            found.start(),
            found[0],
            re.sub(r"\\(\W|_)", r"\1", found["words"]),
            references.find("S", found["ref"])[0],
        )
        for found in _LINE.finditer(markdown)
    ]


def is_one(line: str) -> bool:
    return bool(_LINE.fullmatch(line))


def without(markdown: str, goes: Callable[[Quotation], bool]) -> str:
    """The text less these quotations, each with the blank line after it."""
    for each in filter(goes, reversed(find(markdown))):
        ending = _ENDING.match(markdown, each.span[1])
        assert ending is not None
        markdown = markdown[: each.start] + markdown[ending.end() :]
    return markdown


def in_marks(text: str) -> list[str]:
    """What running text gives between quotation marks."""
    return [curly or straight for curly, straight in _IN_MARKS.findall(text)]
