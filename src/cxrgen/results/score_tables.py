"""Tables of language scores, clinical scores and paired comparisons."""

from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd

from cxrgen.labels.observations import OBSERVATIONS
from cxrgen.results.rows import published_rows, with_means
from cxrgen.results.scores import METRIC_NAMES, SCORES_NOTE, Scores
from cxrgen.results.table import SOURCE, WARNING, Cell, Estimate, Row, Table

BLEU = tuple(f"bleu_{order}" for order in range(1, 5))
LANGUAGE = (*BLEU, "meteor", "rouge_l", "cider", "cider_shuffled", "distinct")
RATIOS = ("precision", "recall", "F1")
CLINICAL = (
    *(f"{ratio.lower()}_{mean}" for mean in ("macro", "micro", "example") for ratio in RATIOS),
    *("f1_macro_shuffled", "contradictions", "contradictions_reference", "distinct"),
)
COMPARED = ("bleu_4", "rouge_l", "cider", "f1_macro", "contradictions")
MACRO_NOTE = "Macro scores are means over all 14 observations, with an undefined ratio as 0."
CONTRADICTIONS_NOTE = (
    "Contradictions are the share of reports that state a finding and also deny it or call its "
    "organ normal. Lower is better. The built-in labeler finds them, whichever labeler scores."
)


def language_table(scores: Scores, paper: Mapping[str, Any]) -> Table:
    rows = with_means(scores.rows(LANGUAGE))
    rows += published_rows(paper.get("language", []), METRIC_NAMES)
    return Table("Language scores (Table 3 of Hou et al.)", rows, [SCORES_NOTE])


def clinical_table(scores: Scores) -> Table:
    notes = [SCORES_NOTE, MACRO_NOTE, CONTRADICTIONS_NOTE]
    return Table("Clinical scores", with_means(scores.rows(CLINICAL)), notes)


def observation_table(scores: Scores, paper: Mapping[str, Any]) -> Table:
    rows = [row for system in scores.systems for row in _observation_rows(scores, system)]
    theirs: list[Row] = [
        {"system": f"{entry['system']} (published)", "observation": mean, SOURCE: entry["source"]}
        | entry[mean]
        for entry in paper.get("by_observation", [])
        for mean in ("macro", "micro")
    ]
    return Table(
        "Scores by observation (Table 4 of Hou et al.)",
        with_means(rows, ("system", "observation")) + theirs,
        [
            "Proportion is the share of references with the observation, and support their number. "
            "A ratio of 0 over 0 is missing.",
            MACRO_NOTE,
            SCORES_NOTE,
        ],
    )


def comparison_table(scores: Scores) -> Table:
    rows: list[Row] = []
    tests = scores.comparisons[scores.comparisons["system"].isin(scores.systems)]
    for _, pair in _by_pair_and_seed(tests):
        by_metric = {test["metric"]: test for test in pair.to_dict("records")}
        first = next(iter(by_metric.values()))
        row: dict[str, Cell] = {key: first[key] for key in ("system", "against", "seed")}
        for metric in COMPARED:
            test, name = by_metric.get(metric), METRIC_NAMES[metric]
            row[name] = Estimate(test["difference"], test["low"], test["high"]) if test else None
            row[f"{name} p"] = test["p_value"] if test else None
        rows.append(row)
    note = (
        "Each cell is the system's score less the other's, by a paired bootstrap over studies, "
        "with its 95% interval. Above zero is better, except for contradictions. The p-value is "
        "one-sided against shuffled reports, and otherwise two-sided. It is not corrected for the "
        "number of tests, and does not cover the luck of a seed."
    )
    rows = with_means(rows, ("system", "against"))
    no_p_values = {f"{METRIC_NAMES[metric]} p": None for metric in COMPARED}  # They do not average.
    rows = [{**row, **no_p_values} if isinstance(row["seed"], str) else row for row in rows]
    return Table("Paired comparisons", rows, [note])


def _by_pair_and_seed(tests: pd.DataFrame) -> Iterator[tuple[object, pd.DataFrame]]:
    for _, pair in tests.groupby(["system", "against"], sort=False):
        yield from pair.groupby("seed")


def _observation_rows(scores: Scores, system: str) -> Iterator[Row]:
    own = scores.observations[scores.observations["system"] == system]
    stored = {(row["observation"], row["seed"]): row for row in own.to_dict("records")}
    for observation in OBSERVATIONS:
        for seed in scores.seeds:
            found = stored[observation, seed]
            yield {
                **{key: found[key] for key in ("system", "observation", "seed")},
                **{key: found[key] for key in ("proportion", "support", "predicted")},
                **{
                    ratio: Estimate(*(found[ratio.lower() + end] for end in ("", "_low", "_high")))
                    for ratio in RATIOS
                },
            }
    for mean in ("macro", "micro"):
        for seed in scores.seeds:
            row: dict[str, Cell] = {"system": system, "observation": mean, "seed": seed}
            for ratio in RATIOS:
                row[ratio] = scores.estimate(system, seed, f"{ratio.lower()}_{mean}")
            if mean == "macro":
                row["F1, shuffled"] = scores.estimate(system, seed, "f1_macro_shuffled")
                row |= scores.cells(system, seed, ["distinct"])
                row[WARNING] = scores.warning(system, seed, ["f1_macro"])
            yield row
