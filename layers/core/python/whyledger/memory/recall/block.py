"""Recalled memory as escaped XML for a prompt."""

from collections.abc import Mapping, Sequence

from whyledger.memory.items import ItemTier, MemoryItem
from whyledger.models import budget
from whyledger.models.prompt_text import block, quoted
from whyledger.moments import day_of
from whyledger.sources.passages import Passage

_TAGS: dict[ItemTier, tuple[str, str]] = {
    "L4": ("knowledge", "item"),
    "L3": ("episodes", "episode"),
    "L2": ("facts", "fact"),
    "document": ("documents", "passage"),
    "L1": ("turns", "turn"),
}
_SHORTEST_CHARS = 120
PASSAGE_SHARE = 0.5
"""How much of a block may be the text of passages."""


def render(
    items: Sequence[MemoryItem],
    missing: Sequence[str] = (),
    max_chars: int = 6000,
    passages: Sequence[Passage] = (),
) -> str:
    """The limit wins: long texts are shortened first, then the last items are left out."""
    sources = _passages(passages, max_chars * 2 // 3)
    empty = dict.fromkeys({item.tier for item in items}, "-")
    frame = _framed(empty, sources, missing, len(items))
    shown, cap = budget.fit(items, _element, max_chars - len(frame), _SHORTEST_CHARS)
    tiers = {
        tier: "\n".join(_element(item, cap) for item in shown if item.tier == tier)
        for tier in _TAGS
    }
    return _framed(tiers, sources, missing, len(items) - len(shown))


def _framed(
    tiers: Mapping[ItemTier, str], passages: str, missing: Sequence[str], left_out: int
) -> str:
    groups = [block(_TAGS[tier][0], elements) for tier, elements in tiers.items()]
    notes = {"missing": ", ".join(missing) or None, "left_out": left_out or None}
    return block("memory", *groups, passages, **notes) or quoted("memory", "", **notes)


def _passages(passages: Sequence[Passage], room: int) -> str:
    """Markup can outweigh short turns, so the passages are narrowed until they fit."""
    longest = max((len(each.text) for each in passages), default=0)
    while passages:
        shown = block("sources", *(_passage(each.narrowed(longest), longest) for each in passages))
        if len(shown) <= room:
            return shown
        if longest > budget.SHORTEST_CHARS:
            longest = longest * 3 // 4
        else:
            passages = passages[:-1]
    return ""


def _passage(passage: Passage, cap: int) -> str:
    turns = [quoted("turn", budget.excerpt(t.text, cap), speaker=t.speaker) for t in passage.turns]
    return block("source", *turns, ref=passage.ref, title=passage.title, date=passage.held_on)


def _element(item: MemoryItem, cap: int) -> str:
    return quoted(
        _TAGS[item.tier][1],
        budget.excerpt(item.text, cap),
        id=None if item.ref else item.id,
        ref=item.ref,
        type=None if item.tier == "L1" else item.type,
        title=item.title if item.tier == "document" else None,
        speaker=item.speaker,
        date=item.day or day_of(item.timestamp) if item.dated else None,
        until=item.valid_until and day_of(item.valid_until),
        ciar=item.ciar and f"{item.ciar.score:.2f}",
    )
