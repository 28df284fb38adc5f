"""A block of the prompt: quoted items, in either format, within a limit that always wins."""

import json
from bisect import bisect_right
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from whyledger.context.tuning import Format
from whyledger.models.prompt_text import block, quoted

SHORTEST_CHARS = 300
"""A text is shortened no further than this; then the least important items are left out."""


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
        kept: list[Item] = []
        used = 0
        for item in items:
            used += len(self._element(item, SHORTEST_CHARS)) + 2
            if used > room:
                break
            kept.append(item)
        kept.sort(key=lambda item: item.order)
        cap = self._largest_cap(kept, room)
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

    def _largest_cap(self, items: Sequence[Item], room: int) -> int:
        """Short texts stay whole, and the long ones share what is left equally."""

        def size(cap: int) -> int:
            return sum(len(self._element(item, cap)) + 2 for item in items)

        whole = min(max(map(_longest, items), default=0), room)
        if whole <= SHORTEST_CHARS or size(whole) <= room:
            return max(whole, SHORTEST_CHARS)
        caps = range(SHORTEST_CHARS, whole, 100)
        return caps[max(bisect_right(caps, room, key=size) - 1, 0)]

    def _element(self, item: Item, cap: int) -> str:
        text = excerpt(item.text, cap, self.words)
        reply = item.reply and excerpt(item.reply, cap, self.words)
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


def excerpt(text: str, cap: int, words: Sequence[str] = ()) -> str:
    """`cap` characters of the text, with a marker wherever some are missing."""
    if len(text) <= cap:
        return text
    half = cap // 2
    lowered = text.lower()

    def matches(start: int) -> int:
        return sum(lowered.find(word, start, start + half) >= 0 for word in words)

    # The opening says what a text is. The other half is its end, or the part that is asked about.
    start = max(range(len(text) - half, half, -(half // 2)), key=matches, default=half)
    end = start + half
    return text[:half] + _gap(start - half) + text[start:end] + _gap(len(text) - end)


def _gap(chars: int) -> str:
    return f" [… {chars:,} characters not shown …] " if chars else ""


def _longest(item: Item) -> int:
    return max(len(item.text), len(item.reply or ""))
