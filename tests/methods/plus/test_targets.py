import pytest

from cxrgen.labels.observations import OBSERVATIONS
from cxrgen.methods.grounded.writing.wording import STATEMENTS
from cxrgen.methods.plus.targets import SentenceTargets
from cxrgen.training.reward_correlation import stated_observations

NORMAL = "The heart is normal in size. The lungs are clear. No pleural effusion."
CORPUS = [NORMAL] * 3 + ["Mild cardiomegaly. The lungs are clear."] * 3


@pytest.fixture(scope="module")
def targets():
    return SentenceTargets([*CORPUS, "A nodule overlies the pacemaker scar."], min_sentences=3)


@pytest.mark.parametrize(
    ("report", "learnt"),
    [
        (NORMAL, NORMAL),
        ("Mild cardiomegaly. No pleural effusion.", "Mild cardiomegaly. No pleural effusion."),
        # A side, a measurement, a comparison and one patient's details are not learnt.
        ("Left effusion.", "There is a pleural effusion."),
        ("A 9 mm nodule.", "There is a pulmonary nodule."),
        ("Stable cardiomegaly.", "Mild cardiomegaly."),
        ("Degenerative spine. The lungs are clear.", "The lungs are clear."),
        # Nor is a repeat, or a contradiction.
        ("The lungs are clear. Lungs are clear.", "The lungs are clear."),
        ("Mild cardiomegaly. The heart is enlarged.", "Mild cardiomegaly."),
        ("The lungs are clear. Right atelectasis.", "There is atelectasis."),
        ("Sin hallazgos.", "No finding is seen."),
        ("", "No finding is seen."),
    ],
)
def test_a_report_is_learnt_as_the_decoder_could_have_written_it(targets, report, learnt):
    (typed,) = targets.of([report], hedged_share=0)
    assert targets.vocabulary.decode([sentence.words for sentence in typed]) == learnt


@pytest.mark.parametrize("finding", STATEMENTS)
def test_a_hedged_finding_is_labelled_uncertain_or_present(targets, finding):
    (typed,) = targets.of([STATEMENTS[finding]], hedged_share=1)
    text = targets.vocabulary.decode([sentence.words for sentence in typed])
    assert " may be " in text
    assert stated_observations([text])[0, OBSERVATIONS.index(finding)]


def test_a_finding_with_too_few_sentences_of_its_own_takes_the_plain_one():
    few = SentenceTargets(["Patchy atelectasis."] * 3, min_sentences=8)
    (typed,) = few.of(["Patchy atelectasis."], hedged_share=0)
    assert few.vocabulary.decode([typed[0].words]) == "There is atelectasis."


def test_words_of_one_patient_are_not_in_the_vocabulary(targets):
    assert "pacemaker" not in targets.vocabulary.tokens
    assert "cardiomegaly" in targets.vocabulary.tokens
