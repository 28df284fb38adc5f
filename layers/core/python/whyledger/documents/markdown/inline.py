"""The text inside a paragraph, heading or cell, as lines of styled spans."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import cycle
from typing import Any

from markdown_it.token import Token

from whyledger.documents.markdown.anchors import Anchors
from whyledger.documents.markdown.dialect import MARKUP, dialect
from whyledger.documents.markdown.footnotes import Footnotes
from whyledger.documents.markdown.source import Source
from whyledger.documents.markdown.tree import PART_SCHEME, Line, Span
from whyledger.errors import Invalid
from whyledger.limits import without_controls

_MARKUP = re.compile(rf"{MARKUP}|mailto:", re.IGNORECASE)
# Bold with a space or an end on each side, or only a stop after it: it can mean nothing else.
_BOLD = re.compile(r"(?<![^ \n])\*\*(?!\s)([^*\n]+)(?<!\s)\*\*(?=[ \n.,:;]|$)")
# Notion and Google Docs export a bold label with its space inside, which CommonMark shows as typed.
_SPACED_LABEL = re.compile(r"^\*\*(\w[^*`\n]{0,80}:) \*\*(?=\w)", re.MULTILINE)
_PAGE_NUMBER = re.compile(r"\t\d{1,4}$")  # Google Docs puts one in each entry of its contents
_WEB = re.compile(r"https?://[^/?#]", re.IGNORECASE)
_PART = re.compile(rf"{PART_SCHEME}([0-9a-f]{{6,64}})")
_MAIL = re.compile(r"mailto:.", re.IGNORECASE)
# One link definition can be used many times, so a small text can ask for gigabytes of addresses.
_MOST_ADDRESS_CHARS = 2_000_000
_SHOWN_ADDRESS_CHARS = 100
_MARKS = {"strong": "strong", "em": "em", "s": "strike"}


class InlineReader:
    """Reads the texts of one document, and keeps account of their links."""

    def __init__(
        self, source: Source, env: dict[str, Any], anchors: Anchors, footnotes: Footnotes
    ) -> None:
        self.addresses: set[str] = set()
        self._source = source
        self._env = env
        self._anchors = anchors
        self._footnotes = footnotes
        self._warnings: list[str] = env["notes"].warnings
        self._address_chars = 0

    def lines(self, text: str, index: int) -> tuple[Line, ...]:
        """Read a text that begins on the source's line at `index`."""
        text = _SPACED_LABEL.sub(r"**\1** ", text)
        read = self._simple if _is_simple(text, self._env) else self._parsed
        return tuple(read(text, index))

    def _simple(self, text: str, first: int) -> Iterator[Line]:
        after_newline = False
        for index, line in enumerate(text.split("\n"), first):
            parts = zip(_BOLD.split(line.lstrip(" \t").rstrip(" ")), cycle([(), ("strong",)]))
            yield self._line(index, (Span(*part) for part in parts), after_newline)
            after_newline = not line.endswith("  ")

    def _line(self, index: int, spans: Iterable[Span], after_newline: bool) -> Line:
        typed = self._source.lines[index]
        return Line(
            self._source.numbers[index],
            tuple(span for span in spans if span.text or span.footnote),
            at_margin=not typed[:1].isspace(),
            after_newline=after_newline,
            width=len(typed),
        )

    def _parsed(self, text: str, index: int) -> Iterator[Line]:
        position = 0
        spans: list[Span] = []
        depths: Counter[str] = Counter()
        marks: tuple[str, ...] = ()
        href: str | None = None
        part: tuple[str, int] | None = None  # its key, and the first span of its label
        after_newline = False
        for token in dialect().parseInline(text, self._env)[0].children or ():
            number = self._source.numbers[index]
            if token.tag == "br" and part:
                spans.append(Span(" "))
            elif token.tag == "br":
                # A `<br>` at the end of a line is one break, not two.
                if spans or after_newline or token.type == "br" or not position:
                    yield self._line(index, spans, after_newline)
                after_newline = token.type == "softbreak" and bool(spans)
                spans.clear()
                index += text.count("\n", position, token.meta["end"])
                position = token.meta["end"]
            elif token.tag in _MARKS:
                depths[_MARKS[token.tag]] += token.nesting
                marks = tuple(sorted(+depths))
            elif token.type == "link_open" and (key := _PART.fullmatch(str(token.attrs["href"]))):
                part = key[1], len(spans)
            elif token.type == "link_close" and part:
                label = "".join(span.text for span in spans[part[1] :])
                spans[part[1] :], part = [Span(label or "…", marks, part=part[0])], None
            elif token.type == "link_open":
                href = self._address(token, number)
                if href is None and token.markup == "autolink":
                    spans.append(Span("<", marks))
            elif token.type == "link_close":
                if href is None and token.markup == "autolink":
                    spans.append(Span(">", marks))
                elif href and not (spans and spans[-1].href) and href[0] != "#":
                    spans.append(Span(href, marks, href))  # a link with no label
                href = None
            elif token.type == "image":
                image, source = self._address(token, number), str(token.attrs["src"])
                unnamed = "(image)" if source.startswith("data:") else source
                spans.append(
                    Span(without_controls(_description(token)) or unnamed, marks, href, image)
                )
            elif token.type == "footnote":
                footnote = self._footnotes.refer(token.meta["label"])
                spans.append(Span("", marks, f"#{footnote.anchor}", footnote=footnote))
            else:
                style = (*marks, "code") if token.type == "code_inline" else marks
                words = without_controls(token.content)
                inward = href and href[0] == "#"
                spans.append(Span(_PAGE_NUMBER.sub("", words) if inward else words, style, href))
                self._spend(href or "", number)  # ADF repeats it for each span
        yield self._line(index, spans, after_newline)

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
        shown = address[:_SHOWN_ADDRESS_CHARS] + "…" * (len(address) > _SHOWN_ADDRESS_CHARS)
        if not image and address.startswith("#"):
            if name := self._anchors.find(address[1:]):
                return f"#{name}"
            self._warnings.append(
                f'Line {line}: the link "{shown}" names no heading of this document, so only its '
                "label is published."
            )
        elif token.info != "auto":
            what, kinds = ("image", "http or https") if image else ("link", "http, https or mailto")
            self._warnings.append(
                f'Line {line}: the {what} "{shown}" is not an {kinds} address, '
                "so only its label is published."
            )
        return None


def words_of(text: str, env: dict[str, Any]) -> str:
    """A heading's words, without their markup."""
    return _description(dialect().parseInline(text, env)[0]) if _MARKUP.search(text) else text


def _is_simple(text: str, env: dict[str, Any]) -> bool:
    """Most text has no markup but bold labels, and the parser is ten times slower on it."""
    if "references" not in env and not any(sign in text for sign in ("](", "[^", "[[")):
        text = text.replace("[", "(").replace("]", ")")
    return not _MARKUP.search("x".join(_BOLD.split(text)))


def _description(image: Token) -> str:
    return "".join(
        _description(child) if child.type == "image" else " " * (child.tag == "br") + child.content
        for child in image.children or ()
    )
