"""Reads Confluence's storage format into the tree: the inverse of `storage`."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

from whyledger.documents.markdown import storage_shapes as shapes
from whyledger.documents.markdown.anchors import name_stem
from whyledger.documents.markdown.parts import Part, key_of, label_of
from whyledger.documents.markdown.storage import PART_TAG
from whyledger.documents.markdown.storage_nodes import RUN, TEXT, Node, nodes_of
from whyledger.documents.markdown.tree import (
    Alert,
    Block,
    Cell,
    Code,
    Contents,
    Footnote,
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
    plain_text,
)
from whyledger.documents.markdown.writer import to_markdown
from whyledger.limits import without_controls

BULLET, BOXES = "• ", {False: "☐ ", True: "☑ "}
"""How a list's items begin in a table's cell, where Markdown has only lines."""
_WEB = re.compile(r"https?://[^/?#]", re.IGNORECASE)
_ALIGN = re.compile(r"text-align:\s*(left|center|right)")


def read_page(page: str, names: Mapping[str, str] | None = None) -> tuple[str, dict[str, Part]]:
    """A page as Markdown, and the parts that it refers to. `names` are by account id."""
    root = nodes_of(page)
    reader = StorageReader(root, names)
    return to_markdown(reader.with_footnotes(shapes.blocks_in(root))), reader.parts


class StorageReader:
    def __init__(self, root: Node, names: Mapping[str, str] | None = None) -> None:
        self.parts: dict[str, Part] = {}
        self._names = names or {}
        self._footnotes: dict[str, Footnote] = {}
        # The anchors that the renderer would put back, since a link to the heading asks for them.
        self._headings = {
            name
            for node in root.walk()
            if node.tag in shapes.HEADINGS
            for name in shapes.anchors_in(node)
            if name == name_stem(node.text.replace(name, "", 1))
        }

    def with_footnotes(self, nodes: Sequence[Node]) -> tuple[Block, ...]:
        """The renderer lists the footnotes under a rule, each with its anchor."""
        for at, (rule, notes) in enumerate(pairwise(nodes)):
            items = shapes.items_in(notes) if (rule.tag, notes.tag) == ("hr", "ol") else []
            names = [next(iter(shapes.anchors_in(item)), "") for item in items]
            if items and all(
                re.fullmatch(r"footnote-\d+", name) and f'ac:anchor="{name}"' in rule.page
                for name in names
            ):
                self._footnotes = {name: Footnote(name) for name in names}
                for name, item in zip(names, items, strict=True):
                    self._footnotes[name].blocks = self.blocks(shapes.blocks_in(item))
                return self.blocks([*nodes[:at], *nodes[at + 2 :]])
        return self.blocks(nodes)

    def blocks(self, nodes: Sequence[Node]) -> tuple[Block, ...]:
        return tuple(map(self.block, nodes))

    def block(self, node: Node) -> Block:
        match shapes.kind_of(node):
            case "code":
                body = node.child("ac:plain-text-body") if node.macro else node
                text = (
                    "".join(x.own_text or "\n" * (x.tag == "br") for x in body.walk())
                    if body
                    else ""
                )
                language = re.sub(r"[\s`]", "", node.setting("language"))
                return Code(0, 0, language, without_controls(re.sub(r"\r\n?", "\n", text)))
            case "rule":
                return Rule(0)
            case "contents":
                return Contents(0)
            case "quote":
                return self.quote(node)
            case "list":
                start = node.attrs.get("start", "")[:8]
                first = (int(start) if start.isdecimal() else 1) if node.tag == "ol" else None
                return ItemList(0, first, tuple(map(self.item, shapes.items_in(node))))
            case "table":
                grid = shapes.grid_of(shapes.rows_in(node))
                return Table(0, tuple(Row(0, tuple(map(self.cell, row))) for row in grid))
            case _ if node.tag in shapes.HEADINGS:
                return Heading(0, int(node.tag[1]), self.lines(node))
        return Paragraph(0, self.lines(node))

    def item(self, node: Node) -> ListItem:
        blocks = self.blocks(shapes.blocks_in(shapes.body_of(node)))
        return ListItem(0, shapes.is_ticked(node), blocks)

    def cell(self, node: Node | None) -> Cell:
        if node is None:
            return Cell(())
        styles = (each.attrs.get("style", "") for each in (node, *node.children))
        align = next(filter(None, map(_ALIGN.search, styles)), None)
        return Cell(tuple(self._flat(shapes.blocks_in(node))), align[1] if align else None)

    def lines(self, node: Node) -> tuple[Line, ...]:
        lines: list[list[Span]] = [[]]
        is_block = node.tag == RUN and len(node.children) == 1
        for span in self._spans(node, Span(""), is_block):
            if span is None:
                lines.append([])
            else:
                lines[-1].append(span)
        tidy = [Line(0, _tidy(spans)) for spans in lines]
        filled = [at for at, line in enumerate(tidy) if line.spans] or [0]
        return tuple(tidy[filled[0] : filled[-1] + 1])

    def quote(self, node: Node) -> Quote:
        title, nodes = shapes.title_and_blocks(node)
        blocks = self.blocks(nodes)
        if node.macro is None:
            return Quote(0, blocks)
        tone, lines = shapes.TONES.get(node.macro, "note"), self.lines(title) if title else ()
        words = plain_text(lines)
        if words in ("", tone.capitalize()) or (tone, words) == ("warning", "Caution"):
            return Quote(0, blocks, Alert(tone, words or tone.capitalize()))
        return Quote(0, (Paragraph(0, lines), *blocks), Alert(tone, ""))

    def _flat(self, nodes: Sequence[Node]) -> Iterator[Line]:
        for node, lead in cell_leaves(nodes):
            if shapes.kind_of(node) == "text":
                first, *others = self.lines(node)
            else:
                first, others = Line(0, (self._part(node, Span(""), is_block=True),)), []
            yield Line(0, (Span(lead), *first.spans)) if lead else first
            yield from others

    def _spans(self, parent: Node, style: Span, is_block: bool = False) -> Iterator[Span | None]:
        """None is a line break."""
        for node in parent.children:
            anchor = node.attrs.get("ac:anchor") if node.tag == "ac:link" else None
            if any(each.tag.startswith("ri:") for each in node.children):
                anchor = None
            href, source = node.attrs.get("href", ""), node.child("ri:url")
            image = source.attrs.get("ri:value", "") if source and node.tag == "ac:image" else ""
            if node.tag == TEXT:
                yield replace(style, text=without_controls(re.sub(r"\s+", " ", node.own_text)))
            elif node.tag == "br":
                yield None
            elif node.tag == PART_TAG:
                yield replace(style, text=node.text, part=node.attrs.get("key"))
            elif mark := mark_of(node):
                yield from self._spans(node, replace(style, marks=(*{*style.marks, mark},)))
            elif node.tag in shapes.STYLES or (node.tag == "a" and not href):
                yield from self._spans(node, style)
            elif node.tag == "a" and (_WEB.match(href) or re.match("mailto:.", href, re.I)):
                yield from self._spans(node, replace(style, href=href))
            elif anchor in self._footnotes:
                yield Span("", footnote=self._footnotes[anchor])
            elif anchor in self._headings and (body := node.child("ac:link-body")):
                yield from self._spans(body, replace(style, href=f"#{anchor}"))
            elif _WEB.match(image):
                words = " ".join(node.attrs.get("ac:alt", "").split())
                yield replace(style, text=without_controls(words) or image, image=image)
            elif node.macro != "anchor":
                yield self._part(node, style, is_block and node.tag not in ("ac:link", "time"))

    def _part(self, node: Node, style: Span, is_block: bool) -> Span:
        key, label = key_of(node), label_of(node, self._names)
        self.parts.setdefault(key, Part(label=label, markup=node.markup, is_block=is_block))
        return Span(label, tuple(mark for mark in style.marks if mark != "code"), part=key)


def cell_leaves(nodes: Sequence[Node]) -> Iterator[tuple[Node, str]]:
    """A cell's blocks out of their lists, each with the sign that its line begins with."""
    for node in nodes:
        if shapes.kind_of(node) != "list":
            yield node, ""
            continue
        for number, item in enumerate(shapes.items_in(node), 1):
            ticked, sign = shapes.is_ticked(item), f"{number}. " if node.tag == "ol" else BULLET
            inside = list(cell_leaves(shapes.blocks_in(shapes.body_of(item))))
            yield from ((leaf, sign if ticked is None else BOXES[ticked]) for leaf, _ in inside[:1])
            yield from inside[1:]


def mark_of(node: Node) -> str | None:
    """The editor writes a strike as a style."""
    is_struck = node.tag == "span" and "line-through" in node.attrs.get("style", "")
    return "strike" if is_struck else shapes.MARKS.get(node.tag)


def _tidy(spans: Sequence[Span]) -> tuple[Span, ...]:
    """With white space as a browser shows it: none at the ends, and never twice."""
    kept: list[Span] = []
    for span in spans:
        text = span.text.lstrip() if not kept or kept[-1].text.endswith(" ") else span.text
        if text or span.footnote:
            kept.append(replace(span, text=text, marks=tuple(sorted(span.marks))))
    while kept and kept[-1].text.endswith(" "):
        last = kept.pop()
        kept += [replace(last, text=last.text.rstrip())] if last.text.strip() else []
    return tuple(kept)
