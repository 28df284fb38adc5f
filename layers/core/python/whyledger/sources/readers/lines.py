"""A text as lines of words, each with its place in the layout."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Literal

from whyledger.documents.markdown import tree
from whyledger.documents.markdown.parse import parse
from whyledger.limits import without_controls
from whyledger.sources.readers import labels, tables

_BULLET = re.compile(r"(?:[-*+•◦▪]|\d{1,3}[.)])\s+")
_RULE = re.compile(r"[-=_*]{3,}")
_ANCHOR = re.compile(r" \{#[^{}]*\}$")  # as Google Docs ends a heading
# Markdown would take "[Ana]: Yes." for a link's definition, which shows nothing.
_SPEAKER_AS_LINK = re.compile(r"^\[(?=[A-Z][\w .-]{0,40}\]: +[\w'’]+[.,!?]? *$)", re.MULTILINE)
_TITLE_CHARS = 80


@dataclass(frozen=True, slots=True)
class Line:
    text: str
    role: Literal["text", "item", "heading", "row", "code"] = "text"
    opens: bool = True
    """It is the first of its paragraph."""
    depth: int = 0
    """How many lists it is in."""
    bold: bool = False
    cells: tuple[str, ...] = ()
    header: tuple[str, ...] = ()


def split(text: str) -> list[str]:
    text = text.removeprefix("\ufeff").replace("\N{NO-BREAK SPACE}", " ")
    return without_controls(re.sub(r"\r\n|[\r\v\f\u2028\u2029]", "\n", text), "").split("\n")


def of_plain(text: str) -> Iterator[Line]:
    opens = True
    for typed in split(text):
        line = typed.strip()
        if not line or _RULE.fullmatch(line):
            opens = True
            continue
        if bullet := _BULLET.match(line):
            yield Line(line[bullet.end() :], "item", depth=1 + typed[0].isspace())
        else:
            yield Line(line, opens=opens)
        opens = False


def of_markdown(text: str) -> Iterator[Line]:
    """Without front matter, comments and what is struck through. Footnotes come last."""
    blocks = parse(_SPEAKER_AS_LINK.sub(r"\\[", "\n".join(split(text)))).blocks
    notes = [block for note in tree.footnotes_of(tree.lines_in(blocks)) for block in note.blocks]
    return (line for line in _of_blocks([*blocks, *notes], 0) if line.text)


def _of_blocks(blocks: Sequence[tree.Block], depth: int) -> Iterator[Line]:
    for block in blocks:
        match block:
            case tree.Heading():
                yield Line(_ANCHOR.sub("", " ".join(map(_words, block.lines))), "heading")
            case tree.Paragraph():
                yield from _of_paragraph(block, depth)
            case tree.Quote():
                yield from _of_blocks(block.blocks, depth)
            case tree.ItemList():
                for item in block.items:
                    for index, line in enumerate(_of_blocks(item.blocks, depth + 1)):
                        yield line if index or line.role != "text" else replace(line, role="item")
            case tree.Table():
                yield from _of_table(block)
            case tree.Code(language="" | "text" | "txt"):
                yield from of_plain(block.text)
            case tree.Code():
                yield Line(block.text.strip(), "code")


def _of_paragraph(paragraph: tree.Paragraph, depth: int) -> Iterator[Line]:
    worded = [(line, text) for line in paragraph.lines if (text := _words(line))]
    for index, (line, text) in enumerate(worded):
        bold = all("strong" in span.marks for span in line.spans if span.text.strip(" :"))
        if bullet := text.startswith("•") and _BULLET.match(text):
            yield Line(text[bullet.end() :], "item", depth=depth + 1)
        else:
            is_title = bold and not depth and len(text) <= _TITLE_CHARS and text[-1] not in ".!"
            yield Line(text, opens=not index, depth=depth, bold=is_title)


def _of_table(table: tree.Table) -> Iterator[Line]:
    """Each row names its columns, since it is found and quoted without the others."""
    header, *rows = (
        tuple("; ".join(filter(None, map(_words, cell.lines))) for cell in row.cells)
        for row in table.rows
    )
    columns = [tables.column_called(name) for name in header]
    if "speaker" in columns and "said" in columns:
        for turn in (dict(zip(columns, cells, strict=True)) for cells in rows):
            stamp = turn.get("at", "") if labels.is_stamp(turn.get("at", "")) else ""
            yield Line(f"{stamp} [{turn['speaker'] or 'Unknown'}] {turn['said']}".strip())
        return
    # Fields that run down a table have a first row like any other.
    is_pairs = len(header) == 2 and (labels.is_field(header[0]) and not labels.is_field(header[1]))
    for cells in (header, *rows) if is_pairs or not rows else rows:
        if is_pairs or not rows or (len(header) == 2 and _is_key_value(header)):
            text = (": " if len(cells) == 2 else " | ").join(c.rstrip(":") for c in cells if c)
        else:
            pairs = zip(header, cells, strict=True)
            text = " | ".join(f"{name}: {cell}" if name else cell for name, cell in pairs if cell)
        yield Line(text, "row", cells=cells, header=header)


def _is_key_value(header: tuple[str, ...]) -> bool:
    return header[1].casefold() in ("", "value", "details")


def _words(line: tree.Line) -> str:
    parts = []
    for address, spans in groupby(line.spans, lambda span: span.href):
        text = "".join(span.text for span in spans if not span.struck)
        is_told = not (address and address.startswith("http")) or text in address
        parts.append(text if is_told else f"{text} ({address})")
    return "".join(parts).strip()
