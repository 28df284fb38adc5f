"""Confluence's storage format: XHTML with `ac:` elements for macros, tasks, links and images."""

from collections.abc import Sequence
from html import escape
from itertools import count, groupby

from whyledger.documents.markdown.line_breaks import unwrapped
from whyledger.documents.markdown.tree import (
    Block,
    Cell,
    Code,
    Contents,
    FrontMatter,
    Heading,
    ItemList,
    Line,
    Paragraph,
    Quote,
    Row,
    Rule,
    Span,
    Table,
    footnotes_of,
    labelled,
    lines_in,
    runs,
)

PART_TAG = "kept-part"
"""Holds a part's place and label until `parts.filled` puts its markup there."""
_MARKS = {
    "strong": "<strong>{}</strong>",
    "em": "<em>{}</em>",
    "strike": "<del>{}</del>",
    "code": "<code>{}</code>",
}
_PANELS = {
    "note": "info",
    "tip": "tip",
    "important": "note",
    "warning": "warning",
    "caution": "warning",
}


def to_storage(blocks: Sequence[Block]) -> str:
    """Render blocks as a page's body."""
    return StorageRenderer(blocks).page()


class StorageRenderer:
    """Confluence keeps no `id`, so each place that a link points to gets an anchor macro."""

    def __init__(self, blocks: Sequence[Block]) -> None:
        self._blocks = blocks
        self._task_ids = count(1)
        lines = list(lines_in(blocks))
        self._footnotes = footnotes_of(lines)
        lines += lines_in([block for note in self._footnotes for block in note.blocks])
        links = (span.href or "" for line in lines for span in line.spans if not span.footnote)
        self._linked = {href[1:] for href in links if href.startswith("#")}
        self._unplaced = self._linked - {line.anchor for line in lines}

    def page(self) -> str:
        return self.top() + self.blocks(self._blocks) + self._footnote_list()

    def top(self) -> str:
        """Anchors for the top of the page, and for a first heading that the title stands in for."""
        anchors = "".join(map(_anchor, sorted(self._unplaced)))
        return anchors and f"<p>{anchors}</p>"

    def blocks(self, blocks: Sequence[Block]) -> str:
        return "".join(map(self.block, blocks))

    def block(self, block: Block) -> str:
        match block:
            case Paragraph():
                return f"<p>{self.inline(block.lines)}</p>"
            case Heading():
                return f"<h{block.level}>{self.inline(block.lines)}</h{block.level}>"
            case Code():
                return _code(block)
            case Rule():
                return "<hr />"
            case Quote() if block.alert:
                body = f"<ac:rich-text-body>{self.blocks(labelled(block))}</ac:rich-text-body>"
                return _macro(_PANELS[block.alert.tone], body)
            case Quote():
                return f"<blockquote>{self.blocks(block.blocks)}</blockquote>"
            case ItemList():
                return "".join(map(self._list, runs(block)))
            case Table():
                rows = (self.row(row, "td" if n else "th") for n, row in enumerate(block.rows))
                return f"<table><tbody>{''.join(rows)}</tbody></table>"
            case Contents():
                return _macro("toc", "")
            case FrontMatter():
                return ""

    def row(self, row: Row, tag: str) -> str:
        return f"<tr>{''.join(self._cell(tag, cell) for cell in row.cells)}</tr>"

    def inline(self, lines: Sequence[Line]) -> str:
        return "<br />".join(map(self.line, unwrapped(lines)))

    def line(self, line: Line) -> str:
        anchor = _anchor(line.anchor) if line.anchor and line.anchor in self._linked else ""
        links = groupby(line.spans, lambda span: (span.href, span.footnote))
        return anchor + "".join(
            f"<sup>{_link(f'[{self._footnotes[footnote]}]', href)}</sup>"
            if footnote
            else _link("".join(map(_span, spans)), href)
            for (href, footnote), spans in links
        )

    def _list(self, block: ItemList) -> str:
        if block.items[0].checked is not None:
            tasks = "".join(
                f"<ac:task><ac:task-id>{next(self._task_ids)}</ac:task-id>"
                f"<ac:task-status>{'complete' if item.checked else 'incomplete'}</ac:task-status>"
                f"<ac:task-body>{self._task_body(item.blocks)}</ac:task-body></ac:task>"
                for item in block.items
            )
            return f"<ac:task-list>{tasks}</ac:task-list>"
        items = "".join(f"<li>{self.blocks(item.blocks)}</li>" for item in block.items)
        if block.start is None:
            return f"<ul>{items}</ul>"
        start = "" if block.start == 1 else f' start="{block.start}"'
        return f"<ol{start}>{items}</ol>"

    def _task_body(self, blocks: Sequence[Block]) -> str:
        """A task's own text goes bare, which keeps it on the line of its checkbox."""
        if blocks and isinstance(blocks[0], Paragraph):
            return self.inline(blocks[0].lines) + self.blocks(blocks[1:])
        return self.blocks(blocks)

    def _cell(self, tag: str, cell: Cell) -> str:
        style = f' style="text-align: {cell.align};"' if cell.align else ""
        return f"<{tag}><p{style}>{self.inline(cell.lines)}</p></{tag}>"

    def _footnote_list(self) -> str:
        items = []
        for footnote in self._footnotes:
            # The anchor goes into the first paragraph. Before it, it would take a line of its own.
            anchor, body = _anchor(footnote.anchor), self.blocks(footnote.blocks)
            leads = footnote.blocks and isinstance(footnote.blocks[0], Paragraph)
            items.append(body.replace("<p>", f"<p>{anchor}", 1) if leads else anchor + body)
        return f"<hr /><ol>{''.join(f'<li>{item}</li>' for item in items)}</ol>" if items else ""


def _macro(name: str, inside: str) -> str:
    return f'<ac:structured-macro ac:name="{name}">{inside}</ac:structured-macro>'


def _anchor(name: str) -> str:
    return _macro("anchor", f'<ac:parameter ac:name="">{name}</ac:parameter>')


def _code(block: Code) -> str:
    language = f'<ac:parameter ac:name="language">{escape(block.language)}</ac:parameter>'
    text = block.text.replace("]]>", "]]]]><![CDATA[>")
    body = f"<ac:plain-text-body><![CDATA[{text}]]></ac:plain-text-body>"
    return _macro("code", language + body if block.language else body)


def _link(markup: str, href: str | None) -> str:
    if href and href.startswith("#"):
        return f'<ac:link ac:anchor="{href[1:]}"><ac:link-body>{markup}</ac:link-body></ac:link>'
    return f'<a href="{escape(href)}">{markup}</a>' if href else markup


def _span(span: Span) -> str:
    if span.image:
        source = f'<ri:url ri:value="{escape(span.image)}" />'
        return f'<ac:image ac:alt="{escape(span.text)}">{source}</ac:image>'
    markup = escape(span.text, quote=False)
    if span.part:
        markup = f'<{PART_TAG} key="{span.part}">{markup}</{PART_TAG}>'
    for mark in reversed(span.marks):
        markup = _MARKS[mark].format(markup)
    return markup
