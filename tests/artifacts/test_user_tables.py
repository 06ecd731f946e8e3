import contextlib
import csv
import io

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from cxrgen.artifacts.table_formats import read_numbered, read_table
from cxrgen.artifacts.table_header import Columns
from cxrgen.errors import CxrgenError

EXPECTED = {"study_id": ["007", "NA"], "report": ["Clear, no mass.", ""], "Site": ["é", "null"]}
PLAIN = 'study_id,report,Site\n007,"Clear, no mass.",é\nNA,,null\n'


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("tables") / "table.csv"

    def read(content, required=("study_id", "report"), keep_empty_rows=False, **options):
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        columns = Columns(required, keep_others=True, **options)
        table = read_numbered(path, columns, keep_empty_rows=keep_empty_rows)
        return table.whole(path).to_dict("list")

    return read


SAVED_FORMS = {
    "plain": PLAIN,
    "byte-order mark": "\ufeff" + PLAIN,
    "CRLF": PLAIN.replace("\n", "\r\n"),
    "CR": PLAIN.replace("\n", "\r"),
    "no final line break": PLAIN.rstrip(),
    "semicolons": "study_id;report;Site\n007;Clear, no mass.;é\nNA;;null\n",
    "tabs": "study_id\treport\tSite\n007\tClear, no mass.\té\nNA\t\tnull\n",
    "header case and spaces": PLAIN.replace("study_id,report", " Study ID , REPORT "),
    "space after commas": 'study_id, report, Site\n007, "Clear, no mass.", é\nNA, , null\n',
    "empty rows": "\n" + PLAIN.replace("\n", "\n\n,,\n  \n"),
    "title": 'Export; "final" version, 2024\n\n' + PLAIN,
    "padded title": "Report,,\n" + PLAIN,
    "empty trailing columns": PLAIN.replace("\n", ",,\n"),
}


@pytest.mark.parametrize("content", SAVED_FORMS.values(), ids=SAVED_FORMS)
def test_every_saved_form_gives_the_same_table(read, content):
    assert read(content) == EXPECTED


def test_title_that_is_the_required_word_is_not_the_header(read):
    assert read("Report\nid,report\n1,Clear.\n", ["report"]) == {"id": ["1"], "report": ["Clear."]}


@pytest.mark.parametrize("cell", ['"Clear, no mass; no fluid."', "Clear, no mass; no fluid."])
def test_single_column_keeps_its_punctuation(read, cell):
    assert read(f"report\n{cell}\n", ["report"]) == {"report": ["Clear, no mass; no fluid."]}


def test_quoted_cell_spans_lines(read):
    table = read('study_id,report\r\n1,"One.\r\n\r\nA ""second""."\r\n')
    assert table["report"] == ['One.\n\nA "second".']


def test_empty_rows_can_keep_their_place(read):
    assert read('report\nA.\n\n""\nB.\n', ["report"], keep_empty_rows=True) == {
        "report": ["A.", "", "", "B."]
    }


def test_unnamed_column_with_content_is_kept(read):
    assert read(",report\n0,A.\n", ["report"]) == {"Unnamed: 0": ["0"], "report": ["A."]}


def test_header_alone_gives_no_rows(read):
    assert read("study_id,report\n") == {"study_id": [], "report": []}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "is empty"),
        ("study_id,text\n1,A.\n", "no column 'report'"),
        ("study_id,report,Report\n1,A.,B.\n", "2 columns named 'report'"),
        ("study_id,report,x,x\n1,A.,2,3\n", "2 columns named 'x'"),
        ('Title\nstudy_id,report\n1,"A.\nB."\n2,C, D.\n', "line 5: .* 2 cells and this row has 3"),
        ("study_id,report\n1\n", "line 2: .* 2 cells and this row has 1"),
        ('study_id,report\n1,A.\n2,"B.\n3,C.\n', "line 3: a quote is not closed"),
        ('study_id,report\n1,"A.\n2,"B."\n', "line 2: a quote is not closed"),
        (PLAIN.encode("cp1252"), "not UTF-8"),
        (PLAIN.encode("utf-16"), "not UTF-8"),
    ],
)
def test_faulty_table_names_the_file_and_cause(read, content, cause):
    with pytest.raises(CxrgenError, match=f"table.csv.*{cause}"):
        read(content)


def test_missing_file_is_named(tmp_path):
    with pytest.raises(CxrgenError, match=r"absent\.csv cannot be read"):
        read_table(tmp_path / "absent.csv", ["report"])


CELLS = st.text('a0é,;\t"\n .').map(str.strip)


@given(st.lists(st.tuples(CELLS, CELLS), max_size=5), st.sampled_from(",;\t"))
def test_whatever_a_csv_writer_saves_comes_back(read, rows, delimiter):
    # Tabs on two lines of one row look like two rows, which is refused.
    assume(delimiter != "\t" or not any("\t" in (t := "".join(r)) and "\n" in t for r in rows))
    saved = io.StringIO()
    csv.writer(saved, delimiter=delimiter).writerows([("study_id", "report"), *rows])
    table = read(saved.getvalue(), keep_empty_rows=True)
    assert list(zip(table["study_id"], table["report"], strict=True)) == rows


@given(st.text('a,;\t"\n\r\0 '))
def test_any_body_gives_the_required_columns_or_a_clear_error(read, body):
    with contextlib.suppress(CxrgenError):
        assert list(read("study_id,report\n" + body)) == ["study_id", "report"]


@pytest.mark.parametrize(
    "content",
    [
        "id,type,text\n1,Report,A.\n2,Note,B.\n",
        "id;type;text\n1;Note;A.\n2;report;\n3;Note;B.\n",
        ",type,text\n0,Report,A.\n1,Note,B.\n",
        "text\nA.\nReport\nB.\n",
    ],
)
def test_value_that_reads_like_the_columns_name_is_not_the_header(read, content):
    with pytest.raises(CxrgenError, match=r"no column 'report'.*rows above it look like a table"):
        read(content, ["report"])


def test_title_with_a_comma_is_no_table(read):
    assert read("Export, 2024\nid,report\n1,A.\n", ["report"]) == {"id": ["1"], "report": ["A."]}


@pytest.mark.parametrize("rows", ['1\t"A.\n2\tB.\n3\tC 5"\n', '"1\tA.\n2\tB.\n3"\tC.\n'])
def test_stray_quote_between_tabs_merges_no_rows(read, rows):
    with pytest.raises(CxrgenError, match=r"line 2: a cell starts with a quote.*up to 4"):
        read("study_id\treport\n" + rows)


def test_quoted_cell_between_tabs_can_span_lines(read):
    assert read('study_id\treport\n1\t"A.\nB."\n')["report"] == ["A.\nB."]
