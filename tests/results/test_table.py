import json
import math
from dataclasses import replace

import pytest
from documents import typeset

from cxrgen.errors import CxrgenError
from cxrgen.results.markup import to_latex, to_markdown
from cxrgen.results.table import Estimate, Heading, Highlight, Spread, Table
from cxrgen.results.table_files import read_result_table, write_result_table

TABLE = Table(
    "Scores",
    [
        {"system": "a", "count": 3, "score": Estimate(0.12345, 0.1, 0.2)},
        {"system": "b", "count": None, "score": Estimate(math.nan, math.nan, math.nan)},
        {"system": "c", "count": 0, "score": 0.0},
    ],
    ["A note."],
)
ANNOTATED = Table(
    "Scores",
    [
        {"system": "a", "seed": 0, "score": math.nan, "warning": "has collapsed"},
        {"system": "a", "seed": "mean of 2", "score": Spread(0.5, 0.25)},
        {"system": "b", "score": 0.75, "source": "Their paper."},
    ],
)


def heading(reader="iu", departures=()):
    return Heading.of({"cohort": "own", "reader": reader, "departures": departures}, tokens="coco")


def written(folder, suffix, table=TABLE, departures=()):
    write_result_table(table, heading(departures=departures), [str(folder / f"table{suffix}")])
    return (folder / f"table{suffix}").read_text(encoding="utf-8").splitlines()


def test_markdown_tells_missing_from_blank_and_from_zero(tmp_path):
    assert [line for line in written(tmp_path, ".md") if line] == [
        "# Scores",
        "cohort: own; data: real; tokens: coco",
        "| system | count | score |",
        "| --- | --- | --- |",
        "| a | 3 | 0.123 (0.100 to 0.200) |",
        "| b |  | missing |",
        "| c | 0 | 0.000 |",
        "A note.",
        "No setting behind this table departs from the paper.",
    ]


def test_latex_tells_missing_from_blank_and_from_zero(tmp_path):
    assert [line for line in written(tmp_path, ".tex") if "&" in line] == [
        r"system & count & score \\",
        r"a & 3 & 0.123 (0.100 to 0.200) \\",
        r"b &  & missing \\",
        r"c & 0 & 0.000 \\",
    ]


def test_csv_keeps_full_precision_whole_counts_and_the_facts_on_every_row(tmp_path):
    assert written(tmp_path, ".csv") == [
        "system,count,score,score low,score high,cohort,data,tokens,departures",
        "a,3,0.12345,0.1,0.2,own,real,coco,",
        "b,,,,,own,real,coco,",
        "c,0,0.0,,,own,real,coco,",
    ]


def test_csv_has_warnings_spreads_and_sources_and_no_facts_on_a_published_row(tmp_path):
    assert written(tmp_path, ".csv", ANNOTATED, ["size is 8"]) == [
        "system,seed,score,warning,score sd,source,cohort,data,tokens,departures",
        "a,0,,has collapsed,,,own,real,coco,size is 8",
        "a,mean of 2,0.5,,0.25,,own,real,coco,size is 8",
        "b,,0.75,,,Their paper.,,,,",
    ]


@pytest.mark.parametrize("markup", [to_markdown, to_latex])
def test_warnings_sources_and_departures_stand_below_the_table(markup):
    below = markup(ANNOTATED, heading(departures=["size is 8"])).split("0.750")[1]
    assert "Warning: a (seed 0) has collapsed." in below
    assert "b: Their paper." in below
    assert "Departures from the paper: size is 8." in below


@pytest.mark.parametrize("markup", [to_markdown, to_latex])
def test_only_phantoms_are_called_synthetic(markup):
    assert "The data is synthetic" in markup(TABLE, heading("phantom"))
    assert "synthetic" not in markup(TABLE, heading())


@pytest.mark.parametrize("table", [TABLE, ANNOTATED])
def test_json_gives_back_every_kind_of_cell(tmp_path, table):
    written(tmp_path, ".json", table, ["size is 8"])
    read, its_heading = read_result_table(tmp_path / "table.json")
    assert repr(read.rows) == repr(table.rows)  # NaN equals nothing.
    assert its_heading == heading(departures=["size is 8"])


@pytest.mark.parametrize("suffix", [".md", ".tex", ".json"])
def test_only_a_papers_cohort_gets_the_papers_number_and_departures(tmp_path, suffix):
    table = replace(TABLE, in_paper="Table 3 of Hou et al.")
    assert "Scores (Table 3 of Hou et al.)" in " ".join(written(tmp_path, suffix, table, []))
    other = " ".join(written(tmp_path, suffix, table, None))
    assert [word for word in ("Scores", "Hou", "paper") if word in other] == ["Scores"]


def test_latex_marks_the_best_value_and_a_real_difference_and_explains_both(tmp_path):
    table = replace(TABLE, highlights=[Highlight(0, "score", kind) for kind in ("best", "above")])
    lines = written(tmp_path, ".tex", table)
    assert r"a & 3 & \textbf{0.123}$\bigtriangleup$ (0.100 to 0.200) \\" in lines
    assert sum("Bold is" in line or "the best floor" in line for line in lines) == 2


@pytest.mark.parametrize("count", [2, 12, 41], ids=["one float", "several", "across pages"])
def test_wide_latex_table_is_one_table_in_panels_that_each_name_their_rows(tmp_path, count):
    rows = [
        {"system": f"sys{row}", **{f"c{n}": Estimate(n + row / 100, -1, 99) for n in range(10, 24)}}
        for row in range(count)
    ]
    written(tmp_path, ".tex", Table("Wide", rows, highlights=[Highlight(0, "c10", "worse")]))
    printed = typeset(tmp_path, "table", "table")
    assert printed.count("sys0 ") == 2 * 5  # Twice, in panels of three scores.
    assert [n for n in range(10, 24) if printed.count(f"{n}.010") != 2] == []
    assert [f"Table {n}: Wide" in printed for n in (1, 2, 3)] == [True, True, False]
    assert "Overfull" not in (tmp_path / "paper.log").read_text()


def test_json_of_the_first_format_opens_without_highlights(tmp_path):
    text = "".join(written(tmp_path, ".json"))
    stored = json.loads(text) | {"format_version": 1}
    del stored["highlights"]
    (tmp_path / "old.json").write_text(json.dumps(stored))
    assert repr(read_result_table(tmp_path / "old.json")[0]) == repr(replace(TABLE, highlights=[]))


def test_json_of_another_format_is_refused_by_name(tmp_path):
    (tmp_path / "old.json").write_text(json.dumps({"format_version": 99}))
    with pytest.raises(CxrgenError, match=r"old\.json"):
        read_result_table(tmp_path / "old.json")
