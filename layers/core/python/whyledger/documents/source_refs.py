"""Where a text may be citing a source, as in `(S-3)`, and what it says there."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from whyledger import references
from whyledger.documents import quotations
from whyledger.documents.prose import REF, SOURCE_REF, lines_of
from whyledger.documents.statements import without_code

_ANY = re.compile(rf"(?<![\w/=#-]){SOURCE_REF}(?![\w-]|\.\d)")
_EITHER = f"(?:{REF}|{SOURCE_REF})"
_LISTED = rf"{_EITHER}(?:(?:[,;]| and| &) ?{_EITHER})*"
_LEAD = r"(?i:see(?: also)?|per|from|in|according to|sources?:)"
_GROUP = re.compile(
    rf"(?<!\])\((?:{_LEAD} )?{_LISTED}\)|\[{_LISTED}\](?!\()|(?P<led>\b{_LEAD} {_LISTED})"
)
_CLOSES = re.compile(r"[*_]*(?:[.,;:!?]|\s*(?:$|[|(\[])|\s+[A-Z“\"])")
_STOP = re.compile(r"[.!?。][”\"]?\s+(?=[^a-z(\[—])")
_IN_MARKS = re.compile(r"“[^“”]*”")
_DECISION_ROW = re.compile(rf"[\s>]*\| *\*\*{REF}\*\* *\|")
_OPENS_BLOCK = re.compile(r"\s*(?:[-*+>|#]|\d+[.)])")


@dataclass(frozen=True)
class SourceRef:
    line: int
    place: int
    """Where it begins in its line."""
    number: int
    statement: str
    """The Markdown that it stands after."""
    is_plain: bool
    """It is in brackets that close a statement, which is how writers cite."""


def find(content: str) -> list[SourceRef]:
    """Only those in brackets, or after a word like "see". Any other S-3 is the name of a thing."""
    if not _ANY.search(content):
        return []
    lines = [line.rstrip("\r\n") for line in lines_of(without_code(content))]
    return [each for at, line in enumerate(lines) if _ANY.search(line) for each in _in(lines, at)]


def numbers_in(content: str) -> set[int]:
    """Of all that looks like a source's reference, however it is used."""
    return {number for found in _ANY.findall(content) for number in references.numbers("S", found)}


def lists_a_decision(line: str) -> bool:
    """A row of the table of decisions. Its source is where that was decided, and no evidence."""
    return bool(_DECISION_ROW.match(line))


def replaced(content: str, places: Iterable[tuple[int, int, str]]) -> str:
    """The text with other words for the reference at each line and place."""
    lines = lines_of(content)
    for number, place, new in sorted(places, reverse=True):
        line = lines[number - 1]
        if found := _ANY.match(line, place):
            lines[number - 1] = line[:place] + new + line[found.end() :]
    return "".join(lines)


def removed(content: str, places: Iterable[tuple[int, int]]) -> str:
    """The text less these references, and less any brackets that held nothing else."""
    gone = "\0"
    marked = replaced(content, ((line, place, gone) for line, place in places))
    marked = re.sub(rf"(?:[,;]| and| &) ?{gone}", "", marked)
    marked = re.sub(rf"{gone}(?:[,;]| and| &) ?(?={_EITHER})", "", marked)
    return re.sub(rf" ?[(\[](?:{_LEAD} )?{gone}[)\]]", "", marked).replace(gone, "a source")


def _in(lines: list[str], at: int) -> Iterator[SourceRef]:
    line = lines[at]
    quoted = [found.span() for found in _IN_MARKS.finditer(line)]
    if quotations.is_one(line):
        quoted = [(0, line.rindex(" ("))]
    for group in _GROUP.finditer(line):
        if any(start <= group.start() < end for start, end in quoted):
            continue
        is_plain = not group["led"] and bool(_CLOSES.match(line, group.end()))
        statement = statement_at(lines, at + 1, group.start())
        for found in _ANY.finditer(line, *group.span()):
            number = references.numbers("S", found[0])[0]
            yield SourceRef(at + 1, found.start(), number, statement, is_plain)


def statement_at(lines: list[str], line: int, place: int) -> str:
    """The sentence, quotation or table row that holds this place, even if it is wrapped."""
    text = lines[line - 1].rstrip()
    if quotations.is_one(text) or text.lstrip().startswith("|"):
        return text.strip()
    if line > 1 and not _OPENS_BLOCK.match(text) and not lines[line - 2].startswith("#"):
        above = lines[line - 2].rstrip()
        text, place = f"{above} {text}", place + len(above) + 1
    inside = [found.span() for found in _IN_MARKS.finditer(text)]
    stops = [
        found.end()
        for found in _STOP.finditer(text)
        if not any(start < found.end() < end for start, end in inside)
    ]
    start = max((each for each in stops if each <= place), default=0)
    return text[start : min((each for each in stops if each > place), default=len(text))].strip()
