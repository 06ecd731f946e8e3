from plans import plan

from cxrgen import bundle
from cxrgen.planning.config.load import merge, read_overlay
from cxrgen.planning.preflight import asks_mti, fetch_target

PAPER = read_overlay(bundle.ROOT / "presets/paper.yaml")


def fetched(**overlay):
    return [file.name.split(".")[0] for file in fetch_target(plan(**merge(PAPER, overlay)))]


def test_paper_fetches_both_archives_and_each_backbone_once():
    backbones = ["densenet121", "resnet152", "resnet18", "vgg16"]
    assert sorted(fetched()) == sorted(["images", "reports", *backbones])


def test_archive_that_is_on_disk_is_not_fetched():
    assert {"reports", "images"} & set(fetched(sources={"iu": {"images": "a.tgz"}})) == {"reports"}


def test_mti_counts_as_a_download():
    sources = {"iu": {"mesh": {"method": "mti", "mti_email": "someone@example.org"}}}
    assert "mesh" in fetched(sources=sources)
    assert (asks_mti(plan(sources=sources)), asks_mti(plan())) == (True, False)


def test_demo_fetches_nothing():
    assert fetch_target(plan()) == []


def test_grounded_fetches_its_own_backbones_and_no_others():
    cohorts = {"own": {"source": "phantom", "systems": ["grounded"], "floors": []}}
    assert fetched(run=["own"], cohorts=cohorts) == ["resnet18", "convnext_tiny"]
