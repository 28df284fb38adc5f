"""Recalled memory as escaped XML for a prompt."""

from collections.abc import Mapping, Sequence

from whyledger.memory.items import ItemTier, MemoryItem
from whyledger.models import budget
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
    frame = _framed(dict.fromkeys({item.tier for item in items}, "-"), missing, len(items))
    shown, cap = budget.fit(items, _element, max_chars - len(frame), _SHORTEST_CHARS)
    tiers = {
        tier: "\n".join(_element(item, cap) for item in shown if item.tier == tier)
        for tier in _TAGS
    }
    return _framed(tiers, missing, len(items) - len(shown))


def _framed(tiers: Mapping[ItemTier, str], missing: Sequence[str], left_out: int) -> str:
    groups = [block(_TAGS[tier][0], elements) for tier, elements in tiers.items()]
    notes = {"missing": ", ".join(missing) or None, "left_out": left_out or None}
    return block("memory", *groups, **notes) or quoted("memory", "", **notes)


def _element(item: MemoryItem, cap: int) -> str:
    return quoted(
        _TAGS[item.tier][1],
        budget.excerpt(item.text, cap),
        id=None if item.ref else item.id,
        ref=item.ref,
        type=None if item.tier == "L1" else item.type,
        title=item.title if item.tier == "document" else None,
        speaker=item.speaker,
        date=item.day or item.timestamp.date(),
        until=item.valid_until and item.valid_until.date(),
        ciar=item.ciar and f"{item.ciar.score:.2f}",
    )
