"""Tables for a paper: a row for each system, a few scores, and bold only for a real lead."""

from collections.abc import Mapping, Sequence
from typing import Any

from cxrgen.metrics.significance import SIGNIFICANCE
from cxrgen.results.scores import Scores
from cxrgen.results.settings import LatexSettings
from cxrgen.results.table import (
    LEAD,
    WARNING,
    Cell,
    Highlight,
    Printed,
    PrintedRow,
    Row,
    Table,
    listed,
    parts,
    show,
)

LANGUAGE = ("bleu_1", "bleu_2", "bleu_3", "bleu_4", "meteor", "rouge_l", "cider")
CLINICAL = (
    *("finding_f1_pooled", "finding_f1", "f1_macro_hedges_positive", "f1_macro_hedges_negative"),
    *("f1_micro", "f1_weighted"),
)
_BESIDE_THE_PRIMARY = ("bleu_4", "rouge_l")


def summary_table(scores: Scores, settings: LatexSettings) -> Table:
    usual = [*scores.evaluation.primary, *_BESIDE_THE_PRIMARY]
    metrics = _known(scores, settings.metrics) or measured(scores, usual)
    rows: list[Row] = []
    for system in scores.systems:
        row: dict[str, Cell] = {
            "system": system,
            "kind": "floor" if system in scores.floors else "system",
            "runs": scores.run_count(system),
            **{scores.described[name].heading: scores.summarised(system, name) for name in metrics},
        }
        caveats = (scores.caveat(system, seed) for seed in scores.seeds_of[system])
        rows.append(row | {WARNING: ", and ".join(filter(None, caveats))})
    leads = [
        Highlight(scores.systems.index(system), scores.described[name].heading, LEAD)
        for name, system in scores.leads.items()
        if name in metrics and system in scores.systems
    ]
    note = "Brackets hold 95% intervals over patients, and ± is a standard deviation over seeds."
    printed = for_print(scores, metrics, settings.label, settings.caption)
    return Table("Summary", rows, [note], leads, printed=printed)


def for_print(
    scores: Scores,
    metrics: Sequence[str],
    label: str,
    caption: str = "",
    published: Sequence[Mapping[str, Any]] = (),
) -> Printed:
    """`published` are other people's rows, each with a `system` and its `metrics`."""
    shown = [scores.described[name] for name in measured(scores, metrics)]
    systems, floors = (
        [_row(scores, system, [score.name for score in shown]) for system in names]
        for names in ([n for n in scores.systems if n not in scores.floors], scores.floors)
    )
    cited = [
        PrintedRow(
            f"{entry['system']} (published)",
            [show(entry["metrics"].get(score.name)) for score in shown],
            [""] * len(shown),
        )
        for entry in published
    ]
    evaluation, notes = scores.evaluation, list[str]()
    notes.append(
        f"{evaluation.studies:,} studies, {evaluation.tokens} tokens, {evaluation.labeler} labeler."
    )
    counts = {name: len(scores.seeds_of[name]) for name in scores.systems}
    of_runs = [f"{count} runs of {name}" for name, count in counts.items() if count > 1]
    if of_runs:
        unfloored = {count for name, count in counts.items() if name not in scores.floors}
        runs = f"{max(unfloored)} runs" if len(unfloored) == 1 else listed(of_runs)
        notes.append(f"± is the standard deviation over {runs}, beside their mean.")
    notes.append(
        f"Bold is ahead of every other row measured here, by paired tests (p < {SIGNIFICANCE})."
    )
    if lower := [score.heading for score in shown if score.better == "lower"]:
        notes.append(f"Lower is better for {' and '.join(lower)}.")
    if floors:
        notes.append("A floor hands out existing reports, and shows what a score is worth.")
    if cited:
        notes.append("Published rows are on their authors' own splits.")
    notes += [f"{text}." for text in scores.shared_caveats]
    notes += [
        f"{name} {text}." for name, seed in scores.runs if (text := scores.caveat(name, seed))
    ]
    blocks = [block for block in (systems, floors, cited) if block]
    return Printed([score.heading for score in shown], blocks, caption, label, notes)


def _row(scores: Scores, system: str, metrics: Sequence[str]) -> PrintedRow:
    has_seeds = len(scores.seeds_of[system]) > 1
    cells = [parts(scores.summarised(system, name)) for name in metrics]
    return PrintedRow(
        f"{system} (floor)" if system in scores.floors and "floor" not in system else system,
        [value for value, _ in cells],
        [spread if has_seeds else "" for _, spread in cells],
        [place for place, name in enumerate(metrics) if scores.leads.get(name) == system],
    )


def _known(scores: Scores, metrics: Sequence[str]) -> list[str]:
    return [name for name in dict.fromkeys(metrics) if name in scores.described]


def measured(scores: Scores, metrics: Sequence[str]) -> list[str]:
    valued = set(scores.evaluation.scores.dropna(subset="value")["metric"])
    return [name for name in _known(scores, metrics) if name in valued]
