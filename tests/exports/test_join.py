import gzip
import json

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import ValidationError

from cxrgen.errors import CxrgenError
from cxrgen.exports.ids import StudyFinder
from cxrgen.exports.join import reports_for
from cxrgen.exports.rows import ExportSettings
from cxrgen.metrics.schemas import REPORTS
from cxrgen.text.markup import is_placeholder

STUDIES = pd.DataFrame(
    {
        "study_id": ["CXR7", "CXR30", "CXR1"],
        "frontal": [f"/iu/CXR{n}_IM-14-2001.png" for n in (7, 30, 1)],
        "lateral": [f"/iu/CXR{n}_IM-14-1001.png" for n in (7, 30, 1)],
    }
)
A, B, C = TEXTS = ["Clear, normal lungs.", 'A "large" heart; no edema.', "Small effusion."]
PAIRS = [("CXR1_1_IM-14", C), ("CXR7_IM-14", A), ("CXR30_IM-14", B)]


def records(id_name, text_name, **more):
    return [{id_name: study, text_name: text, **more} for study, text in PAIRS]


def table(rows, **options):
    return pd.DataFrame(rows).to_csv(index=False, **options)


def lines(rows):
    return "\n".join(map(json.dumps, rows))


@pytest.fixture
def joined(tmp_path):
    def run(name, content, studies=STUDIES, order=None, **options):
        for file, text in [(name, content), *([order] if order else [])]:
            (tmp_path / file).write_text(text if isinstance(text, str) else json.dumps(text))
        order = tmp_path / order[0] if order else None
        return reports_for(tmp_path / name, ExportSettings(order=order, **options), studies)

    return run


FORMS = {
    "plain.csv": table(records("study_id", "report")),
    "spelled.tsv": "Results\n\n" + table(records("Study ID", "Generated"), sep="\t") + "\t\n",
    "cxrmate.csv": table(records("study_id", "findings", impression="None.", dicom_id="x")),
    "predict.csv": table(records("study_id", "report", findings="Edema", error="")),
    "beside-its-reference.csv": table(records("id", "prediction", report="Other."), sep=";"),
    "texts.json": dict(PAIRS),
    "r2gengpt.json": {study: [text] for study, text in PAIRS},
    "nested.json": {study: {"pred": text, "gt": "Other."} for study, text in PAIRS},
    "pycocoevalcap.json": {study: [{"caption": text}] for study, text in PAIRS},
    "coco-results.json": records("image_id", "caption"),
    "coco.json": {
        "images": [{"id": n + 1, "file_name": f"{s}-2001.png"} for n, (s, _) in enumerate(PAIRS)],
        "annotations": [
            {"id": 7, "image_id": n + 1, "caption": text} for n, (_, text) in enumerate(PAIRS)
        ],
    },
    "wrapped.json": {"model": "mine", "predictions": records("id", "text")},
    "pandas.json": pd.DataFrame(records("id", "report")).to_json(),
    "llava-rad.jsonl": lines(records("id", "prediction", reference="Other.", query="Report.")),
    "llava.json": lines(records("question_id", "text", metadata={})) + "\n\n",
    "numbered.jsonl": lines({"id": n, "image": s, "text": t} for n, (s, t) in enumerate(PAIRS)),
}


@pytest.mark.parametrize("name", FORMS)
def test_every_form_gives_the_same_reports_in_the_studies_order(joined, name):
    result = joined(name, FORMS[name])
    assert (result.reports, result.warnings) == (TEXTS, [])


def test_our_own_reports_and_a_gzip_are_read(tmp_path):
    frame = pd.DataFrame(records("study_id", "generated", reference="Other."))
    REPORTS.write(frame.assign(sentences=[[]] * 3, origins=[[]] * 3), tmp_path / "a.parquet")
    (tmp_path / "a.json.gz").write_bytes(gzip.compress(json.dumps(dict(PAIRS)).encode()))
    for name in ("a.parquet", "a.json.gz"):
        assert reports_for(tmp_path / name, ExportSettings(), STUDIES).reports == TEXTS


