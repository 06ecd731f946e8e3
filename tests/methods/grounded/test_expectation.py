import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pycocoevalcap.bleu.bleu import Bleu
from scipy import sparse

from cxrgen.methods.grounded.writing.expectation import References
from cxrgen.text.cider import Cider

texts = st.lists(st.sampled_from("abcde."), min_size=1, max_size=14).map(" ".join)


@given(st.lists(texts, min_size=2, max_size=6), st.lists(texts, min_size=1, max_size=4), st.data())
def test_expected_cider_is_the_weighted_sum_of_each_references_cider(reports, drafts, data):
    probabilities = np.array([data.draw(st.floats(-1, 1)) for _ in reports])
    references, cider = References.of(reports), Cider([report.split() for report in reports])
    pairs = [[cider.score(draft.split(), report.split()) for report in reports] for draft in drafts]
    expected, _ = references.expected(references.encode(drafts), probabilities)
    assert expected == pytest.approx(pairs @ probabilities, abs=1e-9)


@given(texts, texts)
def test_expected_bleu_of_a_certain_reference_is_pycocoevalcaps(report, draft):
    references = References.of([report, "other words"])
    _, (expected,) = references.expected(references.encode([draft]), np.array([1.0, 0.0]))
    scores, _ = Bleu().compute_score({0: [report]}, {0: [draft]}, verbose=0)
    # It smooths an order without a match, or without an n-gram, where we give 0.
    assert expected == pytest.approx(scores[3], abs=1e-6) if expected else scores[3] < 0.04


@given(st.lists(texts, min_size=1, max_size=4))
def test_group_of_reports_of_one_length_is_expected_as_its_members_are(drafts):
    separate = References.of(["a b c d .", "a b e d .", "c c a ."])
    shares = sparse.csr_array([[0.5, 0], [0.5, 0], [0, 1]])
    merged, probabilities = separate.merged(shares), np.array([0.7, 0.3])
    expected = separate.expected(separate.encode(drafts), shares @ probabilities)
    assert np.allclose(merged.expected(merged.encode(drafts), probabilities), expected)
