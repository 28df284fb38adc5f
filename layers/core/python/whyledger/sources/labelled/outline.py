"""A text as nested parts, in which a heading, a `Label:` line and a table's cell look alike."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal

from whyledger.documents.markdown import front_matter, tree
from whyledger.documents.markdown.line_breaks import unwrapped
from whyledger.documents.markdown.parse import parse
from whyledger.documents.markdown.source import source_lines
from whyledger.sources.dates import first_in
from whyledger.sources.labelled.labels import Label, is_status, label_of

Form = Literal["heading", "caption", "line", "item", "row"]
"""A caption is a line that heads what follows it, such as "Decisions:" or one all in bold."""

_NAME = r"[^\W\d][\w#()/&' -]{0,40}?"
_OPENS = re.compile(
    rf"""\W{{0,4}}(?:\d{{1,2}}[.)]\ )?(?P<name>{_NAME})(?:\ ?[:：]|\ [-–—]\ |\]|\ ?(?:->|→))\s*
        |(?=(?P<formal>RESOLVED|AGREED|DECIDED),?\ (?:that|THAT|to|TO)\ )""",
    re.VERBOSE,
)
_FOLLOWS = re.compile(r"(?:(?<=[.!?:]) | ?[;·•|(→] ?| [-–—] )(?=([A-Za-z][\w -]{1,25}): )")
_REMARKED = re.compile(r"(.+?) ?\((.+)\)")
_BULLET = re.compile(r"[•◦▪●‣–] ")
_LINKED_FILE = re.compile(r"(?:\]\(|\[\[)<?([^()\[\]<>|]+?)(?:\.md\b|\]\])", re.IGNORECASE)
_CAPTION, _TEXT = 7, 8  # ranks below the six levels of heading


@dataclass(eq=False)
class Part:
    form: Form
    text: str
    """Without its label."""
    label: Label | None = None
    name: str = ""
    """Its label as it is written."""
    files: Sequence[str] = ()
    """The files that it links to, without their endings."""
    struck: bool = False
    unticked: bool = False
    children: list["Part"] = field(default_factory=list)

    @property
    def whole(self) -> str:
        return ": ".join(filter(None, [self.name, self.text]))

    def below(self) -> Iterator["Part"]:
        for child in self.children:
            yield child
            yield from child.below()

    def lines(self) -> list[str]:
        """Its text and all that is below it, less tables."""
        inner = (each for each in self.children if each.form != "row")
        return [*filter(None, [self.text]), *(x for each in inner for x in each.shown_lines())]

    def shown_lines(self) -> list[str]:
        return [*filter(None, [self.whole]), *self.lines()[bool(self.text) :]]


def read(markdown: str) -> Part:
    """The whole text. The fields of its front matter come first."""
    typed = source_lines(markdown, [])
    root = Part("heading", "")
    for name, value in front_matter.settings_of(markdown).items():
        if label := label_of(name):
            root.children.append(Part("line", value, label, name, _LINKED_FILE.findall(value)))
    stack = [(0, root)]
    for rank, part in _parts(parse(markdown).blocks, typed, 0):
        top = stack[-1][1]
        # What follows a bare label is its value, however short it is.
        if rank == _CAPTION and top.label and not (part.label or top.text or top.children):
            rank, part.form = _TEXT, "line"
        while stack[-1][0] >= rank or _ends(stack[-1][1], rank):
            stack.pop()
        stack[-1][1].children.append(part)
        stack.append((rank, part))
    return root


def _ends(open_part: Part, rank: int) -> bool:
    """A paragraph is not below a `Label: value` line, nor below a caption that has had its list."""
    listed = open_part.form == "caption" and any(x.form == "item" for x in open_part.children[-1:])
    return rank == _TEXT and (listed or open_part.form == "line")


def _parts(
    blocks: Sequence[tree.Block], typed: list[str], depth: int, item: tree.ListItem | None = None
) -> Iterator[tuple[int, Part]]:
    for block in blocks:
        match block:
            case tree.Heading():
                text = tree.plain_text(block.lines)
                first, *more = _labelled(text, "heading", _files(typed, block.line))
                first.struck = _is_struck(block.lines)
                yield block.level, first
                yield from ((_CAPTION, each) for each in more)
            case tree.Paragraph():
                yield from _paragraph(block, typed, depth, item)
            case tree.Quote():
                yield from _parts(block.blocks, typed, depth, item)
            case tree.ItemList():
                for each in block.items:
                    yield from _parts(each.blocks, typed, depth + 1, each)
            case tree.Table():
                yield from _table(block, typed, depth)
        item = None


def _paragraph(
    block: tree.Paragraph, typed: list[str], depth: int, item: tree.ListItem | None
) -> Iterator[tuple[int, Part]]:
    lines = [line for line in unwrapped(block.lines) if line.text.strip()]
    ends = [*(line.number for line in lines[1:]), block.lines[-1].number + 1]
    for line, end in zip(lines, ends, strict=False):
        is_first = line is lines[0]
        struck = _is_struck([line])
        text = " ".join("".join(x.text for x in line.spans if struck or not x.struck).split())
        # Markdown folds an unindented line into the item above. Its author rarely means that.
        level = 0 if line.at_margin and line.number > block.line else depth
        form: Form = "item" if item and is_first else "line"
        if bullet := _BULLET.match(text):
            text, form, level = text[bullet.end() :], "item", level + 1
        for part in _labelled(text, form, _files(typed, line.number, end)):
            part.struck, part.unticked = struck, bool(item and is_first and item.checked is False)
            if level:
                yield _TEXT + 2 * level + (part.form != "item"), part
            elif _is_caption(part, line):
                part.form = "caption"
                yield _CAPTION, part
            else:
                yield _CAPTION if part.label else _TEXT, part


def _is_caption(part: Part, line: tree.Line) -> bool:
    if part.label:
        return not part.text
    words, ends_sentence = len(part.text.split()), part.text.endswith((".", "!", "?", ","))
    bold = all("strong" in span.marks for span in line.spans if span.text.strip(" :"))
    return not ends_sentence and words <= (10 if bold else 3)


def _labelled(text: str, form: Form, files: Sequence[str]) -> list[Part]:
    """One part for each label in the line: "Date: 3 May 2026 · Status: Accepted" has two."""
    if label := label_of(text) if not text.endswith(".") else None:
        return [Part(form, "", label, text.rstrip(": "), files)]
    pieces, start = [], 0
    for found in _FOLLOWS.finditer(text):
        if found.start() > start and label_of(found[1]) not in (None, "other", "topic", "scope"):
            pieces.append(text[start : found.start()])
            start = found.end()
            if "(" in found[0]:
                text = text[:start] + text[start:].replace(")", " ", 1)
    pieces.append(text[start:])
    parts = []
    for piece in pieces:
        opening = _OPENS.match(piece)
        name = (opening["name"] or opening["formal"]) if opening else ""
        name, remark = _without_remark(name)
        label = label_of(name)
        value = piece[opening.end() :] if opening and label else piece
        parts.append(Part(form, value.strip(), label, name if label else "", files))
        parts += remark
        form = "line"
    return parts


def _without_remark(name: str) -> tuple[str, list[Part]]:
    """ "Decision (Ana)" has a field in brackets: its decider, its day or its status."""
    found = _REMARKED.fullmatch(name)
    if found is None or label_of(name) or label_of(found[1]) != "decision":
        return name, []
    remark = found[2]
    label: Label = "status" if is_status(remark) else "date" if first_in(remark) else "deciders"
    if label == "deciders" and not remark.istitle():
        return name, []
    return found[1], [Part("line", remark, label)]


def _table(table: tree.Table, typed: list[str], depth: int) -> Iterator[tuple[int, Part]]:
    header, *rows = table.rows
    names = [cell.text for cell in header.cells]
    labels = [label_of(name) for name in names]
    rank = _TEXT + 2 * depth
    down = sum(bool(label_of(row.cells[0].text)) for row in table.rows)
    if len(names) == 2 and not all(labels) and down > len(rows) / 3:
        for row in table.rows:  # a label and its value in each row
            yield rank, _cell(row.cells[0].text, row.cells[1], _files(typed, row.line))
        return
    for row in rows:
        files = _files(typed, row.line)
        cells = [_cell(name, cell, files) for name, cell in zip(names, row.cells, strict=False)]
        if len(rows) == 1 and "status" in labels and "decision" not in labels and not files[:1]:
            yield from ((rank, cell) for cell in cells)
        else:
            yield rank, Part("row", "", files=files, children=cells)


def _cell(name: str, cell: tree.Cell, files: Sequence[str]) -> Part:
    part = Part("line", cell.text, label_of(name), name, files, struck=_is_struck(cell.lines))
    if len(cell.lines) > 1 and part.label in ("decisions", "options", "alternatives"):
        listed = (re.sub(r"^\s*(?:[-*•]|\d+[.)])\s+", "", line.text) for line in cell.lines)
        part.text, part.children = "", [Part("item", each.strip()) for each in listed]
    return part


def _files(typed: list[str], first: int, end: int | None = None) -> list[str]:
    """The parse keeps only the label of a link to a file."""
    lines = typed[first - 1 : max(first, (end or 0) - 1)]
    return [name for line in lines for name in _LINKED_FILE.findall(line)]


def _is_struck(lines: Sequence[tree.Line]) -> bool:
    """Most of it is struck through: a label or a remark may stand beside that."""
    spans = [span for line in lines for span in line.spans]
    return 2 * sum(len(x.text) for x in spans if x.struck) > sum(len(x.text) for x in spans)
