"""Storage XHTML in which what can be commented on carries its line number."""

from collections.abc import Sequence
from itertools import groupby

from whyledger.documents.markdown import tree
from whyledger.documents.markdown.storage import to_storage


def blocks_of(blocks: Sequence[tree.Block]) -> str:
    return "".join(map(_block, blocks))


def _block(block: tree.Block) -> str:
    match block:
        case tree.Paragraph():
            lines = groupby(block.lines, lambda line: line.number)
            parts = (_at(n, to_storage([tree.Paragraph(n, tuple(same))])) for n, same in lines)
            return f"<section>{''.join(parts)}</section>"
        case tree.Quote():
            return f"<blockquote>{blocks_of(block.blocks)}</blockquote>"
        case tree.ItemList():
            items = "".join(map(_item, block.items))
            if block.start is None:
                return f"<ul>{items}</ul>"
            return f'<ol start="{block.start}">{items}</ol>'
        case tree.Table():
            # Cells' text is escaped, so these are the rows' own tags.
            head, *rows = to_storage([block]).split("<tr>")
            numbered = zip(block.rows, rows, strict=True)
            return head + "".join(f'<tr data-line="{row.line}">{rest}' for row, rest in numbered)
        case _:
            return _at(block.line, to_storage([block]))


def _item(item: tree.ListItem) -> str:
    task = "" if item.checked is None else f' data-checked="{str(item.checked).lower()}"'
    return f"<li{task}>{blocks_of(item.blocks)}</li>"


def _at(line: int, markup: str) -> str:
    return f'<div data-line="{line}">{markup}</div>'
