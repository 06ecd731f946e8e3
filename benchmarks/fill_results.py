"""Copy the workflow's tables and figures into the manual, so that no figure there is typed.

python benchmarks/fill_results.py results docs/results.md README.md

A page marks each place with a comment, and ends it with `<!-- end -->`:

    <!-- {table: hou-iu/language, columns: [system, CIDEr], intervals: [CIDEr]} -->

`where` keeps the rows with one of its values in a column. `summary: hou-iu/claims` gives a table's
sentences, and `figure: hou-iu/sweep` copies a figure into images/. A place whose cohort has not
been run is left as it is.
"""

import argparse
import math
import re
import shutil
from pathlib import Path
from typing import Any

import yaml

from cxrgen.results.patient_data import FIGURES_OF_PATIENTS, TABLES_OF_PATIENTS
from cxrgen.results.table import Cell, Estimate, Table, parts
from cxrgen.results.table_files import read_result_table
from cxrgen.text.markdown import markdown_table

PLACE = re.compile(r"(<!-- (\{.*?\}) -->\n).*?(<!-- end -->)", re.S)


def fill(page: Path, results: Path) -> None:
    def filled(place: re.Match[str]) -> str:
        content = _content(yaml.safe_load(place[2]), results, page.parent / "images")
        return place[0] if content is None else f"{place[1]}\n{content}\n\n{place[3]}"

    page.write_text(PLACE.sub(filled, page.read_text()))


def _content(asked: dict[str, Any], results: Path, images: Path) -> str | None:
    (kind,) = asked.keys() & {"table", "summary", "figure"}
    cohort, name = asked[kind].split("/")
    if name in (*TABLES_OF_PATIENTS, *FIGURES_OF_PATIENTS):
        raise SystemExit(
            f"{asked[kind]} holds patients' films or text, so it stays out of the manual."
        )
    file = Path(
        results,
        "cohorts",
        cohort,
        f"figures/{name}.png" if kind == "figure" else f"tables/{name}.json",
    )
    if not file.exists():
        return None
    if kind == "figure":
        shutil.copyfile(file, images / f"{cohort}-{name}.png")
        return f"![{asked['shows']}](images/{cohort}-{name}.png)"
    table, _ = read_result_table(file)
    return " ".join(table.summary) if kind == "summary" else _markdown(table, asked)


def _markdown(table: Table, asked: dict[str, Any]) -> str:
    columns, where = asked.get("columns", table.columns), asked.get("where", {})
    if unknown := [name for name in (*columns, *where) if name not in table.columns]:
        raise SystemExit(f"{asked['table']} has no column {unknown[0]!r}.")
    rows = [
        [_cell(row.get(name), name in asked.get("intervals", ())) for name in columns]
        for row in table.rows
        if all(row.get(name) in values for name, values in where.items())
    ]
    return markdown_table(columns, rows)


def _cell(cell: Cell, with_interval: bool) -> str:
    value, interval = parts(cell)
    if not isinstance(cell, float | Estimate):
        return value
    if math.isnan(cell if isinstance(cell, float) else cell.value):
        return ""
    shown = f"{value} {interval}".strip() if with_interval else value
    return re.sub(r"(?<!\d)0\.", ".", shown).replace("-", "\N{MINUS SIGN}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path)
    parser.add_argument("pages", type=Path, nargs="+")
    given = parser.parse_args()
    for page in given.pages:
        fill(page, given.results)


if __name__ == "__main__":
    main()
