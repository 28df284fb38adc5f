"""Which nodes of a page are its blocks, items and cells. The rest only lays those out."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import Literal

from whyledger.documents.markdown.storage_nodes import RUN, TEXT, Node, run_of
from whyledger.documents.markdown.tree import Tone

Kind = Literal["text", "code", "rule", "quote", "list", "table", "contents"]

HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
LISTS = ("ul", "ol", "ac:task-list")
TONES: dict[str | None, Tone] = {
    "info": "note",
    "tip": "tip",
    "note": "important",
    "warning": "warning",
}
MARKS = {
    "strong": "strong",
    "b": "strong",
    "em": "em",
    "i": "em",
    "del": "strike",
    "s": "strike",
    "strike": "strike",
    "code": "code",
    "tt": "code",
}
COMMENT_MARKER = "ac:inline-comment-marker"
STYLES = ("span", "font", "u", "ins", "sub", "sup", "small", "big", "mark", COMMENT_MARKER)
"""Elements around words that Markdown has no mark for."""
_FRAMES = ("div", "section", "ac:layout", "ac:layout-section", "ac:layout-cell")
_KINDS: dict[str, Kind] = {
    **dict.fromkeys(("p", *HEADINGS), "text"),
    **dict.fromkeys(LISTS, "list"),
    "pre": "code",
    "hr": "rule",
    "blockquote": "quote",
    "table": "table",
}
_MACRO_KINDS: dict[str | None, Kind] = {"code": "code", "noformat": "code", "toc": "contents"}
_WIDEST = 100


def kind_of(node: Node) -> Kind | None:
    if node.child("ac:rich-text-body") and (node.macro in TONES or node.setting("title")):
        return "quote"
    return "text" if node.tag == RUN else _KINDS.get(node.tag) or _MACRO_KINDS.get(node.macro)


def body_of(node: Node) -> Node:
    """The element whose children are a quote's, a macro's or an item's blocks."""
    return node.child("ac:rich-text-body") or node.child("ac:task-body") or node


def blocks_in(parent: Node) -> list[Node]:
    """The blocks that show something, out of any columns or frames that they stand in."""
    found: list[Node] = []
    for is_block, group in groupby(parent.children, lambda x: bool(kind_of(x)) or _is_frame(x)):
        nodes = list(group)
        if not is_block:
            shown = [each for each in nodes if shows_something(each)]
            is_text = parent.tag == "ac:task-body" or not all(map(_stands_alone, shown))
            runs = [nodes] if is_text and shown else [[each] for each in shown]
            found += map(run_of, runs)
            continue
        for node in nodes:
            if kind_of(node) is None:
                found += blocks_in(body_of(node))
            elif _has_content(node):
                found.append(_sole_macro(node) or node)
    return found


def shows_something(node: Node) -> bool:
    if node.tag == TEXT:
        return bool(node.own_text.strip())
    if node.tag in ("p", "a", "br", RUN, *HEADINGS, *MARKS, *STYLES):
        return any(map(shows_something, node.children))
    return node.macro != "anchor"


def items_in(node: Node) -> list[Node]:
    """The editor puts a nested list after its item. Here it is part of the item."""
    items: list[Node] = []
    for child in node.children:
        if child.tag in ("li", "ac:task"):
            items.append(child)
        elif child.tag in LISTS and items:
            last = items[-1]
            body = replace(body_of(last), children=[*body_of(last).children, child])
            others = [each for each in last.children if each.tag != body.tag]
            children = body.children if last.tag == "li" else [*others, body]
            items[-1] = replace(last, end=child.end, children=children)
        elif child.tag in LISTS:
            items += items_in(child)
    return items


def is_ticked(item: Node) -> bool | None:
    status = item.child("ac:task-status")
    return None if item.tag == "li" else status is not None and status.text.strip() == "complete"


def rows_in(table: Node) -> list[Node]:
    groups = (each.children if each.tag != "tr" else [each] for each in table.children)
    return [row for group in groups for row in group if row.tag == "tr" and any(_cells_in(row))]


def grid_of(rows: Sequence[Node]) -> list[list[Node | None]]:
    """Each cell in its column. None is a place that a merged cell covers, or a missing one."""
    places: dict[tuple[int, int], Node | None] = {}
    for y, row in enumerate(rows):
        x = 0
        for cell in _cells_in(row):
            while (y, x) in places:
                x += 1
            down = range(y, min(y + span_of(cell, "rowspan"), len(rows)))
            places |= {(a, x + b): None for a in down for b in range(span_of(cell, "colspan"))}
            places[y, x] = cell
    width = 1 + max(x for _, x in places)
    return [[places.get((y, x)) for x in range(width)] for y in range(len(rows))]


def span_of(cell: Node, name: str) -> int:
    given = cell.attrs.get(name, "")[:9]
    return max(1, min(int(given), _WIDEST)) if given.isdecimal() else 1


def title_and_blocks(quote: Node) -> tuple[Node | None, list[Node]]:
    """A panel's title is a parameter, or a first paragraph that is all bold."""
    blocks = blocks_in(body_of(quote))
    if quote.macro is None:
        return None, blocks
    if quote.setting("title"):
        return quote.parameter("title"), blocks
    match [each for each in blocks[0].children if shows_something(each)] if blocks else []:
        case [Node(tag="strong") as bold] if blocks[0].tag == "p" and not bold.child("br"):
            return blocks[0], blocks[1:]
    return None, blocks


def anchors_in(node: Node) -> dict[str, Node]:
    return {each.text.strip(): each for each in node.walk() if each.macro == "anchor"}


def _cells_in(row: Node) -> Iterator[Node]:
    return (each for each in row.children if each.tag in ("td", "th"))


def _is_frame(node: Node) -> bool:
    return node.tag in _FRAMES or node.child("ac:rich-text-body") is not None


def _stands_alone(node: Node) -> bool:
    return node.macro is not None or node.tag in ("ac:image", "ac:adf-extension")


def _has_content(node: Node) -> bool:
    match kind_of(node):
        case "text":
            return shows_something(node)
        case "list":
            return bool(items_in(node))
        case "table":
            return bool(rows_in(node))
    return True


def _sole_macro(node: Node) -> Node | None:
    """The older editor keeps a table of contents or a code block in a paragraph."""
    match [each for each in node.children if shows_something(each)] if node.tag == "p" else []:
        case [only] if only.macro in _MACRO_KINDS:
            return replace(only, start=node.start, end=node.end, inner_start=node.inner_start)
    return None
