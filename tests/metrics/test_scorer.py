import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from pycocoevalcap.bleu.bleu import Bleu
from pycocoevalcap.cider.cider import Cider
from pycocoevalcap.rouge.rouge import Rouge
from sklearn.metrics import precision_recall_fscore_support

from cxrgen.errors import CxrgenError
from cxrgen.labels.observations import OBSERVATIONS
from cxrgen.metrics.resampling import bootstrap_weights, derangements
from cxrgen.metrics.scorer import Scorer, compare

WORDS = ["no", "left", "right", "effusion", "heart", "."]
TEXT = st.lists(st.sampled_from(WORDS), max_size=12).map(" ".join)
TEXT = TEXT.map(lambda text: text if text.strip(". ") else "")  # Stops alone are a placeholder.
LABELS = arrays(bool, (5, 14))


@pytest.fixture(scope="module")
def scorer():
    return Scorer("r2gen", resamples=400, meteor=False)


def labelled(*present):
    """One row of labels for each set of observation indices."""
    rows = [[index in indices for index in range(14)] for indices in present]
    return np.array(rows, dtype=bool).reshape(-1, 14)


def unlabelled(studies):
    return (np.zeros((studies, 14), dtype=bool),) * 2


def studies(count, seed):
    random = np.random.default_rng(seed)
    texts = [" ".join(random.choice(WORDS, random.integers(5, 12))) for _ in range(count)]
    return texts, random.random((count, 14)) < 0.3


def values(measurement):
    return measurement.scores().set_index("metric")["value"]


def as_coco(*sides):
    return [{row: [text] for row, text in enumerate(texts)} for texts in sides]


@given(st.lists(st.tuples(TEXT.filter(bool), TEXT), min_size=2, unique_by=lambda pair: pair[0]))
def test_language_scores_equal_pycocoevalcaps(scorer, pairs):
    references, generated = zip(*pairs, strict=True)
    ours = values(scorer.measure(references, generated, *unlabelled(len(pairs))))
    texts = as_coco(references, generated)
    assert list(ours["bleu_1":"bleu_4"]) == pytest.approx(Bleu().compute_score(*texts, 0)[0])
    assert ours["rouge_l"] == pytest.approx(Rouge().compute_score(*texts)[0])
    assert ours["cider"] == pytest.approx(Cider().compute_score(*texts)[0])


@settings(max_examples=30)
@given(LABELS, LABELS)
def test_clinical_scores_equal_scikit_learns(scorer, true, generated):
    measurement = scorer.measure(["a"] * 5, ["a"] * 5, true, generated)
    for name, average in [("macro", "macro"), ("micro", "micro"), ("example", "samples")]:
        expected = precision_recall_fscore_support(
            true, generated, average=average, zero_division=0
        )
        ours = values(measurement)[f"precision_{name}" : f"f1_{name}"]
        assert list(ours) == pytest.approx(expected[:3])
    np.testing.assert_allclose(
        measurement.by_observation()[["precision", "recall", "f1", "support"]].T,
        precision_recall_fscore_support(true, generated, zero_division=np.nan),
    )


def test_a_worked_case(scorer):
    true, generated = labelled({0}, {1, 2}, {1}, {}), labelled({0}, {1}, {3}, {})
    measurement = scorer.measure(["a"] * 4, ["A b.", "a  B .", "a", ""], true, generated)
    scores = values(measurement)
    assert scores["f1_macro"] == pytest.approx((1 + 2 / 3) / 14)
    assert scores["precision_micro"] == pytest.approx(2 / 3)
    assert scores["recall_micro"] == pytest.approx(2 / 4)
    assert scores["f1_example"] == pytest.approx((1 + 2 / 3 + 0 + 0) / 4)
    assert scores["distinct"] == 3
    table = measurement.by_observation().set_index("observation")
    assert tuple(table.index) == OBSERVATIONS
    assert list(table)[:6] == ["support", "predicted", "proportion", "precision", "recall", "f1"]
    np.testing.assert_allclose(
        table.iloc[1:5, :6],
        [
            [2, 1, 0.5, 1, 0.5, 2 / 3],
            [1, 0, 0.25, np.nan, 0, 0],
            [0, 1, 0, 0, np.nan, 0],
            [0, 0, 0, np.nan, np.nan, np.nan],
        ],
    )


