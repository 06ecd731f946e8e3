import math

import numpy as np
import pandas as pd
import pytest
from plans import DEFAULTS, demo_plan

from cxrgen.errors import CxrgenError
from cxrgen.labels.observations import OBSERVATIONS
from cxrgen.metrics.evaluation import Run, evaluate
from cxrgen.metrics.hrgr import ABNORMALITY_SCORES, AbnormalityTerms, TermTests
from cxrgen.metrics.registry import DEFAULT_SCORES
from cxrgen.metrics.settings import ScoringSettings
from cxrgen.metrics.significance import PairedTest
from cxrgen.planning.scoring import check_metrics
from cxrgen.results.claims import claims_table, detectable, reproduction
from cxrgen.results.markup import to_latex
from cxrgen.results.published import bundled_claims, published
from cxrgen.results.scores import Scores
from cxrgen.results.settings import ClaimSettings
from cxrgen.results.table import Heading

TEXTS = np.array(["The lungs are clear.", "There is cardiomegaly."])
STUDIES = np.arange(200)
TRUE, FOLDS = STUDIES % 2, STUDIES // 40
# Which studies each system gets wrong. `lucky` is as `poor`, but for one fold's model.
WRONG = {
    "good": STUDIES % 20 == 0,
    "poor": STUDIES % 5 < 2,
    "twin": STUDIES % 5 < 2,
    "lucky": (STUDIES % 5 < 2) & (FOLDS > 0),
}


def reports(system, folds):
    table = pd.DataFrame({"study_id": STUDIES.astype(str), "patient_id": None, "fold": folds})
    return table.assign(reference=TEXTS[TRUE], generated=TEXTS[TRUE ^ WRONG[system]])


def labels(texts):
    table = pd.DataFrame(np.nan, STUDIES, OBSERVATIONS)
    return table.assign(Cardiomegaly=np.where(texts == TEXTS[1], 1.0, np.nan))


def judge(folds):
    tables = {(system, 0): reports(system, folds) for system in WRONG}
    runs = [
        Run(*run, table, labels(table["reference"]), labels(table["generated"]))
        for run, table in tables.items()
    ]
    baselines = dict.fromkeys(("good", "twin", "lucky"), ("poor",))
    evaluation = evaluate(runs, baselines, ScoringSettings(tokens="r2gen"), meteor=False)
    terms = TermTests(AbnormalityTerms(list(TEXTS)), tables, 1000)

    def table(*claims, published=None):
        named = {
            f"claim{number}": ClaimSettings(
                system=system,
                beats=rival,
                scores=score,
                published={} if published is None else {rival: {score: published}},
            )
            for number, (system, rival, score) in enumerate(claims)
        }
        return claims_table(Scores(evaluation, list(WRONG), []), named, terms)

    return table


@pytest.fixture(scope="module")
def one_run():
    return judge(None)


@pytest.fixture(scope="module")
def five_folds():
    return judge(FOLDS)


@pytest.mark.parametrize("score", ["f1_macro", "cider", *ABNORMALITY_SCORES])
def test_claim_holds_and_its_opposite_fails_and_a_tie_is_undecided(five_folds, score):
    claims = [("good", "poor", score), ("poor", "good", score), ("twin", "poor", score)]
    true, false, tie = rows = five_folds(*claims).rows
    assert [row["verdict"] for row in rows] == ["holds", "fails", "undecided"]
    assert (false["effect"].low, false["effect"].high) == (
        -true["effect"].high,
        -true["effect"].low,
    )
    assert (tie["effect"].value, tie["p"], tie["runs"]) == (0, 1, 5)


def test_effect_is_the_difference_even_where_lower_is_better(one_run):
    (row,) = (table := one_run(("good", "poor", "abnormality_afp"))).rows
    assert row["effect"].value == pytest.approx((10 - 40) / 200)
    assert "For AFP, below zero is better" in table.notes[0]


@pytest.mark.parametrize("score", ["f1_macro", "abnormality_precision"])
def test_one_lucky_fold_proves_nothing_though_the_patients_alone_would(one_run, five_folds, score):
    alone, folded = (judged(("lucky", "poor", score)) for judged in (one_run, five_folds))
    assert [table.rows[0]["verdict"] for table in (alone, folded)] == ["holds", "undecided"]
    assert "there is one run" in alone.notes[1]


def test_p_values_are_corrected_for_the_claims_that_could_be_tested(five_folds):
    claim, tie = ("lucky", "poor", "cider"), ("twin", "poor", "cider")
    table = five_folds(claim, tie, ("good", "poor", "meteor"), ("good", "poor", "auc"))
    first, _, *unmeasured = table.rows
    assert first["p, Holm"] == pytest.approx(2 * first["p"])
    assert "claims tested here, 2." in table.notes[0]
    for row in unmeasured:
        assert math.isnan(row["effect"].value)
        assert row["verdict"] == "undecided"


