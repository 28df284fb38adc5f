"""Reads an issue's description into the tree: the inverse of `adf`."""

import hashlib
import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

from whyledger.documents.markdown.adf import ALIGN, BOXES, PANELS, Node
from whyledger.documents.markdown.tree import (
    Alert,
    Block,
    Cell,
    Code,
    Heading,
    ItemList,
    Line,
    ListItem,
    Paragraph,
    Quote,
    Row,
    Rule,
    Span,
    Table,
    marked,
    plain_text,
)
from whyledger.limits import without_controls

INLINE = ("mention", "emoji", "date", "status", "inlineCard", "mediaInline", "inlineExtension")
_TONES = {panel: tone for tone, panel in PANELS.items()}
_SIDES = {align: side for side, align in ALIGN.items()}
_MARKS = ("code", "em", "strike", "strong")
_LINK = re.compile(r"https?://[^/?#]|mailto:.", re.IGNORECASE)
_NAMES = {
    **dict.fromkeys(("media", "mediaInline", "mediaGroup"), "Attachment"),
    **dict.fromkeys(("expand", "nestedExpand"), "Expand"),
    "mediaSingle": "Image",
    "decisionList": "Decided",
    "status": "Status",
    "table": "Table",
}
_LABEL_CHARS = 500


def key_of(value: Any) -> str:
    """The same for a node and for that node once Jira has given it ids."""
    return hashlib.sha256(json.dumps(bare(value), sort_keys=True).encode()).hexdigest()[:10]


def bare(value: Any) -> Any:
    """Without ids, and without what is empty."""
    if isinstance(value, list):
        return [bare(each) for each in value]
    if not isinstance(value, dict):
        return value
    kept = {name: bare(each) for name, each in value.items() if name != "localId"}
    return {name: each for name, each in kept.items() if each not in (None, [], {})}


def walk(node: Node) -> Iterator[Node]:
    yield node
    for child in _children(node):
        yield from walk(child)


def words_of(node: Node) -> str:
    """What a reader sees of a node, on one line."""
    if node.get("type") == "text":
        return str(node.get("text", ""))
    attrs = node.get("attrs") or {}
    if node.get("type") == "date" and str(attrs.get("timestamp", "")).isdecimal():
        milliseconds = min(int(attrs["timestamp"]), 2**47)
        return f"{datetime.fromtimestamp(milliseconds / 1000, UTC):%Y-%m-%d}"
    names = ("text", "title", "alt", "url", "shortName", "extensionKey")
    own = next((str(attrs[name]) for name in names if attrs.get(name)), "")
    gap = "" if node.get("type") in ("paragraph", "heading", "taskItem", "decisionItem") else " "
    inside = gap.join(words_of(x) or " " for x in _children(node))
    return " ".join(f"{own} {inside}".split())