def test_intervals_equal_those_from_rescoring_each_resample():
    (references, true), (generated, predicted) = studies(60, 0), studies(60, 1)
    scorer = Scorer("r2gen", resamples=15, seed=3, meteor=False)
    rescored = []
    for weights in bootstrap_weights(60, 15, seed=3)[1:]:
        rows = np.repeat(np.arange(60), weights.astype(int))
        texts = ([side[row] for row in rows] for side in (references, generated))
        rescored.append(values(scorer.measure(*texts, true[rows], predicted[rows])))
    expected = pd.DataFrame(rescored).quantile([0.025, 0.975]).T
    scores = scorer.measure(references, generated, true, predicted).scores().set_index("metric")
    # CIDEr keeps its document frequencies, and the shuffles keep their pairs.
    same = [
        "bleu_1",
        "bleu_2",
        "bleu_3",
        "rouge_l",
        *scores.loc["precision_macro":"f1_example"].index,
    ]
    np.testing.assert_allclose(scores.loc[same, ["low", "high"]], expected.loc[same])
    assert scores.loc["distinct", ["low", "high"]].isna().all()


def test_a_common_observations_interval_is_that_of_rescoring_each_resample():
    (texts, true), (_, predicted) = studies(300, 0), studies(300, 1)
    true[:, 1] = predicted[:, 1] = False
    draws = [np.repeat(np.arange(300), w.astype(int)) for w in bootstrap_weights(300, 41, 3)[1:]]
    rescored = np.array(
        [
            precision_recall_fscore_support(true[rows], predicted[rows], zero_division=np.nan)
            for rows in draws
        ]
    )
    scorer = Scorer("r2gen", resamples=41, seed=3, meteor=False)
    table = scorer.measure(texts, texts, true, predicted).by_observation()
    for index, ratio in enumerate(["precision", "recall", "f1"]):
        expected = pd.DataFrame(rescored[:, index]).quantile([0.025, 0.975]).T
        np.testing.assert_allclose(table[[f"{ratio}_low", f"{ratio}_high"]], expected)


def test_an_interval_has_the_width_of_the_normal_approximation(scorer):
    true, generated = labelled(*[{0}] * 400), labelled(*[{0}, {1}] * 200)
    scores = scorer.measure(["a"] * 400, ["a"] * 400, true, generated).scores()
    assert list(scores.set_index("metric").loc["f1_example"]) == pytest.approx(
        [0.5, 0.5 - 1.96 * 0.025, 0.5 + 1.96 * 0.025], abs=0.01
    )


@given(st.integers(2, 30), st.integers(0, 2**32 - 1))
def test_a_shuffle_moves_every_report_and_loses_none(count, seed):
    orders = np.array(derangements(count, seed))
    assert (orders != np.arange(count)).all()
    assert (np.sort(orders) == np.arange(count)).all()


def test_shuffled_scores_are_the_mean_over_moved_reports(scorer):
    (references, true), (generated, predicted) = studies(8, 0), studies(8, 1)
    moved = pd.DataFrame(
        values(scorer.measure(references, [generated[i] for i in order], true, predicted[order]))
        for order in derangements(8, seed=0)
    )
    scores = values(scorer.measure(references, generated, true, predicted))
    assert scores["cider_shuffled"] == pytest.approx(moved["cider"].mean())
    assert scores["f1_macro_shuffled"] == pytest.approx(moved["f1_macro"].mean())


def test_a_perfect_system_beats_its_shuffle_and_a_constant_one_ties(scorer):
    references, true = studies(60, 0)
    perfect = scorer.measure(references, references, true, true).against_shuffled()
    assert list(perfect["metric"]) == ["cider", "finding_f1_pooled", "finding_f1", "f1_macro"]
    assert (perfect["low"] > 0.3).all()
    assert list(perfect["p_value"]) == pytest.approx([1 / 401] * 4)
    constant = scorer.measure(references, references[:1] * 60, true, true[[0] * 60])
    ties = constant.against_shuffled()[["difference", "low", "high", "p_value"]]
    np.testing.assert_equal(ties.to_numpy().tolist(), [[0, np.nan, np.nan, 1]] * 4)


def test_pairing_finds_a_gain_that_overlapping_intervals_hide(scorer):
    (references, true), (generated, predicted) = studies(100, 0), studies(100, 1)
    generated[:45] = references[:45]
    worse = scorer.measure(references, generated, true, predicted)
    generated[:55] = references[:55]
    better = scorer.measure(references, generated, true, predicted)
    a, b = (m.scores().set_index("metric").loc["rouge_l"] for m in (better, worse))
    tests = compare(better, worse).set_index("metric")
    assert a["low"] < b["high"]
    assert tests.loc["rouge_l", "difference"] == pytest.approx(a["value"] - b["value"])
    assert tests.loc["rouge_l", "low"] > 0
    assert tests.loc["rouge_l", "p_value"] < 0.01
    assert compare(worse, better)["p_value"].equals(compare(better, worse)["p_value"])
    assert tests.loc["f1_macro", "p_value"] == 1
    assert tests.loc["meteor"].isna().all()
    assert list(tests.loc["distinct"].isna()) == [False, True, True, True]


