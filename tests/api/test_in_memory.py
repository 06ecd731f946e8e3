"""Reports in memory stay there, and are read as the command reads the same data in a file."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from disk import no_writing
from typer.testing import CliRunner

import cxrgen
from cxrgen.cli.main import app
from cxrgen.errors import CxrgenError

TRUE = {"a1": "The heart is enlarged.", "b2": "A small effusion is seen.", "c3": "A rib is broken."}
SAID = {"c3": "No fracture is seen.", "a1": "The heart is large.", "z9": "The lungs are clear."}
RECORDS = [{"case": study, "prediction": text} for study, text in SAID.items()]
QUICK = {"only": ["rouge_l"], "tokens": "r2gen"}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def command(content):
    """Its output for `content` in a JSON file, with the files named as objects in memory are."""
    Path("reports_1.json").write_text(json.dumps(content))
    Path("references.json").write_text(json.dumps(TRUE))
    line = "score reports_1.json --references references.json --only rouge_l --tokens r2gen --json"
    result = CliRunner().invoke(app, line.split())
    return (result.stderr if result.exit_code else result.stdout).replace(".json", "")


def test_scoring_and_labelling_write_nothing():
    with no_writing():
        with pytest.raises(OSError, match="too large"):
            Path("probe").write_text("x")
        scores = cxrgen.score(SAID, pd.Series(TRUE), references=TRUE, skip=["meteor"])
        labels = cxrgen.label(SAID.values(), findings=True, explain=True)
    assert scores["systems"]["reports_2"]["rouge_l"] == 1
    assert labels["Cardiomegaly"][1] == 1


@pytest.mark.parametrize(
    ("held", "saved"),
    [
        (SAID, SAID),
        (np.array([*SAID.values()]), [*SAID.values()]),
        (tuple(SAID.items()), [*SAID.items()]),
        (pd.DataFrame(RECORDS), RECORDS),
        (pd.DataFrame(RECORDS).set_index("case"), RECORDS),
        ({"a1": float("nan"), "b2": ("Edema.",)}, {"a1": None, "b2": ["Edema."]}),
    ],
)
def test_scores_and_warnings_are_those_of_a_file(held, saved):
    assert cxrgen.score(held, references=TRUE, **QUICK) == json.loads(command(saved))


@pytest.mark.parametrize(
    "content",
    [
        [],
        ["Too few."],
        {"x7": "No such study."},
        {"a1": ["One report.", "Another report."]},
        [{"id": "a1", "pred": "The lungs are clear.", "output": "The heart is large."}],
        [{"id": "a1", "pred": ["Clear lungs.", 3]}],
    ],
)
def test_errors_are_those_of_a_file(content):
    with pytest.raises(CxrgenError) as refused:
        cxrgen.score(content, references=TRUE, **QUICK)
    assert command(content) == f"Error: {refused.value}\n"


def test_two_columns_with_one_heading_are_refused():
    table = pd.DataFrame([["a1", "Edema.", "Clear."]], columns=["id", "pred", "pred"])
    with pytest.raises(CxrgenError, match="reports_1 has 2 columns named 'pred'"):
        cxrgen.score(table, references=TRUE)


def test_reports_in_memory_keep_their_name_beside_a_file_of_that_name():
    Path("reports_1.json").write_text(json.dumps(TRUE))
    systems = cxrgen.score(SAID, "reports_1.json", references=TRUE, **QUICK)["systems"]
    assert systems["reports_1"]["rouge_l"] < systems["reports_1.json"]["rouge_l"] == 1


@pytest.mark.parametrize("option", ["tokens", "repeats", "encoding"])
def test_wrong_option_is_a_readable_error(option):
    with pytest.raises(CxrgenError, match=option):
        cxrgen.score(SAID, references=TRUE, **{option: "other"})


def test_label_finds_its_column_whatever_the_case_as_in_a_file():
    assert list(cxrgen.label(pd.DataFrame({"Report ": ["No edema."]}))["Edema"]) == [0]


SENTENCES = ["There is cardiomegaly.", "No edema.", "Small left effusion.", "The lungs are clear."]


def test_label_ignores_other_columns_of_any_type():
    table = pd.DataFrame({"report": SENTENCES[:2], "age": pd.array([1, None], "Int64")})
    table["films"] = [np.array(["a.png", "b.png"]), np.array([])]
    assert cxrgen.label(table).equals(cxrgen.label(SENTENCES[:2]))
    table.columns = pd.MultiIndex.from_product([["study"], table.columns])
    assert cxrgen.label(table, column=("study", "report")).equals(cxrgen.label(SENTENCES[:2]))


def test_one_index_in_two_orders_is_refused_until_it_is_named():
    references = pd.Series(SENTENCES, [11, 12, 13, 14])
    with pytest.raises(CxrgenError, match="in another order"):
        cxrgen.score(references[::-1], references=references, only=["bleu"])
    named = references.rename_axis("study_id")
    scored = cxrgen.score(named[::-1], references=named, only=["bleu"])
    assert scored["bleu_4"] == pytest.approx(1, abs=1e-3)


def test_objects_that_a_call_cannot_take_are_named():
    table = pd.DataFrame({"image": ["a.png"]})
    for call in (lambda: cxrgen.check(table), lambda: cxrgen.predict("model", table)):
        with pytest.raises(CxrgenError, match="not as DataFrame"):
            call()
    with pytest.raises(CxrgenError, match="reports_1 is None"):
        cxrgen.score(None, references=SENTENCES)
