import pandas as pd

from cxrgen.metrics.measurement import METRICS
from cxrgen.report.published import published
from cxrgen.report.score_tables import clinical_table, comparison_table, language_table
from cxrgen.report.table import Estimate

RUNS = {("no-arl", 0): 100, ("no-arl", 1): 200, ("full-arl", 0): 300}


def estimate(run, metric):
    value = RUNS[run] + METRICS.index(metric)
    return Estimate(value, value - 0.5, value + 0.5)


SCORES = pd.DataFrame(
    {"system": run[0], "seed": run[1], "metric": metric, **vars(estimate(run, metric))}
    for run in RUNS
    for metric in METRICS
)


def test_each_system_and_seed_has_a_row_with_each_score_under_its_own_heading():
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
    tables = (language_table(SCORES, {}).rows, clinical_table(SCORES).rows)
    for run, language, clinical in zip(RUNS, *tables, strict=True):
        row = language | clinical
        assert (row["system"], row["seed"]) == run
        assert [row[name] for name in headings] == [estimate(run, m) for m in headings.values()]
        assert row["distinct reports"] == estimate(run, "distinct").value


def test_published_figures_stand_in_a_row_of_their_own_with_their_source():
    table = language_table(SCORES, published("iu"))
    row = next(row for row in table.rows if row["system"] == "Full-ARL (published)")
    figures = [row.get(name) for name in ("BLEU-1", "BLEU-4", "METEOR", "ROUGE-L", "CIDEr")]
    assert figures == [None, 0.125, 0.171, 0.262, 0.366]
    assert any(note.startswith("Full-ARL (published): Hou et al.") for note in table.notes)


def test_comparison_names_both_sides_and_gives_the_interval():
    sides = {"system": "full-arl", "seed": 0, "against": "no-arl"}
    figures = {"difference": -0.1, "low": -0.3, "high": 0.2, "p_value": 0.4}
    (row,) = comparison_table(pd.DataFrame([{**sides, "metric": "cider", **figures}])).rows
    assert row == {**sides, "metric": "CIDEr", "difference": Estimate(-0.1, -0.3, 0.2), "p": 0.4}
