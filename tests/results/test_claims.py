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
from cxrgen.planning.scoring import check_metrics
from cxrgen.results.claims import claims_table
from cxrgen.results.markup import to_latex
from cxrgen.results.published import bundled_claims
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

    def table(*claims):
        named = {
            f"claim{number}": ClaimSettings(system=system, beats=rival, scores=score)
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
        ({"scores": "distinct"}, "'distinct' is not one of"),
    ],
)
def test_faulty_claim_stops_the_run_before_any_job(fault, message):
    claim = {"system": "full-arl", "beats": "no-arl", "scores": "cider", **fault}
    with pytest.raises(CxrgenError, match=message):
        check_metrics(demo_plan(claims={"mine": claim}).config)