class AdfReader:
    """What Markdown cannot hold becomes a part, which the text names by its key."""

    def __init__(self, top_level: int = 1) -> None:
        """No heading is above `top_level`, so that none ends the story that it is in."""
        self.parts: dict[str, Node] = {}
        self._top_level = top_level

    def blocks(self, nodes: Sequence[Node]) -> tuple[Block, ...]:
        return tuple(block for node in nodes if (block := self.block(node)))

    def block(self, node: Node) -> Block | None:
        attrs, children = node.get("attrs") or {}, _children(node)
        match node.get("type"):
            case "paragraph":
                lines = self.lines(children)
                return Paragraph(0, lines) if lines else None
            case "heading":
                level, lines = (
                    max(int(attrs.get("level", 1)), self._top_level),
                    self.lines(children),
                )
                if level > 6:
                    return Paragraph(0, marked(lines, "strong")) if lines else None
                return Heading(0, level, lines) if lines else None
            case "codeBlock":
                text = re.sub(r"\r\n?", "\n", "".join(map(words_of, children)))
                language = re.sub(r"[\s`]", "", str(attrs.get("language") or ""))
                return Code(0, 0, language, without_controls(text))
            case "rule":
                return Rule(0)
            case "blockquote":
                return Quote(0, self.blocks(children))
            case "panel":
                return self._panel(str(attrs.get("panelType")), self.blocks(children))
            case "bulletList" | "orderedList" if children:
                order = attrs.get("order")
                start = int(order) if isinstance(order, int | float) and 0 <= order < 1e8 else 1
                items = tuple(map(self._item, children))
                return ItemList(0, start if node["type"] == "orderedList" else None, items)
            case "taskList" if children and children[0].get("type") != "taskList":
                return self._tasks(children)
            case "table" if _is_grid(children):
                rows = (Row(0, tuple(map(self._cell, _children(row)))) for row in children)
                return Table(0, tuple(rows))
        return self.kept(node)

    def kept(self, node: Node) -> Paragraph:
        return Paragraph(0, (Line(0, (self._part(node),)),))

    def lines(self, nodes: Sequence[Node]) -> tuple[Line, ...]:
        lines: list[list[Span]] = [[]]
        for node in nodes:
            if node.get("type") == "hardBreak":
                lines.append([])
            elif node.get("type") != "text":
                lines[-1].append(self._part(node))
            else:
                first, *others = re.split(r"\r\n?|\n", words_of(node))
                lines[-1].append(_span(node, first))
                lines += ([_span(node, text)] for text in others)
        tidy = [Line(0, _trimmed(spans)) for spans in lines]
        filled = [at for at, line in enumerate(tidy) if line.spans]
        return tuple(tidy[filled[0] : filled[-1] + 1]) if filled else ()

    def _panel(self, kind: str, blocks: tuple[Block, ...]) -> Quote:
        """The renderer puts an alert's label, or its title, in bold on the first line."""
        tone = _TONES.get(kind, "tip" if kind == "tip" else "note")
        match blocks:
            case [Paragraph(lines=[line]), *rest] if all("strong" in x.marks for x in line.spans):
                if plain_text([line]) == tone.capitalize():
                    return Quote(0, tuple(rest), Alert(tone, tone.capitalize()))
                return Quote(0, blocks, Alert(tone, ""))
        return Quote(0, blocks, Alert(tone, tone.capitalize()))

    def _item(self, node: Node) -> ListItem:
        """The renderer writes a task that a task list cannot hold as an item with a box."""
        match _children(node):
            case [{"type": "paragraph", "content": [box, *words]} as first, *rest]:
                for checked, sign in BOXES.items():
                    if box.get("type") == "text" and words_of(box).startswith(sign):
                        words = [box | {"text": words_of(box).removeprefix(sign)}, *words]
                        return ListItem(
                            0, checked, self.blocks([first | {"content": words}, *rest])
                        )
        return ListItem(0, None, self.blocks(_children(node)))

    def _tasks(self, nodes: Sequence[Node]) -> ItemList:
        """A list of subtasks follows its task as a sibling."""
        items: list[ListItem] = []
        for node in nodes:
            if node.get("type") == "taskList":
                items[-1] = replace(items[-1], blocks=(*items[-1].blocks, *self.blocks([node])))
                continue
            holds_blocks = node.get("type") == "blockTaskItem"
            inside = _children(node) if holds_blocks else [node | {"type": "paragraph"}]
            done = (node.get("attrs") or {}).get("state") == "DONE"
            items.append(ListItem(0, done, self.blocks(inside)))
        return ItemList(0, None, tuple(items))

    def _cell(self, node: Node) -> Cell:
        paragraphs = _children(node)
        marks = (mark for each in paragraphs for mark in each.get("marks") or [])
        align = next((x["attrs"]["align"] for x in marks if x["type"] == "alignment"), "")
        lines = (line for each in paragraphs for line in self.lines(_children(each)))
        return Cell(tuple(lines), _SIDES.get(align))

    def _part(self, node: Node) -> Span:
        self.parts.setdefault(key := key_of(node), node)
        return Span(label_of(node), part=key)


def label_of(node: Node) -> str:
    """What a reader of the issue sees there, or else what kind of thing it is."""
    kind, words = str(node.get("type")), " ".join(without_controls(words_of(node)).split())
    if kind == "mention":
        return f"@{words.removeprefix('@') or 'someone'}"
    name = _NAMES.get(kind, "" if words else "Jira content")
    label = ": ".join(filter(None, [name, words]))
    return label if len(label) <= _LABEL_CHARS else f"{label[: _LABEL_CHARS - 1]}…"


def _children(node: Node) -> list[Node]:
    return [each for each in node.get("content") or [] if isinstance(each, dict)]


def _is_grid(rows: Sequence[Node]) -> bool:
    """Whether Markdown can hold the table: no merged cells, and only paragraphs in them."""
    cells = [cell for row in rows for cell in _children(row)]
    spans = ((x.get("attrs") or {}).get(name, 1) for x in cells for name in ("colspan", "rowspan"))
    return (
        bool(cells)
        and len({len(_children(row)) for row in rows}) == 1
        and all(span == 1 for span in spans)
        and all(x.get("type") == "paragraph" for cell in cells for x in _children(cell))
    )


def _span(node: Node, text: str) -> Span:
    marks = {mark.get("type"): mark.get("attrs") or {} for mark in node.get("marks") or []}
    href = str(marks.get("link", {}).get("href", ""))
    names = tuple(name for name in _MARKS if name in marks)
    return Span(without_controls(text), names, href if _LINK.match(href) else None)


def _trimmed(spans: Sequence[Span]) -> tuple[Span, ...]:
    """Markdown keeps no white space at the ends of a line."""
    kept = [span for span in spans if span.text]
    while kept and not kept[0].text.strip():
        del kept[0]
    while kept and not kept[-1].text.strip():
        del kept[-1]
    if kept and "code" not in kept[0].marks:
        kept[0] = replace(kept[0], text=kept[0].text.lstrip())
    if kept and "code" not in kept[-1].marks:
        kept[-1] = replace(kept[-1], text=kept[-1].text.rstrip())
    return tuple(kept)
