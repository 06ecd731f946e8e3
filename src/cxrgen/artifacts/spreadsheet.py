"""Writing workbooks, and CSV files that are safe to open in a spreadsheet."""

import io
import re
from collections.abc import Sequence
from datetime import date, time
from pathlib import Path
from typing import Any

import pandas as pd

from cxrgen.artifacts.atomic import atomic_path
from cxrgen.artifacts.workbooks import MAX_DIGITS
from cxrgen.errors import CxrgenError

# A signed number is no formula, nor is the dash that stands for no value.
_FORMULA = re.compile(r"[=@\t\r]|[+-](?![\d.,]*(?:\d[eE][+-]?\d+)?%?\Z)")


def write_csv(frame: pd.DataFrame, path: Path, delimiter: str = ",") -> None:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    safe = frame.apply(
        lambda column: column if pd.api.types.is_numeric_dtype(column) else _as_texts(column)
    )
    with atomic_path(path) as draft:
        safe.rename(columns=_as_text).to_csv(draft, sep=delimiter, index=False)


def write_xlsx(rows: Sequence[Sequence[Any]], path: Path) -> None:
    """Text is stored as text, so it needs no apostrophe. None leaves a cell empty."""
    from xlsxwriter import Workbook

    stream = io.BytesIO()
    with Workbook(stream, {"in_memory": True}) as workbook:
        sheet = workbook.add_worksheet()
        for row, cells in enumerate(rows):
            for column, cell in enumerate(cells):
                if cell is None or cell == "":
                    continue
                if isinstance(cell, bool):
                    status = sheet.write_boolean(row, column, cell)
                elif isinstance(cell, int | float) and abs(cell) < 10**MAX_DIGITS:
                    status = sheet.write_number(row, column, cell)
                else:
                    text = cell.isoformat() if isinstance(cell, date | time) else str(cell)
                    status = sheet.write_string(row, column, text)
                if status:  # XlsxWriter would cut the text, or drop the row.
                    raise CxrgenError(
                        f"{path.name}: row {row + 1} does not fit a spreadsheet, which holds "
                        "1,048,576 rows and 32,767 characters a cell. Write .csv or .parquet."
                    )
    with atomic_path(path) as draft:
        draft.write_bytes(stream.getvalue())


def _as_texts(column: "pd.Series[Any]") -> "pd.Series[Any]":
    """This avoids `Series.map`, which turns whole numbers into floats if a cell is empty."""
    return pd.Series([_as_text(cell) for cell in column], column.index, dtype=object)


def _as_text(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell
