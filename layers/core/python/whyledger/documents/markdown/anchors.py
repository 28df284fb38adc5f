"""The places in a document that its own links can point to: headings, and typed anchors."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import pairwise
from urllib.parse import unquote

from markdown_it.token import Token

TOP = "top"

_TYPED = re.compile(
    r"(?P<code>`[^`]*`|\\.)"
    r"""|<a\s+(?:name|id)=["']?(?P<id>[^"'<>]{1,200})["']?\s*(?:/>|>\s*</a>)""",
    re.IGNORECASE,
)
_HEADING_ID = re.compile(r"\{#(?P<id>[^{} ]*)\}$")
_BLOCK_ID = re.compile(r" (?P<id>\^[a-z0-9]{6})$", re.MULTILINE)  # Obsidian's
_NAME_CHARS = 60


class Anchors:
    """Takes typed ids out of the tokens' text, and puts each place's name in its `meta`."""

    def __init__(self, tokens: Sequence[Token], words: Callable[[str], str]) -> None:
        self._typed: dict[str, str] = {}
        self._by_slug: dict[str, str] = {}
        self._by_letters: dict[str, str] = {}
        self._slugs: Counter[str] = Counter()
        self._names = Counter([TOP])
        ids: list[str] = []
        for opening, token in pairwise(tokens):
            if token.type != "inline":
                continue
            heading = opening.type == "heading_open"
            ids += _cut_ids(token, _HEADING_ID if heading else _BLOCK_ID)
            # An anchor on a line of its own marks the text below it.
            if token.content and (heading or ids):
                self._add(token, words(token.content) if heading else "", ids)
                ids = []

    def find(self, fragment: str) -> str | None:
        """Editors spell a heading's id in many ways, so at last only its letters must match."""
        typed = unquote(fragment).casefold().removeprefix("user-content-")
        name = self._typed.get(typed) or self._by_slug.get(typed)
        name = name or self._by_letters.get(_letters(typed))
        return name or (TOP if typed in ("", "top", "readme") else None)

    def _add(self, token: Token, heading: str, ids: Sequence[str]) -> None:
        name = stem = name_stem(heading or " ".join(ids))
        while self._names[name] or name.startswith("footnote-"):
            self._names[stem] += 1
            name = f"{stem}-{self._names[stem]}".replace("footnote-", "footnote")
        self._names[name] += 1
        token.meta["anchor"] = name
        for typed in ids:
            self._typed.setdefault(typed.replace("\\", "").casefold(), name)
        if heading:
            slug = re.sub(r"[^\w -]", "", heading.casefold()).replace(" ", "-")
            repeat = f"-{self._slugs[slug]}" if self._slugs[slug] else ""  # as GitHub numbers them
            self._slugs[slug] += 1
            self._by_slug.setdefault(slug + repeat, name)
            self._by_letters.setdefault(_letters(heading + repeat) or name, name)


def name_stem(words: str) -> str:
    """Confluence drops an anchor that has some kinds of punctuation in its name."""
    stem = "-".join(re.findall("[a-z0-9]+", _unaccented(words)))
    return stem[:_NAME_CHARS].strip("-") or "section"


def _cut_ids(token: Token, closing_id: re.Pattern[str]) -> list[str]:
    text, ids = token.content, []
    if "<" in text:
        ids = [found["id"] for found in _TYPED.finditer(text) if found["id"]]
        text = _TYPED.sub(lambda found: found["code"] or "", text)
    if closing_ids := closing_id.findall(text):
        text, ids = closing_id.sub("", text), [*ids, *closing_ids]
    if ids and token.map:
        token.content = text.strip()
        skipped = text[: len(text) - len(text.lstrip())].count("\n")
        token.map = [token.map[0] + skipped, token.map[1]]
    return ids


def _unaccented(text: str) -> str:
    parts = unicodedata.normalize("NFKD", text.casefold())
    return "".join(char for char in parts if not unicodedata.combining(char))


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, _unaccented(text)))
