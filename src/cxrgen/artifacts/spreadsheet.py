"""CSV files that are safe to open in a spreadsheet."""

import re
from pathlib import Path

import pandas as pd

from cxrgen.artifacts.atomic import atomic_path

# A signed number is no formula, nor is the dash that stands for no value.
_FORMULA = re.compile(r"[=@\t\r]|[+-](?![\d.,]*(?:\d[eE][+-]?\d+)?%?\Z)")


def write_csv(frame: pd.DataFrame, path: Path) -> None:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    safe = frame.apply(
        lambda column: column if pd.api.types.is_numeric_dtype(column) else column.map(_as_text)
    )
    with atomic_path(path) as draft:
        safe.rename(columns=_as_text).to_csv(draft, index=False)


def _as_text(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell
