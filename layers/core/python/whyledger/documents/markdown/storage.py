"""Confluence's storage format: XHTML with `ac:` elements for code, tasks and images."""

from collections.abc import Iterator, Sequence
from html import escape
from itertools import count, groupby

from whyledger.documents.markdown.tree import (
    Block,
    Cell,
    Code,
    Heading,
    ItemList,
    Line,
    Paragraph,
    Quote,
    Rule,
    Span,
    Table,
    runs,
)

_MARKS = {
    "strong": "<strong>{}</strong>",
    "em": "<em>{}</em>",
    "strike": "<del>{}</del>",
    "code": "<code>{}</code>",
}


def to_storage(blocks: Sequence[Block]) -> str:
    """Render blocks as a page's body."""
    return _blocks(blocks, count(1))


def _blocks(blocks: Sequence[Block], task_ids: Iterator[int]) -> str:
    return "".join(_block(block, task_ids) for block in blocks)


def _block(block: Block, task_ids: Iterator[int]) -> str:
    match block:
        case Paragraph():
            return f"<p>{_inline(block.lines)}</p>"
        case Heading():
            return f"<h{block.level}>{_inline(block.lines)}</h{block.level}>"
        case Code():
            return _code(block)
        case Rule():
            return "<hr />"
        case Quote():
            return f"<blockquote>{_blocks(block.blocks, task_ids)}</blockquote>"
        case ItemList():
            return "".join(_list(run, task_ids) for run in runs(block))
        case Table():
            rows = "".join(
                f"<tr>{''.join(_cell('td' if index else 'th', cell) for cell in row.cells)}</tr>"
                for index, row in enumerate(block.rows)
            )
            return f"<table><tbody>{rows}</tbody></table>"


def _code(block: Code) -> str:
    language = f'<ac:parameter ac:name="language">{escape(block.language)}</ac:parameter>'
    text = block.text.replace("]]>", "]]]]><![CDATA[>")
    return (
        f'<ac:structured-macro ac:name="code">{language if block.language else ""}'
        f"<ac:plain-text-body><![CDATA[{text}]]></ac:plain-text-body></ac:structured-macro>"
    )


def _list(block: ItemList, task_ids: Iterator[int]) -> str:
    if block.items[0].checked is not None:
        tasks = "".join(
            f"<ac:task><ac:task-id>{next(task_ids)}</ac:task-id>"
            f"<ac:task-status>{'complete' if item.checked else 'incomplete'}</ac:task-status>"
            f"<ac:task-body>{_task_body(item.blocks, task_ids)}</ac:task-body></ac:task>"
            for item in block.items
        )
        return f"<ac:task-list>{tasks}</ac:task-list>"
    items = "".join(f"<li>{_blocks(item.blocks, task_ids)}</li>" for item in block.items)
    if block.start is None:
        return f"<ul>{items}</ul>"
    return f"<ol>{items}</ol>" if block.start == 1 else f'<ol start="{block.start}">{items}</ol>'


def _task_body(blocks: Sequence[Block], task_ids: Iterator[int]) -> str:
    """A task's own text goes bare, which keeps it on the line of its checkbox."""
    if blocks and isinstance(blocks[0], Paragraph):
        return _inline(blocks[0].lines) + _blocks(blocks[1:], task_ids)
    return _blocks(blocks, task_ids)


def _cell(tag: str, cell: Cell) -> str:
    style = f' style="text-align: {cell.align};"' if cell.align else ""
    return f"<{tag}><p{style}>{_inline(cell.lines)}</p></{tag}>"


def _inline(lines: Sequence[Line]) -> str:
    return "<br />".join(
        "".join(
            _linked("".join(map(_span, spans)), href)
            for href, spans in groupby(line.spans, lambda span: span.href)
        )
        for line in lines
    )


def _linked(markup: str, href: str | None) -> str:
    return f'<a href="{escape(href)}">{markup}</a>' if href else markup


def _span(span: Span) -> str:
    if span.image:
        source = f'<ri:url ri:value="{escape(span.image)}" />'
        return f'<ac:image ac:alt="{escape(span.text)}">{source}</ac:image>'
    markup = escape(span.text, quote=False)
    for mark in reversed(span.marks):
        markup = _MARKS[mark].format(markup)
    return markup
