"""A block of the prompt: quoted items, in either format, within a limit that always wins."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from whyledger.models import budget
from whyledger.models.prompt_text import block, quoted

Format = Literal["text", "json"]
RESULT_CHARS = 16_000


@dataclass(frozen=True)
class Item:
    kind: str
    text: str
    why: str
    id: str | None = None
    """What the turn's record keeps in place of the text."""
    about: Mapping[str, object] = field(default_factory=dict)
    reply: str | None = None
    order: float = 0
    """Where it is shown. What is kept is decided by the order in which items are offered."""


@dataclass(frozen=True)
class PlacedItem:
    item: Item
    chars: int
    shortened: bool


@dataclass(frozen=True)
class Block:
    name: str
    limit: int
    text: str
    placed: Sequence[PlacedItem] = ()
    left_out: int = 0


@dataclass(frozen=True)
class Layout:
    format: Format
    words: Sequence[str] = ()
    """Of a text that must be shortened, the part with most of these words is kept."""

    def fit(self, name: str, limit: int, items: Iterable[Item], total: int, rest: str) -> Block:
        """Keep the first of the `total` items that fit. `rest` says how to fetch the others."""
        room = limit - len(self._wrap(name, [self._note(total, rest)]))
        kept, cap = budget.fit(items, self._element, room)
        kept.sort(key=lambda item: item.order)
        elements = [self._element(item, cap) for item in kept]
        placed = [
            PlacedItem(item, len(element), _longest(item) > cap)
            for item, element in zip(kept, elements, strict=True)
        ]
        left_out = total - len(kept)
        notes = [self._note(left_out, rest)] if left_out else []
        return Block(name, limit, self._wrap(name, elements + notes), placed, left_out)

    def join(self, blocks: Iterable[Block]) -> str:
        texts = [each.text for each in blocks if each.text]
        return "\n".join(texts) if self.format == "text" else "{" + ",\n".join(texts) + "}"

    def _element(self, item: Item, cap: int) -> str:
        text = budget.excerpt(item.text, cap, self.words)
        reply = item.reply and budget.excerpt(item.reply, cap, self.words)
        if self.format == "json":
            fields = {"kind": item.kind, **item.about, "text": text, "reply": reply}
            given = {name: value for name, value in fields.items() if value is not None}
            return json.dumps(given, ensure_ascii=False, default=str)
        if reply is None:
            return quoted(item.kind, text, **item.about)
        return block(item.kind, quoted("pm", text), quoted("you", reply), **item.about)

    def _note(self, count: int, rest: str) -> str:
        return self._element(Item("left_out", rest, "", about={"count": count}), len(rest))

    def _wrap(self, name: str, elements: Sequence[str]) -> str:
        if self.format == "text" or not elements:
            return block(name, *elements)
        return f'"{name}": [\n' + ",\n".join(elements) + "\n]"


def bounded(name: str, items: Sequence[Item], rest: str = "", empty: str = "Nothing found.") -> str:
    """A tool's result is quoted and limited like a block of the prompt."""
    return Layout("text").fit(name, RESULT_CHARS, items, len(items), rest).text or empty


def _longest(item: Item) -> int:
    return max(len(item.text), len(item.reply or ""))
