"""What changed in a story and why, in the words of a comment or a follow-up."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import TYPE_CHECKING, Any

from whyledger.atlassian.markers import digest
from whyledger.documents.alignment import hunks

if TYPE_CHECKING:
    from whyledger.publishing.items import Item

Node = dict[str, Any]
_MOST_LISTED, _LONGEST_LINE = 20, 500
_OF_TEXT = ("paragraph", "heading", "taskItem", "codeBlock", "tableRow")


@dataclass(frozen=True)
class ChangeNote:
    lines: list[tuple[str, str]]
    """Each line as it was and as it is. One of the two is empty for an addition or a removal."""
    reasons: list[str]
    """A sentence or two for each changed decision."""
    cited: bool = True
    """Whether the story itself rests on those decisions, and not just its document."""

    def __bool__(self) -> bool:
        return bool(self.lines or self.reasons)

    def nodes(self) -> list[Node]:
        changed = [_changed(was, now) for was, now in self.lines]
        why = "Why" if self.cited else "Decisions that changed meanwhile"
        reasons = [[_text(_cut(each, 4 * _LONGEST_LINE))] for each in self.reasons]
        return _section("What changed", changed) + _section(why, reasons)


def line_hashes(summary: str, description: Node | None) -> list[str]:
    return [digest(line) for line in _story_lines(summary, description)]


def changed_lines(
    old: Item | None, new: Item, sent: Item | None, in_jira: Collection[str]
) -> list[tuple[str, str]]:
    """An edit made in Jira is no news: it lies between `sent` and the hashes `in_jira`."""
    before, after, first = (_story_lines(x.title, x.body) if x else [] for x in (old, new, sent))
    before = [x for x in before if x in after or x not in first or digest(x) in in_jira]
    after = [x for x in after if x in before or x in first or digest(x) not in in_jira]
    pairs = [
        pair
        for was, now in hunks(before, after)
        for pair in zip_longest((before[n] for n in was), (after[n] for n in now), fillvalue="")
    ]
    if old and old.epic_item_id != new.epic_item_id:
        pairs.append((f"Epic: {old.epic or 'none'}", f"Epic: {new.epic or 'none'}"))
    # An adopted story's fields are no part of its description.
    told = " ".join(line for pair in pairs for line in pair).casefold()
    for (name, was), now in zip(_fields(old or new).items(), _fields(new).values(), strict=True):
        if was != now and f"{name}:".casefold() not in told:
            pairs.append((f"{name}: {was or 'none'}", f"{name}: {now or 'none'}"))
    return pairs


def _fields(item: Item) -> dict[str, object]:
    return {"Points": item.points, "Priority": item.priority, "Labels": ", ".join(item.labels)}


def comment(note: ChangeNote, taken_back: bool, source: str, marker: str) -> Node:
    opening = (
        "The change in our earlier comment is taken back. The description above holds again."
        if taken_back
        else "This has changed since work on it began. The description above is left as it was."
    )
    footer = _text(f"From {source}, in WhyLedger ({marker})")
    footer["marks"] = [{"type": "subsup", "attrs": {"type": "sub"}}]
    content = [paragraph(opening), *note.nodes(), {"type": "paragraph", "content": [footer]}]
    return {"version": 1, "type": "doc", "content": content}


def paragraph(text: str) -> Node:
    return {"type": "paragraph", "content": [_text(text)]}


def lines_of(node: Node) -> Iterator[str]:
    """A document's text, line by line."""
    if node["type"] in _OF_TEXT:
        yield from filter(None, (" ".join(line.split()) for line in _words(node).split("\n")))
    else:
        for child in node.get("content", []):
            yield from lines_of(child)


def _story_lines(summary: str, description: str | Node | None) -> list[str]:
    lines = lines_of(description) if isinstance(description, dict) else ()
    return [f"Title: {summary}", *(line for line in lines if line != "Decisions:")]


def _words(node: Node) -> str:
    if node["type"] == "hardBreak":
        return "\n"
    if "content" in node:
        return (" | " if node["type"] == "tableRow" else "").join(map(_words, node["content"]))
    text: str = node.get("text") or node.get("attrs", {}).get("text", "")
    links = [mark["attrs"]["href"] for mark in node.get("marks", []) if mark["type"] == "link"]
    return f"{text} ({links[0]})" if links and links[0] != text else text


def _changed(was: str, now: str) -> list[Node]:
    # A long line is shown from a little before its first difference.
    same = next((n for n, (a, b) in enumerate(zip(was, now, strict=False)) if a != b), None)
    skipped = max((min(len(was), len(now)) if same is None else same) - _LONGEST_LINE // 2, 0)
    labels = ("Was: ", "Now: ") if was and now else ("Removed: ", "Added: ")
    parts = [
        [{"type": "hardBreak"}, _strong(label), _text("…" * bool(skipped) + _cut(line[skipped:]))]
        for label, line in zip(labels, (was, now), strict=True)
        if line
    ]
    return [node for part in parts for node in part][1:]


def _section(title: str, entries: Sequence[list[Node]]) -> list[Node]:
    if not entries:
        return []
    more = [[_text(f"And {len(entries) - _MOST_LISTED} more.")]] * (len(entries) > _MOST_LISTED)
    items = [
        {"type": "listItem", "content": [{"type": "paragraph", "content": entry}]}
        for entry in [*entries[:_MOST_LISTED], *more]
    ]
    heading = {"type": "paragraph", "content": [_strong(title)]}
    return [heading, {"type": "bulletList", "content": items}]


def _cut(text: str, most: int = _LONGEST_LINE) -> str:
    return text if len(text) <= most else f"{text[:most]}…"


def _text(text: str) -> Node:
    return {"type": "text", "text": text}


def _strong(text: str) -> Node:
    return _text(text) | {"marks": [{"type": "strong"}]}
