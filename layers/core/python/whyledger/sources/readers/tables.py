"""Rows of cells: found in CSV or pasted text, and written as Markdown."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Literal, cast

from whyledger import limits
from whyledger.documents.backlog import labels, sentences
from whyledger.documents.prose import as_line, escaped
from whyledger.errors import Invalid
from whyledger.sources.labelled.labels import label_of
from whyledger.sources.reading import require_few_turns

Column = labels.Field | Literal["type", "number", "parent", "parent_title", "speaker", "said", "at"]

_TOP_ROWS = 20
_CUSTOM_FIELD = re.compile(r"custom field \((.+)\)", re.IGNORECASE)
_COLUMNS: dict[Column, str] = {
    "type": r"(?:issue|(?:work )?item|work|story|ticket)? ?type",
    "number": r"(?:issue|work item) id",
    "id": r"(?:work item|ticket|task|item) (?:key|id)|ticket",
    "title": r"(?:task|item|feature|issue|card|ticket) (?:name|title|summary)|title \d",
    "story": r"(?:task|item|feature|issue|card|ticket) description",
    "parent": r"parent(?: id| key| issue| link| task)?",
    "parent_title": r"parent summary|epic link summary",
    "speaker": r"speaker(?: name)?",
    "said": r"text|transcript|sentence|utterance|dialog(?:ue)?",
    "at": r"start(?: ?time)?|timestamp|time",
}
_COLUMN = re.compile("|".join(f"(?P<{k}>{v})" for k, v in _COLUMNS.items()), re.IGNORECASE)
_WORK = re.compile(r"feature|task|(?:work |backlog )?item|requirement", re.IGNORECASE)
_EXCEL_SEPARATOR = re.compile(r"\Asep=.\r?\n")
KEY = re.compile(r"[A-Za-z][A-Za-z0-9]{0,9}-\d{1,6}")
_VALUE = re.compile(rf"{KEY.pattern}|\d{{1,3}}(?:[.,]\d+)?")  # which no header has
_STRUCK = re.compile(r"~~(.+)~~", re.DOTALL)

csv.field_size_limit(limits.FILE_BYTES)


@dataclass(frozen=True)
class Sheet:
    name: str
    above: list[str]
    """The lines over the header, such as a title."""
    header: list[str]
    rows: list[list[str]]

    @property
    def columns(self) -> list[Column | None]:
        columns = [column_called(name) for name in self.header]
        work = [index for index, name in enumerate(self.header) if _WORK.fullmatch(name)]
        if work and "title" not in columns:
            columns[work[-1]] = "title"
        return columns


def column_called(name: str) -> Column | None:
    name = name.replace("_", " ").strip(" :*")
    if found := _COLUMN.fullmatch(name):
        return cast(Column, found.lastgroup)
    label = labels.field("ID" if name == "#" else name.partition(" / ")[0])
    return label[0] if label and not label[1] else None


def sheet_in(text: str, *, declared: bool) -> Sheet | None:
    """The table that a text is, if it is one. `declared` says that its name ends as a table's."""
    text = _EXCEL_SEPARATOR.sub("", text.removeprefix("\ufeff"))

    def rows(delimiter: str, part: str, strict: bool = False) -> Iterator[list[str]]:
        lines = io.StringIO(part, newline="")
        return csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)

    tops = {each: sheet_of(list(islice(rows(each, text[:200_000]), 200)), "") for each in "\t;,"}
    delimiter, top = max(tops.items(), key=lambda each: _score(each[1].header) if each[1] else ())
    if not top or not (declared or _is_pasted(top, delimiter)):
        return None
    if text.count('"') % 2 and _ends_in_quotes(rows(delimiter, text, strict=True)):
        raise Invalid("This table is damaged: a quotation mark opens a cell that never closes.")
    found: list[list[str]] = []
    for row in filter(any, rows(delimiter, text)):
        found.append(row)
        require_few_turns(len(found) - _TOP_ROWS)
    return sheet_of(found, "")


def _ends_in_quotes(rows: Iterator[list[str]]) -> bool:
    try:
        list(rows)
    except csv.Error as error:
        return "end of data" in str(error)
    return False


