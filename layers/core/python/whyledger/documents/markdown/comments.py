"""Cuts private comments out of a text before it is parsed, so that nothing can publish them.

A comment may begin anywhere outside code and run over any blocks. CommonMark would show one that
begins in a paragraph and ends in the next, or that has a bar in it and stands in a table.
"""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import accumulate

from whyledger.documents.markdown.dialect import Notes, block_tokens
from whyledger.documents.markdown.source import Source, blanked
from whyledger.errors import Invalid

_OPENER = (
    r"(?P<html><!--)"
    r"|(?P<dashed><!-?[–—])"  # as an editor's autocorrection leaves it
    r"|%%\w{0,40}(?:_|[a-z][A-Z])\w{1,40}%%"  # a mail template's field, which is text
    r"|(?P<obsidian>(?<![\d%])%%(?!%))"
    r"|(?P<mdx>\{/\*)|(?P<critic>\{>>)"
    r"|(?P<definition>\[//\]:|\[(?!\^)[^\[\]\n]{1,999}\]: ?(?:#|<>)(?=[ \t]*(?:[(\"']|$)))"
)
_ANY_OPENER = re.compile(_OPENER, re.MULTILINE)
_NEXT = re.compile(rf"\\.|(?P<ticks>`+)|{_OPENER}", re.MULTILINE)
_CLOSERS = {
    "html": r"--!?>",
    "dashed": r"(?:--|[–—])>",
    "obsidian": r"%%",
    "mdx": r"\*/\}",
    "critic": r"<<\}",
}
_BAR = r"(?<!\\)\|"
_MARKERS = re.compile(r"[\s>]*+(?:(?:[-*+]|\d{1,9}[.)]|#{1,6}|\[[ xX]\])(?:\s[\s>]*+|$))*+")
_NEEDS_NO_SPACE = re.compile(r"[\s.,;:!?)\]]|$")
_CLOSES_EMPHASIS = re.compile(r"[*_~]{1,3}(?![\w*~])")
_IN_LIST_OR_QUOTE = re.compile(r"[\s>]|[-*+]\s|\d{1,9}[.)]\s")
_UNDERLINE = re.compile(r"\s*(?:-+|=+)\s*$")
_MOST_PASSES = 10


def without_comments(source: Source, warnings: list[str]) -> Source:
    """A comment can change which of the later lines are code, so look again until none is left."""
    for _ in range(_MOST_PASSES):
        text = "\n".join(source.lines)
        if not _ANY_OPENER.search(text):
            return source
        finder = _Finder(source, text, warnings)
        if not (comments := list(finder.comments())):
            return source
        line = finder.number(comments[-1][0])
        source = _cut(source, text, comments)
    raise Invalid(
        f"Line {line}: too many comments end inside a code block. Close each block in its comment.",
        line=line,
    )


def comment_places(lines: Sequence[str]) -> list[tuple[int, int]]:
    """Where the comments begin and end in these lines, joined by line feeds."""
    text = "\n".join(lines)
    places: list[tuple[int, int]] = []
    for _ in range(_MOST_PASSES):
        if not _ANY_OPENER.search(text):
            break
        source = Source(text.split("\n"), range(1, len(lines) + 1))
        if not (found := list(_Finder(source, text, []).comments())):
            break
        places += found
        text = blanked(text, found)
    return sorted(places)


