"""The sheets of an xlsx file, as they show."""

import io
from datetime import datetime, time

import openpyxl
from openpyxl.cell.cell import Cell, MergedCell
from openpyxl.worksheet.worksheet import Worksheet

from whyledger.errors import TooLarge
from whyledger.sources.readers import tables
from whyledger.sources.readers.tables import Sheet

_MOST_CELLS = 2_000_000


def sheets_of(content: bytes) -> tuple[list[Sheet], tuple[str, ...]]:
    """The sheets that hold anything, and warnings. A row that a filter hides still counts."""
    sheets, hidden = [], []
    for page in openpyxl.load_workbook(io.BytesIO(content), data_only=True).worksheets:
        if page.sheet_state != "visible":
            hidden.append(f"the sheet “{page.title}”")
            continue
        if page.max_row * page.max_column > _MOST_CELLS:
            raise TooLarge(
                f"The sheet “{page.title}” reaches to {page.dimensions.partition(':')[2]}, "
                f"over {_MOST_CELLS:,} cells; delete the rows and columns that it does not use."
            )
        rows = _rows(page)
        for letter, columns in page.column_dimensions.items():
            if columns.hidden and columns.min and columns.min <= page.max_column:
                hidden.append(f"column {letter} of “{page.title}”")
                for row in rows:
                    span = slice(columns.min - 1, columns.max)
                    row[span] = [""] * len(row[span])
        if sheet := tables.sheet_of(rows, page.title):
            sheets.append(sheet)
    return sheets, (f"What is hidden was left out: {', '.join(hidden)}.",) if hidden else ()


def _rows(page: Worksheet) -> list[list[str]]:
    rows = [[_shown(cell) for cell in row] for row in page.iter_rows(min_row=1, min_col=1)]
    for merged in page.merged_cells.ranges:
        for row in rows[merged.min_row : merged.max_row]:
            row[merged.min_col - 1] = rows[merged.min_row - 1][merged.min_col - 1]
    return rows


def _shown(cell: Cell | MergedCell) -> str:
    value = cell.value
    if isinstance(value, datetime) and value.time() == time():
        text = str(value.date())
    elif isinstance(value, int | float) and "%" in cell.number_format:
        text = f"{value * 100:.10g}%"
    elif isinstance(value, float):
        text = f"{value:.15g}"
    else:
        text = "" if value is None else str(value).replace("_x000D_", "").strip()
    return f"~~{text}~~" if text and cell.font.strike else text
