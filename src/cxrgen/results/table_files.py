"""A table's files: CSV, Markdown and LaTeX for people, and JSON for the page and for joining."""

import json
import math
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path
from typing import Any

import pandas as pd

from cxrgen.artifacts.atomic import atomic_path
from cxrgen.artifacts.spreadsheet import write_csv
from cxrgen.artifacts.versioned import check_version
from cxrgen.results.markup import to_latex, to_markdown
from cxrgen.results.table import SOURCE, Cell, Estimate, Heading, Highlight, Spread, Table

FORMAT_VERSION = 2  # Version 1 has no highlights.


def write_result_table(table: Table, heading: Heading, paths: Iterable[str | Path]) -> None:
    """Each path's suffix chooses its format."""
    writers = {".md": to_markdown, ".tex": to_latex, ".json": _to_json}
    for path in map(Path, paths):
        if path.suffix == ".csv":
            write_csv(to_frame(table, heading), path)
        else:
            with atomic_path(path) as draft:
                draft.write_text(writers[path.suffix](table, heading), encoding="utf-8")


def read_result_table(path: Path) -> tuple[Table, Heading]:
    stored = json.loads(path.read_bytes())
    check_version(path, stored["format_version"], FORMAT_VERSION)
    rows = [{name: _decode(cell) for name, cell in row.items()} for row in stored["rows"]]
    highlights = [Highlight(*each) for each in stored.get("highlights", [])]
    return Table(stored["title"], rows, stored["notes"], highlights), Heading(**stored["heading"])


def to_frame(table: Table, heading: Heading) -> pd.DataFrame:
    """Each of our rows carries the heading. A published row was not measured under it."""
    ours = {**heading.facts, "departures": "; ".join(heading.departures or ())}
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
        records.append(record if row.get(SOURCE) else record | ours)
    frame = pd.DataFrame(records)
    return frame[sorted(frame.columns, key=lambda name: name in ours)].convert_dtypes()


def _to_json(table: Table, heading: Heading) -> str:
    stored = {
        "format_version": FORMAT_VERSION,
        "title": heading.title(table.title, table.in_paper),
        "heading": asdict(heading),
        "notes": table.notes,
        "highlights": table.highlights,
        "rows": [{name: _encode(cell) for name, cell in row.items()} for row in table.rows],
    }
    return json.dumps(stored, allow_nan=False)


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
