import math
from dataclasses import astuple

import pytest

from cxrgen.metrics.measurement import REFERENCES
from cxrgen.metrics.registry import DEFAULT_SCORES
from cxrgen.results.hou.tables import backbone_table, tabulate_sweep
from cxrgen.results.published import published
from cxrgen.results.score_tables import (
    clinical_table,
    comparison_table,
    language_table,
    observation_table,
)
from cxrgen.results.table import Estimate, show

METRICS = list(DEFAULT_SCORES)
RUNS = {("no-arl", 0): 100, ("no-arl", 1): 200, ("full-arl", 0): 300, ("full-arl", 1): 400}


def estimate(run, metric):
    value = RUNS[run] + METRICS.index(metric)
    return Estimate(value, value - 0.5, value + 0.5)


def column(table, name):
    return [cells[table.columns.index(name)] for cells in table.cells]


def test_each_system_and_seed_has_a_row_with_each_score_under_its_own_heading(made_up):
    values = {(*run, metric): estimate(run, metric).value for run in RUNS for metric in METRICS}
    scores = made_up(["no-arl", "full-arl"], seeds=[0, 1], values=values)
    headings = {
        "BLEU-1": "bleu_1",
        "BLEU-4": "bleu_4",
        "METEOR": "meteor",
        "ROUGE-L": "rouge_l",
        "CIDEr": "cider",
        "CIDEr, shuffled": "cider_shuffled",
        "macro F1": "f1_macro",
        "micro precision": "precision_micro",
        "example recall": "recall_example",
    }
    pairs = zip(language_table(scores, {}).rows, clinical_table(scores).rows, strict=True)
    rows = {(left["system"], left["seed"]): left | right for left, right in pairs}
    for run in RUNS:
        row = rows[run]
        assert [row[name] for name in headings] == [estimate(run, m) for m in headings.values()]
        assert row["distinct reports"] == estimate(run, "distinct").value


def test_several_seeds_are_followed_by_their_mean_and_sample_standard_deviation(made_up):
    values = {("ours", seed, "cider"): value for seed, value in enumerate([0.1, 0.2, 0.6])}
    table = language_table(made_up(floors=["random"], seeds=[0, 1, 2], values=values), {})
    assert column(table, "seed") == ["0", "1", "2", "mean of 3"] * 2
    assert astuple(table.rows[3]["CIDEr"]) == pytest.approx((0.3, math.sqrt(0.14 / 2)))
    assert column(table, "CIDEr")[3::4] == ["0.300 ± 0.265", "0.600"]


def test_one_seed_has_no_mean(made_up):
    assert column(language_table(made_up(), {}), "seed") == ["0"]


def test_score_that_one_seed_lacks_is_missing_there_and_in_the_mean(made_up):
    table = language_table(made_up(seeds=[0, 1], values={("ours", 1, "meteor"): math.nan}), {})
    assert column(table, "METEOR") == ["0.600 (0.100 to 1.100)", "missing", "missing"]


def test_published_figures_stand_in_a_row_of_their_own_with_their_source_and_split(made_up):
    table = language_table(made_up(), published("iu"))
    row = next(row for row in table.rows if row["system"] == "Full-ARL (published)")
    figures = [row.get(name) for name in ("BLEU-1", "BLEU-4", "METEOR", "ROUGE-L", "CIDEr")]
    assert figures == [None, 0.125, 0.171, 0.262, 0.366]
    assert any(note.startswith("Full-ARL (published): Hou et al.") for note in table.sources)
    assert len(table.sources) == len(table.rows) - 1
    assert all("split" in note for note in table.sources)


def test_comparison_names_both_sides_and_gives_the_interval(made_up):
    tests = {("full-arl", 0, "no-arl", "cider"): (-0.25, 0.4)}
    row = comparison_table(made_up(["no-arl", "full-arl"], tests=tests)).rows[-1]
    assert {name: cell for name, cell in row.items() if cell is not None} == {
        "system": "full-arl",
        "against": "no-arl",
        "seed": 0,
        "CIDEr": Estimate(-0.25, -0.75, 0.25),
        "CIDEr p": 0.4,
    }


def test_comparison_with_the_references_is_of_contradictions_alone(made_up):
    tests = {("ours", 0, REFERENCES, "contradictions"): (0.25, 0.01)}
    row = comparison_table(made_up(tests=tests)).rows[-1]
    assert (row["against"], row["CIDEr"], row["contradictions p"]) == (REFERENCES, None, 0.01)
    assert row["contradictions"] == Estimate(0.25, -0.25, 0.75)


def test_comparison_over_seeds_has_a_mean_difference_but_no_mean_p_value(made_up):
    tests = {("ours", 0, "random", "cider"): (0.1, 0.4), ("ours", 1, "random", "cider"): (0.3, 0.2)}
    mean = comparison_table(made_up(floors=["random"], seeds=[0, 1], tests=tests)).rows[-1]
    assert (mean["against"], mean["seed"], mean["CIDEr p"]) == ("random", "mean of 2", None)
    assert show(mean["CIDEr"]).startswith("0.200")


def test_observation_table_tells_an_undefined_ratio_from_zero_and_ends_in_both_means(made_up):
    edema = {"support": 4, "proportion": 0.04, "recall": 0.0, "recall_low": 0, "recall_high": 0}
    values = {("ours", 0, "recall_macro"): 0.7, ("ours", 0, "recall_micro"): 0.8}
    rows = observation_table(made_up(observations={"Edema": edema}, values=values), {}).rows
    row = next(row for row in rows if row["observation"] == "Edema")
    shown = [show(row[name]) for name in ("proportion", "precision", "recall")]
    assert shown == ["0.040", "missing", "0.000 (0.000 to 0.000)"]
    means = [(row["observation"], row["recall"].value) for row in rows[14:]]
    assert means == [("macro", 0.7), ("micro", 0.8)]


def test_observation_table_of_mimic_ends_in_the_published_means(made_up):
    *_, macro, micro = observation_table(made_up(), published("mimic")).rows
    assert (macro["system"], macro["F1"], micro["F1"]) == ("Full-ARL (published)", 0.156, 0.428)


def test_sweep_table_gives_lambda_for_each_system_and_its_mean_but_not_for_a_floor(
    made_up, rule_job
):
    job = rule_job(made_up(["a", "b"], ["random"], [0, 1]), weights={"a": 0.0, "b": 0.3})
    table = tabulate_sweep(job)[0]["sweep"]
    assert column(table, "lambda") == ["0"] * 3 + ["0.3"] * 3 + [""] * 3


def test_backbone_table_names_each_pair_and_gives_it_its_own_auc(made_up):
    areas = {("a", 0): Estimate(0.7, 0.6, 0.8), ("b", 0): Estimate(0.9, 0.8, 1)}
    table = backbone_table(made_up(["a", "b"], ["random"]), {"a": "xy", "b": "yx"}, areas)
    assert column(table, "system") == ["MLC x, CNN y", "MLC y, CNN x", "random"]
    assert column(table, "MLC AUC") == ["0.700 (0.600 to 0.800)", "0.900 (0.800 to 1.000)", ""]
