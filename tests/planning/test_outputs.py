from types import SimpleNamespace

import pytest
from plans import demo_plan, plan

from cxrgen.planning import outputs
from cxrgen.planning.supply import Supply

DEMO = SimpleNamespace(cohort="demo")


def test_sheet_is_in_the_default_target_only_if_its_systems_are_trained_anyway():
    def has_sheet(*systems):
        files = outputs.default_target(demo_plan(systems=list(systems)))
        return "sheet.csv" in {path.name for path in files}

    assert (has_sheet("coatt", "hrgr-agent"), has_sheet("hrgr-agent")) == (True, False)


def test_discriminators_drawn_are_those_that_arl_starts_with():
    path = outputs.discriminator_history(Supply(demo_plan(systems=["full-arl"])), DEMO)
    assert path.parts[-3:] == ("no-arl", "seed0", "history.parquet")


def test_page_does_not_tell_where_a_sources_files_lie():
    planned = plan(sources={"iu": {"reports": "/private/iu"}}, cohorts={"demo": {"source": "iu"}})
    assert "private" not in str(outputs.page_settings(planned, DEMO))


def test_grid_names_the_mlcs_backbone_first_and_reads_that_ones_concepts():
    planned = demo_plan(backbone_grid=[{"name": "a"}, {"name": "b"}])
    names = list(outputs.grid_backbones(planned, DEMO).values())
    assert names == [["a", "a"], ["a", "b"], ["b", "a"], ["b", "b"]]
    concepts = Supply(planned).concepts(DEMO, *planned.lineups["demo"].grid)
    assert [path.parts[-3][0] for path in concepts] == list("aabb")


def test_grid_tells_backbones_of_one_name_apart():
    planned = demo_plan(backbone_grid=[{"name": "a"}, {"name": "a", "frozen": True}])
    assert len({tuple(pair) for pair in outputs.grid_backbones(planned, DEMO).values()}) == 4


@pytest.fixture
def joining(tmp_path, monkeypatch):
    """`demo` is run, `earlier` has a table from before, and `never` has none."""
    monkeypatch.chdir(tmp_path)
    table = tmp_path / "results/cohorts/earlier/tables/language.json"
    table.parent.mkdir(parents=True)
    table.write_text("before")
    others = {name: {"source": "iu"} for name in ("earlier", "never")}
    return plan(joined=["demo", *others], cohorts=others), table


def test_joining_builds_only_the_cohorts_that_are_run_and_takes_the_others_as_they_lie(joining):
    planned, _ = joining
    assert {path.parts[2] for path in outputs.joined_inputs(planned)} == {"demo"}
    assert outputs.joined_tables(planned)["language"] == {
        "demo": "results/cohorts/demo/tables/language.json",
        "earlier": "results/cohorts/earlier/tables/language.json",
        "never": None,
    }


def test_joining_sees_a_change_to_a_table_of_a_cohort_that_is_not_run(joining):
    planned, table = joining
    before = outputs.joined_digest(planned)
    table.write_text("and after")
    assert outputs.joined_digest(planned) != before


def test_page_names_a_cohorts_files_without_their_folders():
    cohort = {"split_file": "private/split.csv", "human_evaluation": {"sheets": ["private/a.csv"]}}
    settings = outputs.page_settings(plan(cohorts={"demo": cohort}), DEMO)
    assert settings["cohort"]["split_file"] == "split.csv"
    assert "private" not in str(settings)


def test_page_names_a_systems_files_without_their_folders():
    mine = {"mine": {"method": "imported", "reports": "private/mine.csv"}}
    cohort = {"systems": ["mine"], "overrides": {"mine": {"order": "private/ids.txt"}}}
    settings = outputs.page_settings(plan(systems=mine, cohorts={"demo": cohort}), DEMO)
    assert settings["systems"]["mine"] == {
        "method": "imported",
        "reports": "mine.csv",
        "order": "ids.txt",
    }
    assert "private" not in str(settings)


def test_page_gives_what_differs_from_the_defaults_and_no_stage_that_never_ran():
    cohort = {"source": "iu", "systems": ["grounded"], "seeds": [1], "generator": {"size": 8}}
    planned = plan(cohorts={"own": cohort | {"grounded": {"tuning": {"epochs": 2}}}})
    settings = outputs.page_settings(planned, SimpleNamespace(cohort="own"))
    assert settings["changed"] == {
        "source": "iu",
        "systems": ["grounded"],
        "seeds": [1],
        "grounded.tuning.epochs": 2,
    }
    assert not settings["cohort"].keys() & {"generator", "mlc", "reinforcement", "word2vec"}
    assert {"generator", "mlc", "reinforcement"} < outputs.page_settings(plan(), DEMO)[
        "cohort"
    ].keys()
