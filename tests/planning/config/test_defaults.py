from functools import reduce
from operator import attrgetter

import pytest
from builders import cohort_settings
from pydantic import BaseModel

from cxrgen import bundle
from cxrgen.models.parts import NetworkParts
from cxrgen.planning.config.load import load_config, merge, read_overlay
from cxrgen.planning.config.tree import (
    CohortDefaults,
    IuSource,
    ManifestSource,
    MimicSource,
    PhantomSource,
)
from cxrgen.planning.outputs import default_target
from cxrgen.planning.plan import Plan
from cxrgen.training.settings import RewardSettings

RAW = read_overlay(bundle.ROOT / "config.yaml")

# Hou et al., sections III-B, IV-A and IV-B.
PAPER = {
    "selection.min_mesh_count": 20,
    "selection.max_normal_share": 0.6,
    "selection.uncertain_is_positive": True,
    "split.shares": {"train": 0.7, "val": 0.1, "test": 0.2},
    "image_size": 224,
    "mlc.backbone.frozen": False,
    "mlc.training.optimizer": "adam",
    "mlc.training.learning_rate": 0.0005,
    "mlc.training.batch_size": 20,
    "mlc.training.max_epochs": 200,
    "mlc.training.patience": 5,
    "generator.backbone.frozen": False,
    "generator.size": 512,
    "generator.max_sentences": 10,
    "generator.max_words": 50,
    "generator.stop_threshold": 0.5,
    "generator.training.optimizer": "adam",
    "generator.training.learning_rate": 0.00005,
    "generator.training.patience": 5,
    "discriminators.optimizer": "adam",
    "discriminators.learning_rate": 0.0005,
    "discriminators.patience": 1,
    "discriminators.mismatched_negatives": False,
    "reinforcement.optimizer": "sgd",
    "reinforcement.momentum": 0.9,
    "reinforcement.learning_rate": 0.00005,
    "reinforcement.batch_size": 5,
    "scoring.tokens": "coco",
}


def unwritten(settings, prefix=""):
    """The settings that took their value from the code."""
    for name, value in settings:
        if type(settings).model_fields[name].exclude_if:  # It is filled in.
            continue
        if name not in settings.model_fields_set:
            yield prefix + name
        elif isinstance(value, BaseModel):
            yield from unwritten(value, f"{prefix}{name}.")


@pytest.mark.parametrize(
    ("section", "default"),
    [
        (RAW["cohort_defaults"], CohortDefaults()),
        (RAW["sources"]["iu"], IuSource()),
        (RAW["sources"]["mimic"], MimicSource()),
        (RAW["sources"]["manifest"], ManifestSource()),
        (RAW["sources"]["phantom"], PhantomSource()),
    ],
    ids=["cohort_defaults", "iu", "mimic", "manifest", "phantom"],
)
def test_config_yaml_lists_every_setting_with_the_default_of_the_code(section, default):
    written = type(default)(**section)
    assert list(unwritten(written)) == []
    assert written.model_dump() == default.model_dump()


@pytest.mark.parametrize(
    ("names", "default"),
    [
        (["no-arl"], NetworkParts()),
        (["full-arl"], RewardSettings()),
        (["nlgr-ccr"], RewardSettings(reward="cider-clinical")),
        (["hrgr-agent"], RewardSettings(reward="cider-increments")),
    ],
)
def test_config_yaml_lists_every_setting_of_a_system_under_one_that_reads_it(names, default):
    written = reduce(merge, (RAW["systems"][name] for name in names))
    settings = default.model_dump(exclude={"plugged"})
    assert {name: written[name] for name in settings} == settings


@pytest.mark.parametrize("preset", sorted(bundle.ROOT.glob("presets/*.yaml")), ids=lambda p: p.stem)
def test_every_preset_loads_and_has_a_page_for_each_cohort_that_it_runs(preset):
    plan = Plan(load_config(merge(RAW, read_overlay(preset))))
    pages = [path.parent.name for path in default_target(plan) if path.name == "index.html"]
    assert pages == plan.config.run
    assert all(plan.config.cohorts[name].source in plan.config.sources for name in pages)


def test_demo_full_has_every_system_of_the_papers_and_both_extras():
    cohort = cohort_settings("demo", "demo-full")
    # nlgr is only the base of nlgr-ccr, and the others are in neither paper.
    left_out = {"nlgr", "transformer", "r2gen", "gpt2"}
    assert set(RAW["systems"]) - {*cohort.systems, *cohort.floors} <= left_out
    assert set(cohort.extras) == {"sweep", "grid"}


def test_paper_preset_gives_hrgr_its_own_split():
    shares = cohort_settings("hrgr-iu", "paper").split.shares
    assert shares == pytest.approx({"train": 0.7, "val": 0.2, "test": 0.1})


@pytest.mark.parametrize(("name", "min_count"), [("hou-iu", 3), ("hou-mimic", 5)])
def test_paper_preset_has_the_papers_values(name, min_count):
    cohort = cohort_settings(name, "paper")
    assert {setting: attrgetter(setting)(cohort) for setting in PAPER} == PAPER
    assert cohort.vocabulary.min_count == min_count
    assert cohort.mlc.backbone.name.split(".")[0] == "vgg16"
    assert cohort.generator.backbone.name.split(".")[0] == "resnet152"


def test_full_arl_weighs_fluency_and_accuracy_equally_in_the_paper_preset():
    config = load_config(merge(RAW, read_overlay(bundle.ROOT / "presets/paper.yaml")))
    assert config.systems["full-arl"]["fluency_weight"] == 0.5


def test_iu_cpu_is_the_papers_selection_on_a_frozen_pretrained_resnet18():
    cohort = cohort_settings("iu", "iu-cpu")
    assert cohort.selection == cohort_settings("hou-iu", "paper").selection
    assert cohort.generator.size == 256
    for backbone in (cohort.mlc.backbone, cohort.generator.backbone):
        assert backbone.name.split(".")[0] == "resnet18"
        assert (backbone.frozen, backbone.pretrained) == (True, True)


def test_mimic_cpu_has_the_systems_and_frozen_backbones_of_iu_cpu_on_a_sample():
    mimic, iu = cohort_settings("mimic", "mimic-cpu"), cohort_settings("iu", "iu-cpu")
    assert (mimic.source, mimic.selection.sample) == ("mimic", 3000)
    shared = attrgetter("systems", "mlc.backbone", "generator.backbone")
    assert shared(mimic) == shared(iu)


def test_paper_preset_samples_mimic_as_the_paper_did_with_the_official_labels():
    config = load_config(merge(RAW, read_overlay(bundle.ROOT / "presets/paper.yaml")))
    selection = config.cohorts["hou-mimic"].selection
    assert (selection.sample, selection.sample_normal_share) == (19364, 0.5)
    methods = [config.sources[name].observations.method for name in ("mimic", "iu")]
    assert methods == ["official", "builtin"]


def test_demo_needs_no_download():
    cohort = cohort_settings("demo")
    assert (RAW["run"], RAW["sources"][cohort.source]["reader"]) == (["demo"], "phantom")
    backbones = [cohort.mlc.backbone, cohort.generator.backbone, *cohort.backbone_grid]
    assert not any(
        backbone and backbone.pretrained for backbone in [*backbones, cohort.nearest_backbone]
    )
