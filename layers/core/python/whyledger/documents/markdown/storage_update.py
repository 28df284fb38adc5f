"""Makes a page say what a new text says, by changing only the blocks that differ.

All other markup stays byte for byte: layouts, macros, column widths, colours and ids.
"""

import re
from collections.abc import Callable, Sequence
from html import escape
from itertools import count, groupby

from whyledger.documents.alignment import paired
from whyledger.documents.markdown import storage_shapes as shapes
from whyledger.documents.markdown.parse import parse
from whyledger.documents.markdown.storage import to_storage
from whyledger.documents.markdown.storage_nodes import RUN, Edit, Node, nodes_of, spliced
from whyledger.documents.markdown.storage_reader import (
    BOXES,
    BULLET,
    StorageReader,
    cell_leaves,
    read_page,
)
from whyledger.documents.markdown.storage_styles import carried
from whyledger.documents.markdown.tree import ItemList, plain_text
from whyledger.documents.markdown.writer import inline, to_markdown

_TASK_ID = re.compile(r"(?<=<ac:task-id>)\d{1,15}(?=</ac:task-id>)")
_CELL_ITEM = re.compile(rf"(?P<ul>{BULLET})|(?P<ol>\d+\. )|(?P<task>{'|'.join(BOXES.values())})")
Key = Callable[[Node], str]


def updated(page: str, rendered: str) -> str:
    """The finest change that says exactly the same: of items and cells, of blocks, or of all."""
    ids = count(1 + max(map(int, _TASK_ID.findall(page)), default=0))
    rendered = _TASK_ID.sub(lambda _: str(next(ids)), rendered)
    old, new, wanted = nodes_of(page), nodes_of(rendered), read_page(rendered)[0]
    for whole_blocks in (False, True):
        said = read_page(result := _Update(old, new, whole_blocks).result())[0]
        if said == wanted or as_published(said) == as_published(wanted):
            return result
    return carried(old, rendered)


def as_published(markdown: str) -> str:
    """The text as it comes back from a page. A bare address, say, comes back as a link."""
    return read_page(to_storage(parse(markdown).blocks))[0]


