"""A parsed PRD as one outline, in which headings, bold lines, list items and rows nest alike."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from whyledger.documents.backlog import sentences
from whyledger.documents.backlog.typography import bare
from whyledger.documents.markdown import tree
from whyledger.documents.markdown.line_breaks import unwrapped
from whyledger.documents.requirements import labels
from whyledger.documents.requirements.words import Words

Kind = Literal["heading", "title", "item", "row", "cell", "line"]
Marks = Mapping[int, str]
"""The `[Changed: …]` marks that stand on each line."""

_TITLE, _STATEMENT, _LEAD_IN = 8, 9, 10  # the ranks below headings, and below a title over titles
_TYPED_ITEM = re.compile(r"(?:[•◦▪●○■‣–]|\(?[a-z]\)|\d{1,3}:|\d{1,3}(?:\.\d{1,3}){1,4}\.?) +")
_SECTION_NUMBER = re.compile(r"\d{1,2}(?:\.\d{1,2}){1,3}\.? ")
_NUMBERED = re.compile(r"(\d+(?:\.\d+)*)\.? ")
_NAMED = re.compile(r"requirement|(?:user )?story|feature|use case", re.IGNORECASE)


@dataclass
class Node:
    kind: Kind
    words: Words
    """What it says, after its id or its field's label."""
    id: str = ""
    part: labels.Field | None = None
    """The part of a requirement that it is labelled as."""
    label: str = ""
    whole: Words = field(default_factory=Words)
    """For a field, its label and its words."""
    rank: float = 0
    """For a heading, its level."""
    children: list["Node"] = field(default_factory=list)

    @property
    def text(self) -> str:
        return self.words.text

    @property
    def is_need(self) -> bool:
        return sentences.is_sentence(self.text)

    def below(self) -> Iterator["Node"]:
        for child in self.children:
            yield child
            yield from child.below()


Stack = list[tuple[float, Node]]
"""The nodes that are still open, each with its rank."""


def with_typed_headings(blocks: Sequence[tree.Block]) -> Iterator[tree.Block]:
    """In a text with no headings, "3. Features" is one, though Markdown reads a list item."""
    has_headings = any(isinstance(block, tree.Heading) for block in blocks)
    for block in blocks:
        if has_headings or not isinstance(block, tree.ItemList) or block.start is None:
            yield block
            continue
        for item in block.items:
            match item.blocks:
                case [tree.Paragraph(lines=[name, *more]) as first, *rest] if (
                    words := Words.of([name], {})
                ).is_phrase and (len(block.items) == 1 or labels.role(words.text)):
                    yield tree.Heading(first.line, 2, (name,))
                    yield from [replace(first, lines=tuple(more)), *rest]
                case _:
                    yield replace(block, items=(item,))


def outline(blocks: Sequence[tree.Block], marks: Marks) -> list[Node]:
    """Each node holds what follows it, up to the next of its own rank or higher."""
    root = Node("heading", Words())
    stack: Stack = [(0, root)]
    for block in _unquoted(blocks):
        if isinstance(block, tree.Heading):
            node = _node("heading", Words.of(block.lines, marks))
            _place(stack, _level(block, node, stack), node)
        elif isinstance(block, tree.Paragraph):
            for words in _lines(block, marks):
                _place_line(stack, words)
        elif isinstance(block, tree.Rule):
            _close(stack, _STATEMENT)
        else:
            stack[-1][1].children += _members(block, marks)
            _close(stack, _LEAD_IN)
    for node in (root, *root.below()):
        _restore_names(node.children)
    for node in (root, *root.below()):
        _find_own_fields(node.children)
    return root.children


def _level(heading: tree.Heading, node: Node, stack: Stack) -> float:
    """Section 7.1 is a part of section 7 at any level, and a table of contents has no parts."""
    if labels.CONTENTS.fullmatch(labels.name(node.text)):
        return 6
    for rank, above in reversed(stack):
        outer = above.kind == "heading" and _NUMBERED.match(above.text)
        if outer and int(rank) == heading.level and re.match(rf"{outer[1]}\.\d", node.text):
            return rank + 0.1
    return heading.level


def _restore_names(siblings: list[Node]) -> None:
    """Beside "Search" and "Export", "Comments" names a feature and labels no field."""
    for kind in ("heading", "item"):
        alike = [each for each in siblings if each.kind == kind]
        fields = [each for each in alike if each.part]
        names = (each.text if kind == "heading" else each.words.label for each in alike)
        if sum(name[-1:] not in ("", ":") and not labels.role(name) for name in names) >= len(
            fields
        ):
            for each in fields:
                if each.part in ("note", "group", "status"):
                    each.words, each.part, each.label = each.whole, None, ""


