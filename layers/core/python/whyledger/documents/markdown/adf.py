"""Atlassian Document Format, for Jira. What ADF cannot nest is flattened, with every word kept."""

from collections.abc import Mapping, Sequence
from itertools import count
from typing import Any

from whyledger.documents.markdown.line_breaks import unwrapped
from whyledger.documents.markdown.tree import (
    PART_SCHEME,
    Block,
    Cell,
    Code,
    Contents,
    Footnote,
    FrontMatter,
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
    Tone,
    footnotes_of,
    labelled,
    lines_in,
    marked,
    runs,
)

Node = dict[str, Any]

PANELS: dict[Tone, str] = {
    "note": "info",
    "tip": "success",
    "important": "note",
    "warning": "warning",
    "caution": "error",
}
ALIGN = {"center": "center", "right": "end"}
BOXES = {False: "☐ ", True: "☑ "}


def to_adf(blocks: Sequence[Block]) -> Node:
    """Render blocks as an issue's description. The same blocks always give the same document."""
    footnotes = footnotes_of(lines_in(blocks))
    if footnotes:
        items = tuple(ListItem(0, None, footnote.blocks) for footnote in footnotes)
        blocks = [*blocks, Rule(0), ItemList(0, 1, items)]
    return {"version": 1, "type": "doc", "content": _Renderer(footnotes).blocks(blocks, "doc")}


def _node(kind: str, content: list[Node], **attrs: Any) -> Node:
    return {"type": kind, **({"attrs": attrs} if attrs else {}), "content": content}


class _Renderer:
    def __init__(self, footnotes: Mapping[Footnote, int]) -> None:
        self._footnotes = footnotes
        self._ids = map(str, count(1))

    def blocks(self, blocks: Sequence[Block], parent: str) -> list[Node]:
        return [node for block in blocks for node in self._block(block, parent)]

    def _block(self, block: Block, parent: str) -> list[Node]:
        top = parent == "doc"
        match block:
            case Paragraph():
                return [self._paragraph(block.lines)]
            case Heading() if top:
                return [_node("heading", self._inline(block.lines), level=block.level)]
            case Heading():
                return [self._paragraph(marked(block.lines, "strong"))]
            case Code():
                attrs = {"language": block.language} if block.language else {}
                return [_node("codeBlock", [_text(block.text)] if block.text else [], **attrs)]
            case Rule():
                return [{"type": "rule"}] if top else []
            case Contents() | FrontMatter():
                return []
            case Quote() if top and block.alert:
                content = self.blocks(labelled(block), "panel") or [self._paragraph(())]
                return [_node("panel", content, panelType=PANELS[block.alert.tone])]
            case Quote() if top:
                content = self.blocks(block.blocks, "blockquote")
                return [_node("blockquote", content or [self._paragraph(())])]
            case Quote():
                return self.blocks(labelled(block), parent)
            case ItemList():
                return [self._list(run, parent) for run in runs(block)]
            case Table() if top:
                return [_node("table", [self._row(row, not i) for i, row in enumerate(block.rows)])]
            case Table():
                return [self._flat_row(row, not i) for i, row in enumerate(block.rows)]

    def _list(self, block: ItemList, parent: str) -> Node:
        if parent != "blockquote" and _only_tasks(block):
            return self._tasks(block)
        items = []
        for item in block.items:
            content = self.blocks(item.blocks, "listItem")
            # Jira wants an item to begin with a paragraph, though its schema does not say so.
            if not content or content[0]["type"] != "paragraph":
                content.insert(0, self._paragraph(()))
            if item.checked is not None:
                content[0]["content"].insert(0, _text(BOXES[item.checked]))
            items.append(_node("listItem", content))
        if block.start is None:
            return _node("bulletList", items)
        return _node("orderedList", items, order=block.start)

    def _tasks(self, block: ItemList) -> Node:
        """A task holds only text; a list of subtasks follows it as its sibling."""
        content = []
        for item in block.items:
            lines = [line for b in item.blocks if isinstance(b, Paragraph) for line in b.lines]
            state = "DONE" if item.checked else "TODO"
            content.append(
                _node("taskItem", self._inline(lines), localId=next(self._ids), state=state)
            )
            content.extend(self._tasks(b) for b in item.blocks if isinstance(b, ItemList))
        return _node("taskList", content, localId=next(self._ids))

    def _row(self, row: Row, header: bool) -> Node:
        kind = "tableHeader" if header else "tableCell"
        return _node("tableRow", [_node(kind, [self._cell(cell)]) for cell in row.cells])

    def _cell(self, cell: Cell) -> Node:
        paragraph = self._paragraph(cell.lines)
        if cell.align in ALIGN:
            paragraph["marks"] = [{"type": "alignment", "attrs": {"align": ALIGN[cell.align]}}]
        return paragraph

    def _flat_row(self, row: Row, header: bool) -> Node:
        content: list[Node] = []
        for cell in row.cells:
            content += [
                _text(" | "),
                *self._inline(marked(cell.lines, "strong") if header else cell.lines),
            ]
        return _node("paragraph", content[1:])

    def _paragraph(self, lines: Sequence[Line]) -> Node:
        return _node("paragraph", self._inline(lines))

    def _inline(self, lines: Sequence[Line]) -> list[Node]:
        nodes: list[Node] = []
        for line in unwrapped(lines):
            nodes += [{"type": "hardBreak"}, *map(self._span, line.spans)]
        return nodes[1:]

    def _span(self, span: Span) -> Node:
        if span.footnote:
            raised = {"type": "subsup", "attrs": {"type": "sup"}}
            return _text(f"[{self._footnotes[span.footnote]}]") | {"marks": [raised]}
        if span.part:  # `adf_originals` puts what it stands for in its place.
            link = {"type": "link", "attrs": {"href": PART_SCHEME + span.part}}
            return _text(span.text) | {"marks": [link]}
        names = ("code",) if "code" in span.marks else span.marks
        marks: list[Node] = [{"type": name} for name in names]
        # A description has no anchors, so a link to a heading is its label.
        if href := span.image if (span.href or "#").startswith("#") else span.href:
            marks.append({"type": "link", "attrs": {"href": href}})
        return _text(span.text) | ({"marks": marks} if marks else {})


def _only_tasks(block: ItemList) -> bool:
    return all(
        item.checked is not None
        and all(
            isinstance(child, Paragraph) or (isinstance(child, ItemList) and _only_tasks(child))
            for child in item.blocks
        )
        for item in block.items
    )


def _text(text: str) -> Node:
    return {"type": "text", "text": text}
