"""Tables that vary one choice: the backbones (Hou's Table 5) and lambda (behind Figure 8)."""

from collections.abc import Mapping, Sequence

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
    return Table("Backbones (Table 5 of Hou et al.)", with_means(rows), [note, SCORES_NOTE])


def sweep_table(scores: Scores, weights: Mapping[str, float]) -> Table:
    """`weights` gives each system's lambda."""
    rows = [
        {"lambda": f"{weights[system]:g}" if system in weights else None, **row}
        for (system, _), row in zip(scores.runs, scores.rows(METRICS), strict=True)
    ]
    return Table(
        "The lambda sweep (behind Figure 8 of Hou et al.)",
        with_means(rows, ("lambda", "system")),
        ["Lambda weighs fluency, and 1 - lambda accuracy.", SCORES_NOTE],
    )
