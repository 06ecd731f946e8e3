"""Tables that vary one choice: the backbones (Hou's Table 5) and lambda (behind Figure 8)."""

from collections.abc import Mapping, Sequence

from cxrgen.results.highlights import standings
from cxrgen.results.rows import with_means
from cxrgen.results.scores import SCORES_NOTE, Scores
from cxrgen.results.table import Cell, Estimate, Row, Table

METRICS = ("cider", "f1_macro", "cider_shuffled", "f1_macro_shuffled", "distinct")


def backbone_table(
    scores: Scores,
    backbones: Mapping[str, Sequence[str]],
    areas: Mapping[tuple[str, int], Estimate],
) -> Table:
    """`backbones` names each system's two, the MLC's first. `areas` are by system and seed."""
    rows: list[Row] = []
    for run, row in zip(scores.runs, scores.rows(METRICS), strict=True):
        choice: dict[str, Cell] = {}
        if run[0] in backbones:
            mlc, cnn = backbones[run[0]]
            choice = {"system": f"MLC {mlc}, CNN {cnn}", "seed": run[1], "MLC AUC": areas[run]}
        rows.append({**choice, **row, **choice})
    note = "Each is trained as no-arl is, without discriminators."
    highlights = standings(scores, with_means(scores.rows(METRICS)))
    notes = [note, SCORES_NOTE]
    return Table("Backbones", with_means(rows), notes, highlights, "Table 5 of Hou et al.")


def sweep_table(scores: Scores, weights: Mapping[str, float]) -> Table:
    """`weights` gives each system's lambda."""
    rows: list[Row] = [
        {"lambda": f"{weights[system]:g}" if system in weights else None, **row}
        for (system, _), row in zip(scores.runs, scores.rows(METRICS), strict=True)
    ]
    rows = with_means(rows, ("lambda", "system"))
    return Table(
        "The lambda sweep",
        rows,
        ["Lambda weighs fluency, and 1 - lambda accuracy.", SCORES_NOTE],
        standings(scores, rows),
        "behind Figure 8 of Hou et al.",
    )
