import csv
import io
import json

import pandas as pd
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from typer.testing import CliRunner

from cxrgen.artifacts.table_formats import write_table
from cxrgen.cli.main import app
from cxrgen.labels.observations import OBSERVATIONS
from cxrgen.labels.sections import MAX_REPORT_CHARACTERS

ADDED = [*OBSERVATIONS, "mesh"]


def invoke(folder, content, *options, output="out.csv"):
    (folder / "in.csv").write_text(content, encoding="utf-8")
    arguments = ["label", str(folder / "in.csv"), "--output", str(folder / output), *options]
    return CliRunner().invoke(app, arguments)


def label(folder, content, *options):
    result = invoke(folder, content, *options)
    assert result.exit_code == 0, result.output
    with (folder / "out.csv").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def test_labels_and_terms_follow_the_unchanged_columns(tmp_path):
    rows = label(
        tmp_path,
        "id,report,note\n007,Cardiomegaly. No pneumothorax. Possible pneumonia.,NA\n"
        "1e3,,-1e-5\n\n,,\n010,No pleural effusion.,-\n",
    )
    assert list(rows[0]) == ["id", "report", "note", *ADDED]
    assert [row["id"] for row in rows] == ["007", "1e3", "", "010"]
    assert [row["note"] for row in rows] == ["NA", "-1e-5", "", "-"]
    assert [rows[0][name] for name in ("Cardiomegaly", "Pneumothorax", "Pneumonia", "Edema")] == [
        *("1", "0", "-1", "")
    ]
    assert {"Cardiomegaly", "Pneumonia"} <= set(rows[0]["mesh"].split(";"))
    assert {rows[1][name] for name in ADDED} == {""}
    assert [row["No Finding"] for row in rows] == ["", "", "", "1"]


def test_blank_line_of_a_single_column_is_an_empty_report(tmp_path):
    rows = label(tmp_path, "report\nEdema.\n\nNo edema.\n")
    assert [row["Edema"] for row in rows] == ["1", "", "0"]


def test_header_alone_gives_a_header(tmp_path):
    assert label(tmp_path, "report\n", "--explain") == []
    assert (tmp_path / "out.csv").read_text() == ",".join(["report", *ADDED, "explanation\n"])


def test_formula_stays_text_and_is_labelled(tmp_path):
    (row,) = label(tmp_path, "note,report\n=1+1,- No edema\n")
    assert (row["note"], row["report"], row["Edema"]) == ("'=1+1", "'- No edema", "0")


def test_explanation_shows_phrase_cue_and_sentence(tmp_path):
    rows = label(tmp_path, "report\nSmall pneumothorax. No edema.\nNo edema.\n\n", "--explain")
    assert rows[0]["explanation"].splitlines() == [
        "Pneumothorax positive: [pneumothorax] in [Small pneumothorax.]",
        "Edema negative: [edema], cue [no] in [No edema.]",
    ]
    assert "No Finding positive" in rows[1]["explanation"]
    assert rows[2]["explanation"] == ""


def test_options_choose_the_column_and_count_denied_terms(tmp_path):
    content = "findings\nNo pneumothorax.\n"
    assert label(tmp_path, content, "--column", "findings")[0]["mesh"] == ""
    (row,) = label(tmp_path, content, "--column", "findings", "--count-denied")
    assert row["mesh"] == "Pneumothorax"


