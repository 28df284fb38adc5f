"""Storage XHTML in which what can be commented on carries its line number."""

from collections.abc import Sequence
from itertools import groupby

from whyledger.documents.markdown import tree
from whyledger.documents.markdown.line_breaks import unwrapped
from whyledger.documents.markdown.storage import StorageRenderer


def blocks_of(blocks: Sequence[tree.Block]) -> str:
    return _NumberedRenderer(blocks).page()


class _NumberedRenderer(StorageRenderer):
    def top(self) -> str:
        """The web page goes to the top for any anchor that it does not have."""
        return ""

    def block(self, block: tree.Block) -> str:
        match block:
            case tree.Paragraph():
                parts = (
                    _at(number, f"<p>{'<br />'.join(map(self.line, same))}</p>")
                    for number, same in groupby(unwrapped(block.lines), lambda line: line.number)
                )
                return f"<section>{''.join(parts)}</section>"
            case tree.ItemList():
                items = "".join(map(self._item, block.items))
                if block.start is None:
                    return f"<ul>{items}</ul>"
                return f'<ol start="{block.start}">{items}</ol>'
            case tree.Heading() | tree.Code() | tree.Rule():
                return _at(block.line, super().block(block))
            case _:
                return super().block(block)

    def row(self, row: tree.Row, tag: str) -> str:
        return f'<tr data-line="{row.line}">{super().row(row, tag).removeprefix("<tr>")}'

    def _item(self, item: tree.ListItem) -> str:
        task = "" if item.checked is None else f' data-checked="{str(item.checked).lower()}"'
        return f"<li{task}>{self.blocks(item.blocks)}</li>"


def _at(line: int, markup: str) -> str:
    return f'<div data-line="{line}">{markup}</div>'