def test_plain_effect_holds_among_more_claims_than_the_resamples_could_carry(one_run):
    row, *_ = one_run(("good", "poor", "cider"), *[("twin", "poor", "cider")] * 60).rows
    assert 61 * row["p"] > 0.05
    assert row["verdict"] == "holds"


@pytest.mark.parametrize(("score", "sign"), [("f1_macro", 1), ("abnormality_afp", -1)])
def test_effect_is_smaller_than_published_only_past_the_end_of_the_interval(
    five_folds, score, sign
):
    claim = ("lucky", "poor", score)
    effect = five_folds(claim).rows[0]["effect"]
    end = effect.high if sign > 0 else effect.low
    within, past = (five_folds(claim, published=end + sign * by).rows[0] for by in (-1e-3, 1e-3))
    assert (within["verdict"], past["verdict"]) == ("undecided", "smaller than published")
    assert within["detectable"] > (effect.high - effect.low) / 2
    assert past["detectable"] is None


def test_published_size_changes_no_decided_verdict_and_judges_nothing_unmeasured(five_folds):
    claims = [("good", "poor", "cider"), ("poor", "good", "cider"), ("good", "poor", "meteor")]
    rows = five_folds(*claims, published=9.0).rows
    assert [row["verdict"] for row in rows] == ["holds", "fails", "undecided"]
    assert math.isnan(rows[-1]["detectable"])


@pytest.mark.parametrize("tested", [1, 30])
def test_detectable_effect_is_shown_four_times_in_five(tested):
    from scipy.stats import norm

    error = 0.02
    size = detectable(PairedTest(0, -1.96 * error, 1.96 * error), tested)
    measured = np.random.default_rng(0).normal(size, error, 20_000)
    assert (tested * 2 * norm.sf(measured / error) < 0.05).mean() == pytest.approx(0.8, abs=0.01)


def test_summary_says_what_was_reproduced_and_what_was_not():
    rows = [
        dict(zip(("system", "against", "score", "verdict"), row, strict=True))
        for row in [
            ("a", "b", "CIDEr", "holds"),
            ("a", "c", "CIDEr", "holds"),
            ("a", "b", "BLEU-4", "fails"),
            ("a", "c", "BLEU-4", "smaller than published"),
            ("b", "c", "BLEU-4", "smaller than published"),
        ]
    ]
    assert reproduction(rows) == [
        "Reproduced, in 2 of the 5 published comparisons that were run: a beats b and c on CIDEr.",
        "Not reproduced: 1 goes the other way (a loses to b on BLEU-4) "
        "and 2 are smaller than published.",
    ]
    assert reproduction(rows[3:])[0].startswith("Reproduced: none of the 2 published")
    assert reproduction(rows[:2])[1] == "Not reproduced: none."


def test_published_effects_are_the_differences_of_the_published_rows():
    rows = {row["system"].lower(): row["metrics"] for row in published("iu")["hrgr"]}
    for name in ("li-captioning", "li-coatt"):
        claim = bundled_claims()[name]
        assert claim.published == {
            rival: pytest.approx({s: rows[claim.system][s] - rows[rival][s] for s in claim.scores})
            for rival in claim.beats
        }


def test_collapse_of_a_rival_is_told(one_run):
    notes = " ".join(one_run(("good", "poor", "cider")).notes)
    assert "poor (seed 0) has collapsed to 2 distinct reports" in notes
    assert "twin" not in notes


def test_table_without_claims_says_so(one_run):
    assert "No claim names two" in to_latex(one_run(), Heading({"data": "real"}))


def test_bundled_claims_name_known_scores_and_the_papers_name_known_systems():
    for name, claim in bundled_claims().items():
        assert set(claim.scores) <= {*DEFAULT_SCORES, *ABNORMALITY_SCORES}, name
        if claim.source != "cxrgen":
            assert {claim.system, *claim.beats} <= set(DEFAULTS["systems"]), name


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ({"beats": "no_arl"}, r"claims\.mine: 'no_arl' is not one of no-arl"),
        ({"beats": ["full-arl"]}, r"claims\.mine: 'full-arl' is named twice"),
        ({"scores": []}, r"claims\.mine\.scores: .* at least 1"),
        ({"scores": "CIDEr"}, r"claims\.mine\.scores: 'CIDEr' is not one of .*cider"),
        ({"published": {"mvh": {"cider": 0.1}}}, "'mvh', which is not in beats"),
        ({"published": {"no-arl": {"bleu_4": 0.1}}}, "'bleu_4', which is not in scores"),
        ({"scores": "distinct"}, "'distinct' is not one of"),
    ],
)
def test_faulty_claim_stops_the_run_before_any_job(fault, message):
    claim = {"system": "full-arl", "beats": "no-arl", "scores": "cider", **fault}
    with pytest.raises(CxrgenError, match=message):
        check_metrics(demo_plan(claims={"mine": claim}).config)
