"""What holds for every report, whatever its wording."""

import textwrap

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cxrgen.labels.labeler import Labeler, Mention
from cxrgen.labels.observations import NO_FINDING, OBSERVATIONS

LABELER = Labeler()
FINDINGS = {
    "edema": "Edema",
    "pneumothorax": "Pneumothorax",
    "pleural effusion": "Pleural Effusion",
    "rib fracture": "Fracture",
    "consolidation": "Consolidation",
}
FORMS = {
    "There is {}.": 1,
    "No change in the {}.": 1,
    "Possible {}.": -1,
    "The {} cannot be excluded.": -1,
    "No {} is seen.": 0,
    "The {} has resolved.": 0,
}
WORDS = (
    "no not , ; : ? / - . or and but with which is are has of the if may resolved removed due to "
    "heart mediastinum enlarged normal large effusion tube line edema history findings xxxx ___"
)
statements = st.lists(
    st.tuples(st.sampled_from(list(FORMS)), st.sampled_from(list(FINDINGS))), min_size=1
)


def write(drawn):
    return " ".join(form.format(finding) for form, finding in drawn)


@given(statements)
def test_positive_beats_uncertain_which_beats_negative(drawn):
    labels = LABELER.label(write(drawn))
    for finding, name in FINDINGS.items():
        values = {FORMS[form] for form, mentioned in drawn if mentioned == finding}
        assert labels[name] == next((value for value in (1, -1, 0) if value in values), None)


@given(statements, st.integers(15, 80), st.sampled_from([str.upper, str.lower, str.title]))
def test_case_wrapping_and_last_full_stop_do_not_matter(drawn, width, change_case):
    text = write(drawn)
    assert LABELER.label(textwrap.fill(change_case(text[:-1]), width)) == LABELER.label(text)


def test_lines_without_full_stops_are_statements_unless_they_are_wrapped():
    listed = "No pneumothorax\r\nLarge left pleural effusion\r\nCardiomegaly"
    assert LABELER.label(listed) == LABELER.label(listed.replace("\r\n", ". "))
    assert LABELER.label("No evidence of\nSwan-Ganz catheter")["Support Devices"] == 0


@given(st.lists(st.sampled_from(list(FINDINGS)), min_size=2, unique=True))
def test_denial_covers_a_whole_list(findings):
    labels = LABELER.label(f"No {', '.join(findings[:-1])} or {findings[-1]}.")
    assert {labels[FINDINGS[finding]] for finding in findings} == {0}


@settings(max_examples=1000)
@given(st.text() | st.lists(st.sampled_from(WORDS.split()), max_size=25).map(" ".join))
def test_every_label_of_any_text_is_explained(text):
    labels = LABELER.label(text)
    explained = {(mention.observation, mention.value) for mention in LABELER.explain(text)}
    assert labels.pop(NO_FINDING) in (1, None)
    assert {label for label in labels.items() if label[1] is not None} <= explained


@pytest.mark.parametrize("text", ["", " \n", "XXXX.", "___", "FINDINGS:"])
def test_report_that_says_nothing_is_not_normal(text):
    assert LABELER.label(text) == dict.fromkeys(OBSERVATIONS)


@pytest.mark.parametrize(
    "text",
    [
        "No pneumothorax\n \nEdema",
        "- No pneumothorax\n- Edema",
        "HISTORY: pneumothorax\n\nEdema. No pneumothorax.",
    ],
)
def test_blank_line_or_bullet_ends_a_statement(text):
    labels = LABELER.label(text)
    assert (labels["Pneumothorax"], labels["Edema"]) == (0, 1)


def test_rows_keep_their_order_with_missing_and_repeated_texts():
    table = LABELER.label_all(["Edema.", None, "No edema.", float("nan"), "Edema."])
    assert list(table) == list(OBSERVATIONS)
    assert table["Edema"].equals(pd.Series([1, None, 0, None, 1], dtype="Int8"))


def test_explanation_gives_sentence_phrase_and_cue():
    assert LABELER.explain("Clear apices. Cannot exclude edema.") == [
        Mention("Edema", -1, "Cannot exclude edema.", "edema", "cannot exclude")
    ]
