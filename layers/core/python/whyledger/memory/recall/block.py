"""Recalled memory as escaped XML for a prompt."""

from collections.abc import Sequence

from whyledger.memory.items import ItemTier, MemoryItem
from whyledger.models.prompt_text import block, quoted

_TAGS: dict[ItemTier, tuple[str, str]] = {
    "L4": ("knowledge", "item"),
    "L3": ("episodes", "episode"),
    "L2": ("facts", "fact"),
    "document": ("documents", "passage"),
    "L1": ("turns", "turn"),
}
_SHORTEST_CHARS = 120


def render(items: Sequence[MemoryItem], missing: Sequence[str] = (), max_chars: int = 6000) -> str:
    """The limit wins: long texts are shortened first, then the last items are left out."""
    shown, longest = list(items), max_chars
    while True:
        text = _render(shown, longest, missing, len(items) - len(shown))
        if len(text) <= max_chars or not shown:
            return text
        if longest > _SHORTEST_CHARS:
            longest = longest * 2 // 3
        else:
            shown.pop()


def _render(items: list[MemoryItem], longest: int, missing: Sequence[str], left_out: int) -> str:
    groups = [
        block(group, *(_element(tag, item, longest) for item in items if item.tier == shelf))
        for shelf, (group, tag) in _TAGS.items()
    ]
    notes = {"missing": ", ".join(missing) or None, "left_out": left_out or None}
    return block("memory", *groups, **notes) or quoted("memory", "", **notes)


def _element(tag: str, item: MemoryItem, longest: int) -> str:
    text = item.text if len(item.text) <= longest else item.text[:longest] + " [shortened]"
    return quoted(
        tag,
        text,
        id=None if item.ref else item.id,
        ref=item.ref,
        type=None if item.tier == "L1" else item.type,
        title=item.title if item.tier == "document" else None,
        speaker=item.speaker,
        date=item.day or item.timestamp.date(),
        until=item.valid_until and item.valid_until.date(),
        ciar=item.ciar and f"{item.ciar.score:.2f}",
    )
