"""Tables of language scores, clinical scores, probabilities and paired comparisons."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from cxrgen.labels.observations import OBSERVATIONS
from cxrgen.metrics.clinical import RATIOS
from cxrgen.metrics.comparisons import compared_scores
from cxrgen.metrics.evaluation import Evaluation
from cxrgen.metrics.metric import Score
from cxrgen.metrics.probabilities import BINS, MEASURES
from cxrgen.metrics.resampling import FEWEST_PATIENTS
from cxrgen.results.breakdowns import error_table, group_table
from cxrgen.results.paper_table import CLINICAL, LANGUAGE, for_print, summary_table
from cxrgen.results.rule_job import RuleJob, Tables
from cxrgen.results.scores import METRIC_NAMES, SCORES_NOTE, Scores, outcome, whole
from cxrgen.results.settings import LatexSettings
from cxrgen.results.table import (
    SIGNS,
    SOURCE,
    WARNING,
    Cell,
    Estimate,
    Highlight,
    Row,
    Table,
    best_values,
    p_columns,
    published_rows,
    with_means,
)

NO_TEXTS_NOTE = "This collection has labels and no reports, so scores of their text are missing."
NO_PROBABILITIES_NOTE = "No system here gives probabilities, so there is nothing to score."


def tabulate_scores(job: RuleJob) -> Tables:
    scores, heading = Scores.of(job)
    return score_tables(scores, job.paper, LatexSettings(**job.params["latex"])), heading


def score_tables(
    scores: Scores, paper: Mapping[str, Any] | None = None, latex: LatexSettings | None = None
) -> dict[str, Table]:
    """The tables by name. `paper` has the published figures that stand beside ours."""
    return {
        "summary": summary_table(scores, latex or LatexSettings()),
        "errors": error_table(scores),
        "groups": group_table(scores),
        "language": language_table(scores, paper or {}),
        "clinical": clinical_table(scores),
        "comparisons": comparison_table(scores),
        "observations": observation_table(scores, paper or {}),
        "probabilities": probability_table(scores),
    }


def language_table(scores: Scores, paper: Mapping[str, Any]) -> Table:
    rows, notes = _rows_and_notes(scores, "language")
    rows += published_rows(paper.get("language", []), METRIC_NAMES)
    notes = [SCORES_NOTE, *notes]
    printed = for_print(scores, LANGUAGE, "tab:language", published=paper.get("language", []))
    in_paper = "Table 3 of Hou et al."
    return Table("Language scores", rows, notes, scores.highlights(rows), in_paper, printed=printed)


def clinical_table(scores: Scores) -> Table:
    rows, notes = _rows_and_notes(scores, "clinical")
    notes = [SCORES_NOTE, *coverage_notes(scores.evaluation), *notes]
    printed = for_print(scores, CLINICAL, "tab:clinical")
    return Table("Clinical scores", rows, notes, scores.highlights(rows), printed=printed)


def observation_table(scores: Scores, paper: Mapping[str, Any]) -> Table:
    rows: list[Row] = []
    for system in scores.systems:
        rows += _observation_rows(scores, system, ("proportion", "support", "predicted"), RATIOS)
        for mean in ("macro", "micro"):
            for seed in scores.seeds_of[system]:
                row: dict[str, Cell] = {"system": system, "observation": mean, "seed": seed}
                for name, heading in RATIOS.items():
                    row[heading] = scores.estimate(system, seed, f"{name}_{mean}")
                if mean == "macro":
                    row["F1, shuffled"] = scores.estimate(system, seed, "f1_macro_shuffled")
                    row |= scores.cells(system, seed, ["distinct"])
                    row |= scores.warnings(system, seed, ["f1_macro"])
                rows.append(row)
    theirs: list[Row] = [
        {"system": f"{entry['system']} (published)", "observation": mean, SOURCE: entry["source"]}
        | entry[mean]
        for entry in paper.get("by_observation", [])
        for mean in ("macro", "micro")
    ]
    rows = with_means(rows, ("system", "observation")) + theirs
    return Table(
        "Scores by observation",
        rows,
        [
            "Proportion is the share of references with the observation, and support their number. "
            "A ratio of 0 over 0 is missing.",
            *coverage_notes(scores.evaluation),
            *_notes([scores.described["f1_macro"]]),
            SCORES_NOTE,
        ],
        best_values(rows, dict.fromkeys(RATIOS.values(), "higher")),
        "Table 4 of Hou et al.",
    )


def comparison_table(scores: Scores) -> Table:
    shown = compared_scores(scores.described)
    rows = list(_comparison_rows(scores, scores.systems, shown))
    notes = [*_test_notes(scores, rows, shown), *_notes(shown)]
    return Table("Paired comparisons", rows, notes, _significant(rows, shown))


def probability_table(scores: Scores) -> Table:
    title = "AUC and calibration of probabilities"
    with_auc = set(scores.evaluation.scores.query("metric == 'auc'")["system"])
    systems = [name for name in scores.systems if name in with_auc]
    if not systems:
        unmeasured: dict[str, Cell] = dict.fromkeys(MEASURES.values(), math.nan)
        blank: list[Row] = [
            {"system": system, "seed": seed, **unmeasured, WARNING: scores.caveat(system, seed)}
            for system, seed in scores.runs
        ]
        return Table(title, blank, [NO_PROBABILITIES_NOTE])
    shown = compared_scores(scores.described, of_probabilities=True)
    rows: list[Row] = []
    for system in systems:
        rows += _observation_rows(scores, system, ("support",), MEASURES)
        for seed in scores.seeds_of[system]:
            named: dict[str, Cell] = {"system": system, "observation": "mean", "seed": seed}
            rows.append(named | scores.cells(system, seed, [score.name for score in shown]))
    tests: list[Row] = [
        {"observation": "mean", **row} for row in _comparison_rows(scores, systems, shown)
    ]
    note = (
        "AUC is the chance that a study with the observation gets a higher probability than one "
        "without. It needs studies of both kinds, or it is missing and not in the mean. The Brier "
        "score is the mean squared error of the probability. The calibration error is the mean gap "
        f"between probability and frequency in {BINS} bins of equal width. Chance adds to it, so "
        "it and its interval lean high on few studies. Brackets hold 95% intervals over patients, "
        f"which take {FEWEST_PATIENTS} with the observation and as many without."
    )
    notes = [note, *coverage_notes(scores.evaluation)[1:], *_test_notes(scores, tests, shown)]
    rows = with_means(rows, ("system", "observation"))
    best = best_values(rows, {score.heading: score.better for score in shown})
    return Table(title, rows + tests, notes, best + _significant(rows + tests, shown))


def _rows_and_notes(scores: Scores, table: str) -> tuple[list[Row], list[str]]:
    shown = [s for s in scores.described.values() if s.table == table and s.name != "distinct"]
    notes = [*scores.evaluation.readings, *_notes(shown)]
    notes += [] if scores.evaluation.reference_texts else [NO_TEXTS_NOTE]
    return with_means(scores.rows([*(score.name for score in shown), "distinct"])), notes


def _notes(shown: Sequence[Score]) -> list[str]:
    """Each score's note, once."""
    return list(dict.fromkeys(score.note for score in shown if score.note))


