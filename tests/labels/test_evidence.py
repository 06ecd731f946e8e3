"""Which texts are read, and which of those are called normal."""

import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cxrgen.labels.engine.rule_files import DEFAULT_RULES
from cxrgen.labels.labeler import Labeler
from cxrgen.labels.mesh.tagger import MeshTagger
from cxrgen.labels.observations import NO_FINDING, OBSERVATIONS

LABELER = Labeler()
FINDINGS = ["Edema", "Pneumothorax", "Pleural Effusion", "Fracture", "Cardiomegaly"]
# How a list opens, how it writes a finding that is present and one that is absent, and its joint.
LAYOUTS = [
    ("", "{}: Yes", "{}: No", ", "),
    ("", "{}? Yes.", "{}? No.", " "),
    ("", "- **{0}:** There is {0}.", "- **{0}:** There is no {0}.", "\n"),
    ("", "## {}\nPresent.", "## {}\nNone seen.", "\n\n"),
    ("| Finding | Seen |\n|---|---|\n", "| {} | yes |", "| {} | no |", "\n"),
    ("{", '"{}": true', '"{}": false', ", "),
    ("", "[x] {}", "[ ] {}", "\n"),
]


@pytest.mark.parametrize(
    "text",
    [
        "",
        "nan",
        "NULL",
        "#N/A",
        "Sin edema ni derrame.",
        "I cannot interpret this.",
        "Hello there.",
    ],
)
def test_unreadable_text_has_no_labels(text):
    assert not LABELER.is_readable(text)
    assert LABELER.label(text) == dict.fromkeys(OBSERVATIONS)


def test_unknown_word_about_the_chest_blocks_no_finding_and_is_explained():
    text = "No effusion. The aorta is serpiginous."
    assert LABELER.is_readable(text)
    assert LABELER.label(text)[NO_FINDING] is None
    assert LABELER.explain(text)[-1].phrase == "serpiginous"
    assert LABELER.label(text.replace(" is ", " is not "))[NO_FINDING] == 1


def test_rules_without_an_evidence_file_may_be_for_another_language(tmp_path):
    (tmp_path / "observations.yaml").write_text("observations: {Edema: [{phrases: edema}]}")
    (tmp_path / "cues.yaml").write_text("denial: {before: sin}")
    shutil.copy(DEFAULT_RULES / "grammar.yaml", tmp_path)
    labeler = Labeler(tmp_path)
    labels = labeler.label("Sin edema de pulmon.")
    assert (labels["Edema"], labels[NO_FINDING]) == (0, 1)
    assert not labeler.is_readable("nan")


@settings(derandomize=True, deadline=None)
@given(
    st.dictionaries(st.sampled_from(FINDINGS), st.booleans(), min_size=1),
    st.sampled_from(LAYOUTS),
    st.sampled_from(["\n", r"\n", "<br>", "_x000D_\n"]),
)
def test_any_checklist_gives_its_answers_however_it_was_exported(answers, layout, line_break):
    opening, present, absent, joint = layout
    items = ((present if answer else absent).format(name) for name, answer in answers.items())
    labels = LABELER.label((opening + joint.join(items)).replace("\n", line_break))
    assert {name: labels[name] for name in answers} == answers


def test_tagger_reads_layout_too():
    assert MeshTagger().tag(r"**Pneumothorax:** none\nCardiomegaly: yes") == ["Cardiomegaly"]