class _Finder:
    """Finds comments by their offsets in the text."""

    def __init__(self, source: Source, text: str, warnings: list[str]) -> None:
        self._source, self._text, self._warnings = source, text, warnings
        self._starts = [0, *accumulate(len(line) + 1 for line in source.lines)]
        self._found: dict[str, list[tuple[int, int]]] = {}
        self._code: set[int] = set()
        self._rows: set[int] = set()
        self._block_ends = [start - 1 for start in self._starts[1:]]  # for each line
        for token in block_tokens(source.lines, {"notes": Notes(source.numbers)}):
            first, end = token.map or (0, 0)
            if token.type in ("fence", "code_block"):
                self._code.update(range(first + (token.type == "fence"), end))
            elif token.type == "tr_open":
                self._rows.update(range(first, end))
            elif token.type == "inline":
                self._block_ends[first:end] = [self._starts[end] - 1] * (end - first)

    def number(self, offset: int) -> int:
        return self._source.numbers[self._line(offset)]

    def comments(self) -> Iterator[tuple[int, int]]:
        position = 0
        paired: set[int] = set()
        while found := _NEXT.search(self._text, position):
            line, position = self._line(found.start()), found.end()
            if line in self._code:
                position = self._starts[line + 1]
            elif found["ticks"]:
                if found.start() not in paired and (closer := self._closing_ticks(found, line)):
                    paired.add(closer)
                    # A bar may end the cell inside what looks like code.
                    if line not in self._rows or closer < self._next(_BAR, position)[0]:
                        position = closer + len(found["ticks"])
            elif found.lastgroup and (end := self._end(found, found.lastgroup, line)):
                yield found.start(), end
                position, last = end, self._line(end)
                if {last, last + 1} <= self._code:
                    return  # The comment holds half of a code block, so the rest was misread.

    def _line(self, offset: int) -> int:
        return bisect_right(self._starts, offset) - 1

    def _next(self, pattern: str, offset: int) -> tuple[int, int]:
        """The next match, or a place past the end. The text is searched once for each pattern."""
        if pattern not in self._found:
            spans = [found.span() for found in re.finditer(pattern, self._text)]
            self._found[pattern] = [*spans, (len(self._text) + 1, len(self._text) + 1)]
        return self._found[pattern][bisect_left(self._found[pattern], (offset, 0))]

    @cached_property
    def _ticks(self) -> dict[int, list[int]]:
        by_length = defaultdict(list)
        for found in re.finditer("`+", self._text):
            by_length[len(found[0])].append(found.start())
        return by_length

    def _closing_ticks(self, opener: re.Match[str], line: int) -> int | None:
        starts = self._ticks[len(opener[0])]
        index = bisect_left(starts, opener.end())
        closes = index < len(starts) and starts[index] < self._block_ends[line]
        return starts[index] if closes else None

    @cached_property
    def _balanced(self) -> dict[int, int]:
        """People comment out a section that has comments in it, and mean all of it."""
        ends, opened = {}, []
        for found in re.finditer(rf"<!(?=--)|{_CLOSERS['html']}", self._text):
            if found[0] == "<!":
                opened.append(found.start())
            elif opened:
                ends[opened.pop()] = found.end()
        return ends

    def _end(self, opener: re.Match[str], kind: str, line: int) -> int | None:
        """Where a comment ends, or None if this is not one."""
        text, start = self._text, opener.start()
        block_end, line_end = self._block_ends[line], self._starts[line + 1] - 1
        leads = bool(_MARKERS.fullmatch(text, self._starts[line], start))
        if kind == "definition":
            end = self._next(r"""(?m)[)"'][ \t]*$""", start)[1]
            runs_on = end <= block_end and re.search(r"""[("']""", text[opener.end() : line_end])
            return (end if runs_on else line_end) if leads else None
        end = self._next(_CLOSERS[kind], start + 2)[1]
        if kind not in ("html", "dashed"):
            # These signs have other uses, so they must pair up, and the author is told.
            if end > (len(text) if leads else block_end):
                return None
            return self._reported(start, end, f"text after {opener[0]} is taken for a comment")
        if end > len(text):
            end = len(text) if leads else block_end
            if line in self._rows:
                end = min(line_end, self._next(_BAR, start)[0])
            return self._reported(start, end, "a comment is never closed with -->")
        if self._next("<!--", opener.end())[0] < end:
            end = self._balanced.get(start, end)
            return self._reported(start, end, "a comment has another comment in it")
        if end > block_end and not (
            leads and text[end : end + 80].partition("\n")[0].strip() == ""
        ):
            return self._reported(start, end, "a comment runs on past its paragraph")
        return end

    def _reported(self, start: int, end: int, what: str) -> int:
        self._warnings.append(
            f"Line {self.number(start)}: {what}. It is not published, up to line "
            f"{self.number(end - 1)}."
        )
        return end


def _cut(source: Source, text: str, comments: list[tuple[int, int]]) -> Source:
    """What follows a comment joins the line on which it began."""
    lines: list[list[str]] = [[]]  # for each, the parts between its comments
    numbers = [source.numbers[0]]
    index = position = 0
    for start, end in [*comments, (len(text), len(text))]:
        first, *others = text[position:start].split("\n")
        if first.strip() and len(lines[-1]) == 1 and not lines[-1][0].strip():
            numbers[-1] = source.numbers[index]
        lines[-1].append(first)
        lines += [[other] for other in others]
        numbers += source.numbers[index + 1 : index + 1 + len(others)]
        index, position = index + text.count("\n", position, end), end
    kept: list[str] = []
    kept_numbers: list[int] = []
    for parts, number, below in zip(lines, numbers, [*lines[1:], [""]], strict=True):
        line = _closed_up(parts)
        if len(parts) == 1 or _is_needed(line, kept[-1] if kept else "", below[0]):
            kept.append(line)
            kept_numbers.append(number)
    return Source(kept, kept_numbers)


def _closed_up(parts: list[str]) -> str:
    line, *others = parts
    for part in others:
        if _MARKERS.fullmatch(line):
            line += part.lstrip() if line[-1:] in " \t" else part
        elif _NEEDS_NO_SPACE.match(part) or _CLOSES_EMPHASIS.match(part):
            line = line.rstrip() + part
        else:
            line += part
    return line


def _is_needed(line: str, above: str, below: str) -> bool:
    """Whether a line still has a use once its comments are gone."""
    if not line:  # It keeps the next line out of the list above, or a rule from underlining.
        return bool(_IN_LIST_OR_QUOTE.match(above) or _UNDERLINE.match(below))
    if not _MARKERS.fullmatch(line):
        return True
    has_subitems = len(below) - len(below.lstrip()) > len(line) - len(line.lstrip())
    return has_subitems and bool(line.strip(" \t>#"))
