import shutil
from itertools import combinations_with_replacement

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cxrgen.labels.contradictions import Contradiction, ContradictionFinder, contradictions
from cxrgen.labels.engine.rule_files import DEFAULT_RULES
from cxrgen.labels.labeler import Labeler
from cxrgen.text.sentences import split_sentences

CLASHING = {
    "Pleural Effusion": [
        "A shallow effusion lies on the left. We see no effusion or pneumothorax.",
        "A shallow effusion lies on the left. No definite pleural fluid can be seen.",
        "Shallow bilateral effusions. No effusion on the right.",
        "A massive effusion fills one side. No large effusion is visible.",
        "A shallow effusion. No large pneumothorax. No focal opacity, big mass or effusion.",
        "A shallow left effusion, but no left effusion.",
        "Shallow layering effusion. Both pleural spaces look clear.",
        "A new effusion has formed. Negative for acute cardiopulmonary findings.",
        "A new effusion has formed. Lungs and pleura reveal no acute process.",
    ],
    "Pneumothorax": [
        "Thin right pneumothorax. No focal opacity, large effusion, or pneumothorax.",
        "Thin right pneumothorax and shallow left effusion. No pneumothorax on the right.",
    ],
    "Cardiomegaly": [
        "Gross cardiomegaly today. The heart measures within normal limits.",
        "The cardiac outline looks enlarged. We find no cardiomegaly.",
        "Gross cardiomegaly today. The heart does not look enlarged.",
        "Gross cardiomegaly today. The cardiomediastinal outline looks normal.",
        "Gross cardiomegaly today. Heart and pulmonary XXXX look normal.",
        "Gross cardiomegaly today. The cardiomediastinal outline and upper abdomen look normal.",
        "Gross cardiomegaly today. We see normal size and shape of the cardiac outline.",
    ],
    "Lung Opacity": [
        "A hazy opacity sits at the right base. Both lungs look clear.",
        "A hazy opacity sits at the right base. The right lung looks clear.",
        "A hazy opacity sits at the right base. The lung bases look clear.",
        "A hazy opacity sits at the right base. The lungs and upper abdomen look normal.",
        "A hazy opacity sits at the right base. The lungs and upper mediastinum look normal.",
        "A hazy opacity, perhaps pneumonia. Lungs look overinflated but clear.",
        "A lingular infiltrate has formed. We see no focal air space opacity.",
        "A lingular infiltrate has formed. Clear left lung without effusion.",
    ],
    "Consolidation": [
        "Dense consolidation fills the lingula. We see no focal consolidation.",
        "Dense consolidation fills the lingula. We see no airspace disease.",
    ],
    "Atelectasis": ["Plates of atelectasis at both bases. Left lung looks clear."],
    "Edema": [
        "Florid edema. Clear lungs on both sides.",
        "Florid edema. Both lungs reveal no active disease.",
        "florid edema . both lungs look clear .",
    ],
    "Lung Lesion": ["A round nodule sits at one apex. We find no lung nodules."],
    "Fracture": [
        "An acute fracture crosses one rib. Negative for acute skeletal injury.",
        "A fracture crosses one rib. The bones look intact.",
    ],
    "Other Abnormality": [
        "Marked venous congestion. The vascularity looks normal.",
        "Bulky lymphadenopathy. We find no adenopathy.",
    ],
}
CONSISTENT = [
    "",
    # Another place.
    "A hazy opacity sits at the right base. The left lung looks clear.",
    "A hazy opacity sits at the right base. The upper lungs look clear.",
    "A hazy opacity sits at one base. The left lung looks clear.",
    "Right base opacity, denser compared to the left. The left lung looks clear.",
    "A shallow effusion lies on the right. We see no left effusion.",
    "A shallow right effusion, no left effusion.",
    "A shallow right effusion without left effusion.",
    "A shallow right effusion. No effusion or pneumothorax on the left.",
    "A shallow right effusion. No left pneumothorax or effusion.",
    "A shallow right effusion. The left lung is clear of effusion.",
    "A shallow right effusion. The left effusion has resolved.",
    "A fracture crosses the clavicle. No rib fracture is visible.",
    # A narrower denial.
    "A shallow effusion. No large effusion is visible.",
    "A shallow effusion. No new opacity or effusion.",
    "A round nodule sits at one apex. No other nodules are visible.",
    "A XXXX nodule sits at one apex. No XXXX nodules are visible.",
    "An old fracture crosses one rib. No acute fracture is visible. The bones look intact.",
    "A fracture crosses one rib. No displaced fracture is visible.",
    "Widespread consolidation. We see no focal consolidation.",
    "A faint opacity at one base. No opacity to suggest pneumonia.",
    # Another finding.
    "Plates of atelectasis at both bases. We see no focal consolidation.",
    "Thin scarring at one apex. We see no infiltrate.",
    "A faint opacity at one base. We see no airspace disease.",
    "A round nodule sits at one apex. We find no mass.",
    "A pericardial effusion has formed. We see no effusion.",
    "The left atrium looks enlarged. The heart measures within normal limits.",
    "Gross cardiomegaly today. The mediastinum looks normal. Both lungs look clear.",
    "A shallow effusion. Both lungs look clear.",
    "A calcified granuloma sits at one apex. Both lungs look clear. No hernia.",
    "Gross cardiomegaly today. Negative for acute cardiopulmonary findings.",
    "A chronic effusion. Negative for acute cardiopulmonary findings.",
    "A catheter ends in the cava. The other catheter has been removed. No catheter kink.",
    # Exceptions, and what only looks like normality.
    "A hazy opacity sits at the right base. The lungs look otherwise clear.",
    "A hazy opacity sits at the right base. The rest of the lungs look clear.",
    "Clear lungs with a plate of atelectasis.",
    "Plates of atelectasis at both bases. The lungs look clear of consolidation.",
    "Plates of atelectasis at both bases. Lung volumes look normal.",
    "Plates of atelectasis at both bases. The lungs are not clear.",
    "A faint opacity from overlapping soft tissue. Both lungs look clear.",
    "Venous engorgement looks within the normal range. The vascularity looks normal.",
    "History: effusion. Cough.\n\nFindings: We see no effusion.",
    # Hedges.
    "There could be a shallow effusion. We see no effusion.",
    "Plates of atelectasis at both bases. The lungs look grossly clear.",
    "Slight cardiomegaly today. The heart measures at the upper limit of normal.",
]
SENTENCES = sorted(
    {
        sentence
        for reports in (CONSISTENT, *CLASHING.values())
        for report in reports
        if ":" not in report and not report.islower()
        for sentence in split_sentences(report)
    }
)


