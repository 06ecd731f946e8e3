"""The `paper` preset from its downloads to its last table, on phantoms. `make test-paper` runs it.

Only sizes, epochs and the sweep's length differ from the preset. VGG-16 and ResNet-152 give way to
two of timm's test networks. No backbone is pretrained: each loads a file of random weights.
"""

import re
from xml.etree import ElementTree

import pandas as pd
import pytest
import yaml
from mimic_trees import film_path, report_path, wrap, write_tree, zip_reports
from PIL import Image
from workflows import cxrgen

from cxrgen import bundle
from cxrgen.labels.observations import OBSERVATIONS
from cxrgen.planning.config.load import read_overlay
from cxrgen.planning.outputs import PAPER_TARGETS
from cxrgen.results.table import MISSING
from cxrgen.sources.phantom.collection import TRUTH

pytestmark = pytest.mark.paper

PRESET = read_overlay(bundle.ROOT / "presets/paper.yaml")
HOU, HRGR = ["hou-iu", "hou-mimic"], ["hrgr-iu"]
ONE_EPOCH = {"max_epochs": 1}


def write_mimic(phantoms, folder):
    """The phantoms as MIMIC-CXR-JPG, with what was drawn for its official labels."""
    truth = TRUTH.read(phantoms / "truth.parquet").query("quirk == ''").reset_index(drop=True)
    root = write_tree(folder / "mimic", len(truth))
    for number, study in truth.iterrows():
        xml = phantoms / f"reports/ecgen-radiology/{study.study_id.removeprefix('CXR')}.xml"
        findings = ElementTree.parse(xml).findtext(".//*[@Label='FINDINGS']")
        report_path(root, number).write_text(wrap(f"FINDINGS: {findings}"))
        for view, (film,) in enumerate((study.frontal_images, study.lateral_images)):
            Image.open(phantoms / f"images/{film}.png").save(film_path(root, number, view))
    table = root / "mimic-cxr-2.0.0-chexpert.csv.gz"
    drawn = [list(names) or ["No Finding"] for names in truth["observations"]]
    labels = {
        name: [1.0 if name in findings else None for findings in drawn] for name in OBSERVATIONS
    }
    pd.read_csv(table).assign(**labels).to_csv(table, index=False)
    return {"root": str(root), "reports": str(zip_reports(root, folder))}


def small_sizes(folder):
    from builders import write_timm_weights

    def backbone(name):
        file = write_timm_weights(folder / f"{name}.safetensors", name)
        return {"name": name, "weights": str(file)}

    mlc, cnn = backbone("test_resnet"), backbone("test_efficientnet")
    hrgr = PRESET["cohorts"]["hrgr-iu"]["generator"]["backbone"]["name"]
    return {
        "cohort_defaults": {
            "selection": {"min_mesh_count": 3},
            "templates": {"min_reports": 10},
            "word2vec": {"epochs": 1},
            "image_size": 32,
            "mlc": {"backbone": mlc, "training": ONE_EPOCH},
            "generator": {"backbone": cnn, "size": 16, "max_words": 10, "training": ONE_EPOCH},
            "discriminators": ONE_EPOCH,
            "reinforcement": ONE_EPOCH,
            "nearest_backbone": backbone("resnet18.a1_in1k"),
            "backbone_grid": [mlc, cnn],
            "lambda_sweep": [0, 0.3, 0.5, 1],  # Three are the preset's systems, and one is new.
            "scoring": {"resamples": 20},
            "human_evaluation": {"studies": 4},
            "threads": 1,
        },
        "cohorts": {
            "hou-mimic": {"selection": {"sample": 40}},
            "hrgr-iu": {
                "generator": {"backbone": backbone(hrgr), "training": ONE_EPOCH},
                "reinforcement": ONE_EPOCH,
            },
        },
    }


def run(folder, cohorts, *arguments):
    result = cxrgen(folder, "run", *arguments, "--preset", "paper", "--set", f"run={cohorts}")
    assert result.returncode == 0, result.stdout[-10_000:]
    return result.stdout


@pytest.fixture(scope="module")
def folder(tmp_path_factory, phantoms, served_iu):
    folder = tmp_path_factory.mktemp("paper")
    sources = {"iu": served_iu, "mimic": write_mimic(phantoms, folder)}
    (folder / "config.yaml").write_text(yaml.safe_dump({"sources": sources} | small_sizes(folder)))
    run(folder, HOU + HRGR, "fetch")
    (folder / "after_fetch.log").write_text(run(folder, HOU + HRGR, "--keep-going", "--verbose"))
    return folder


def test_nothing_is_downloaded_after_fetch(folder):
    rules = set(re.findall(r"\(Rule: (\w+)\)", (folder / "after_fetch.log").read_text()))
    assert {"unpack_archive", "parse_mimic", "paper"} <= rules
    assert not rules & {"download_archive", "fetch_backbone"}


def test_default_target_made_every_named_target_for_its_papers_cohorts(folder):
    hou = [name for name in PAPER_TARGETS if name.startswith(("table", "figure"))]
    hrgr = [name for name in PAPER_TARGETS if name not in hou]
    for cohorts, targets in ((HOU, [*hou, "page"]), (HRGR, hrgr), (HOU + HRGR, ["paper"])):
        assert "Nothing to be done" in run(folder, cohorts, *targets, "data", "--dry-run")


@pytest.mark.parametrize("cohort", HOU + HRGR)
def test_every_system_of_the_preset_has_scores(folder, cohort):
    scores = pd.read_parquet(folder / f"results/cohorts/{cohort}/scores.parquet")
    scored = scores.dropna(subset="value").query("metric == 'cider'")["system"]
    assert set(scored) == {*PRESET["cohorts"][cohort]["systems"], "constant", "random", "nearest"}


def test_joined_tables_have_every_cohort_and_none_missing(folder):
    for name, cohorts in {"language": HOU + HRGR, "backbones": HOU, "hrgr": HRGR}.items():
        table = pd.read_csv(folder / f"results/paper/{name}.csv")
        assert set(table["cohort"].dropna()) == set(cohorts)
        assert MISSING not in set(table.get("status", []))
