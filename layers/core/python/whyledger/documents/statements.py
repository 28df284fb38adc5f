"""The sentences, headings and table rows of a text, each with its place in that text."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import Literal

from whyledger import references
from whyledger.documents.markdown import tree
from whyledger.documents.markdown.parse import parse
from whyledger.documents.prose import CITATION, lines_of

_HIDDEN = re.compile(r"\\.|(?<!`)(?P<ticks>`+)(?!`)[^\r\n]+?(?<!`)(?P=ticks)(?!`)|<!--", re.DOTALL)
_OPENING = re.compile(r"[\ufeff \t>]*(?:(?:[-*+]|\d{1,9}[.)])[ \t]+[> \t]*)*")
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
_FULL_LINE = 60  # characters; an editor, not the author, breaks a sentence after so many


@dataclass(frozen=True, slots=True)
class Statement:
    """A sentence, a heading or a table row. Places are offsets into the text."""

    start: int
    end: int
    words: tuple[int, int]
    """The part that new words would replace: without a leading id or label, or one cell."""


@dataclass(frozen=True, slots=True)
class Passage:
    """A paragraph, a heading or a table."""

    kind: Literal["paragraph", "heading", "table"]
    start: int
    end: int
    """Of its last line, before the line ending."""
    margin: str
    """What a further line needs in front to stay in the same list item or quote."""
    statements: tuple[Statement, ...]


def blanked(text: str, places: Sequence[tuple[int, int]]) -> str:
    """The text with spaces in these places, so that every offset and line stays the same."""
    parts, at = [], 0
    for start, end in places:
        parts += [text[at:start], re.sub(r"[^\r\n]", " ", text[start:end])]
        at = end
    return "".join(parts) + text[at:]


def without_code(content: str) -> str:
    """The text with its code and its HTML comments blanked."""
    starts = _line_starts(content)
    code = (each for each in _leaves(parse(content).blocks) if isinstance(each, tree.Code))
    last = len(starts) - 1
    text = blanked(content, [(starts[c.line - 1], starts[min(c.last_line, last)]) for c in code])
    places, at, last_close = [], 0, text.rfind("-->")
    while found := _HIDDEN.search(text, at):
        at = found.end()
        if found[0] == "<!--" and at <= last_close:
            at = text.index("-->", at) + 3
        if found["ticks"] or at > found.end():
            places.append((found.start(), at))
    return blanked(text, places)


def passages(content: str, skipped: Sequence[tuple[int, int]] = ()) -> list[Passage]:
    """In reading order. What stands in a `skipped` place is part of no statement."""
    starts, text = _line_starts(content), blanked(content, skipped)
    found = []
    for block in _leaves(parse(content).blocks):
        if isinstance(block, tree.Table):
            numbers = [row.line for row in block.rows]
        elif isinstance(block, tree.Paragraph | tree.Heading) and block.lines:
            numbers = list(range(block.line, block.lines[-1].number + 1))
        else:
            continue
        lines = [_words_of(text, starts[n - 1], starts[n]) for n in numbers]
        lines = [(start, end) for start, end in lines if start < end]
        first, last = starts[numbers[0] - 1], numbers[-1]
        opening = _matched(_OPENING, content, first)
        kind: Literal["paragraph", "heading", "table"] = "paragraph"
        if isinstance(block, tree.Table):
            kind, statements = "table", [_row(text, *line) for line in lines]
            last = max(last, block.line + 1)
        elif isinstance(block, tree.Heading):
            kind, statements = "heading", [_labelled(text, *line, _ID_LABEL) for line in lines]
            last += not content.startswith("#", opening)  # its underline
        else:
            statements = list(_sentences(text, lines))
        end = first + len(content[first : starts[min(last, len(starts) - 1)]].rstrip("\r\n"))
        margin = re.sub(r"[^>\t]", " ", content[first:opening].lstrip("\ufeff"))
        found.append(Passage(kind, first, end, margin, tuple(statements)))
    return found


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


def _words_of(text: str, start: int, end: int) -> tuple[int, int]:
    start = _matched(_MARKER, text, _matched(_OPENING, text, start))
    return start, start + len(text[start:end].rstrip())


def _sentences(text: str, lines: list[tuple[int, int]]) -> Iterator[Statement]:
    runs = lines[:1]
    for (before_start, before_end), (start, end) in pairwise(lines):
        full = before_end - before_start >= _FULL_LINE and text[before_end - 1] not in ":)"
        labelled = _ID_LABEL.match(text, start) or _BOLD_LABEL.match(text, start)
        if not labelled and (full or text[start].islower() or text[start] == "("):
            start = runs.pop()[0]
        runs.append((start, end))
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
