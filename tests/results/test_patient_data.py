"""That what is made to be passed on holds nothing of any patient."""

import pandas as pd
import pytest
from documents import all_text
from hypothesis import given
from hypothesis import strategies as st

import cxrgen
from cxrgen.exports.join import listed
from cxrgen.results.patient_data import shareable_settings, without_ids


@given(st.lists(st.text("ab1(). ,\n", min_size=1), min_size=1, max_size=12))
def test_warning_keeps_its_count_and_loses_its_ids_whatever_they_hold(ids):
    warning = "a.csv has no report for {}. Each is scored as an empty report."
    counted = f"{len(ids)} {'studies' if ids[1:] else 'study'}"
    assert without_ids(warning.format(listed(ids, "study", "studies"))) == warning.format(counted)


@pytest.mark.parametrize(
    ("warning", "kept"),
    [
        ("It saw 2 of these, such as P.1, P2. Check them.", "It saw 2 of these. Check them."),
        ("It saw 2 of these, such as P.1.", "It saw 2 of these."),
        ("3 of 9 reports could not be read (empty, a refusal).", None),
    ],
)
def test_only_ids_leave_a_warning(warning, kept):
    assert without_ids(warning) == (kept or warning)


@pytest.mark.parametrize(
    ("setting", "shown"),
    [
        ("/data/quill/model/", "model/"),
        ("~/quill/a.png", "a.png"),
        ("../quill/a.png", "a.png"),
        ("films/quill/a.png", "a.png"),
        ("C:\\Quill Jane\\a.png", "a.png"),
        ("HuggingFaceTB/SmolVLM-256M-Instruct", "HuggingFaceTB/SmolVLM-256M-Instruct"),
        ("Write like this:\nQuill has a kite.", "withheld"),
        (3, 3),
    ],
)
def test_settings_lose_their_folders_and_long_texts(setting, shown):
    assert shareable_settings({"a": [setting]}, "withheld") == {"a": [shown]}


def test_of_the_output_of_score_only_the_studies_hold_ids_or_reports(tmp_path):
    references = pd.DataFrame(
        {
            "study_id": [f"zqzqzstudy{n}" for n in range(12)],
            "patient_id": [f"zqzqzpatient{n // 2}" for n in range(12)],
            "split": ["test"] * 6 + ["train"] * 6,
            "report": [f"The lungs are clear. Heart size is zqzqztrue{n}." for n in range(12)],
        }
    )
    references.loc[5, "report"] = ""
    written = {f"zqzqzstudy{n}": f"The lungs are clear. No zqzqzwritten{n}." for n in range(3)}
    written |= {"zqzqzstudy3": "", "zqzqzstray.png": "Edema."}
    cxrgen.score(
        written,
        references=references,
        output=tmp_path,
        split="test",
        skip=["meteor"],
        tokens="r2gen",
    )

    files = [file for file in tmp_path.rglob("*") if file.is_file()]
    assert [file.name for file in files if "zqzqz" in all_text(file)] == ["studies.html"]
    for name in ("index.html", "scores.json", "tables/language.md"):
        assert "no report for 1 study." in all_text(tmp_path / name)
    assert "no report for 1 study (zqzqzstudy4)" in all_text(tmp_path / "studies.html")
