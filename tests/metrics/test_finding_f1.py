import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from metric_responses import CASES, responses

from cxrgen.labels.findings.reader import read_findings
from cxrgen.metrics.findings import finding_f1, wrong_sides
from cxrgen.metrics.scorer import Scorer, compare

NORMAL = "The lungs are clear. The heart is normal in size."
ERRORS = ["flipped side", "flipped denial", "dropped", "invented"]
UNREADABLE = ["", "XXXX.", "nan", "I cannot interpret images.", "Sin hallazgos patológicos."]
SENTENCES = sorted({text for case in CASES for text in (*case[:3], case.invented)})
REPORTS = st.lists(st.sampled_from(SENTENCES), min_size=1, max_size=5).map(" ".join)


@pytest.fixture(scope="module")
def scorer():
    return Scorer("r2gen", resamples=200, meteor=False)


def measure(scorer, references, reports):
    return scorer.measure(references, reports, *[np.zeros((len(reports), 14), bool)] * 2)


def values(measurement):
    return measurement.scores().set_index("metric")["value"]


def assert_falls(reference, *reports):
    scores = [finding_f1(reference, report) for report in reports]
    assert scores == sorted(set(scores), reverse=True)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.sided)
def test_a_paraphrase_has_full_credit_and_every_error_costs(case):
    reports = case.reports()
    scores = {kind: finding_f1(reports["same"], report) for kind, report in reports.items()}
    assert scores["same"] == scores["paraphrase"] == 1
    assert all(scores[kind] < 0.95 for kind in ERRORS)
    assert scores["flipped side"] > scores["dropped"]


def test_word_overlap_prefers_an_error_to_a_paraphrase_and_labels_miss_a_side(scorer):
    table = responses(scorer)
    assert (table.loc["finding_f1", ERRORS] < table.loc["finding_f1", "paraphrase"]).all()
    for name in ("bleu_4", "rouge_l", "cider"):
        assert (table.loc[name, ERRORS] > table.loc[name, "paraphrase"]).all()
    assert table.loc["f1_example", "flipped side"] == table.loc["f1_example", "same"]


def test_the_worked_example_of_the_docs():
    reference = "Moderate left pleural effusion. Mild cardiomegaly."
    expected = (2 * 2 * 0.5 + 1) / (2 + 1.5 + 2 + 1)
    assert finding_f1(reference, "Moderate right pleural effusion.") == pytest.approx(expected)


def test_two_normal_reports_agree():
    assert finding_f1(NORMAL, "No acute cardiopulmonary abnormality.") == 1


@pytest.mark.parametrize("text", UNREADABLE)
def test_an_unreadable_report_is_not_a_normal_one(text):
    assert finding_f1(NORMAL, text) == 0
    assert math.isnan(finding_f1(text, NORMAL))
    assert math.isnan(finding_f1(text, text))


def test_a_graver_miss_costs_more_and_so_does_each_further_one():
    missed = [
        "Osteophytes.",
        "Low lung volumes.",
        "Possible effusion.",
        "Small effusion.",
        "Large effusion.",
        "Pneumothorax.",
        "Pneumothorax and effusion.",
    ]
    assert_falls(NORMAL, NORMAL, *missed)
    assert [finding_f1(text, NORMAL) for text in missed] == [finding_f1(NORMAL, t) for t in missed]


def test_details_earn_part_of_the_credit():
    assert_falls(
        "Small left lower lobe nodule.",
        "Small left lower lobe nodule.",
        "Left lower lobe nodule.",
        "Small left upper lobe nodule.",
        "Large left lower lobe nodule.",
        "Small right lower lobe nodule.",
        NORMAL,
        "Cardiomegaly.",
    )
    assert_falls("Edema.", "Edema.", "Possible edema.", NORMAL)
    assert_falls("Worsening edema.", "Edema.", "Improving edema.", NORMAL)


def test_one_side_of_a_bilateral_finding_is_half_of_it():
    assert_falls("Bilateral effusions.", "Left and right effusions.", "Left effusion.", NORMAL)
    assert finding_f1("Bilateral effusions.", "Left effusion.") == (1.5 + 2 + 1) / (3 + 2 + 1)


def test_a_related_finding_earns_part_unless_the_reference_denies_it():
    reports = ["Left consolidation.", "Left opacity.", "Left atelectasis.", "Left effusion."]
    assert_falls("Left consolidation.", *reports)
    denying = finding_f1("Left opacity. No pneumonia.", "Left pneumonia.")
    assert denying < finding_f1("Left opacity.", "Left pneumonia.")


def test_several_names_for_one_shadow_weigh_less_than_several_findings():
    one = finding_f1("Opacity, consolidation and pneumonia.", NORMAL)
    assert one > finding_f1("Opacity and cardiomegaly.", NORMAL)


@settings(max_examples=60)
@given(REPORTS, REPORTS)
def test_it_is_symmetric_bounded_and_not_raised_by_repetition(a, b):
    assert finding_f1(a, a) == pytest.approx(1)
    assert 0 < finding_f1(a, b) <= 1
    if read_findings(a).contradicted == read_findings(b).contradicted:
        assert finding_f1(a, b) == pytest.approx(finding_f1(b, a))
    assert finding_f1(a, f"{b} {b}") == pytest.approx(finding_f1(a, b))


def test_wrong_sides_are_those_that_the_reference_has_only_on_the_other():
    reference = read_findings("Left effusion. Bilateral opacities. A nodule.")
    report = read_findings("Right effusion. Right opacity. Right nodule. Right pneumothorax.")
    assert list(map(str, wrong_sides(reference, report))) == ["effusion (right)"]


def test_definite_precision_pools_unhedged_findings(scorer):
    pairs = [
        ("Possible left effusion. Edema.", "Left effusion. Cardiomegaly. Possible edema."),
        ("Left nodule.", "Right nodule."),
        (NORMAL, "Possible pneumonia."),
        ("XXXX.", "Cardiomegaly."),
    ]
    measurement = measure(scorer, *zip(*pairs, strict=True))
    by_study = measurement.per_study()
    np.testing.assert_array_equal(by_study["definite_precision"], [0.5, 0, np.nan, np.nan])
    np.testing.assert_array_equal(by_study["finding_f1"], [finding_f1(*pair) for pair in pairs])
    found = values(measurement)
    assert found["definite_precision"] == found["definite_recall"] == pytest.approx(1 / 3)
    assert found["finding_f1"] == pytest.approx(by_study["finding_f1"][:3].mean())


def test_they_are_missing_without_reference_text_or_a_stated_finding(scorer):
    names = ["finding_f1", "definite_precision"]
    assert values(measure(scorer, ["", ""], ["Edema."] * 2))[names].isna().all()
    normal = values(measure(scorer, [NORMAL] * 2, [NORMAL] * 2))
    assert list(normal[names].isna()) == [False, True]


def test_right_sides_beat_wrong_ones_and_their_own_shuffle(scorer):
    kinds = [case.reports() for case in CASES]
    references = [reports["same"] for reports in kinds]
    right, wrong = (
        measure(scorer, references, [reports[kind] for reports in kinds])
        for kind in ("paraphrase", "flipped side")
    )
    tests = compare(right, wrong).set_index("metric")
    assert (tests.loc[["finding_f1", "definite_precision"], "low"] > 0).all()
    assert right.against_shuffled().set_index("metric").loc["finding_f1", "low"] > 0.5
