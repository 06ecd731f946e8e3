"""Reading and writing workbooks, and writing CSV files that are safe to open in a spreadsheet.

Only the filled cells of a workbook are read, one by one, since a stray one may lie anywhere.
"""

import re
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import date, datetime, time
from io import BytesIO, StringIO
from itertools import product
from pathlib import Path
from typing import IO, Any
from xml.etree.ElementTree import Element, iterparse
from zipfile import ZipFile, is_zipfile

import pandas as pd

from cxrgen.artifacts.atomic import atomic_path
from cxrgen.errors import CxrgenError

MAX_DIGITS = 15  # A spreadsheet rounds a longer number.
_MAX_REPEATS = 1_000_000  # A few bytes of an .ods file can repeat a filled cell endlessly.
_OFFICE, _TABLE, _TEXT, _STYLE = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}"
    for name in ("office", "table", "text", "style")
)
_STRICT = re.compile(rb"http://purl\.oclc\.org/ooxml/(\w+)/")
# A signed number is no formula, nor is the dash that stands for no value.
_FORMULA = re.compile(r"[=@\t\r]|[+-](?![\d.,]*(?:\d[eE][+-]?\d+)?%?\Z)")

Sheet = dict[int, dict[int, Any]]  # By row, from 1, and then by column, from 0.
Cells = Iterable[tuple[int, int, Any]]


def read_sheets(path: Path) -> list[Sheet]:
    """The visible sheets. The content decides the format, since exports are often misnamed."""
    try:
        with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
            if not is_zipfile(file):
                sheets = _xls(file)
            elif "content.xml" in (archive := ZipFile(file)).namelist():
                sheets = _ods(archive.open("content.xml"))
            else:
                is_strict = _STRICT.search(archive.read("_rels/.rels"))
                sheets = _xlsx(_transitional(archive) if is_strict else file)
            return list(map(_filled, sheets))
    except Exception as error:  # The libraries raise errors of any kind for a damaged file.
        cause = getattr(error, "strerror", None) or "it is damaged, locked or of another format"
        raise CxrgenError(
            f"{path} cannot be read as a workbook: {cause}. Save it again as an Excel workbook "
            "(.xlsx), without a password."
        ) from error


def _filled(cells: Cells) -> Sheet:
    sheet: Sheet = {}
    for row, column, cell in cells:
        if not isinstance(cell, str) or cell.strip():
            sheet.setdefault(row, {})[column] = _as_typed(cell)
    return sheet


def _as_typed(cell: object) -> object:
    """A workbook keeps whole numbers as floats, and a day as its midnight."""
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < 10**MAX_DIGITS:
        return int(cell)
    if isinstance(cell, int) and abs(cell) >= 10**MAX_DIGITS:
        return float(cell)  # Its last digits may be lost, which a float shows.
    return cell.date() if isinstance(cell, datetime) and cell.time() == time() else cell


def _transitional(archive: ZipFile) -> IO[bytes]:
    """A copy of a "Strict Open XML" workbook under the usual namespaces, which openpyxl knows."""
    with ZipFile(file := BytesIO(), "w") as copy:
        for name in archive.namelist():
            usual = _STRICT.sub(rb"http://schemas.openxmlformats.org/\1/2006/", archive.read(name))
            copy.writestr(name, usual)
    return file


def _xlsx(file: IO[bytes]) -> Iterator[Cells]:
    from openpyxl import load_workbook
    from openpyxl.utils.escape import unescape

    workbook = load_workbook(file, read_only=True, data_only=True, keep_links=False)
    if not workbook.worksheets:
        raise ValueError("No sheet was found.")
    for sheet in workbook.worksheets:
        if sheet.sheet_state == "visible":
            sheet.reset_dimensions()  # Or else every row is as wide as the widest.
            yield (
                (number, column, unescape(cell.value) if cell.data_type == "s" else cell.value)
                for number, row in enumerate(sheet.iter_rows(), 1)
                for column, cell in enumerate(row)
                if cell.value is not None and cell.data_type != "e"
            )


def _xls(file: IO[bytes]) -> Iterator[Cells]:
    import xlrd

    file.seek(0)
    workbook = xlrd.open_workbook(file_contents=file.read(), ragged_rows=True, logfile=StringIO())
    types: dict[int, Callable[[Any], object]] = {
        xlrd.XL_CELL_TEXT: str,
        xlrd.XL_CELL_NUMBER: float,
        xlrd.XL_CELL_BOOLEAN: bool,
        xlrd.XL_CELL_DATE: lambda days: xlrd.xldate_as_datetime(days, workbook.datemode),
    }
    for sheet in workbook.sheets():
        if not sheet.visibility:
            yield (
                (number, column, types[cell.ctype](cell.value))
                for number, row in enumerate(sheet.get_rows(), 1)
                for column, cell in enumerate(row)
                if cell.ctype in types
            )


def _ods(content: IO[bytes]) -> Iterator[Cells]:
    hidden, cells, number, repeats = set(), list[tuple[int, int, Any]](), 1, 0
    for _, element in iterparse(content):
        if element.tag == f"{_STYLE}style":
            if element.find(f"*[@{_TABLE}display='false']") is not None:
                hidden.add(element.get(f"{_STYLE}name"))
        elif element.tag == f"{_TABLE}table-row":
            column, height = 0, int(element.get(f"{_TABLE}number-rows-repeated", 1))
            for cell in element:
                width = int(cell.get(f"{_TABLE}number-columns-repeated", 1))
                if (value := _ods_value(cell)) != "":
                    repeats += height * width * (height * width > 100)
                    if repeats > _MAX_REPEATS:
                        raise OSError(0, "one value fills over a million of its cells")
                    places = product(range(number, number + height), range(column, column + width))
                    cells += [(*place, value) for place in places]
                column += width
            number += height
            element.clear()
        elif element.tag == f"{_TABLE}table":
            if element.get(f"{_TABLE}style-name") not in hidden:
                yield cells
            cells, number = [], 1


def _ods_value(cell: Element) -> object:
    if (number := cell.get(f"{_OFFICE}value")) is not None:
        return float(number)
    if (flag := cell.get(f"{_OFFICE}boolean-value")) is not None:
        return flag == "true"
    if (day := cell.get(f"{_OFFICE}date-value")) is not None:
        return datetime.fromisoformat(day)
    return "\n".join(map(_ods_text, cell.findall(f"{_TEXT}p")))


def _ods_text(element: Element) -> str:
    spaces = " " * min(int(element.get(f"{_TEXT}c", 1)), 100)
    marks = {f"{_TEXT}s": spaces, f"{_TEXT}tab": "\t", f"{_TEXT}line-break": "\n"}
    inner = "".join(_ods_text(child) + (child.tail or "") for child in element)
    return marks.get(element.tag, (element.text or "") + inner)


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

    stream = BytesIO()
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
