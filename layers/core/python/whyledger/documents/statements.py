"""The sentences, headings and table rows of a text, each with its place in that text."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Literal

from whyledger import references
from whyledger.documents.markdown import tree
from whyledger.documents.markdown.line_breaks import unwrapped
from whyledger.documents.markdown.parse import parse
from whyledger.documents.markdown.source import blanked
from whyledger.documents.private_parts import private_places
from whyledger.documents.prose import CITATION, lines_of

_INLINE_CODE = re.compile(r"\\.|(?<!`)(?P<ticks>`+)(?!`)[^\r\n]+?(?<!`)(?P=ticks)(?!`)")
_MAY_BE_CODE = re.compile(r"```|~~~|    |\t|<pre", re.IGNORECASE)
_OPENING = re.compile(r"[\ufeff \t>]*(?:(?:[-*+]|\d{1,9}[.)]|\[\^[^\]\s]+\]:)[ \t]+[> \t]*)*")
_MARKER = re.compile(r"\[[ xX]\] +|#{1,6}[ \t]+")
_ID = (
    rf"(?!{references.pattern('D')})"
    r"(?:(?i:epic|(?:user )?story|constraint)\b(?: [\w.-]{1,12})?|[A-Z][A-Z-]{0,11}\d[\d.]{0,8})"
)
_ID_LABEL = re.compile(rf"[*_]{{0,2}}{_ID}(?:[*_]{{0,2}}(?::| [-–—])[*_]{{0,2}}|\*\*) +")
_BOLD_LABEL = re.compile(r"\*\*[^*\r\n]{1,60}(?::\*\*|\*\*:) +(?=\S)")
_ABBREVIATION = r"(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)(?<!\b[A-Z])(?<!\b[DM]r)(?<!\bapprox)(?<!\bNo)"
_STOP = re.compile(
    rf"\[(?:Gap|Assumption):[^\[\]]*\]|(?P<stop>{_ABBREVIATION}[.!?。][*_”\"')]*+"
    rf"(?>(?:{CITATION.pattern}\.?)?))\s+(?![\sa-z])"
)
_CELL = re.compile(r"(?:\\.|[^|\r\n])+")


@dataclass(frozen=True, slots=True)
class Statement:
    """A sentence, a heading or a table row. Places are offsets into the text."""

    start: int
    end: int
    words: tuple[int, int]
    """The part that new words would replace: without a leading id or label, or one cell."""


@dataclass(frozen=True, slots=True, eq=False)
class Passage:
    """A paragraph, a heading or a table."""

    kind: Literal["paragraph", "heading", "table"]
    start: int
    end: int
    """Of its last line, before the line ending."""
    margin: str
    """What a further line needs in front to stay in the same list item or quote."""
    statements: tuple[Statement, ...]


def without_code(content: str, *, inline: bool = True) -> str:
    """The text with its code blocks, its private parts and any `inline` code blanked."""
    if _MAY_BE_CODE.search(content):
        starts, last = _line_starts(content), len(lines_of(content))
        code = (each for each in _blocks(content) if isinstance(each, tree.Code))
        places = [(starts[each.line - 1], starts[min(each.last_line, last)]) for each in code]
    else:
        places = []
    text = blanked(blanked(content, places), private_places(content))
    spans = [found.span() for found in _INLINE_CODE.finditer(text) if inline and found["ticks"]]
    return blanked(text, spans)


def passages(content: str, skipped: Sequence[tuple[int, int]] = ()) -> list[Passage]:
    """In reading order. Comments, and what stands in a `skipped` place, are in no statement."""
    starts, blocks = _line_starts(content), _blocks(content)
    comments = private_places(content)
    # Text that is added at the end of these lines would be hidden.
    open_lines = {
        number
        for start, end in comments
        for number in range(bisect_right(starts, start), bisect_right(starts, end - 1))
    }
    text = blanked(blanked(content, skipped), comments)
    found = []
    for block in blocks:
        if not isinstance(block, tree.Table | tree.Paragraph | tree.Heading):
            continue
        first = starts[block.line - 1]
        opening = _matched(_OPENING, content, first)
        kind: Literal["paragraph", "heading", "table"]
        if isinstance(block, tree.Table):
            kind, last = "table", max(block.rows[-1].line, block.line + 1)
            statements = [_row(text, *_words_of(text, starts, row.line)) for row in block.rows]
        elif isinstance(block, tree.Heading):
            underlined = not content.startswith("#", opening)
            kind, last = "heading", block.line + underlined
            statements = [_labelled(text, *_words_of(text, starts, block.line), _ID_LABEL)]
        else:
            kind, last = "paragraph", max((line.number for line in block.lines), default=block.line)
            statements = list(_sentences(text, starts, block))
        while last in open_lines:
            last += 1
        end = first + len(content[first : starts[min(last, len(starts) - 1)]].rstrip("\r\n"))
        margin = re.sub(r"[^>\t]", " ", content[first:opening].lstrip("\ufeff"))
        worded = tuple(each for each in statements if each.start < each.end)
        found.append(Passage(kind, first, end, margin, worded))
    return found


def _blocks(content: str) -> list[tree.Block]:
    """The innermost blocks, with those of footnotes, in the order of their lines."""
    blocks = parse(content).blocks
    notes = dict.fromkeys(tree.footnotes_of(tree.lines_in(blocks)))
    found = _leaves([*blocks, *(block for note in notes for block in note.blocks)])
    return sorted(found, key=lambda block: block.line)


def _line_starts(text: str) -> list[int]:
    return [0, *accumulate(map(len, lines_of(text)))]


def _leaves(blocks: Sequence[tree.Block]) -> Iterator[tree.Block]:
    for block in blocks:
        if isinstance(block, tree.ItemList):
            for item in block.items:
                yield from _leaves(item.blocks)
        elif isinstance(block, tree.Quote):
            yield from _leaves(block.blocks)
        else:
            yield block


def _matched(pattern: re.Pattern[str], text: str, at: int) -> int:
    """The place after the pattern, if it stands at this one."""
    return found.end() if (found := pattern.match(text, at)) else at


def _words_of(text: str, starts: list[int], line: int) -> tuple[int, int]:
    start = _matched(_MARKER, text, _matched(_OPENING, text, starts[line - 1]))
    return start, start + len(text[start : starts[line]].rstrip())


def _sentences(text: str, starts: list[int], paragraph: tree.Paragraph) -> Iterator[Statement]:
    places = {line.number: _words_of(text, starts, line.number) for line in paragraph.lines}
    places = {number: (start, end) for number, (start, end) in places.items() if start < end}
    shown = unwrapped([line for line in paragraph.lines if line.number in places])
    fresh = {line.number for line in shown}
    runs: list[tuple[int, int]] = []
    for number, (start, end) in places.items():
        runs.append((start if number in fresh else runs.pop()[0], end))
    for start, end in runs:
        for found in _STOP.finditer(text, _matched(_ID_LABEL, text, start), end):
            if found["stop"]:
                yield _labelled(text, start, found.end("stop"), _ID_LABEL, _BOLD_LABEL)
                start = found.end()
        yield _labelled(text, start, end, _ID_LABEL, _BOLD_LABEL)


def _labelled(text: str, start: int, end: int, *labels: re.Pattern[str]) -> Statement:
    after = max(_matched(label, text, start) for label in labels)
    after, last = (after if after < end else start), end
    if text.count("**", after, end) % 2 and text.endswith("**", after, end):
        last -= 2  # the bold began before the id
    return Statement(start, end, (after, last))


def _row(text: str, start: int, end: int) -> Statement:
    """Its words are the cell that says something and cites, or else the longest."""

    def rank(cell: re.Match[str]) -> tuple[bool, int]:
        return bool(CITATION.search(cell[0].strip(), 1)), len(cell[0].strip())

    if not (cell := max(_CELL.finditer(text, start, end), key=rank, default=None)):
        return Statement(start, end, (start, start))
    first = cell.end() - len(cell[0].lstrip())
    return Statement(start, end, (first, first + len(cell[0].strip())))
