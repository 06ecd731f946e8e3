import pytest
from hypothesis import given
from hypothesis import strategies as st
from pycocoevalcap.rouge.rouge import Rouge

from cxrgen.metrics.language.overlap import rouge_l

TEXTS = st.lists(st.sampled_from("abcd"), min_size=1, max_size=90).map(" ".join)


@given(TEXTS | st.just(""), TEXTS)
def test_rouge_l_is_pycocoevalcaps(reference, report):
    assert rouge_l(reference, report) == pytest.approx(Rouge().calc_score([report], [reference]))
