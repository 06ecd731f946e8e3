"""Several cohorts' tables of one kind as one, with the cohorts that have none marked."""

from collections.abc import Mapping
from pathlib import Path

from cxrgen.results.table import MISSING, SOURCE, SYNTHETIC, Heading, Row, Table
from cxrgen.results.table_files import read_result_table

# Cohorts may differ in these, and a CSV has no notes.
_ON_EACH_ROW = ("tokens", "labeler")


def join_tables(name: str, files: Mapping[str, str | None]) -> tuple[Table, Heading]:
    """`files` holds each cohort's JSON table, or None if it has not been made."""
    made = {cohort: read_result_table(Path(file)) for cohort, file in files.items() if file}
    rows: list[Row] = []
    notes, departures = [], []
    for cohort, (table, heading) in made.items():
        facts = {key: heading.facts[key] for key in _ON_EACH_ROW if key in heading.facts}
        rows += [{"cohort": cohort, **facts, **row} for row in table.rows if not row.get(SOURCE)]
        notes.append(f"{heading.line}.")
        departures += [f"{cohort}: {departure}" for departure in heading.departures or ()]
    for cohort in files:
        if cohort not in made:
            rows.append({"cohort": cohort, "status": MISSING})
            notes.append(f"{cohort} is missing: it has not been run.")
    tables = [table for table, _ in made.values()]
    cited = (tuple(row.items()) for table in tables for row in table.rows if row.get(SOURCE))
    rows += map(dict, dict.fromkeys(cited))
    notes += dict.fromkeys(note for table in tables for note in table.notes)
    synthetic = any(heading.cautions for _, heading in made.values())
    # Of a cohort that reproduces no paper, nobody has checked that nothing departs.
    compared = made and all(heading.departures is not None for _, heading in made.values())
    return (
        Table(tables[0].title if tables else name, rows, notes),
        Heading(
            {"data": SYNTHETIC if synthetic else "real"},
            departures if departures or compared else None,
        ),
    )
