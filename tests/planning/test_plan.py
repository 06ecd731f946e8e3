from pathlib import Path
from types import SimpleNamespace

from plans import demo_plan, plan

IU, DEMO = SimpleNamespace(source="iu"), SimpleNamespace(cohort="demo")


def test_users_folder_is_read_in_place_and_an_archive_is_unpacked(tmp_path):
    planned = plan(sources={"iu": {"images": tmp_path, "reports": tmp_path / "reports.tgz"}})
    assert planned.raw_folder(IU, "images") == tmp_path
    assert planned.archive(IU, "reports") == tmp_path / "reports.tgz"
    assert planned.raw_folder(IU, "reports") == Path("results/sources/iu/unpacked/reports")


def test_edit_inside_a_users_folder_is_seen(tmp_path):
    planned = plan(sources={"iu": {"reports": tmp_path}})
    (tmp_path / "1.xml").write_text("before")
    before = planned.own_folders_digest(IU)
    (tmp_path / "1.xml").write_text("and after")
    assert planned.own_folders_digest(IU) != before


def test_kaggles_table_is_read_in_place_and_the_views_beside_it_are_tracked(tmp_path):
    planned = plan(sources={"iu": {"reports": tmp_path / "indiana_reports.csv"}})
    assert planned.raw_folder(IU, "reports") == tmp_path / "indiana_reports.csv"
    before = planned.own_folders_digest(IU)
    (tmp_path / "indiana_projections.csv").write_text("new")
    assert planned.own_folders_digest(IU) != before


def test_archive_of_both_reports_and_films_is_unpacked_once():
    planned = plan(sources={"iu": {"reports": "both.zip", "images": "both.zip"}})
    assert planned.raw_folder(IU, "reports") == planned.raw_folder(IU, "images")


def test_every_system_and_floor_runs_with_every_seed():
    planned = demo_plan(systems=["no-arl", "full-arl"], floors=["random"], seeds=[0, 7])
    assert planned.runs(DEMO) == [
        *(("no-arl", 0), ("no-arl", 7), ("full-arl", 0), ("full-arl", 7)),
        *(("random", 0), ("random", 7)),
    ]


def test_code_digest_covers_the_parts_that_a_system_names():
    jobs = [None, *(SimpleNamespace(cohort="demo", system=name) for name in ("no-arl", "full-arl"))]
    assert len({plan().code("fit_model", job) for job in jobs}) == 3


def test_raters_sheets_count_on_the_test_split_alone():
    planned = demo_plan(human_evaluation={"sheets": ["rater.csv"]})
    assert [path.name for path in planned.sheets(DEMO)] == ["rater.csv"]
    assert planned.sheets(SimpleNamespace(cohort="demo", evaluation="validation/")) == []
