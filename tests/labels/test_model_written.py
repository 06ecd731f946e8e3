"""The labeler and the finding reader against invented texts in the styles of chat models."""

from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cxrgen.labels.contradictions import contradictions
from cxrgen.labels.findings.reader import read_findings
from cxrgen.labels.labeler import builtin_labeler
from cxrgen.labels.observations import NO_FINDING

# A short name's observation, and the reader's findings for it if they have other names.
NAMES = {
    "mediastinum": ("Enlarged Cardiomediastinum", {"wide_mediastinum"}),
    "lesion": ("Lung Lesion", {"nodule", "mass"}),
    "opacity": ("Lung Opacity", {"opacity", "interstitial_pattern"}),
    "effusion": ("Pleural Effusion", {"effusion"}),
    "pleural": ("Pleural Other", {"pleural_thickening"}),
    "edema": ("Edema", {"edema", "heart_failure"}),
    "fracture": ("Fracture", {"fracture", "old_fracture", "vertebral_compression"}),
    "devices": ("Support Devices", set()),
}
ALLOWED = {"+": {1}, "-": {0}, "?": {-1}, "~": {1, -1}, "!": {0, -1, None}, "*": {1, 0, -1, None}}


def read_cases(name):
    lines = Path(__file__).with_name(name).read_text(encoding="utf-8").splitlines()
    cases = (line.split(" =>") for line in lines if " =>" in line)
    return [(text.replace("¶", "\n"), codes.split()) for text, codes in cases]


def wrong_labels(text, codes):
    allowed = {
        NO_FINDING: ALLOWED["+" if "normal" in codes else "!" if "abnormal" in codes else "*"]
    }
    for code in set(codes) - {"normal", "abnormal"}:
        allowed[NAMES.get(code[:-1], [code[:-1].title()])[0]] = ALLOWED[code[-1]]
    labels = builtin_labeler().label(text).items()
    return {name: value for name, value in labels if value not in allowed.get(name, ALLOWED["!"])}


def wrong_findings(text, codes):
    reading, wrong = read_findings(text), []
    for code in codes:
        if code in ("normal", "abnormal"):
            is_right = (reading.readable and not reading.findings) == (code == "normal")
        else:
            names = NAMES.get(code[:-1], ("", {code[:-1]}))[1]
            values = [
                -1 if found.hedged else 1 for found in reading.findings if found.name in names
            ]
            is_right = not names or max(values, default=0) in ALLOWED[code[-1]]
        wrong += [] if is_right else [code]
    return wrong


CASES = read_cases("model_written.txt")


@pytest.mark.parametrize(("text", "codes"), CASES, ids=[text for text, _ in CASES])
def test_text_is_read_as_it_is_meant(text, codes):
    assert (wrong_labels(text, codes), wrong_findings(text, codes)) == ({}, [])


def test_few_texts_that_the_rules_were_not_written_on_are_misread():
    """The figures in docs/labeler.md."""
    cases = read_cases("model_written_unseen.txt")
    assert len(cases) == 160
    assert sum(bool(wrong_labels(*case)) for case in cases) <= 13
    assert sum(bool(wrong_findings(*case)) for case in cases) <= 13


FINDINGS = st.lists(
    st.sampled_from(["edema", "an effusion", "a pneumothorax", "nodules", "a rib fracture"]),
    min_size=1,
    unique=True,
)
ASIDES = [
    "The film is too dark to see {}.",
    "I checked both lungs for {}.",
    "Motion prevents assessment of {}.",
    "Smokers often have {}.",
    "Nothing on this film indicates {}.",
    "There are no findings such as {}.",
]


@settings(derandomize=True, deadline=None)
@given(st.sampled_from(ASIDES), FINDINGS, st.sampled_from([" and ", " or ", ", or "]))
def test_an_aside_states_none_of_its_list_and_hides_no_other_sentence(aside, findings, last_joint):
    listed = last_joint.join(filter(None, [", ".join(findings[:-1]), findings[-1]]))
    text = f"{aside.format(listed)} The heart is enlarged."
    assert wrong_labels(text, ["cardiomegaly+"]) == {}
    assert [finding.name for finding in read_findings(text).findings] == ["cardiomegaly"]


def test_teaching_does_not_contradict_a_denial():
    text = "No pneumonia. Pneumonia usually appears as a white patch."
    assert contradictions(text, builtin_labeler()) == []


def test_an_implied_finding_has_its_own_side():
    reading = read_findings("No pneumothorax on the left, but a small one on the right.")
    assert [str(finding) for finding in reading.findings] == ["pneumothorax (right, small)"]


@pytest.mark.parametrize(
    "aside",
    [
        "The film is too dark to see a pneumothorax.",
        "A pneumothorax is hard to see.",
        "I looked for a pneumothorax and, sadly, I was right.",
    ],
)
def test_a_finding_that_is_left_without_a_verdict_blocks_no_finding(aside):
    assert builtin_labeler().label(f"The lungs are clear. {aside}")[NO_FINDING] is None


def test_a_denial_elsewhere_is_the_verdict_on_a_finding_in_an_aside():
    text = "The lungs are clear. No pneumothorax. A small pneumothorax can be hard to see."
    assert builtin_labeler().label(text)[NO_FINDING] == 1


def test_fluid_in_a_fissure_does_not_contradict_a_denied_effusion():
    assert contradictions("Fluid lies in the minor fissure. No effusion.", builtin_labeler()) == []
