"""A table's files: CSV, Markdown and LaTeX for people, and JSON for the page and for joining."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

import pandas as pd

from cxrgen.artifacts.atomic import write_text
from cxrgen.artifacts.spreadsheet import write_csv
from cxrgen.artifacts.versioned import read_json, write_json
from cxrgen.results.markup import to_latex, to_markdown
from cxrgen.results.table import (
    MISSING,
    SOURCE,
    SYNTHETIC,
    Cell,
    Estimate,
    Heading,
    Highlight,
    Printed,
    PrintedRow,
    Row,
    Spread,
    Table,
)

FORMAT_VERSION = 3  # Version 1 has no highlights, and 2 has no summary and nothing for print.
# Joined cohorts may differ in these facts, and a CSV has no notes to say so.
_ON_EACH_ROW = ("tokens", "labeler")


def write_result_table(table: Table, heading: Heading, paths: Iterable[str | Path]) -> None:
    """Each path's suffix chooses its format."""
    for path in map(Path, paths):
        if path.suffix == ".csv":
            write_csv(to_frame(table, heading), path)
        elif path.suffix == ".json":
            write_json(_fields(table, heading), FORMAT_VERSION, path)
        else:
            write_text({".md": to_markdown, ".tex": to_latex}[path.suffix](table, heading), path)


def read_result_table(path: Path) -> tuple[Table, Heading]:
    with read_json(path, FORMAT_VERSION, "Delete it, and run again.") as (_, stored):
        rows = [{name: _decode(cell) for name, cell in row.items()} for row in stored["rows"]]
        highlights = [Highlight(*highlight) for highlight in stored.get("highlights", [])]
        summary = tuple(stored.get("summary", ()))
        if printed := stored.get("printed"):
            blocks = [[PrintedRow(*row) for row in block] for block in printed["blocks"]]
            printed = Printed(**printed | {"blocks": blocks})
        table = Table(stored["title"], rows, stored["notes"], highlights, "", summary, printed)
        return table, Heading(**stored["heading"])


def to_frame(table: Table, heading: Heading) -> pd.DataFrame:
    """Each of our rows carries the heading. A published row was not measured under it."""
    ours = {**heading.facts, "departures": "; ".join(heading.departures or ())}
    # A table's own column comes first, such as a group's `studies`.
    ours = {name: fact for name, fact in ours.items() if name not in table.columns}
    is_marked = bool(heading.floors) and "system" in table.columns and "kind" not in table.columns
    records = []
    for row in table.rows:
        record: dict[str, Cell] = {}
        for name, cell in row.items():
            if isinstance(cell, Estimate | Spread):
                parts = asdict(cell)
                record[name] = parts.pop("value")
                record |= {f"{name} {part}": number for part, number in parts.items()}
            else:
                record[name] = cell
        record |= {} if row.get(SOURCE) else ours
        if is_marked:
            record["kind"] = _kind(row, heading)
        records.append(record)
    frame, last = pd.DataFrame(records), [*ours, *["kind"] * is_marked]
    order = [name for name in frame if name not in last] + [name for name in last if name in frame]
    return frame[order].convert_dtypes()


def _kind(row: Mapping[str, Cell], heading: Heading) -> str | None:
    if row.get(SOURCE):
        return "published"
    if not row.get("system"):
        return None
    return "floor" if row["system"] in heading.floors else "system"


def _fields(table: Table, heading: Heading) -> dict[str, Any]:
    return {
        "title": heading.title(table.title, table.in_paper),
        "heading": asdict(heading),
        "summary": table.summary,
        "printed": table.printed and asdict(table.printed),
        "notes": table.notes,
        "highlights": table.highlights,
        "rows": [{name: _encode(cell) for name, cell in row.items()} for row in table.rows],
    }


def _encode(cell: Cell) -> object:
    """JSON has no NaN, and null is a blank cell, so a measure is always an object."""
    if not isinstance(cell, float | Estimate | Spread):
        return cell
    parts = {"value": cell} if isinstance(cell, float) else asdict(cell)
    return {part: None if math.isnan(number) else number for part, number in parts.items()}


def _decode(stored: Any) -> Cell:
    if not isinstance(stored, dict):
        cell: Cell = stored
        return cell
    numbers = [math.nan if number is None else float(number) for number in stored.values()]
    if "low" in stored:
        return Estimate(*numbers)
    return Spread(*numbers) if "sd" in stored else numbers[0]


def join_tables(name: str, files: Mapping[str, str | None]) -> tuple[Table, Heading]:
    """Join cohorts' tables of one kind. `files` has None for a cohort that has not been run."""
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
    # "Nothing departs" can be said only if every cohort was compared with a paper.
    compared = made and all(heading.departures is not None for _, heading in made.values())
    summary = [
        f"{cohort}: {' '.join(table.summary)}"
        for cohort, (table, _) in made.items()
        if table.summary
    ]
    return (
        Table(tables[0].title if tables else name, rows, notes, summary=summary),
        Heading(
            {"data": SYNTHETIC if synthetic else "real"},
            departures if departures or compared else None,
            [floor for _, heading in made.values() for floor in heading.floors],
        ),
    )
