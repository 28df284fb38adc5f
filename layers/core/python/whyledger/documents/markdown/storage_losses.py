"""What a page has that its Markdown does not spell out, and which of that an update would lose."""

from collections import Counter
from collections.abc import Iterator, Mapping

from whyledger.documents.markdown import storage_shapes as shapes
from whyledger.documents.markdown.parts import Part, key_of, opening
from whyledger.documents.markdown.storage_nodes import Node, nodes_of
from whyledger.documents.markdown.storage_reader import StorageReader
from whyledger.documents.markdown.storage_styles import is_style

_STYLES = {
    "u": "the underline",
    "ins": "the underline",
    "sub": "the subscript",
    "sup": "the superscript",
    shapes.COMMENT_MARKER: "the place of an inline comment",
}
_QUOTED_CHARS = 60


def losses(page: str, updated: str, known: Mapping[str, Part]) -> list[str]:
    """`known` has the labels that the document shows for its parts."""
    before, after = list(extras(page, known)), list(extras(updated, known))
    names = dict(before)
    lost = Counter(key for key, _ in before) - Counter(key for key, _ in after)
    return list(dict.fromkeys(f"Publishing removes {names[key]} from the page." for key in lost))


def extras(page: str, known: Mapping[str, Part]) -> Iterator[tuple[str, str]]:
    """Each with what tells it from others, and with its name for a person."""
    reader = StorageReader(root := nodes_of(page))
    reader.with_footnotes(shapes.blocks_in(root))
    parts = reader.parts
    tags = {part.markup[1:].replace(">", " ").split()[0].rstrip("/") for part in parts.values()}
    styles: dict[str, str] = {}
    for node in root.walk():
        if node.tag in tags and (key := key_of(node)) in parts:
            yield key, f"“{known.get(key, parts[key]).label}”"
        elif is_style(node) and (node.tag != "span" or "color" in node.attrs.get("style", "")):
            if node.text.strip() and not node.child("ac:link"):
                name = _STYLES.get(node.tag, "the colour or size")
                styles.setdefault(opening(node), f"{name} on “{_start(node)}”")
        elif node.macro and node.macro not in shapes.TONES and node.child("ac:rich-text-body"):
            yield node.macro, f"the {node.macro} macro around “{_start(shapes.body_of(node))}”"
        elif node.tag == "ac:layout-section":
            yield node.tag, "the layout in columns"
        elif node.tag == "ac:caption":
            yield f"caption {node.text}", f"the caption “{_start(node)}”"
        elif node.tag == "table":
            yield from _of_table(node)
    yield from styles.items()


def comment_refs(page: str) -> set[str]:
    markers = (each for each in nodes_of(page).walk() if each.tag == shapes.COMMENT_MARKER)
    return {each.attrs.get("ac:ref", "") for each in markers}


def _of_table(table: Node) -> Iterator[tuple[str, str]]:
    rows = shapes.rows_in(table)
    cells = [cell for row in rows for cell in row.children if cell.tag in ("td", "th")]
    inside = [node for cell in cells for node in cell.walk()]
    lists = [node for node in inside if node.tag in shapes.LISTS]
    found = {
        "merged cells": any(
            shapes.span_of(x, y) > 1 for x in cells for y in ("rowspan", "colspan")
        ),
        "cell colours": any("colour" in name or name == "class" for x in cells for name in x.attrs),
        "column widths": len({x.attrs.get("style") for x in table.walk() if x.tag == "col"}) > 1,
        "heading column": any(cell.tag == "th" for row in rows[1:] for cell in row.children),
        "headings": any(node.tag in shapes.HEADINGS for node in inside),
        "lists": bool(lists),
        "lists' levels": any(y is not x and y.tag in shapes.LISTS for x in lists for y in x.walk()),
    }
    where = f"the table that begins “{_start(cells[0])}”" if cells else "a table"
    return ((name, f"the {name} of {where}") for name, is_there in found.items() if is_there)


def _start(node: Node) -> str:
    words = " ".join(node.text.split())
    return words if len(words) <= _QUOTED_CHARS else f"{words[:_QUOTED_CHARS]}…"