def _is_pasted(top: Sheet, delimiter: str) -> bool:
    """Prose has commas and transcripts have tabs, so the header has to read as one."""
    known, filled = _score(top.header)
    is_header = filled > 1 and not any(re.search(r":$|\d:\d\d|^[-*•]$", n) for n in top.header)
    full = sum(sum(map(bool, row)) > 1 for row in top.rows)
    is_even = bool(top.rows) and (known > 2 or full >= 0.7 * len(top.rows)) and len(top.above) <= 3
    return is_header and is_even and known >= (1 if delimiter == "\t" else max(2, filled // 3))


def _score(row: list[str]) -> tuple[int, int]:
    """How many different columns a row would name as a header, and how many cells it fills."""
    if any(_VALUE.fullmatch(cell) for cell in row):
        return 0, sum(map(bool, row))
    known = {column_called(_header_name(cell)) for cell in row if 0 < len(cell) < 80}
    of_a_log = {label_of(cell) for cell in row} & {"decision", "reason"}
    return len(known - {None}) + len(of_a_log), sum(map(bool, row))


def sheet_of(rows: list[list[str]], name: str) -> Sheet | None:
    """Finds the header under any title, and drops what is empty."""
    width = max(map(len, rows), default=0)
    rows = [
        [limits.without_controls(cell, "").strip() for cell in row] + [""] * (width - len(row))
        for row in rows
    ]
    rows = [row for row in rows if re.search(r"\w", "".join(row))]
    if not rows:
        return None
    used = [index for index in range(width) if any(row[index] for row in rows)]
    rows = [[row[index] for index in used] for row in rows]
    if any(map(sentences.is_sentence, rows[0])) and len(used) > 1:
        return Sheet(name, [], _header_for(rows), rows)
    scores = [_score(row) for row in rows[:_TOP_ROWS]]
    most_known, widest = max(scores)[0], max(filled for _, filled in scores)
    at = next(
        index
        for index, (known, filled) in enumerate(scores)
        if (known == most_known if most_known > 1 else filled * 2 > widest)
    )
    return Sheet(
        name,
        above=[" ".join(" ".join(row).split()) for row in rows[:at]],
        header=[_header_name(cell) for cell in rows[at]],
        rows=[row for row in rows[at + 1 :] if row != rows[at]],
    )


def _header_name(cell: str) -> str:
    return " ".join(_CUSTOM_FIELD.sub(r"\1", unicodedata.normalize("NFKC", cell)).split())


def _header_for(rows: list[list[str]]) -> list[str]:
    """Stories that were copied without their header show by their cells what each column is."""
    header: list[str] = []
    for number, column in enumerate(zip(*rows, strict=True), 1):
        cells = [cell for cell in column if cell]
        if any(map(sentences.is_sentence, cells[:20])):
            name = "User story"
        elif all(map(KEY.fullmatch, cells)):
            name = "ID"
        elif all(map(_VALUE.fullmatch, cells)):
            name = "Points" if header else "ID"
        elif "User story" not in header and len(set(cells)) == len(rows):
            name = "Title"
        else:
            name = f"Column {number}"
        header.append(f"Column {number}" if name in header else name)
    return header


def unstruck(cell: str) -> tuple[str, bool]:
    found = _STRUCK.fullmatch(cell)
    return (found[1], True) if found else (cell, False)


def inline(cell: str) -> str:
    """A cell's words as one line of Markdown."""
    text, struck = unstruck(cell)
    shown = escaped(" ".join(text.split()))
    return f"~~{shown}~~" if struck else shown


def markdown_of(sheet: Sheet) -> str:
    parts = [f"## {inline(sheet.name)}"] if sheet.name else []
    parts += [as_line(inline(line)) for line in sheet.above]
    cells = [[_lines(cell) for cell in row] for row in (sheet.header, *sheet.rows)]
    return "\n\n".join([*parts, pipe_table(cells)])


def _lines(cell: str) -> str:
    return inline(cell) if unstruck(cell)[1] else "\n".join(map(inline, cell.splitlines()))


def pipe_table(rows: list[list[str]]) -> str:
    """Cells of Markdown as a table, under the first row."""
    width = max(map(len, rows))

    def line(row: list[str]) -> str:
        cells = ("<br>".join(filter(None, map(str.strip, cell.split("\n")))) for cell in row)
        barred = (re.sub(r"(?<!\\)\|", r"\|", cell) for cell in cells)
        return f"| {' | '.join([*barred, *[''] * (width - len(row))])} |"

    return "\n".join([line(rows[0]), "|" + "---|" * width, *map(line, rows[1:])])