def coverage(evaluation: Evaluation) -> tuple[list[str], int]:
    """The observations that the collection does not label, and how many the references have."""
    support = evaluation.observation_scores.groupby("observation")["support"].max()
    return [name for name in OBSERVATIONS if math.isnan(support[name])], int((support > 0).sum())


def coverage_notes(evaluation: Evaluation) -> list[str]:
    """A note on the macro average, then one on the observations that are not labelled, if any."""
    unlabelled, present = coverage(evaluation)
    scored = len(OBSERVATIONS) - len(unlabelled)
    macro = (
        f"Macro scores are means over {scored} observations, with an undefined ratio as 0. "
        f"{present} of them occur in the references"
    )
    macro += f", so a perfect system scores {present / scored:.3f}." if present < scored else "."
    left_out = (
        f"Scores cover only the {scored} observations that this collection labels. "
        f"It does not label {', '.join(unlabelled)}."
    )
    return [macro, left_out] if unlabelled else [macro]


def _observation_rows(
    scores: Scores, system: str, counts: Sequence[str], measures: Mapping[str, str]
) -> Iterator[Row]:
    table = scores.evaluation.observation_scores.query("system == @system")
    stored = {(row["observation"], row["seed"]): row for row in table.to_dict("records")}
    for observation in OBSERVATIONS:
        for seed in scores.seeds_of[system]:
            found = stored[observation, seed]
            found["support"] = whole(found["support"])
            yield {
                **{key: found[key] for key in ("system", "observation", "seed", *counts)},
                **{
                    heading: Estimate(*(found[name + end] for end in ("", "_low", "_high")))
                    for name, heading in measures.items()
                },
            }


