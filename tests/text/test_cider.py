import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pycocoevalcap.cider.cider import Cider as CocoCider

from cxrgen.text.cider import Cider

WORDS = st.sampled_from(["no", "left", "effusion", "heart", "."])
PAIRS = st.tuples(st.lists(WORDS, max_size=20), st.lists(WORDS, max_size=20))


@given(st.lists(PAIRS, min_size=1, max_size=8).filter(lambda pairs: any(r for _, r in pairs)))
def test_each_score_equals_pycocoevalcap(pairs):
    _, expected = CocoCider().compute_score(
        {row: [" ".join(reference)] for row, (_, reference) in enumerate(pairs)},
        {row: [" ".join(generated)] for row, (generated, _) in enumerate(pairs)},
    )
    cider = Cider([reference for _, reference in pairs])
    assert [cider.score(*pair) for pair in pairs] == pytest.approx(expected, abs=1e-9)


def test_a_perfect_match_outside_the_corpus_scores_ten():
    report = ["a", "large", "left", "effusion"]
    assert Cider([["clear"], ["normal"]]).score(report, report) == pytest.approx(10)


@pytest.mark.parametrize("corpus", [[], [[]], [["clear", "lungs"]] * 3])
def test_a_corpus_that_tells_no_reports_apart_scores_zero(corpus):
    assert Cider(corpus).score(["clear", "lungs"], ["clear", "lungs"]) == 0


def test_what_training_and_the_snakefile_import_stays_light():
    code = (
        "import sys, cxrgen.text.cider, cxrgen.text.tokens, cxrgen.metrics.java;"
        "print({'pycocoevalcap', 'numpy', 'torch'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
