import pytest

from cxrgen.results.markup import to_markdown
from cxrgen.results.table import Estimate, Heading, Table
from cxrgen.results.table_files import join_tables, to_frame, write_result_table

PUBLISHED = {"system": "theirs", "score": 0.9, "source": "Their paper."}


@pytest.fixture
def stored(tmp_path):
    def store(cohort, score=0.5, data="real", tokens="coco", departures=(), **cells):
        rows = [{"system": "ours", "seed": 0, "score": Estimate(score, 0, 1), **cells}, PUBLISHED]
        facts = {"cohort": cohort, "data": data, "tokens": tokens, "labeler": "builtin"}
        path = tmp_path / f"{cohort}.json"
        write_result_table(Table("Scores", rows, ["A note."]), Heading(facts, departures), [path])
        return str(path)

    return store


def test_cohort_without_a_table_is_marked_missing_and_has_no_score(stored):
    table, heading = join_tables("scores", {"a": stored("a"), "b": None})
    assert {"cohort": "b", "status": "missing"} in table.rows
    assert to_frame(table, heading).query("cohort == 'b'")["score"].isna().all()
    assert "b is missing: it has not been run." in table.notes


def test_each_cohort_keeps_its_rows_and_what_they_share_is_said_once(stored):
    table, _ = join_tables("scores", {"a": stored("a", 0.25), "b": stored("b", 0.75)})
    *ours, last = table.rows
    assert [(row["cohort"], row["score"].value) for row in ours] == [("a", 0.25), ("b", 0.75)]
    assert last == PUBLISHED
    assert table.notes.count("A note.") == 1


def test_csv_names_each_cohorts_tokeniser_and_labeler(stored):
    files = {"a": stored("a"), "b": stored("b", tokens="r2gen")}
    frame = to_frame(*join_tables("scores", files)).dropna(subset="cohort")
    assert frame[["tokens", "labeler"]].to_numpy().tolist() == [
        ["coco", "builtin"],
        ["r2gen", "builtin"],
    ]


def test_warnings_and_departures_name_their_cohort(stored):
    files = {"a": stored("a"), "b": stored("b", departures=["size is 8"], warning="has collapsed")}
    table, heading = join_tables("scores", files)
    assert table.warnings == ["Warning: ours (cohort b, seed 0) has collapsed."]
    assert heading.departures == ["b: size is 8"]


def test_joined_table_speaks_of_no_paper_unless_its_cohorts_do(stored):
    def notes(**departures):
        files = {name: stored(name, departures=listed) for name, listed in departures.items()}
        return join_tables("scores", files)[1].departure_notes

    assert notes(a=None, b=None) == notes(a=None, b=[]) == []
    assert notes(a=[], b=[]) == ["No setting behind this table departs from the paper."]
    assert notes(a=None, b=["size is 8"]) == ["Departures from the paper: b: size is 8."]


def test_one_synthetic_cohort_makes_the_whole_table_say_so(stored):
    files = {"a": stored("a"), "b": stored("b", data="synthetic")}
    assert "The data is synthetic" in to_markdown(*join_tables("scores", files))