def _find_own_fields(siblings: list[Node]) -> None:
    """Labels that several sections have alike are the fields of the author's own template."""
    forms: defaultdict[tuple[str, ...], list[Node]] = defaultdict(list)
    for each in siblings:
        forms[tuple(x.label or x.words.label for x in each.children if not x.id)].append(each)
    for form, sections in forms.items():
        if len(form) > 1 and all(form) and len(sections) > 1:
            for each in (x for section in sections for x in section.children):
                if not (each.part or each.id or labels.MODAL.search(each.text)):
                    each.label, each.whole, each.part = each.words.label, each.words, "note"
                    each.words = each.words.after_label


def _unquoted(blocks: Sequence[tree.Block]) -> Iterator[tree.Block]:
    for block in blocks:
        yield from _unquoted(block.blocks) if isinstance(block, tree.Quote) else [block]


def _close(stack: Stack, rank: float) -> None:
    while stack[-1][0] >= rank:
        stack.pop()


def _place(stack: Stack, rank: float, node: Node) -> None:
    node.rank = rank
    _close(stack, rank)
    stack[-1][1].children.append(node)
    stack.append((rank, node))


def _place_line(stack: Stack, words: Words) -> None:
    rank, above = stack[-1]
    numbered = _SECTION_NUMBER.match(words.text) and words.is_phrase
    if not numbered and (typed := _TYPED_ITEM.match(words.text)):
        above.children.append(_node("item", words.after(typed.end())))
        return
    node = _node("line", words)
    is_title = (words.is_bold and not node.is_need) or numbered or _is_epic_name(words)
    if is_title and not node.part:
        node.kind = "title"
        part_of_prd = not node.id and labels.role(words.text)
        if rank == _TITLE and not above.children and not (part_of_prd or above.id):
            stack[-1] = (_TITLE - 1, above)
        outermost = rank == 0 or any(each == _TITLE - 1 for each, _ in stack)
        _place(stack, _TITLE - 1 if part_of_prd and outermost else _TITLE, node)
    elif rank == _LEAD_IN and above.part and not (node.part or _starts_requirement(node, above)):
        above.children.append(node)
    elif node.part or (not node.id and words.text.endswith(":")):
        _place(stack, _LEAD_IN, node)
        if node.part and node.text:
            stack.pop()
    elif node.is_need and rank == _STATEMENT and above.id and not (above.is_need or above.children):
        above.children.append(node)
    elif node.id or node.is_need or words.label:
        _place(stack, _STATEMENT, node)
    else:
        _close(stack, _LEAD_IN if stack[-1][1].id else _STATEMENT)
        stack[-1][1].children.append(node)


def _is_epic_name(words: Words) -> bool:
    return labels.is_epic(words.text) and Words.plain(labels.name(words.text)).is_phrase


def _starts_requirement(node: Node, field: Node) -> bool:
    return bool(node.id and not labels.is_other(node.id)) or (node.is_need and field.part != "text")


def _node(kind: Kind, words: Words) -> Node:
    alone = kind == "heading" or words.is_bold or words.text.endswith(":") or kind == "line"
    label, rest = (words.label, words.after_label) if words.label else (words.text, Words())
    if kind == "heading" and _NAMED.fullmatch(words.label):
        return Node(kind, rest)
    if (words.label or alone) and (part := labels.field(label)) and not words.cites:
        return Node(kind, rest, part=part, label=labels.name(label), whole=words)
    written, end = labels.split_id(words.text, prominent=kind == "heading" or words.opens_bold)
    return Node(kind, words.after(end), written)


def _lines(paragraph: tree.Paragraph, marks: Marks) -> list[Words]:
    """Lines that an editor wrapped, and the clauses of an "As a" sentence, are joined."""
    found: list[Words] = []
    shown = unwrapped(paragraph.lines)
    ends = [line.number for line in shown[1:]] + [paragraph.lines[-1].number + 1 for _ in shown[:1]]
    for line, end in zip(shown, ends, strict=True):
        words = Words.of([line], {}).marked(
            "".join(marks.get(n, "") for n in range(line.number, end))
        )
        text = bare(words.text)
        if found and sentences.CLAUSE.match(text) and not text.lower().startswith("as "):
            found[-1] += words
        elif any(span.text.strip() and not span.part for span in words.spans):  # not a macro alone
            found.append(words)
    return found


def _members(block: tree.Block, marks: Marks) -> list[Node]:
    if isinstance(block, tree.ItemList):
        return [node for item in block.items for node in _item(item, marks)]
    if isinstance(block, tree.Table):
        return _rows(block, marks)
    if isinstance(block, tree.Code) and block.language.lower() in (
        "gherkin",
        "feature",
        "cucumber",
    ):
        steps = [Words.plain(line) for line in block.text.splitlines() if line.strip()]
        steps = [each for each in steps if not each.text.startswith(("@", "#", "Feature:"))]
        return [Node("line", Words(), part="criteria", children=[Node("line", s) for s in steps])]
    return []


