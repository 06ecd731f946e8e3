"""Where a system goes wrong: its errors by finding, and its scores by group of studies."""

from collections.abc import Mapping
from typing import Any

from cxrgen.metrics.finding_errors import OUTCOMES
from cxrgen.metrics.resampling import FEWEST_PATIENTS
from cxrgen.results.paper_table import measured
from cxrgen.results.patient_data import COMMON_FROM, group_names
from cxrgen.results.scores import Scores
from cxrgen.results.table import Cell, Estimate, Row, Table, with_means

TOO_SMALL = f"too small to judge: fewer than {FEWEST_PATIENTS} patients"
ERRORS_NOTE = (
    "Each cell counts studies, in a mean run where there are several. A finding that both the "
    "report and its reference state is right, unless it is on the wrong side, has the wrong size, "
    "or is contradicted elsewhere in the report. A hedged finding counts as stated."
)
GROUPS_NOTE = (
    "Brackets hold 95% intervals over the group's patients. CIDEr weighs phrases by all the "
    "references, and a shuffled score takes reports from all the studies. Groups differ in their "
    "findings, so compare systems within a group, and beside its floors. A macro score counts "
    "an observation that the group lacks as 0. The name of a group of fewer than "
    f"{COMMON_FROM} patients is withheld."
)


def error_rows(scores: Scores, system: str) -> list[dict[str, Any]]:
    """The counts are whole numbers if there is one run."""
    as_count = int if len(scores.seeds_of[system]) == 1 else float
    return [
        {"finding": row["finding"], **{outcome: as_count(row[outcome]) for outcome in OUTCOMES}}
        for row in scores.evaluation.errors
        if row["system"] == system
    ]


def error_table(scores: Scores) -> Table:
    title, rows = "Errors by finding", list[Row]()
    for system in (name for name in scores.systems if name not in scores.floors):
        for counts in error_rows(scores, system):
            rows.append({"system": system} | {n.replace("_", " "): c for n, c in counts.items()})
    if not rows:
        note = "No findings were compared. That needs references that are reports, not only labels."
        if measured(scores, ["cider", "finding_f1_pooled"]):
            note = "No finding was read on either side."
        return Table(title, [{"system": "none"}], [note])
    return Table(title, rows, [ERRORS_NOTE])


def group_rows(scores: Scores) -> list[Row]:
    """A row for each run in each group, with its scores under their names."""
    rows: dict[tuple[Any, ...], dict[str, Cell]] = {}
    naming = ("column", "group", "system", "seed", "studies", "patients")
    for found in scores.evaluation.groups:
        if found["system"] in scores.systems:
            row = rows.setdefault(tuple(found[n] for n in naming), {n: found[n] for n in naming})
            row["size"] = TOO_SMALL if found["patients"] < FEWEST_PATIENTS else None
            row[found["metric"]] = _estimate(found)
    groups = list(dict.fromkeys(key[:2] for key in rows))
    for column in dict.fromkeys(column for column, _ in groups):
        within = [row for row in rows.values() if row["column"] == column]
        names = group_names({key[1]: key[-1] for key in rows if key[0] == column})
        for row in within:
            row["group"] = names[str(row["group"])]
    return [rows[key] for key in sorted(rows, key=lambda key: groups.index(key[:2]))]


def _estimate(found: Mapping[str, Any]) -> Estimate:
    """A file gives a missing number back as None."""
    ends = (found[name] for name in ("value", "low", "high"))
    return Estimate(*(float("nan" if end is None else end) for end in ends))


def group_table(scores: Scores) -> Table:
    title, headings = "Scores by group", {n: s.heading for n, s in scores.described.items()}
    # A collection of labels has no language scores, and their columns would hide the rest.
    absent = headings.keys() - measured(scores, list(headings))
    rows = [
        {headings.get(name, name): cell for name, cell in row.items() if name not in absent}
        for row in group_rows(scores)
    ]
    if not rows:
        return Table(title, [{"column": "none"}], ["No column was named to group the studies by."])
    rows_and_means = with_means(rows, ("column", "group", "system", "studies", "patients", "size"))
    return Table(title, rows_and_means, [GROUPS_NOTE])
