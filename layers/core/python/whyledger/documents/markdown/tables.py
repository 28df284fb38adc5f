"""The parser's rule for tables, as people type them and as editors export them."""

import re

from markdown_it.rules_block import StateBlock, table
from markdown_it.rules_block.table import escapedSplit, getLine
from markdown_it.token import Token

from whyledger.errors import Invalid

# The parser fills short rows with empty cells, so a small text can ask for millions of them.
MAX_FILLED_CELLS = 20_000

_MOST_LINES_IN_A_ROW = 30
_DELIMITER_ROW = re.compile(r"[|:\s]*-[-|:\s]*")


def lenient_table(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """GFM's table, which may also follow a list item directly or have blank lines in it."""
    if "|" not in getLine(state, start):
        return False
    if silent:
        indent = state.blkIndent
        state.blkIndent = max(0, min(indent, state.sCount[start]))
        found = table(state, start, end, True)
        state.blkIndent = indent
        return found
    first = len(state.tokens)
    if not _spaced_table(state, start, end):
        if not table(state, start, end, True):
            return False
        table(state, start, _last_row(state, start, end) + 1, False)
    _mend_rows(state, state.tokens[first:])
    return True


def _last_row(state: StateBlock, start: int, end: int) -> int:
    """GFM would make a row of the text that directly follows a table."""
    line = start + 1
    while line + 1 < end and "|" in getLine(state, line + 1):
        line += 1
    return line


def _spaced_table(state: StateBlock, start: int, end: int) -> bool:
    """A table with blank lines between its rows, or with rows of several lines."""
    rows: list[range] = []
    line = start
    while line < end and getLine(state, line).startswith("|") and not state.is_code_block(line):
        delimiter = bool(_DELIMITER_ROW.fullmatch(getLine(state, line)))
        if state.sCount[line] < state.blkIndent or (len(rows) == 1 and not delimiter):
            break
        if delimiter and len(rows) > 2 and state.isEmpty(rows[-1].start - 1):
            rows.pop()  # the header of the next table
            break
        if delimiter and len(rows) != 1:
            break
        rows.append(_row_lines(state, start, line, end) if len(rows) > 1 else range(line, line + 1))
        line = state.skipEmptyLines(rows[-1].stop)
    if len(rows) < 2 or rows[-1].stop - start == len(rows):
        return False
    tokens: list[Token] = []
    packed = StateBlock("\n".join(_text(state, row) for row in rows), state.md, {}, tokens)
    if not table(packed, 0, len(rows), False):
        return False
    for token in tokens:
        if token.map:
            token.map = [rows[token.map[0]].start, rows[token.map[1] - 1].stop]
    state.tokens.extend(tokens)
    state.line = rows[packed.line - 1].stop
    return True


def _row_lines(state: StateBlock, header: int, first: int, end: int) -> range:
    """Notion exports a cell's line breaks as they are, so its row closes on a later line."""
    if not getLine(state, first).rstrip().endswith("|"):
        for last in range(first + 1, min(first + _MOST_LINES_IN_A_ROW, end)):
            line = getLine(state, last).rstrip()
            if line.startswith("|"):
                break
            if line.endswith("|"):
                lines = range(first, last + 1)
                cells = len(escapedSplit(_text(state, lines)))
                if cells == len(escapedSplit(getLine(state, header))):
                    return lines
                break
    return range(first, first + 1)


def _text(state: StateBlock, row: range) -> str:
    return "<br>".join(getLine(state, line) for line in row)


def _mend_rows(state: StateBlock, tokens: list[Token]) -> None:
    """GFM drops the cells that a row has beyond its header's; keep them in its last cell."""
    notes = state.env["notes"]
    cells: list[Token] = []
    for token in tokens:
        if token.type == "inline":
            cells.append(token)
        elif token.type == "tr_close" and cells[0].map:
            line = notes.numbers[cells[0].map[0]]
            typed = escapedSplit(_text(state, range(*cells[0].map)).strip().removeprefix("|"))
            if "".join(typed[len(cells) :]).strip():
                cells[-1].content = "|".join(typed[len(cells) - 1 :]).strip("| \t")
                notes.warnings.append(
                    f"Line {line}: the row has more cells than the header, so the last ones "
                    "were joined. Write \\| for a bar inside a cell."
                )
            notes.filled_cells += max(0, len(cells) - len(typed))
            if notes.filled_cells > MAX_FILLED_CELLS:
                raise Invalid(
                    f"Line {line}: table rows lack more than {MAX_FILLED_CELLS:,} cells. "
                    "Give each row as many cells as its header.",
                    line=line,
                )
            cells = []