@pytest.mark.parametrize(
    ("content", "options", "output", "cause"),
    [
        ("text\nA.\n", [], "out.csv", "no column 'report'"),
        ("text\nA.\n", [], "out.csv", "with --column"),
        (
            "report,generated\nEdema.,No effusion.\n",
            [],
            "out.csv",
            "'generated'. Name the column with --column",
        ),
        ("mine,report\nNo effusion.,Edema.\n", [], "out.csv", "'report' or 'mine'"),
        ("report,Edema,mesh\nA.,1,\n", [], "out.csv", "output adds: Edema, mesh"),
        ("report,explanation\nA.,\n", ["--explain"], "out.csv", "output adds: explanation"),
        ("report\nA.\n", [], "in.csv", "is the input"),
        ("report\nA.\n", [], ".", "not a regular file"),
        ("report\nA.\n", [], "in.csv/out.csv", "cannot be written"),
        ("report\nA.\n", ["--rules", "absent"], "out.csv", "absent"),
        ("report\nA.\n", ["--lexicon", "absent.yaml"], "out.csv", "absent.yaml"),
        (f"report\nA.\n{'a' * (MAX_REPORT_CHARACTERS + 1)}\n", [], "out.csv", "row 2 below"),
        (f"report\n{'a' * 200_000}\n", [], "out.csv", "200,000 characters"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_refusal_names_the_cause_and_writes_nothing(tmp_path, content, options, output, cause):
    result = invoke(tmp_path, content, *options, output=output)
    assert result.exit_code == 1
    assert cause in result.stderr
    assert [path.read_text() for path in tmp_path.iterdir()] == [content]


def test_report_is_labelled_beside_its_own_sections_and_remarks(tmp_path):
    header = "report,findings,impression,indication,kind,notes\n"
    row = "FINDINGS: Edema.,Edema.,No effusion.,Fracture.,a list of things,No nodule.\n"
    assert label(tmp_path, header + row)[0]["Edema"] == "1"


@pytest.mark.parametrize(
    ("heading", "cells"),
    [
        ("conclusion", ["Heart failure is likely.", "No acute pulmonary findings."]),
        ("final_diagnosis", ["Heart failure with pulmonary edema.", "Left lower lobe pneumonia."]),
        ("referral", ["Cough, evaluate for pneumonia.", "Fall, look for a rib fracture."]),
        ("acquisition", ["Frontal and lateral views of the chest were obtained."] * 2),
    ],
)
def test_report_is_labelled_beside_a_line_about_the_study(tmp_path, heading, cells):
    content = f'report,{heading}\nMild edema.,"{cells[0]}"\nNo edema.,"{cells[1]}"\n'
    assert [row["Edema"] for row in label(tmp_path, content)] == ["1", "0"]


def test_reasoning_and_an_echoed_prompt_get_no_label_and_no_term(tmp_path):
    prompt = "Is there a pneumothorax? Look at the rib fracture too."
    lines = ["prompt,report", ",Cardiomegaly.", ",<think>Edema is here.</think>Cardiomegaly."]
    content = "\n".join([*lines, f"{prompt},{prompt} Cardiomegaly."])
    plain, *others = label(tmp_path, content, "--findings")
    for row in others:
        assert [row[name] for name in ADDED] == [plain[name] for name in ADDED]
        assert (row["findings"], row["report"] != plain["report"]) == ("cardiomegaly", True)


def test_records_by_their_ids_are_a_table_whose_column_must_be_named(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    record = {"report": "Findings: Edema.", "model_prediction": "No edema.", "image_path": ["a"]}
    (tmp_path / "in.json").write_text(json.dumps({"CXR1": record}))
    words = ["label", "in.json", "-o", "out.csv"]
    assert "'report' or 'model_prediction'" in CliRunner().invoke(app, words).stderr
    assert CliRunner().invoke(app, [*words, "--column", "model_prediction"]).exit_code == 0
    assert pd.read_csv("out.csv")[["key", "Edema"]].to_numpy().tolist() == [["CXR1", 0]]


CELLS = st.text('a0é,;\t"\n .').map(str.strip)
REPORTS = {"Edema.": "1", 'Dry, "clear";\nno edema.': "0", "": "", "NA": ""}


@settings(max_examples=6)
@given(st.lists(st.tuples(CELLS, st.sampled_from(list(REPORTS))), min_size=1))
def test_rows_never_shift(tmp_path_factory, cells):
    saved = io.StringIO()
    csv.writer(saved, lineterminator="\n").writerows([("id", "report"), *cells])
    rows = label(tmp_path_factory.mktemp("label"), saved.getvalue())
    assert [(row["id"], row["report"], row["Edema"]) for row in rows] == [
        (name, report, REPORTS[report]) for name, report in cells
    ]


def test_unreadable_reports_are_counted_in_a_warning(tmp_path):
    result = invoke(tmp_path, "report\nNo edema.\nnan\nSin derrame pleural.\n")
    assert result.exit_code == 0
    assert "2 of 3 reports could not be read" in result.stderr
    assert "row 2 " in result.stderr
    assert invoke(tmp_path, "report\nNo edema.\n").stderr == ""


def test_findings_are_written_with_their_sides(tmp_path):
    rows = label(tmp_path, "report\nSmall left pneumothorax.\nNo edema.\n", "--findings")
    assert [row["findings"] for row in rows] == ["pneumothorax (left, small)", ""]


def test_tables_are_read_and_written_as_their_suffixes_say(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    given = {"id": ["007", "8"], "age": [40, None], "report": ["- No edema", "Edema."]}
    write_table(pd.DataFrame(given), tmp_path / "in.xlsx")
    assert CliRunner().invoke(app, ["label", "in.xlsx", "-o", "out.parquet"]).exit_code == 0
    found = pq.read_table("out.parquet", columns=[*given, "Edema"]).to_pydict()
    assert found == given | {"Edema": [0, 1]}


def test_encoding_is_the_one_named(tmp_path):
    (row,) = label(tmp_path, "report\né\n", "--encoding", "latin-1")
    assert row["report"] == "é".encode().decode("latin-1")
