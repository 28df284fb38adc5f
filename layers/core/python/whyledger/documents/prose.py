"""Put people's words into Markdown as words, and find the decisions that Markdown cites."""

import re

from whyledger import references
from whyledger.documents.markdown import citations
from whyledger.documents.markdown.flat import units
from whyledger.documents.markdown.parse import parse

REF = references.pattern("D")
SOURCE_REF = references.pattern("S")
_EITHER = f"(?:{REF}|{SOURCE_REF})"
CITATION = re.compile(rf" ?\({_EITHER}(?:(?:[,;]| and) ?{_EITHER})*\)")
"""References in brackets, as they end a statement: `(D-7, S-3)`."""

_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
_INLINE_MARKUP = re.compile(
    r"[\\`*\[\]|]|~(?=~)|(?<=~)~|(?<![^\W_])_|_(?![^\W_])|<(?=[A-Za-z/!?])|&(?=#?\w+;)|#(?=#*$)"
    r"|%(?=%)|\{(?=[>#]|:?[Tt][Oo][Cc]\})"
)
_BLOCK_MARKUP = re.compile(r"^(\d+(?=[.)](?: |$))|(?=[#>=]|[+-](?: |-|$)))")


def lines_of(text: str) -> list[str]:
    """Lines with their endings, counted as Markdown counts them."""
    return _LINE.findall(text)


def newline_of(text: str) -> str:
    return found[0] if (found := re.search(r"\r\n?|\n", text)) else "\n"


def escaped(text: str) -> str:
    """Words that show as they are in the middle of a line."""
    return _INLINE_MARKUP.sub(r"\\\g<0>", text)


def as_line(markdown: str) -> str:
    """Inline Markdown that opens no heading, quote or list at the start of a line."""
    return _BLOCK_MARKUP.sub(r"\1\\", " ".join(markdown.split()))


def plain(text: str) -> str:
    """One line that shows as `text` and cites nothing."""
    # A reason such as "D-2 was too slow" must not make the document rest on D-2.
    line = as_line(escaped(" ".join(text.split())))
    for ref in mentioned(line):
        line = _retied(line, ref, None)
    return line


def as_shown(markdown: str) -> str:
    """Its words alone, on one line."""
    return " ".join(unit.text for unit in units(parse(markdown).blocks))


def sentence(text: str) -> str:
    line = plain(text)
    return line if line.endswith((".", "!", "?", "…", "。")) else f"{line}."


def mentioned(text: str) -> set[str]:
    """Whatever looks like a reference, in any kind of text."""
    return set(references.find("D", text))


def cited(markdown: str) -> set[str]:
    """The references that count when the text is stored: not those in code or addresses."""
    if not re.search(REF, markdown):
        return set()
    found = (n for unit in units(parse(markdown).blocks) for n in citations.cited(unit))
    return {references.ref("D", n) for n in found}


def citing(summary: str, ref: str) -> str:
    """The words with which a template states a decision."""
    return f"{plain(summary)} ({ref})"


def recited(text: str, old: str, new: str | None) -> str:
    """The text citing `new` wherever it cited `old`. With None, those citations go."""

    def bracket(found: re.Match[str]) -> str:
        refs = references.find("D", found[0]) + references.find("S", found[0])
        if old not in refs:
            return found[0]
        kept = dict.fromkeys(filter(None, (new if ref == old else ref for ref in refs)))
        return f"{found[0].partition('(')[0]}({', '.join(kept)})" if kept else ""

    return text if old == new else _retied(CITATION.sub(bracket, text), old, new)


def _retied(text: str, old: str, new: str | None) -> str:
    """With no `new`, the hyphen becomes an en dash, which makes no reference."""

    def reference(found: re.Match[str]) -> str:
        uncited = f"{found[0][0]}\N{EN DASH}{found[0][2:]}"
        return (new or uncited) if old in mentioned(found[0]) else found[0]

    words = re.split(r"(\s+)", text)
    return "".join(re.sub(REF, reference, w) if old in mentioned(w) else w for w in words)