@pytest.mark.parametrize(
    ("written", "study"),
    [
        ("CXR30_IM-1405", "CXR30"),
        ("cxr30", "CXR30"),
        ("30.0", "CXR30"),
        ("30_IM-1405-1001.dcm.png", "CXR30"),
        ("images/CXR30_IM-1405/0.png", "CXR30"),
        ("CXR31_IM-1405/0.png", None),
        ("s50000012", "50000012"),
        ("10000032_50000012", "50000012"),
        ("files/p10/p10000032/s50000012/other-film.jpg", "50000012"),
        ("02aa804e-bde0afdd", "50000012"),
        ("C:\\copy\\02AA804E-bde0afdd.dcm", "50000012"),
        ("copy/patient1/study1/view1_frontal.jpg", "a"),
        ("copy/patient3/study1/view1_frontal.jpg", None),
        ("view1_frontal.jpg", None),
        ("other/0.png", None),
        ("mine/0.png", "c"),
        ("", None),
    ],
)
def test_an_id_or_a_film_finds_its_study_and_no_other(written, study):
    films = {
        "CXR30": None,
        "50000012": "/m/files/p10/p10000032/s50000012/02aa804e-bde0afdd.jpg",
        "a": "/c/patient1/study1/view1_frontal.jpg",
        "b": "/c/patient2/study2/view1_frontal.jpg",
        "c": "/x/mine/0.png",
    }
    studies = pd.DataFrame({"study_id": list(films), "frontal": list(films.values())})
    assert StudyFinder.of(studies).find(written) == study


def test_what_does_not_fit_is_counted_and_named(joined):
    result = joined("a.csv", "id,report,error\n7,Clear.,\nCXR7,Clear.,\n99,Odd.,\n1,,Unreadable\n")
    assert result.reports == ["Clear.", "", ""]
    assert [warning.partition("). ")[0] for warning in result.warnings] == [
        "a.csv has no report for 1 study (CXR30",
        "a.csv has an error in place of the report for 1 study (CXR1",
        "a.csv repeats the same report for 1 study (CXR7",
        "a.csv has 1 extra row (99",
    ]


def test_a_record_without_its_report_spoils_no_other(joined):
    result = joined("a.jsonl", lines([{"id": 7, "error": "Timed out"}, {"id": 30, "text": B}]))
    assert result.reports == ["", B, ""]
    assert "an error in place of the report for 1 study (CXR7)" in result.warnings[1]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.json", '{"7": "One.", "7": "Two."}'),
        ("a.json", '{"7": ["One.", "Two."]}'),
        ("a.csv", "id,report\n7,One.\nCXR7,Two.\n"),
    ],
)
def test_reports_that_differ_under_one_id_need_a_choice(joined, name, content):
    with pytest.raises(CxrgenError, match=r"differ for 1 study \(CXR7\).*repeats"):
        joined(name, content)
    result = joined(name, content, repeats="first")
    assert result.reports[0] == "One."
    assert "differ for 1 study (CXR7). The first is scored." in result.warnings[-1]


@pytest.mark.parametrize("header", ["dicom_id,other,report", "dicom_id,study_id,report"])
def test_of_a_report_a_film_the_frontal_one_is_scored(joined, header):
    result = joined("a.csv", f"{header}\nCXR7_IM-14-1001,7,Side.\nCXR7_IM-14-2001,7,Front.\n")
    assert result.reports[0] == "Front."
    assert "a report a film for 1 study (CXR7)" in result.warnings[-1]


ORDERS = {
    "annotation.json": {
        "train": [{"id": f"CXR{n}_IM-1", "report": "Other."} for n in (2, 3, 4)],
        "test": records("id", "report"),
    },
    "ids.txt": "1\n7\n30\n\n",
    "ids.csv": "study_id,split\n1,test\n2,train\n7,test\n30,test\n",
    "ids.json": [1, 7, 30],
    "test_refs.json": {study: ["Other."] for study, _ in PAIRS},
}
UNNAMED = {
    "res.csv": table([C, A, B], header=False),
    "semicolons.csv": table([C, A, B], header=False, sep=";"),
    "lines.txt": f"{C}\n{A}\n{B}\n\n",
    "header.csv": table({"report": [C, A, B]}),
    "own-ids.json": dict(PAIRS[::-1]),
    "noted.csv": "Generated,yesterday\n" + table({"id": [0, 1, 2], "report": [C, A, B]}),
    "list.json": [C, A, B],
    "headerless-ids.csv": table(PAIRS[::-1], header=False),
    "rows.jsonl": lines({"question_id": n, "text": text} for n, text in enumerate([C, A, B])),
}


