"""A table's cost follows what is written in it, and not how far apart that lies."""

import json
from datetime import date
from pathlib import Path
from zipfile import ZipFile

import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

from cxrgen.artifacts.spreadsheet import read_sheets, write_xlsx
from cxrgen.artifacts.table_formats import read_headerless, read_numbered
from cxrgen.artifacts.table_header import Columns
from cxrgen.artifacts.user_tables import row_numbers
from cxrgen.errors import CxrgenError

ROW = {"id": 7, "report": "Two  spaces.\nNo edema.", "day": date(2020, 1, 2), "done": True}
LAST_ROW, LAST_COLUMN = 1_048_576, 16_383
SPACES = " ".join(
    f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
    for name in ("office", "table", "text", "style")
)


def read(path):
    return read_numbered(path, Columns(["report"], keep_others=True), keep_empty_rows=True).cells


def xlsx(path, row, column, stray="x"):
    with xlsxwriter.Workbook(path, {"default_date_format": "yyyy-mm-dd"}) as book:
        hidden, sheet = book.add_worksheet(), book.add_worksheet()
        hidden.write_column(0, 0, ["report", "Hidden."])
        sheet.activate(), hidden.hide()
        sheet.write_row(0, 0, ROW), sheet.write_row(1, 0, ROW.values())
        sheet.write(row - 1, column, stray)
    return path


def ods(path, row, column, stray="x", height=1):
    def cell(text="", more=""):
        return f"<table:table-cell {more}><text:p>{text}</text:p></table:table-cell>"

    def line(*cells, height=1):
        start = f'<table:table-row table:number-rows-repeated="{height}">'
        return f"{start}{''.join(cells)}</table:table-row>"

    gap = f'<table:table-cell table:number-columns-repeated="{column}"/>' * bool(column)
    values = [
        cell("7", 'office:value="7"'),
        cell("Two <text:s/><text:span>spaces</text:span>.</text:p><text:p>No edema."),
        cell("2 Jan", 'office:date-value="2020-01-02"'),
        cell("TRUE", 'office:boolean-value="true"'),
    ]
    rows = [line(*map(cell, ROW)), line(*values), line(gap, height=row - 3)]
    content = (
        f'<office:document-content {SPACES}><style:style style:name="h">'
        '<style:table-properties table:display="false"/></style:style>'
        f'<table:table table:style-name="h">{line(cell("report"))}</table:table>'
        f"<table:table>{''.join(rows)}{line(gap, cell(stray), height=height)}</table:table>"
        "</office:document-content>"
    )
    with ZipFile(path, "w") as archive:
        archive.writestr("content.xml", content)
    return path


@pytest.mark.parametrize("write", [xlsx, ods])
@pytest.mark.parametrize(
    ("row", "column"), [(LAST_ROW, 0), (3000, LAST_COLUMN), (LAST_ROW, LAST_COLUMN)]
)
def test_stray_cell_adds_one_row_and_at_most_one_column(tmp_path, write, row, column):
    table = read(write(tmp_path / f"a.{write.__name__}", row, column))
    assert (list(table.index), table.shape[1]) == ([2, row], len(ROW) + bool(column))
    assert table.loc[2, list(ROW)].to_dict() == ROW
    assert table.iloc[-1, -1 if column else 0] == "x"


def test_stray_cell_of_an_xls_file_adds_one_row_and_one_column():
    table = read(Path(__file__).with_name("stray-cell.xls"))
    assert (list(table.index), list(table)) == ([2, 65_536], [*ROW, "Unnamed: 255"])
    assert table.loc[2, list(ROW)].to_dict() == ROW


@pytest.mark.parametrize("write", [xlsx, ods])
def test_stray_space_adds_nothing_whatever_the_file_is_called(tmp_path, write):
    path = write(tmp_path / "a.xls", LAST_ROW, LAST_COLUMN, " ")
    assert read(path).to_dict("records") == [ROW]
    assert len(read_headerless(path)) == 2


def test_text_saved_from_such_a_workbook_keeps_only_the_short_gaps(tmp_path):
    commas = "," * 5000
    (path := tmp_path / "a.csv").write_text(f"id,report{commas}\n1,A.\n,\n2,B.\n" + ",\n" * 5000)
    assert read(path).to_numpy().tolist() == [["1", "A."], ["", ""], ["2", "B."]]


def test_what_is_nearly_all_gaps_is_refused_before_it_is_filled_in(tmp_path):
    (path := tmp_path / "a.json").write_text(
        json.dumps([{"report": "A.", n: 1} for n in range(2000)])
    )
    with pytest.raises(CxrgenError, match="4,000 values over 2,000 rows and 2,001 columns"):
        read(path)
    with pytest.raises(CxrgenError, match="one value fills over a million"):
        read(ods(tmp_path / "a.ods", 4, 0, height=LAST_ROW))


@given(st.sets(st.integers(2, 150) | st.integers(2, LAST_ROW), max_size=20).map(sorted))
def test_every_filled_row_is_kept_and_few_others(filled):
    numbers = row_numbers(filled, 2, LAST_ROW)
    assert set(filled) <= set(numbers)
    assert numbers == sorted(set(numbers))
    assert len(numbers) <= 101 * (len(filled) + 1)


def test_strict_open_xml_workbook_is_read_as_a_plain_one(tmp_path):
    plain, strict = tmp_path / "plain.xlsx", tmp_path / "strict.xlsx"
    write_xlsx([["id", "report"], [7, "No edema."]], plain)
    with ZipFile(plain) as source, ZipFile(strict, "w") as copy:
        for name in source.namelist():
            text = (
                source.read(name).decode().replace("<workbook ", '<workbook conformance="strict" ')
            )
            for part in ("spreadsheetml", "officeDocument", "drawingml"):
                usual = f"schemas.openxmlformats.org/{part}/2006"
                text = text.replace(usual, f"purl.oclc.org/ooxml/{part}")
            copy.writestr(name, text)
    assert read_sheets(strict) == [{1: {0: "id", 1: "report"}, 2: {0: 7, 1: "No edema."}}]