@pytest.fixture(scope="module")
def labeler():
    return Labeler()


@pytest.fixture(scope="module")
def finder(labeler):
    return ContradictionFinder(labeler)


@pytest.mark.parametrize(
    ("observation", "report"),
    [(observation, report) for observation, reports in CLASHING.items() for report in reports],
)
def test_a_finding_that_is_ruled_out_clashes(labeler, observation, report):
    assert [found.observation for found in contradictions(report, labeler)] == [observation]


@pytest.mark.parametrize("report", CONSISTENT)
def test_what_a_radiologist_may_rightly_write_does_not(labeler, report):
    assert contradictions(report, labeler) == []


def test_each_clash_names_its_two_sentences_once(labeler):
    report = "Clear lungs. Florid edema. Normal bones. Florid edema. Clear lungs. Free of edema."
    assert contradictions(report, labeler) == [
        Contradiction("Edema", "Florid edema.", "Clear lungs."),
        Contradiction("Edema", "Florid edema.", "Free of edema."),
    ]


def test_the_labelers_own_rules_say_what_is_mentioned(labeler, tmp_path):
    rules = shutil.copytree(DEFAULT_RULES, tmp_path / "rules")
    file = rules / "observations.yaml"
    text = file.read_text().replace("phrases: effusions?", "phrases: effusions?, pleurisy")
    file.write_text(text.replace("dextrocardia,", "dextrocardia, splenomegaly,"))
    custom = Labeler(rules)
    report = "Wet pleurisy. We see no effusion. A sliding hernia. No splenomegaly."
    assert [found.observation for found in contradictions(report, custom)] == ["Pleural Effusion"]
    assert contradictions(report, labeler) == []


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(SENTENCES), max_size=8))
def test_a_reports_clashes_are_those_of_its_pairs_of_sentences(finder, sentences):
    pairs = combinations_with_replacement(reversed(sentences), 2)
    by_pairs = {found for pair in pairs for found in finder.among(pair)}
    assert set(finder.in_report(" ".join(sentences))) == by_pairs


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([*sorted(set(" ".join(SENTENCES).split())), ",", ";", ":", "?"])))
def test_any_jumble_of_words_is_read_and_quoted_as_written(finder, words):
    report = " ".join(words)
    for found in finder.in_report(report):
        assert found.stating in report
        assert found.denying in report
