import json
from datetime import date

import pandas as pd
import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st

from cxrgen.artifacts.spreadsheet import read_sheets
from cxrgen.artifacts.table_formats import read_numbered, read_table, write_table
from cxrgen.artifacts.table_header import Columns
from cxrgen.errors import CxrgenError

SUFFIXES = [".csv", ".tsv", ".tsv.gz", ".XLSX", ".parquet", ".json", ".jsonl"]
TABLE = {"study_id": ["007", "1e3", "NA"], "report": ['A "b",\nc.', "", "é"]}


def workbook(path, *sheets):
    with xlsxwriter.Workbook(path) as book:
        for rows in sheets:
            sheet = book.add_worksheet()
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    return path


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_what_is_written_is_read_back(tmp_path, suffix):
    write_table(pd.DataFrame(TABLE), path := tmp_path / f"out{suffix}")
    assert read_table(path, list(TABLE)).to_dict("list") == TABLE


@pytest.mark.parametrize(
    ("suffix", "read"),
    [
        (".tsv", lambda path: pd.read_csv(path, sep="\t")),
        (".xlsx", lambda path: pd.read_excel(path, engine="calamine")),
        (".parquet", pd.read_parquet),
        (".json", pd.read_json),
        (".jsonl", lambda path: pd.read_json(path, lines=True)),
    ],
)
def test_other_programs_read_the_format_that_the_suffix_names(tmp_path, suffix, read):
    frame = pd.DataFrame({"name": ["a", "b"], "label": pd.array([-1, None], "Int8")})
    write_table(frame, path := tmp_path / f"out{suffix}")
    found = read(path)
    assert found["name"].tolist() == ["a", "b"]
    assert (found["label"][0], pd.isna(found["label"][1])) == (-1, True)


@settings(max_examples=15)
@given(st.text("=+-@'{}A1(.0 é\n", min_size=1))
def test_text_stays_text_in_a_workbook(tmp_path_factory, text):
    cells = [f"{text}.", "=1+1", "007", "{=A1}", "http://example.org"]
    write_table(pd.DataFrame({"=a": cells}), path := tmp_path_factory.getbasetemp() / "text.xlsx")
    assert list(read_sheets(path)) == [{n: {0: cell} for n, cell in enumerate(["=a", *cells], 1)}]


def test_json_has_null_for_what_is_missing(tmp_path):
    frame = pd.DataFrame({"a": [float("nan")], "b": [date(2020, 1, 2)], "c": [["x"]]})
    write_table(frame, tmp_path / "out.json")
    assert json.loads((tmp_path / "out.json").read_text()) == [
        {"a": None, "b": "2020-01-02", "c": ["x"]}
    ]


def test_column_of_mixed_types_becomes_text_in_parquet(tmp_path):
    write_table(pd.DataFrame({"a": [1, "x"]}), tmp_path / "out.parquet")
    assert pd.read_parquet(tmp_path / "out.parquet")["a"].tolist() == ["1", "x"]


@pytest.mark.parametrize(
    ("name", "cause"),
    [("a.xlsx", "row 2 does not fit"), ("a.xls", "this format"), ("a.json.gz", "this format")],
)
def test_what_cannot_be_written_whole_is_refused(tmp_path, name, cause):
    with pytest.raises(CxrgenError, match=cause):
        write_table(pd.DataFrame({"report": ["a" * 40_000]}), tmp_path / name)
    assert list(tmp_path.iterdir()) == []


def test_workbook_is_read_from_the_sheet_with_the_header_under_its_own_row_numbers(tmp_path):
    rows = [[], ["Export"], ["Study ID", "report", "x"], [50000001, "A."], [], ["007", None, 2]]
    path = workbook(tmp_path / "a.xlsx", [["Read me"]], rows)
    table = read_numbered(path, Columns(["study_id", "report"])).cells
    assert table.to_dict("index") == {
        4: {"study_id": "50000001", "report": "A."},
        6: {"study_id": "007", "report": ""},
    }


def test_cell_of_a_workbook_is_not_taken_for_its_header(tmp_path):
    path = workbook(tmp_path / "a.xlsx", [["id", "type"], [1, "Note"], [2, "Report"], [3, "Note"]])
    with pytest.raises(CxrgenError, match="Row 3 has such a cell"):
        read_table(path, ["report"])


@pytest.mark.parametrize("orient", ["records", "columns"])
def test_pandas_json_is_a_table(tmp_path, orient):
    pd.DataFrame(TABLE).to_json(tmp_path / "a.json", orient=orient)
    assert read_table(tmp_path / "a.json", list(TABLE)).to_dict("list") == TABLE


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.xlsx", "report\nA.\n", "cannot be read as a workbook"),
        ("a.json", "[1, 2]", "is not a table"),
        ("a.json", "[]", "is empty"),
        ("a.json", '[{"report": "\\ud800"}]', "surrogate"),
        ("a.json", '[{"report": 1e20}]', "last digits"),
        ("a.jsonl", '{"text": "A."}', "no column 'report'"),
        ("a.jsonl", '{"report": "A."}\n{"rep', "not whole JSON"),
    ],
)
def test_faulty_file_names_the_cause(tmp_path, name, content, cause):
    (tmp_path / name).write_text(content)
    with pytest.raises(CxrgenError, match=f"{name}.*{cause}"):
        read_table(tmp_path / name, ["report"])


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-8-sig"])
def test_file_is_read_in_the_encoding_that_is_named_and_none_is_guessed(tmp_path, encoding):
    (path := tmp_path / "a.csv").write_text("report\n5 cm² é\n", encoding)
    assert read_table(path, ["report"], encoding=encoding)["report"].tolist() == ["5 cm² é"]
    with pytest.raises(CxrgenError, match=r"not ASCII text.*--encoding"):
        read_table(path, ["report"], encoding="ascii")
    with pytest.raises(CxrgenError, match="'hex' is not an encoding"):
        read_table(path, ["report"], encoding="hex")