@pytest.mark.parametrize("order", ORDERS.items(), ids=ORDERS)
@pytest.mark.parametrize("name", UNNAMED)
def test_reports_without_ids_take_a_given_order(joined, name, order):
    result = joined(name, UNNAMED[name], order=order)
    assert (result.reports, result.warnings) == (TEXTS, [])


def test_a_blank_line_keeps_its_place_in_the_order(joined):
    assert joined("a.txt", f"\n{A}\n\n", order=("ids.txt", "1\n7\n30")).reports == [A, "", ""]


@pytest.mark.parametrize(
    ("name", "content", "options", "message"),
    [
        ("a.txt", "One.\nTwo.\n", {"order": ("o.txt", "1\n7\n30")}, "2 reports.* 3 in all"),
        ("a.csv", "One.\nTwo.\n", {}, "no ids.*order"),
        ("a.csv", "id,report\nX1,One.\n", {}, "none of its 1 ids.*'X1'.*'CXR7'"),
        ("a.csv", "id,report\n0,A.\n1,B.\n2,C.\n", {}, "row numbers"),
        ("a.csv", "id,report,text\n7,A.,B.\n", {}, "'report' or 'text'.*report_column"),
        ("a.csv", "id,uid,report\n7,30,A.\n", {}, "'id' and 'uid' name different.*id_column"),
        ("a.csv", "id,words\n7,A.\n", {}, "no column 'generated'.*report_column"),
        ("a.csv", "id,report\n7,A.\n", {"report_column": "words"}, "no column 'words'"),
        ("a.csv", "id,report\n7,A.\n", {"id_column": "case"}, "no column 'case'"),
        ("a.csv", "id\n7\n30\n", {"order": ("o.txt", "7\n1\n30")}, "no column 'generated'"),
        ("a.jsonl", '{"id": 7, "words": "A."}', {}, "no column 'generated'"),
        ("a.csv", "", {}, "no rows"),
        ("a.json", "{}", {}, "no rows"),
        ("a.json", '{"7": "Cut', {}, "not whole JSON.*line 1"),
        ("a.json", '{"7": 0.5}', {}, "entry 1: the report is not one piece of text"),
        ("a.json", {"7": "word " * 20_000}, {}, "entry 1: the report has 99,999 characters"),
    ],
)
def test_a_file_that_cannot_be_joined_says_why(joined, name, content, options, message):
    with pytest.raises(CxrgenError, match=message):
        joined(name, content, **options)


@pytest.mark.parametrize("name", ["a.csv", "a.jsonl"])
def test_columns_can_be_named(joined, name):
    rows = records("Case No", "Words", id="7", report="Other.")
    content = table(rows) if name == "a.csv" else lines(rows)
    assert joined(name, content, id_column="case_no", report_column="words").reports == TEXTS


def test_ids_come_from_a_column_or_an_order_and_not_both():
    with pytest.raises(ValidationError, match="Keep one"):
        ExportSettings(id_column="id", order="ids.txt")


@settings(max_examples=30, derandomize=True, deadline=None)
@given(
    reports=st.dictionaries(
        st.sampled_from(["7", "30", "1", "99"]),
        st.text('ab ,;"\t\né.', min_size=1)
        .map(str.strip)
        .filter(lambda text: not is_placeholder(text)),
    ).filter(lambda reports: set(reports) - {"99"}),
    form=st.sampled_from(["csv", "json", "jsonl"]),
)
def test_each_study_gets_its_own_report_or_is_named(tmp_path_factory, reports, form):
    rows = [{"id": study, "report": text} for study, text in reports.items()]
    path = tmp_path_factory.mktemp("peers") / f"a.{form}"
    path.write_text({"csv": table(rows), "json": json.dumps(reports), "jsonl": lines(rows)}[form])
    result = reports_for(path, ExportSettings(), STUDIES)
    assert result.reports == [reports.get(study, "") for study in ("7", "30", "1")]
    said = " ".join(result.warnings)
    assert ("(99)" in said) == ("99" in reports)
    assert all((f"CXR{study}" in said) != (study in reports) for study in ("7", "30", "1"))
