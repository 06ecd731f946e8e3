import sys
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cxrgen.errors import CxrgenError
from cxrgen.labels.observation_methods import label_reports, label_studies, label_texts
from cxrgen.labels.outside import chexpert_command
from cxrgen.labels.sections import MAX_REPORT_CHARACTERS
from cxrgen.labels.settings import LabelerSettings, ObservationSettings

FAKE = [sys.executable, "-S", Path(__file__).with_name("fake_chexpert.py"), "{input}", "{output}"]


def labeler(folder, *fault):
    return LabelerSettings(method="command", command=[*FAKE, *fault], command_folder=folder)


def edema(labels):
    return [None if pd.isna(value) else value for value in labels["Edema"]]


def test_empty_and_repeated_texts_keep_their_rows_across_batches(tmp_path, monkeypatch):
    monkeypatch.setattr(chexpert_command, "BATCH_SIZE", 2)
    texts = ["", "Edema.", "None", ' "Dry",\r\nno edema', " . ", "Edema.", "No edema."]
    labels = label_texts(texts, labeler(tmp_path))
    assert edema(labels) == [None, 1, None, 0, None, 1, 0]
    assert (tmp_path / "sent.log").read_text().split() == ["4", "3"]


@settings(max_examples=15)
@given(st.lists(st.tuples(st.text('",;\t\r\n\0 é\u2028='), st.sampled_from([1, 0, None]))))
def test_no_punctuation_shifts_a_row(tmp_path_factory, rows):
    words = {1: "edema", 0: "no edema", None: ""}
    texts = [f"{noise} {words[value]} {noise}" for noise, value in rows]
    labels = label_texts(texts, labeler(tmp_path_factory.getbasetemp()))
    assert edema(labels) == [value for _, value in rows]


def test_one_run_labels_references_and_generated_reports(tmp_path):
    reports = pd.DataFrame(
        {"study_id": ["a", "b"], "reference": ["Edema.", "No edema."], "generated": ["", "Edema."]}
    )
    sides = label_reports(reports, labeler(tmp_path))
    assert {side: edema(labels) for side, labels in sides.items()} == {
        "reference": [1, 0],
        "generated": [None, 1],
    }
    assert list(sides["generated"]["study_id"]) == ["a", "b"]
    assert (tmp_path / "sent.log").read_text().split() == ["4"]


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("crash", "(?s)status 1.*parser model was not found"),
        ("silent", "wrote no"),
        ("short", "given 3 reports and wrote 2 rows"),
        ("reversed", "in the order sent"),
        ("narrow", "no column 'Support Devices'"),
        ("no-parser", "Pneumothorax label 1, not 0"),
        ("blind", r"Pneumothorax label \(empty\), not 0"),
    ],
)
def test_broken_labeler_is_caught(tmp_path, fault, cause):
    with pytest.raises(CxrgenError, match=cause):
        label_texts(["Edema."], labeler(tmp_path, fault))


def test_missing_program_is_named(tmp_path):
    absent = LabelerSettings(method="command", command=f"{tmp_path}/absent {{input}} {{output}}")
    with pytest.raises(CxrgenError, match=r"absent .* cannot be started"):
        label_texts(["Edema."], absent)


def test_overlong_report_is_refused_before_the_labeler_starts(tmp_path):
    studies = pd.DataFrame(
        {"study_id": ["a", "b"], "findings": ["", "x" * MAX_REPORT_CHARACTERS * 2]}
    )
    with pytest.raises(CxrgenError, match=r"Study b: .* the limit is 50,000"):
        label_studies(studies, ObservationSettings(**labeler(tmp_path).model_dump()))
    assert not (tmp_path / "sent.log").exists()