def _comparison_rows(
    scores: Scores, systems: Sequence[str], shown: Sequence[Score]
) -> Iterator[Row]:
    """For each pair: its seeds, their mean, and the test over all runs."""
    tests = scores.evaluation.comparisons
    tests = tests[tests["system"].isin(systems) & tests["metric"].isin([s.name for s in shown])]
    no_p_values = {column: None for score in shown for column in p_columns(score.heading)}
    warned = set()
    for (system, against), pair in tests.groupby(["system", "against"], sort=False):
        rows: list[dict[str, Cell]] = []
        runs = scores.run_count(str(system), str(against))
        for _, of_seed in pair.groupby("seed", dropna=False):
            by_metric = {test["metric"]: test for test in of_seed.to_dict("records")}
            seed = whole(of_seed["seed"].iloc[0])
            row: dict[str, Cell] = {"system": str(system), "against": str(against)}
            row["seed"] = seed if isinstance(seed, int) else f"all {runs} runs"
            for score in shown:
                row |= _test_cells(score.heading, by_metric.get(score.name))
            if isinstance(seed, int) and (system, seed) not in warned:
                warned.add((system, seed))
                if caveat := scores.caveat(str(system), seed):
                    row[WARNING] = caveat
            rows.append(row)
        for shown_row in with_means([row for row in rows if isinstance(row["seed"], int)]):
            named = {**shown_row, "against": str(against)}
            is_mean = isinstance(named["seed"], str)
            yield named | no_p_values if is_mean else named  # A mean of p-values means nothing.
        yield from (row for row in rows if isinstance(row["seed"], str))


def _test_cells(heading: str, test: Mapping[Any, Any] | None) -> dict[str, Cell]:
    cells: list[Cell] = [None] * 3
    if test is not None:
        holm = None if math.isnan(test["p_holm"]) else test["p_holm"]
        cells = [Estimate(test["difference"], test["low"], test["high"]), test["p_value"], holm]
    return dict(zip((heading, *p_columns(heading)), cells, strict=True))


def _significant(rows: Sequence[Row], shown: Sequence[Score]) -> list[Highlight]:
    """Highlight each difference whose corrected p-value is significant."""
    return [
        Highlight(index, score.heading, found)
        for index, row in enumerate(rows)
        for score in shown
        if isinstance(p := row.get(p_columns(score.heading)[-1]), float)
        if isinstance(difference := row[score.heading], Estimate)
        if (found := outcome(score, difference.value, p)) in SIGNS
    ]


def _test_notes(scores: Scores, rows: Sequence[Row], shown: Sequence[Score]) -> list[str]:
    claims = sum(row[p_columns(s.heading)[-1]] is not None for row in rows for s in shown)
    correction = scores.correction
    if all(score.table == "probabilities" for score in shown):
        correction = f"Holm's is corrected for the number of claims in this table, {claims}."
    lower = " and ".join(score.heading for score in shown if score.better == "lower")
    notes = [
        "A row against another gives the system's score less the other's, by a paired bootstrap "
        f"over patients, with its 95% interval. Above zero is better, except for {lower}. The "
        f"p-value is one-sided against shuffled reports, and otherwise two-sided. Beside it, "
        '"p, Holm" is raised to allow for making many tests, so that below 0.05 it can be taken as '
        f"it stands. {correction} "
        "Only patients on whom the two sides differ count: an interval takes "
        f"{FEWEST_PATIENTS} of them."
    ]
    if scores.evaluation.comparisons["seed"].isna().any():
        notes.append(
            "A row of all runs also covers the spread between seeds and folds, on whichever side "
            "has them, and is its pair's only claim. Two runs say so little of that spread that "
            "little is significant."
        )
    else:
        notes.append(
            "No test here covers the luck of training, which takes several seeds or folds."
        )
    return notes
