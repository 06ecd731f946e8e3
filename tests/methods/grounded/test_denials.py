import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cxrgen.labels.contradictions import contradictions
from cxrgen.labels.findings.finding import Finding
from cxrgen.labels.findings.lexicon import lexicon
from cxrgen.labels.findings.reader import read_findings
from cxrgen.labels.labeler import Labeler
from cxrgen.labels.observations import NEGATIVE
from cxrgen.methods.grounded.settings import GroundedSettings
from cxrgen.methods.grounded.writing.composer import OrderedComposer
from cxrgen.methods.grounded.writing.denials import narrowed, not_assessed
from cxrgen.methods.grounded.writing.mining import mine_phrasebook
from cxrgen.methods.grounded.writing.statements import statements
from cxrgen.methods.grounded.writing.wording import FINDINGS, NOTHING_TO_REPORT

LABELER = Labeler()
EVERYTHING = frozenset(lexicon().findings)
VISIBLE = frozenset(
    {"consolidation", "opacity", "edema", "effusion", "cardiomegaly", "wide_mediastinum"}
    | {"vascular_congestion", "low_volumes", "hyperinflation"}
)
NO_AIRSPACE_DISEASE = "The lungs are free of focal airspace disease."
LEFT_OUT = [
    "We see no pneumothorax.",
    "Nothing suggests a pneumothorax or an effusion.",
    "No pleural air is found.",
    "No nodule or mass is found.",
    "We see no suspicious opacity.",
    "No displaced fracture is found.",
    "No free air is found below the diaphragm.",
    "No acute disease.",
    "Normal chest.",
    "Negative.",
    "No active cardiopulmonary process.",
    "No acute cardiac or pulmonary abnormality.",
    "Heart size looks normal, without acute disease.",
    "We see no acute bony abnormality.",
    "The ribs look intact.",
    "Both pleural spaces look clear.",
    "The pleura looks unremarkable.",
    "Both lungs look normal.",
    "Both lungs show no acute findings.",
    "The hila look normal.",
    "The trachea looks midline.",
    "The upper abdomen looks unremarkable.",
    "No pleural or pericardial effusion.",
    "No effusion is found and no pneumothorax is found.",
    "No pneumothorax, no effusion, normal heart size.",
]
CUT_DOWN = {
    "We see no effusion or pneumothorax.": "We see no effusion.",
    "NO PNEUMOTHORAX OR EFFUSION.": "NO EFFUSION.",
    "There is no pneumothorax or pleural effusions.": "There are no pleural effusions.",
    "There are no nodules or consolidation.": "There is no consolidation.",
    "No effusions or pneumothorax is found.": "No effusions are found.",
    "There is no evidence of masses or effusions.": "There is no evidence of effusions.",
    "No edema, mass, effusion, nodule or consolidation.": "No edema, effusion, or consolidation.",
    "No pneumothorax, no effusion.": "No effusion.",
    "No pleural effusion or thickening.": "No pleural effusion.",
    "Negative for fracture and edema.": "Negative for edema.",
    "Both lungs look clear, without edema or pneumothorax.": "No edema.",
    "Specifically, we see no nodule or edema.": "No edema.",
    "Lungs look well inflated, with no mass or edema.": "Lungs look well inflated, with no edema.",
    "We see no lung opacity.": "We see no airspace opacity.",
    "The heart looks normal.": "The heart size looks normal.",
    "The mediastinum looks normal.": "The mediastinal contour looks normal.",
    "Both lungs look clear.": NO_AIRSPACE_DISEASE,
    "Grossly clear lungs.": NO_AIRSPACE_DISEASE,
}
KEPT = [
    "Heart size looks normal.",
    "The heart does not look enlarged.",
    "The cardiomediastinal contours look unremarkable.",
    "The pulmonary vascularity looks normal.",
    "Both lungs look well expanded.",
    "Both lungs look clear of airspace disease.",
    "We see no findings of pulmonary edema or pleural effusion.",
]
SENTENCES = [*LEFT_OUT, *CUT_DOWN, *KEPT]


@pytest.mark.parametrize("sentence", SENTENCES)
def test_sentence_is_cut_down_to_what_can_be_seen(sentence):
    expected = None if sentence in LEFT_OUT else CUT_DOWN.get(sentence, sentence)
    assert narrowed(sentence, VISIBLE) == expected


@pytest.mark.parametrize("sentence", SENTENCES)
def test_model_that_sees_all_keeps_a_sentence_and_one_that_sees_nothing_does_not(sentence):
    assert narrowed(sentence, EVERYTHING) == sentence
    assert narrowed(sentence, frozenset()) is None


@pytest.mark.parametrize(
    ("sentence", "unseen"),
    [
        ("Both lungs look clear.", "mass"),
        ("Both pleural spaces look clear.", "pneumothorax"),
        ("The mediastinum looks normal.", "pneumomediastinum"),
        ("The bones look normal.", "bone_lesion"),
        ("No acute disease.", "free_air"),
    ],
)
def test_verdict_on_an_organ_needs_each_of_its_grave_findings_and_no_lesser_one(sentence, unseen):
    assert narrowed(sentence, EVERYTHING - {unseen}) != sentence
    assert narrowed(sentence, EVERYTHING - {"granuloma", "old_fracture"}) == sentence


def test_not_assessed_has_the_unseen_grave_findings_with_the_critical_first():
    visible = EVERYTHING - {"nodule", "pneumothorax", "scoliosis", "atelectasis"}
    assert not_assessed(visible, []) == ["pneumothorax", "nodule"]


def test_report_with_nothing_to_say_neither_states_nor_denies_a_finding():
    reading = read_findings(NOTHING_TO_REPORT)
    assert (reading.findings, reading.denied) == ((), set())


@pytest.fixture(scope="module")
def phrasebook():
    reports = [" ".join(SENTENCES[start::9]) for start in range(9)]
    return mine_phrasebook(reports, GroundedSettings(min_reports=1, wording_groups=1))[0]


@settings(max_examples=15)
@given(
    visible=st.frozensets(st.sampled_from(sorted(VISIBLE | {"nodule", "mass", "pneumothorax"}))),
    data=st.data(),
)
def test_report_states_just_its_findings_and_denies_only_other_visible_ones(
    phrasebook, visible, data
):
    stated = {name for name in sorted(visible) if data.draw(st.integers(0, 3)) == 3}
    said = {name: statements()[name].of(Finding(name)) for name in sorted(stated)}
    sentences = OrderedComposer(phrasebook, 5, 3, visible).compose(said, np.ones(1))
    report = " ".join(sentences)
    assert {finding.name for finding in read_findings(report).findings} == stated
    assert read_findings(report).denied <= visible - stated
    assert contradictions(report, LABELER) == []
    assert len(set(sentences)) == len(sentences) > 0
    normal = " ".join(sentence for sentence in sentences if sentence not in said.values())
    mentions = [mention for mention in LABELER.explain(normal) if mention.observation in FINDINGS]
    assert {mention.value for mention in mentions} <= {NEGATIVE}