class _Update:
    def __init__(self, old: Node, new: Node, whole_blocks: bool) -> None:
        self.old, self.new, self.whole_blocks = old, new, whole_blocks
        self.readers = {root.page: StorageReader(root) for root in (old, new)}
        self.anchors = shapes.anchors_in(old).keys()
        self.task_ids = count(1 + max(map(int, _TASK_ID.findall(new.page + old.page)), default=0))
        self.edits: list[Edit] = []
        # What is added after the last block of an excerpt or the like goes after that macro.
        self.exits = {
            blocks[-1].end: node.end
            for node in reversed(list(old.walk()))
            if node.macro and not shapes.kind_of(node) and node.child("ac:rich-text-body")
            if (blocks := shapes.blocks_in(shapes.body_of(node)))
        }

    def result(self) -> str:
        self._blocks(self.old, shapes.blocks_in(self.old), shapes.blocks_in(self.new))
        page = spliced(self.old.page, self.edits)
        placed = shapes.anchors_in(nodes_of(page))
        top = [x.markup for name, x in shapes.anchors_in(self.new).items() if name not in placed]
        return f"<p>{''.join(top)}</p>{page}" if top else page

    def _block_key(self, node: Node) -> str:
        return to_markdown([self.readers[node.page].block(node)])

    def _item_key(self, node: Node) -> str:
        return to_markdown([ItemList(0, None, (self.readers[node.page].item(node),))])

    def _cell_key(self, node: Node | None) -> str:
        return inline(self.readers[node.page].cell(node).lines) if node else ""

    def _blocks(self, parent: Node, old: Sequence[Node], new: Sequence[Node]) -> None:
        if not old and parent.inner_start == parent.end and parent.tag != RUN:
            return self._replace(parent, parent.around("".join(each.markup for each in new)))
        return self._sequence(old, new, self._block_key, self._block, parent.inner_end)

    def _sequence(
        self,
        old: Sequence[Node],
        new: Sequence[Node],
        key: Key,
        change: Callable[[Node, Node], None],
        if_empty: int = 0,
    ) -> None:
        before, after = list(map(key, old)), list(map(key, new))
        pairs = paired(before, after)
        same = {i for j, i in pairs.items() if before[i] == after[j]}
        moved = {before[i]: node for i, node in enumerate(old) if i not in same}
        kept: set[int] = set()
        at = old[0].start if old else if_empty
        for j, node in enumerate(new):
            i = pairs.get(j)
            if i is None or (i not in same and after[j] in moved):
                self.edits.append((at, at, moved.pop(after[j], node).markup))
                continue
            kept.add(i)
            if i not in same or not shapes.anchors_in(node).keys() <= self.anchors:
                change(old[i], node)
            at = self.exits.get(old[i].end, old[i].end)
        self.edits += [(x.start, x.end, "") for i, x in enumerate(old) if i not in kept]

    def _block(self, old: Node, new: Node) -> None:
        kind = shapes.kind_of(old)
        if kind != shapes.kind_of(new) or self.whole_blocks:
            self._rewrite(old, new)
        elif kind == "text":
            self._text(old, new)
        elif kind == "list" and _list_form(old) == _list_form(new):
            self._sequence(shapes.items_in(old), shapes.items_in(new), self._item_key, self._item)
        elif kind == "table":
            self._table(old, new)
        elif kind == "quote":
            self._quote(old, new)
        elif kind == "code" and old.macro:
            own = (x for x in old.children if x.tag == "ac:parameter")
            settings = "".join(x.markup for x in own if x.attrs.get("ac:name") != "language")
            self._replace(old, old.around(settings + new.inner))
        else:
            self._rewrite(old, new)

    def _text(self, old: Node, new: Node) -> None:
        wanted = shapes.anchors_in(new)
        is_same = as_published(self._block_key(old)) == as_published(self._block_key(new))
        if is_same and wanted.keys() <= self.anchors:
            return
        anchors = "".join(
            x.markup for name, x in shapes.anchors_in(old).items() if name not in wanted
        )
        element = old if old.tag == new.tag or (old.tag, new.tag) == ("p", RUN) else new
        self._replace(old, element.around(anchors + carried(old, new.inner)))

    def _item(self, old: Node, new: Node) -> None:
        status, wanted = old.child("ac:task-status"), new.child("ac:task-status")
        if status and wanted and status.text != wanted.text:
            self._replace(status, wanted.markup)
        body = shapes.body_of(old)
        self._blocks(body, shapes.blocks_in(body), shapes.blocks_in(shapes.body_of(new)))

    def _quote(self, old: Node, new: Node) -> None:
        (title, blocks), (heading, wanted) = map(shapes.title_and_blocks, (old, new))
        before, after = (self.readers[x.page].quote(x) for x in (old, new))
        if before.alert != after.alert:
            return self._rewrite(old, new)
        if title and heading and not (after.alert and after.alert.label):
            words = plain_text(self.readers[new.page].lines(heading))
            if title.tag == "p":
                self._text(title, heading)
            elif words != old.setting("title"):
                self._replace(title, title.around(escape(words, quote=False)))
        return self._blocks(shapes.body_of(old), blocks, wanted)

    def _table(self, old: Node, new: Node) -> None:
        rows, wanted = shapes.rows_in(old), shapes.rows_in(new)
        cells = dict(
            zip([*rows, *wanted], [*shapes.grid_of(rows), *shapes.grid_of(wanted)], strict=True)
        )

        def key(row: Node) -> str:
            return " | ".join(map(self._cell_key, cells[row]))

        def change(row: Node, other: Node) -> None:
            for cell, new_cell in zip(cells[row], cells[other], strict=True):
                if cell and new_cell and self._cell_key(cell) != self._cell_key(new_cell):
                    self._cell(cell, new_cell)

        heads = [
            [self.readers[x.page].cell(c).align for c in cells[x]] for x in (rows[0], wanted[0])
        ]
        pairs = paired(list(map(key, rows)), list(map(key, wanted)))
        fills_merged = heads[0] == heads[1] and any(
            cell is None and self._cell_key(new_cell)
            for j, i in pairs.items()
            for cell, new_cell in zip(cells[rows[i]], cells[wanted[j]], strict=True)
        )
        spans_rows = any(shapes.span_of(x, "rowspan") > 1 for row in rows for x in row.children)
        moves_rows = not len(pairs) == len(rows) == len(wanted)
        if heads[0] != heads[1] or fills_merged or (spans_rows and moves_rows):
            return self._rewrite(old, new)
        return self._sequence(rows, wanted, key, change)

    def _cell(self, old: Node, new: Node) -> None:
        blocks, (paragraph, *_) = shapes.blocks_in(old), new.children
        if len(blocks) == 1 and shapes.kind_of(blocks[0]) == "text":
            return self._text(blocks[0], paragraph)
        breaks = [each for each in paragraph.children if each.tag == "br"]
        starts = [paragraph.inner_start, *(each.end for each in breaks)]
        ends = [*(each.start for each in breaks), paragraph.inner_end]
        lines = [paragraph.page[a:b] for a, b in zip(starts, ends, strict=True)]
        if (edits := self._reworded(old, new, lines)) is None:
            return self._replace(old, old.around(carried(old, self._cell_blocks(lines))))
        return self.edits.extend(edits)

    def _reworded(self, old: Node, new: Node, lines: Sequence[str]) -> list[Edit] | None:
        """The edits to a cell's paragraphs, unless it has other lines or items than before."""
        reader, edits, at = self.readers[old.page], list[Edit](), 0
        before, after = reader.cell(old).lines, self.readers[new.page].cell(new).lines
        if not len(before) == len(after) == len(lines):
            return None
        for node, lead in cell_leaves(shapes.blocks_in(old)):
            is_text = shapes.kind_of(node) == "text"
            own = slice(at, at := at + (len(reader.lines(node)) if is_text else 1))
            if inline(before[own]) != inline(after[own]):
                if not (is_text and lines[own.start].startswith(lead)):
                    return None
                words = "<br />".join(lines[own]).removeprefix(lead)
                edits.append((node.start, node.end, node.around(carried(node, words))))
        return edits

    def _cell_blocks(self, lines: Sequence[str]) -> str:
        """A cell's lines as paragraphs again, and as lists where the reader made lines of those."""
        markup = ""
        for kind, run in groupby(
            lines, lambda x: (found := _CELL_ITEM.match(x)) and found.lastgroup
        ):
            if kind == "task":
                markup += f"<ac:task-list>{''.join(map(self._task, run))}</ac:task-list>"
            elif kind:
                items = (f"<li><p>{_CELL_ITEM.sub('', line, 1)}</p></li>" for line in run)
                markup += f"<{kind}>{''.join(items)}</{kind}>"
            else:
                markup += "".join(f"<p>{line}</p>" for line in run)
        return markup

    def _task(self, line: str) -> str:
        status = "complete" if line.startswith(BOXES[True]) else "incomplete"
        return (
            f"<ac:task><ac:task-id>{next(self.task_ids)}</ac:task-id>"
            f"<ac:task-status>{status}</ac:task-status>"
            f"<ac:task-body>{_CELL_ITEM.sub('', line, 1)}</ac:task-body></ac:task>"
        )

    def _rewrite(self, old: Node, new: Node) -> None:
        self._replace(old, carried(old, new.markup))

    def _replace(self, old: Node, markup: str) -> None:
        self.edits.append((old.start, old.end, markup))


def _list_form(node: Node) -> tuple[str, str]:
    return node.tag, node.attrs.get("start", "1")
