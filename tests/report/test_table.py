import math

from cxrgen.report.table import Estimate, Table, describe_cohort, to_markdown, write_table

TABLE = Table(
    "Scores",
    [
        {"system": "a", "count": 3, "score": Estimate(0.12345, 0.1, 0.2)},
        {"system": "b", "count": None, "score": Estimate(math.nan, math.nan, math.nan)},
        {"system": "c", "count": 0, "score": 0.0},
    ],
    ["A note."],
)
FACTS = describe_cohort("own", "iu", tokens="coco")


def written(folder, suffix):
    write_table(TABLE, FACTS, [str(folder / f"table{suffix}")])
    return (folder / f"table{suffix}").read_text().splitlines()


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
    ]


def test_csv_keeps_full_precision_whole_counts_and_the_facts_on_every_row(tmp_path):
    assert written(tmp_path, ".csv") == [
        "system,count,score,score low,score high,cohort,data,tokens",
        "a,3,0.12345,0.1,0.2,own,real,coco",
        "b,,,,,own,real,coco",
        "c,0,0.0,,,own,real,coco",
    ]


def test_only_phantoms_are_called_synthetic():
    assert "The data is synthetic" in to_markdown(TABLE, describe_cohort("demo", "phantom"))
    assert "synthetic" not in to_markdown(TABLE, FACTS)


def test_text_cannot_break_a_markdown_row():
    assert r"| a\|b \<i\> c |" in to_markdown(Table("T", [{"term": "a|b <i>\nc"}]), FACTS)
