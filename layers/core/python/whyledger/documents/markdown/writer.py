"""Writes the tree as Markdown that parses back to the same tree."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from operator import add

from whyledger.documents.markdown.line_breaks import merged, unwrapped
from whyledger.documents.markdown.parse import parse
from whyledger.documents.markdown.tree import (
    PART_SCHEME,
    Block,
    Code,
    Contents,
    FrontMatter,
    Heading,
    ItemList,
    Line,
    Paragraph,
    Quote,
    Rule,
    Span,
    Table,
    footnotes_of,
    lines_in,
)
from whyledger.documents.prose import as_line, escaped

_DELIMITERS = {"strike": "~~", "strong": "**", "em": "*"}
_ALIGNMENTS = {"left": ":---", "center": ":---:", "right": "---:"}
_MOST_TRIES = 3
_OPEN, _CLOSE = "\x01", "\x02"
# Emphasis does not open between a letter and punctuation, nor close between punctuation and a
# letter. The letter's entity counts as punctuation.
_STUCK = re.compile(
    rf"[^\W_](?={_OPEN}[*~]++(?:[^\w\s]|_))|(?<=[^\w\s])(?P<closers>{_CLOSE}[*~]++)[^\W_]"
)


def to_markdown(blocks: Sequence[Block]) -> str:
    notes = (
        _hanging(f"[^{_label(note.anchor)}]: ", _blocks(note.blocks), 4)
        for note in footnotes_of(lines_in(blocks))
    )
    text = "\n\n".join(filter(None, [_blocks(blocks), *notes]))
    return text and f"{text}\n"


def inline(lines: Sequence[Line]) -> str:
    """The lines on one line, as a heading or a cell needs them."""
    return "<br>".join(_line(line.spans) for line in lines)


def _blocks(blocks: Sequence[Block], *, in_item: bool = False) -> str:
    text, other_marker = "", False
    for above, block in zip([None, *blocks], blocks, strict=False):
        # Two lists of a kind in a row stay two only if their markers differ.
        other_marker = _are_alike(above, block) and not other_marker
        written = _block(block, other_marker) if text or not isinstance(block, Rule) else "***"
        tight = in_item and isinstance(above, Paragraph) and _may_interrupt(block)
        text += ("\n" if tight else "\n\n") * bool(text and written) + written
    return text


def _are_alike(above: Block | None, block: Block) -> bool:
    return (
        isinstance(above, ItemList)
        and isinstance(block, ItemList)
        and (above.start is None) == (block.start is None)
        and (above.items[-1].checked is None) == (block.items[0].checked is None)
    )


def _may_interrupt(block: Block) -> bool:
    return isinstance(block, ItemList) and block.start in (None, 1) and bool(block.items[0].blocks)


def _block(block: Block, other_marker: bool) -> str:
    match block:
        case Paragraph():
            return _paragraph(block.lines)
        case Heading():
            return f"{'#' * block.level} {inline(block.lines)}"
        case Code():
            fence = "`" * max(3, _longest_ticks(block.text) + 1)
            return "\n".join(filter(None, [fence + block.language, block.text, fence]))
        case Rule():
            return "---"
        case Quote():
            return "\n".join(f"> {line}" if line else ">" for line in _quoted(block).split("\n"))
        case ItemList():
            return "\n".join(_items(block, other_marker))
        case Table():
            rows = [
                [inline(cell.lines).replace("\\|", "|").replace("|", "\\|") for cell in row.cells]
                for row in block.rows
            ]
            rows.insert(1, [_ALIGNMENTS.get(x.align or "", "---") for x in block.rows[0].cells])
            return "\n".join(f"| {' | '.join(row)} |" for row in rows)
        case Contents():
            return "[TOC]"
        case FrontMatter():
            return ""


def _paragraph(lines: Sequence[Line]) -> str:
    """A newline is a break unless it looks like wrapping, which only the parser can tell."""
    written = [as_line(_line(line.spans)) for line in lines]
    ends = ["" if at + 1 == len(lines) else "\n" for at in range(len(lines))]
    for _ in range(_MOST_TRIES if len(lines) > 1 and all(written) else 0):
        match parse(text := "".join(map(add, written, ends))).blocks:
            case [Paragraph() as read]:
                shown = {line.number for line in unwrapped(read.lines)}
                if len(shown) == len(lines):
                    return text
                for number in {*range(2, len(lines) + 1)} - shown:
                    ends[number - 2] = "<br>\n"
    return re.sub(r"\n(?=<br>|$)", "", "<br>\n".join(written))


def _quoted(quote: Quote) -> str:
    if quote.alert is None:
        return _blocks(quote.blocks)
    marker = f"[!{(quote.alert.label or quote.alert.tone).upper()}]"
    match quote.blocks:
        case [Paragraph(lines=[title]), *rest] if not quote.alert.label:
            words = [replace(x, marks=_without(x.marks, "strong")) for x in title.spans]
            return "\n\n".join(filter(None, [f"{marker} {_line(words)}", _blocks(rest)]))
        case [Paragraph(), *_]:
            return f"{marker}\n{_blocks(quote.blocks)}"
    return "\n\n".join(filter(None, [marker, _blocks(quote.blocks)]))


def _items(block: ItemList, other_marker: bool) -> Iterator[str]:
    for number, item in enumerate(block.items, block.start or 0):
        marker = "-+"[other_marker] if block.start is None else f"{number}{'.)'[other_marker]}"
        box = {None: "", True: "[x] ", False: "[ ] "}[item.checked]
        yield _hanging(f"{marker} {box}", _blocks(item.blocks, in_item=True), len(marker) + 1)


def _hanging(marker: str, text: str, indent: int) -> str:
    first, *others = text.split("\n")
    below = (" " * indent * bool(line) + line for line in others)
    return "\n".join([(marker + first).rstrip(), *below])


def _line(spans: Sequence[Span]) -> str:
    text = ""
    for href, run in groupby(merged(spans), lambda span: None if span.footnote else span.href):
        group = list(run)
        written = _link(group, href) if href else _marked(group)
        text = (f"{text[:-1]}\\!" if text.endswith("!") and href else text) + written
    text = _STUCK.sub(lambda x: f"{x['closers'] or ''}&#{ord(x[0][-1])};", text)
    return text.replace(_OPEN, "").replace(_CLOSE, "")


def _link(spans: Sequence[Span], href: str) -> str:
    if spans == [Span(href, (), href)] and not re.search(r"[\s<>|]", href):
        return f"<{href}>"
    return f"[{_marked(spans)}]({_address(href)})"


def _address(href: str) -> str:
    safe = re.sub(r"[\s<>|\\]", lambda x: "".join(f"%{b:02X}" for b in x[0].encode()), href)
    return re.sub(r"[()]|&(?=#?\w+;)", r"\\\g<0>", safe)


def _marked(spans: Sequence[Span]) -> str:
    """The mark that lasts longest goes outside, and no delimiter touches a space inside it."""
    text, at = "", 0
    while at < len(spans):
        ends = {
            mark: next((n for n in range(at, len(spans)) if mark not in spans[n].marks), len(spans))
            for mark in _DELIMITERS
        }
        mark = max(ends, key=ends.__getitem__)
        if (end := ends[mark]) == at:
            written, end = _span(spans[at]), at + 1
        else:
            written = _marked([replace(x, marks=_without(x.marks, mark)) for x in spans[at:end]])
            if words := written.strip():
                sign = _DELIMITERS[mark]
                inside = words.removeprefix(_OPEN)
                inside = re.sub(rf"{_CLOSE}([*~]+)$", rf"{_CLOSE}\1{sign}", inside)
                closer = "" if inside != words.removeprefix(_OPEN) else _CLOSE + sign
                written = written.replace(words, f"{_OPEN}{sign}{inside}{closer}", 1)
        is_link = written.startswith("[") and text.endswith("!")
        text, at = (f"{text[:-1]}\\!" if is_link else text) + written, end
    return text


def _span(span: Span) -> str:
    if span.footnote:
        return f"[^{_label(span.footnote.anchor)}]"
    if span.part:
        return f"[{escaped(span.text)}]({PART_SCHEME}{span.part})"
    if span.image:
        return f"![{escaped(span.text)}]({_address(span.image)})"
    if "code" not in span.marks:
        return re.sub(r"(?<= )\^(?=[a-z0-9]{6}$)", r"\\^", escaped(span.text))
    ticks, text = "`" * (_longest_ticks(span.text) + 1), span.text
    padded = "`" in (text[0], text[-1]) or (text[0] == text[-1] == " " and text.strip())
    return f"{ticks} {text} {ticks}" if padded else f"{ticks}{text}{ticks}"


def _without(marks: tuple[str, ...], mark: str) -> tuple[str, ...]:
    return tuple(each for each in marks if each != mark)


def _longest_ticks(text: str) -> int:
    return max(map(len, re.findall("`+", text)), default=0)


def _label(anchor: str) -> str:
    return anchor.removeprefix("footnote-")