def test_contradictions_count_reports_on_each_side_and_are_tested_in_pairs(scorer):
    fine, twice = "Florid edema. No effusion.", "Florid edema. No edema. Clear lungs."
    references, labels = [twice] * 2 + [fine] * 38, unlabelled(40)
    muddled = scorer.measure(references, [twice] * 20 + [fine] * 20, *labels)
    silent = scorer.measure(references, [""] * 40, *labels)
    assert list(values(muddled)[["contradictions", "contradictions_reference"]]) == [0.5, 0.05]
    share = muddled.scores().set_index("metric").loc["contradictions"]
    assert (share["low"], share["high"]) == pytest.approx((0.35, 0.65), abs=0.03)
    excess = muddled.against_references().iloc[0]
    gain = compare(silent, muddled).set_index("metric").loc["contradictions"]
    assert (excess["difference"], gain["difference"]) == (0.45, -0.5)
    assert max(excess["p_value"], gain["p_value"]) < 0.01


def test_only_the_same_studies_and_resamples_can_be_compared(scorer):
    texts, labels = studies(5, 0)
    first = scorer.measure(texts, texts, labels, labels)
    again = Scorer("r2gen", 400, meteor=False).measure(texts, texts, labels, labels)
    assert compare(first, again)["difference"].abs().max() == 0
    for other in (
        scorer.measure(texts[::-1], texts, labels, labels),
        scorer.measure(texts, texts, ~labels, labels),
        Scorer("r2gen", 400, seed=1, meteor=False).measure(texts, texts, labels, labels),
    ):
        with pytest.raises(CxrgenError, match="cannot be paired"):
            compare(first, other)


@pytest.mark.usefixtures("no_java")
@pytest.mark.parametrize(("tokens", "name"), [("coco", "coco-approximate"), ("r2gen", "r2gen")])
def test_without_java_only_meteor_is_missing(tokens, name):
    texts, labels = studies(5, 0)
    with Scorer(tokens) as scorer:
        scores = values(scorer.measure(texts, texts, labels, labels, hedged=(labels, labels)))
    assert scorer.tokenizer_name == name
    assert list(scores.index[scores.isna()]) == ["meteor"]


@pytest.mark.usefixtures("java")
def test_coco_tokens_ignore_full_stops():
    scorer = Scorer("coco", meteor=False)
    scores = values(scorer.measure(["Clear. Normal."], ["clear normal"], *unlabelled(1)))
    assert (scorer.tokenizer_name, scores["rouge_l"]) == ("coco", 1)


@pytest.mark.filterwarnings("error")
def test_no_reports_give_missing_scores(scorer):
    measurement = scorer.measure([], [], *unlabelled(0))
    assert values(measurement).dropna().to_dict() == {"distinct": 0}
    assert measurement.by_observation()[["proportion", "f1"]].isna().all(axis=None)
    assert measurement.against_shuffled()["p_value"].isna().all()


@pytest.mark.filterwarnings("error")
def test_one_report_has_no_cider_shuffle_or_interval(scorer):
    scores = scorer.measure(
        ["clear lungs"], ["clear"], *unlabelled(1), hedged=unlabelled(1)
    ).scores()
    assert list(scores["metric"][scores["value"].isna()]) == [
        *("meteor", "cider", "cider_shuffled", "finding_f1_pooled", "finding_f1_pooled_shuffled"),
        *("finding_f1_shuffled", "definite_precision", "definite_recall", "f1_macro_shuffled"),
    ]
    assert scores["low"].isna().all()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("references", "earned"), [(["", ""], np.nan), (["", "clear"], 0)])
def test_empty_reports_earn_nothing_and_need_some_reference(scorer, references, earned):
    scores = values(scorer.measure(references, ["", " "], *unlabelled(2)))
    np.testing.assert_equal(list(scores[["bleu_1", "rouge_l", "cider"]]), [earned] * 3)


@pytest.mark.parametrize(("reports", "shape"), [(1, (2, 14)), (2, (1, 14)), (2, (2, 13))])
def test_inputs_of_different_sizes_are_refused(scorer, reports, shape):
    with pytest.raises(CxrgenError, match="one report per reference"):
        scorer.measure(["a", "b"], ["a"] * reports, labelled({}, {}), np.zeros(shape, dtype=bool))
