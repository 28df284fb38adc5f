"""Put people's words into Markdown as words, and find the decisions that Markdown cites."""

import re

from whyledger.documents.markdown import citations
from whyledger.documents.markdown.flat import units
from whyledger.documents.markdown.parse import parse

_REF = re.compile(r"(?<![^\W_])(D)[-‐‑](\d{1,9})(?![^\W_])", re.IGNORECASE)
_INLINE_MARKUP = re.compile(
    r"[\\`*\[\]|]|~(?=~)|(?<=~)~|(?<![^\W_])_|_(?![^\W_])|<(?=[A-Za-z/!?])|&(?=#?\w+;)|#(?=#*$)"
)
_BLOCK_MARKUP = re.compile(r"^(\d+(?=[.)](?: |$))|(?=[#>=]|[+-](?: |-|$)))")


def plain(text: str) -> str:
    """One line that shows as `text` and cites nothing."""
    line = _INLINE_MARKUP.sub(r"\\\g<0>", " ".join(text.split()))
    line = _BLOCK_MARKUP.sub(r"\1\\", line)
    # A reason such as "D-2 was too slow" must not make the document rest on D-2.
    return " ".join(w if "://" in w else _REF.sub(r"\1–\2", w) for w in line.split(" "))


def sentence(text: str) -> str:
    line = plain(text)
    return line if line.endswith((".", "!", "?", "…", "。")) else f"{line}."


def mentioned(text: str) -> set[str]:
    """Whatever looks like a reference, in any kind of text."""
    return {f"D-{int(digits)}" for _, digits in _REF.findall(text)}


def cited(markdown: str) -> set[str]:
    """The references that count when the text is stored: not those in code or addresses."""
    if not _REF.search(markdown):
        return set()
    return {f"D-{n}" for unit in units(parse(markdown).blocks) for n in citations.cited(unit)}


def number(ref: str) -> int:
    return int(ref[2:])


def citing(summary: str, ref: str) -> str:
    """The words with which a template states a decision."""
    return f"{plain(summary)} ({ref})"
