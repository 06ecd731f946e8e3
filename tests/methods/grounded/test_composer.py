import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cxrgen.labels.contradictions import contradictions
from cxrgen.labels.labeler import Labeler
from cxrgen.labels.observations import NEGATIVE
from cxrgen.methods.grounded.writing.composer import Composer
from cxrgen.methods.grounded.writing.expectation import References
from cxrgen.methods.grounded.writing.phrasebook import Phrasebook
from cxrgen.methods.grounded.writing.wording import FINDINGS, STATEMENTS, mine_wording

LABELER = Labeler()
REPORTS = [
    "Both lungs appear clear. Heart size looks normal. We see no pneumothorax or effusion.",
    "The mediastinum and heart look unremarkable. No rib fracture is found. No edema is found.",
    "Nothing suggests pneumonia. No large effusion is found. Both lungs look grossly clear.",
    "No acute cardiopulmonary disease. No nodule is found. The pleural spaces are clear.",
    "A small left effusion has formed. The heart is stable in size. Heart size looks normal.",
]


class Assertive:
    def __init__(self, reports, min_reports=1, max_edits=3):
        phrasebook = Phrasebook.of(mine_wording(reports, min_reports), References.of(reports))
        self.composer = Composer(phrasebook, bleu_weight=5, max_edits=max_edits)

    def compose(self, findings, probabilities):
        return self.composer.compose({name: STATEMENTS[name] for name in findings}, probabilities)


COMPOSER = Assertive(REPORTS)


def stated(report):
    mentions = LABELER.explain(report)
    return {mention.observation for mention in mentions if mention.value != NEGATIVE} & set(
        FINDINGS
    )


@pytest.mark.parametrize("finding", FINDINGS)
def test_statement_is_labelled_as_its_finding_alone(finding):
    assert stated(STATEMENTS[finding]) == {finding}


@given(
    st.lists(st.sampled_from(FINDINGS), unique=True),
    st.lists(st.floats(-1, 1), min_size=len(REPORTS), max_size=len(REPORTS)),
)
def test_report_states_just_its_findings_and_neither_repeats_nor_contradicts(
    findings, probabilities
):
    sentences = COMPOSER.compose(findings, np.array(probabilities))
    assert stated(" ".join(sentences)) == set(findings)
    assert contradictions(" ".join(sentences), LABELER) == []
    assert len(set(sentences)) == len(sentences) > 0


def test_certain_normal_reference_is_written_word_for_word():
    assert " ".join(COMPOSER.compose([], np.eye(len(REPORTS))[0])) == REPORTS[0]


def test_finding_takes_the_place_of_the_sentence_that_denies_it():
    composer = Assertive(REPORTS, max_edits=0)
    assert composer.compose(["Cardiomegaly"], np.eye(len(REPORTS))[0]) == [
        "Both lungs appear clear.",
        STATEMENTS["Cardiomegaly"],
        "We see no pneumothorax or effusion.",
    ]


@pytest.mark.parametrize("finding", ["Pleural Effusion", "Lung Opacity"])
def test_denial_of_a_size_gives_way_since_none_is_predicted(finding):
    sentence = REPORTS[2].split(". ")[1 if finding == "Pleural Effusion" else 2].rstrip(".")
    assert sentence in " ".join(COMPOSER.compose([], np.eye(len(REPORTS))[2]))
    assert sentence not in " ".join(COMPOSER.compose([finding], np.eye(len(REPORTS))[2]))


def test_abnormal_comparing_and_rare_sentences_are_never_borrowed():
    assert mine_wording(REPORTS, 1)["normal_sentences"][4] == ["Heart size looks normal."]
    assert mine_wording(REPORTS, 2)["normal_sentences"][0] == ["Heart size looks normal."]


def test_training_split_without_a_normal_sentence_still_gives_a_report():
    composer = Assertive(REPORTS, min_reports=9)
    probabilities = np.eye(len(REPORTS))[0]
    assert composer.compose(["Edema"], probabilities) == [STATEMENTS["Edema"]]
    assert (
        stated(" ".join(sentences := composer.compose([], probabilities)))
        == set()
        != set(sentences)
    )


@pytest.mark.parametrize(
    "sentence",
    [
        "Both lungs look underinflated.",
        "The lungs look underinflated but clear.",
        "No effusion, shallow breath.",
        "Gallbladder clips are seen.",
        "Two views were taken.",
        "The left lung looks clear.",
        "Both XXXX look intact.",
        "The ___ looks normal.",
        "Thorax.",
        "No hay mejoría del derrame.",
        "心影增大。",
        "... !",
    ],
)
def test_sentence_that_nothing_predicts_is_never_borrowed(sentence):
    assert mine_wording([sentence], 1)["normal_sentences"][0] == []


@pytest.mark.parametrize(
    "sentence",
    [
        "BOTH LUNGS LOOK CLEAR.",
        "Both lungs look well-inflated, with no pneumothoraces.",
        "The imaged bones and upper abdomen look normal.",
    ],
)
def test_sentence_that_only_calls_things_normal_is_borrowed(sentence):
    assert mine_wording([sentence], 1)["normal_sentences"][0] == [sentence]


@pytest.mark.parametrize(
    ("finding", "sentence"),
    [
        ("Fracture", "We see no acute skeletal abnormality."),
        ("Pneumonia", "We see no focal consolidation."),
        ("Consolidation", "We see no suspicious airspace opacity."),
        ("Lung Opacity", "Both lungs reveal no acute process."),
        ("Lung Opacity", "We see no active cardiopulmonary process."),
    ],
)
def test_denial_that_a_reader_would_hold_against_a_finding_gives_way(finding, sentence):
    composer = Assertive([sentence])
    assert composer.compose([], np.ones(1)) == [sentence]
    assert composer.compose([finding], np.ones(1)) == [STATEMENTS[finding]]
