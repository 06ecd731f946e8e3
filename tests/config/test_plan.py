from pathlib import Path
from types import SimpleNamespace

from cxrgen import bundle
from cxrgen.config.load import load_config, merge, read_overlay
from cxrgen.config.plan import Plan

IU, DEMO = SimpleNamespace(source="iu"), SimpleNamespace(cohort="demo")


def plan(**overlay):
    return Plan(load_config(merge(read_overlay(bundle.ROOT / "config.yaml"), overlay)))


def test_users_folder_is_read_in_place_and_an_archive_is_unpacked(tmp_path):
    own = plan(sources={"iu": {"images": tmp_path, "reports": tmp_path / "reports.tgz"}})
    assert own.raw_folder(IU, "images") == tmp_path
    assert own.archive(IU, "reports") == tmp_path / "reports.tgz"
    assert own.raw_folder(IU, "reports") == Path("results/sources/iu/unpacked/reports")


def test_edit_inside_a_users_folder_is_seen(tmp_path):
    own = plan(sources={"iu": {"reports": tmp_path}})
    (tmp_path / "1.xml").write_text("before")
    before = own.own_folders_digest(IU)
    (tmp_path / "1.xml").write_text("and after")
    assert own.own_folders_digest(IU) != before


def test_every_system_runs_with_every_seed():
    own = plan(cohorts={"demo": {"systems": ["no-arl", "full-arl"], "seeds": [0, 7]}})
    assert own.runs(DEMO) == [("no-arl", 0), ("no-arl", 7), ("full-arl", 0), ("full-arl", 7)]


def test_reinforced_system_is_compared_with_its_base_only_if_that_is_scored_too():
    both, alone = (
        plan(cohorts={"demo": {"systems": names}}).baselines(DEMO)
        for names in (["no-arl", "full-arl"], ["full-arl"])
    )
    assert (both, alone) == ({"full-arl": "no-arl"}, {})


def test_code_digest_covers_the_parts_that_a_system_names():
    assert len({plan().code("reinforce", name) for name in (None, "no-arl", "full-arl")}) == 3
