import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from cxrgen.text import constant_report
from cxrgen.text.cider import Cider
from cxrgen.text.constant_report import (
    NORMAL_REPORT,
    choose_constant,
    cider_table,
    cross_validated_constants,
)
from cxrgen.text.tokens import r2gen_tokens

WORDS = st.sampled_from(["heart", "large", "lungs", "clear", "tube", "high", "no", "."])
REPORTS = st.lists(st.lists(WORDS, max_size=9).map(" ".join), min_size=1, max_size=25)
STOCK = "Cor and pulmo without particularities, sinuses are free."
HOUSE_STYLE = [
    STOCK if row % 2 else f"Shadow number {row} in field {row + 1}." for row in range(60)
]


@given(REPORTS, REPORTS)
def test_table_is_the_cider_of_each_pair(candidates, references):
    cider = Cider(list(map(r2gen_tokens, references)))
    expected = [
        [cider.score(r2gen_tokens(candidate), r2gen_tokens(text)) for text in references]
        for candidate in candidates
    ]
    np.testing.assert_allclose(cider_table(candidates, references), expected, atol=1e-9)


@given(REPORTS, REPORTS, st.randoms(use_true_random=False))
def test_choices_do_not_depend_on_the_order_of_the_rows(training, validation, random):
    shuffled = [random.sample(texts, len(texts)) for texts in (training, validation)]
    assert choose_constant(*shuffled) == choose_constant(training, validation)
    first, second = (
        sorted(zip(texts, cross_validated_constants(texts, range(len(texts))), strict=True))
        for texts in (training, shuffled[0])
    )
    assert first == second


@given(REPORTS, st.integers(1, 6))
def test_no_study_gets_a_report_that_only_its_own_patient_has(references, patient_count):
    patients = [row % patient_count for row in range(len(references))]
    for patient, report in zip(
        patients, cross_validated_constants(references, patients), strict=True
    ):
        others = [text for text, of in zip(references, patients, strict=True) if of != patient]
        assert report in [NORMAL_REPORT, *others]


def test_without_a_training_split_it_finds_the_hospitals_own_stock_report():
    assert set(cross_validated_constants(HOUSE_STYLE, range(60))) == {STOCK}


def test_few_references_or_none_get_the_fixed_normal_report():
    assert set(cross_validated_constants(HOUSE_STYLE[:3], range(3))) == {NORMAL_REPORT}
    assert set(cross_validated_constants([""] * 30, range(30))) == {NORMAL_REPORT}


def test_without_a_validation_split_the_training_reports_judge(monkeypatch):
    monkeypatch.setattr(constant_report, "MAX_REFERENCES", 20)
    assert choose_constant(HOUSE_STYLE, []) == STOCK
