"""The text inside a paragraph, heading or cell, as lines of styled spans."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import cycle
from typing import Any

from markdown_it.token import Token

from whyledger.documents.markdown.dialect import MARKUP, dialect
from whyledger.documents.markdown.source import printable
from whyledger.documents.markdown.tree import Line, Span
from whyledger.errors import Invalid

_MARKUP = re.compile(rf"{MARKUP}|mailto:", re.IGNORECASE)
# Bold with a space or an end on each side, or only a stop after it: it can mean nothing else.
_BOLD = re.compile(r"(?<![^ \n])\*\*(?!\s)([^*\n]+)(?<!\s)\*\*(?=[ \n.,:;]|$)")
_BREAK = re.compile(r"(?:(?<! ) +)?\n[ \t]*")
_WEB = re.compile(r"https?://[^/?#]", re.IGNORECASE)
_MAIL = re.compile(r"mailto:.", re.IGNORECASE)
# One link definition can be used many times, so a small text can ask for gigabytes of addresses.
_MOST_ADDRESS_CHARS = 2_000_000
_MARKS = {"strong": "strong", "em": "em", "s": "strike"}


class InlineReader:
    """Reads the texts of one document, and keeps account of their links."""

    def __init__(self, source: Sequence[str], env: dict[str, Any], warnings: list[str]) -> None:
        self.addresses: set[str] = set()
        self._source = source
        self._env = env
        self._warnings = warnings
        self._address_chars = 0

    def lines(self, text: str, number: int) -> tuple[Line, ...]:
        """Read a text that begins on line `number`."""
        read = self._simple if self._is_simple(text) else self._parsed
        return tuple(read(text, number))

    def _is_simple(self, text: str) -> bool:
        """Most text has no markup but bold labels, and the parser is ten times slower on it."""
        if "](" not in text and "references" not in self._env:
            text = text.replace("[", "(").replace("]", ")")
        return not _MARKUP.search("x".join(_BOLD.split(text)))

    def _simple(self, text: str, number: int) -> Iterator[Line]:
        for index, line in enumerate(_BREAK.split(text)):
            parts = zip(_BOLD.split(line), cycle([(), ("strong",)]))
            yield self._line(number + index, (Span(*part) for part in parts))

    def _line(self, number: int, spans: Iterable[Span]) -> Line:
        at_margin = not self._source[number - 1][:1].isspace()
        return Line(number, tuple(span for span in spans if span.text), at_margin)

    def _parsed(self, text: str, number: int) -> Iterator[Line]:
        position = 0
        spans: list[Span] = []
        depths: Counter[str] = Counter()
        marks: tuple[str, ...] = ()
        href: str | None = None
        for token in dialect().parseInline(text, self._env)[0].children or ():
            if token.tag == "br":
                yield self._line(number, spans)
                spans.clear()
                number += text.count("\n", position, token.meta["end"])
                position = token.meta["end"]
            elif token.tag in _MARKS:
                depths[_MARKS[token.tag]] += token.nesting
                marks = tuple(sorted(+depths))
            elif token.type == "link_open":
                href = self._address(token, number)
                if href is None and token.markup == "autolink":
                    spans.append(Span("<", marks))
            elif token.type == "link_close":
                if href is None and token.markup == "autolink":
                    spans.append(Span(">", marks))
                elif href and not (spans and spans[-1].href):
                    spans.append(Span(href, marks, href))  # a link with no label
                href = None
            elif token.type == "image":
                image = self._address(token, number)
                label = printable(_description(token)) or str(token.attrs["src"])
                spans.append(Span(label, marks, href, image))
            else:
                style = (*marks, "code") if token.type == "code_inline" else marks
                spans.append(Span(printable(token.content), style, href))
                self._spend(href or "", number)  # ADF repeats it for each span
        yield self._line(number, spans)

    def _spend(self, address: str, line: int) -> None:
        self._address_chars += len(address)
        if self._address_chars > _MOST_ADDRESS_CHARS:
            raise Invalid(
                f"By line {line}, the links' addresses come to more than "
                f"{_MOST_ADDRESS_CHARS:,} characters. Use fewer or shorter ones.",
                line=line,
            )

    def _address(self, token: Token, line: int) -> str | None:
        """Where a link or image points, if readers of the published text can follow it."""
        image = token.type == "image"
        address = str(token.attrs["src" if image else "href"])
        self.addresses.add(address)
        self._spend(address, line)
        if _WEB.match(address) or (not image and _MAIL.match(address)):
            return address
        if token.info != "auto":
            what, kinds = ("image", "http or https") if image else ("link", "http, https or mailto")
            self._warnings.append(
                f'Line {line}: the {what} "{address}" is not an {kinds} address, '
                "so only its label is published."
            )
        return None


def _description(image: Token) -> str:
    return "".join(
        _description(child) if child.type == "image" else " " * (child.tag == "br") + child.content
        for child in image.children or ()
    )
