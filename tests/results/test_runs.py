"""Copies of a run are no runs, and systems may have different numbers of runs."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from cxrgen.cli.terminal.summary import headline
from cxrgen.labels.labeler import Labeler
from cxrgen.metrics.evaluation import Run, evaluate
from cxrgen.metrics.settings import ScoringSettings
from cxrgen.metrics.significance import paired_test
from cxrgen.results.claims import claims_table
from cxrgen.results.score_tables import score_tables
from cxrgen.results.scores import Scores
from cxrgen.results.settings import ClaimSettings
from cxrgen.results.table import ABOVE_FLOORS, Spread

CLEAR = "The lungs are clear."
TEXTS = ["Mild edema is seen.", "The heart is enlarged.", "A small left pneumothorax.", CLEAR]
REFERENCES = TEXTS * 20
LABELS = Labeler().label_all(TEXTS).set_axis(TEXTS)
SHUFFLED = "its reports, shuffled"


def runs(system, *rights, **columns):
    """A seed for each number of first studies on which it is right. It calls the rest clear."""
    for seed, right in enumerate(rights):
        generated = REFERENCES[:right] + [CLEAR] * (80 - right)
        reports = pd.DataFrame({"reference": REFERENCES, "generated": generated} | columns)
        yield Run(system, seed, reports, LABELS.loc[REFERENCES], LABELS.loc[generated])


def scores_of(*given, unfitted=(), by=()):
    settings = ScoringSettings(tokens="r2gen", resamples=100, by=list(by))
    result = evaluate(given, {"ours": ["floor"]}, settings, meteor=False, unfitted=unfitted)
    return Scores(result, ["ours"], ["floor"])


def seeds(table, **wanted):
    return [row["seed"] for row in table.rows if all(row.get(k) == v for k, v in wanted.items())]


def test_seeds_that_are_copies_give_the_tables_of_one_run():
    once = scores_of(*runs("ours", 60), *runs("floor", 0))
    thrice = scores_of(*runs("ours", 60, 60, 60), *runs("floor", 0, 0, 0))
    for a, b in zip(score_tables(once).values(), score_tables(thrice).values(), strict=True):
        assert (a.cells, a.notes, a.warnings) == (b.cells, b.notes, b.warnings)
    assert headline("Title", once) == headline("Title", thrice)


def test_headline_of_a_collection_of_labels_leaves_out_the_scores_that_need_reports():
    scores = scores_of(*runs("ours", 60, reference=""), *runs("floor", 0, reference=""))
    assert headline("Title", scores).splitlines()[1].split() == ["system", "macro", "F1"]


def test_tables_of_a_collection_of_labels_say_why_they_compare_no_findings():
    given = *runs("ours", 60, reference=""), *runs("floor", 0, reference="")
    tables = score_tables(scores_of(*given, by=["normal"]))
    assert "not only labels" in tables["errors"].notes[0]
    assert "macro F1" in tables["groups"].columns
    assert "CIDEr" not in tables["groups"].columns


def test_one_run_is_tested_against_all_the_seeds_of_its_rival():
    scores = scores_of(*runs("ours", 80, 80, 80), *runs("floor", 0, 4, 8))
    tables = score_tables(scores)
    language, tests = tables["language"], tables["comparisons"]
    assert seeds(language, system="ours") == seeds(tests, system="ours", against=SHUFFLED) == [0]
    assert seeds(language, system="floor") == [0, 1, 2, "mean of 3"]
    assert seeds(tests, against="floor") == [0, 1, 2, "mean of 3", "all 3 runs"]
    claimed = [r["seed"] for r in tests.rows if r["system"] == "ours" and r["CIDEr p, Holm"]]
    assert claimed == [0, "all 3 runs"]
    assert (0, "CIDEr", ABOVE_FLOORS) in language.highlights
    assert language.warnings == []
    assert "Means of 3 seeds, or one run with its 95% interval" in headline("Title", scores)
    claim = ClaimSettings(system="ours", beats="floor", scores="cider")
    assert claims_table(scores, {"better": claim}).rows[0]["runs"] == 3


def test_a_rivals_luck_of_training_counts_against_a_single_run():
    table = score_tables(scores_of(*runs("ours", 50), *runs("floor", 0, 10, 70)))["language"]
    assert table.warnings == ["Warning: ours (seed 0) does not beat floor on CIDEr."]


def test_what_no_seed_changes_has_no_spread():
    tables = score_tables(scores_of(*runs("ours", 40, 60, 80), *runs("floor", 0)))
    cells = [cell for table in tables.values() for row in table.rows for cell in row.values()]
    spreads = [cell.sd for cell in cells if isinstance(cell, Spread)]
    assert np.nanmin(spreads) > 0


def test_unequal_numbers_of_seeds_are_all_used_and_not_paired():
    scores = scores_of(*runs("ours", 40, 60), *runs("floor", 0, 4, 20))
    (row,) = (r for r in score_tables(scores)["comparisons"].rows if r["against"] == "floor")
    ours, floor = (scores.over_seeds(name, "cider").value for name in ("ours", "floor"))
    assert (row["seed"], row["CIDEr"].value) == ("all 3 runs", pytest.approx(ours - floor))


@pytest.mark.parametrize("sign", [1, -1])
def test_unpaired_seeds_get_welchs_statistic_with_the_fewer_degrees_of_freedom(sign):
    few, many, patients = [0.5, 0.7, 0.9], [0.0, 0.1, 0.3, 0.2, -0.6], np.arange(100)
    sides = [np.repeat(np.array(side)[:, None], 1001, axis=1) for side in (few, many)[::sign]]
    t = stats.ttest_ind(few, many, equal_var=False).statistic
    test = paired_test(*sides, patients, patients)
    assert test.p_value == pytest.approx(2 * stats.t.sf(t, 2), rel=0.01)


@pytest.mark.parametrize(("unfitted", "kept"), [((), [0, 1, 2]), (["ours"], [0, 2])])
def test_a_copy_among_files_is_no_run_but_two_trained_seeds_may_agree(unfitted, kept):
    scores = scores_of(*runs("ours", 40, 40, 60), *runs("floor", 0), unfitted=unfitted)
    assert scores.seeds_of["ours"] == kept


@pytest.mark.parametrize(("gap", "kept"), [(1e-7, [0]), (0.1, [0, 1])])
def test_the_same_reports_with_other_probabilities_are_another_run(gap, kept):
    first, _ = runs("ours", 40, 40, probabilities=[np.full(14, 0.2)] * 80)
    _, second = runs("ours", 40, 40, probabilities=[np.full(14, 0.2 + gap)] * 80)
    assert scores_of(first, second, *runs("floor", 0)).seeds_of["ours"] == kept


def test_folds_are_no_runs_of_a_system_that_was_not_fitted_on_them():
    folds = {"fold": np.arange(80) % 5}
    scores = scores_of(*runs("ours", 60, **folds), *runs("floor", 0, **folds), unfitted=["ours"])
    tests = score_tables(scores)["comparisons"]
    assert seeds(tests, system="ours", against=SHUFFLED) == [0]
    assert seeds(tests, against="floor") == [0, "all 5 runs"]