def _item(item: tree.ListItem, marks: Marks) -> list[Node]:
    if not item.blocks or not isinstance(item.blocks[0], tree.Paragraph):
        return outline(item.blocks, marks)
    first = item.blocks[0]
    opening, *more = _lines(first, marks) or [Words()]
    node = _node("item", opening)
    stack: Stack = [(0, node)]
    for words in more:
        _place_line(stack, words)
    rest = outline(item.blocks[1:], marks)
    (stack[-1][1] if stack[-1][0] == _LEAD_IN else node).children += rest
    return [node]


def _rows(table: tree.Table, marks: Marks) -> list[Node]:
    """A row holds a field for each cell. A table of labels and values is one set of fields."""
    header, *body = table.rows
    first = [row.cells[0].text for row in table.rows if row.cells]
    if len(header.cells) == 2 and 2 * sum(map(bool, map(labels.field, first[1:]))) > len(body):
        rows = table.rows if labels.field(first[0]) == "id" else body
        return [_cell(row.cells[0].text, row.cells[1], marks) for row in rows]
    columns = [labels.field(cell.text) for cell in header.cells]
    if not {"text", "title"} & set(columns) and columns[0] in ("priority", "status", "note"):
        return []  # a legend
    found: list[Node] = []
    members, group = found, Words()
    for row in body:
        filled = [cell for cell in row.cells if cell.text]
        only = Words.of(filled[0].lines, {}) if len(filled) == 1 else None
        names_group = only and (only.is_bold or (only.is_phrase and filled[0] is row.cells[0]))
        if only and names_group and len(header.cells) > 1:
            found.append(Node("title", only))
            members = found[-1].children
            continue
        cells = [_cell(h.text, c, {}) for h, c in zip(header.cells, row.cells, strict=False)]
        cells = _with_need(cells)
        for cell in (each for each in cells[:2] if each.part == "group"):
            cell.words = group = cell.words if cell.text else group  # an empty cell repeats it
        members.append(_row([c for c in cells if c.text or c.children], marks.get(row.line, "")))
    return found


def _with_need(cells: list[Node]) -> list[Node]:
    """Columns headed "As a", "I want to" and "So that" make one sentence."""
    clauses = [each for each in cells if sentences.CLAUSE.match(each.label) and each.text]
    if len(clauses) < 2:
        return cells
    words = Words()
    for each in clauses:
        label = re.sub(r"\(.*\)|/an?\b|[.…:]+$", "", each.label).strip()
        label = label if label.startswith("I ") or not words.text else label.lower()
        repeated = each.text.lower().startswith(label.lower() + " ")
        words += each.words if repeated else Words.plain(label) + each.words
    others = [each for each in cells if each not in clauses]
    return [*others, Node("line", words, part="text", label="Story")]


def _cell(label: str, cell: tree.Cell, marks: Marks) -> Node:
    part = labels.field(label) or "note"
    if labels.OPEN_ENDED.search(label.rstrip(".…:") + ":") and cell.text:
        words = Words.of(cell.lines, marks).completing(Words.plain(label.rstrip(".…:")))
        return Node("line", words, part="text")
    if part == "criteria":
        lines = [Node("cell", Words.of([line], marks)) for line in cell.lines if line.text.strip()]
        return Node("line", Words(), part=part, label=label, children=lines)
    return Node("line", Words.of(cell.lines, marks), part=part, label=label)


def _row(cells: list[Node], mark: str) -> Node:
    """A column may be headed as one thing and hold another, so its cells have the last word."""
    for at, cell in enumerate(cells):
        written, end = labels.split_id(cell.text, prominent=at == 0)
        if written and cell.part in ("text", "title", "note") and at == 0:
            cell.words = cell.words.after(end)
            cells.insert(0, Node("line", Words.plain(written), part="id"))
            break
    cells = [cell for cell in cells if cell.text or cell.children]
    said = [cell for cell in cells if cell.part in ("text", "title")]
    if not said:
        unknown = [c for c in cells if not labels.field(c.label) and len(c.text.split()) > 2]
        said = sorted(unknown, key=lambda cell: len(cell.text))[-1:]
    elif len(said) == 1 and not re.search("(?i)req|story|need", said[0].label):
        first = cells[0]
        if not labels.field(first.label) and first.words.is_phrase:
            first.part = "title"
    for cell in said[-1:]:
        cell.part, cell.words = (
            cell.part if cell.part == "title" else "text",
            cell.words.marked(mark),
        )
    return Node("row", Words(), children=cells)
