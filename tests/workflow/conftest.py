"""One tiny run, shared by the tests of all rules.

Its MLC branch is frozen and its generator trained, so both kinds of backbone go through the rules.
Every further system costs three jobs, so it has only as many as cover the rules.
A new rule needs a line in `steps`, and a test in this folder named `test_RULE_...`.
"""

import pytest
from workflows import COHORT, SOURCE, SteppedRun

from cxrgen import bundle
from cxrgen.planning.config.load import load_config, merge, read_overlay
from cxrgen.planning.paths import backbone_key
from cxrgen.planning.supply import weights_file

SYSTEMS = ["no-arl", "full-arl", "hrgr-agent", "hrgr-retrieval"]
FLOORS = ["constant", "nearest"]


def steps(*backbones):
    """Targets in an order in which they can be made. A step's first word is its rule."""
    frozen = backbone_key(backbones[0])
    gridded = f"no-arl.{frozen}.{frozen}"
    scored = [*SYSTEMS, *FLOORS, "arl-fd", gridded]

    def models(*names):
        return [f"{COHORT}/models/{name}/seed0" for name in names]

    return {
        "draw_phantoms": [f"{SOURCE}/drawn/truth.parquet"],
        "parse_reports": [f"{SOURCE}/studies.parquet"],
        "decide_views": [f"{SOURCE}/views.parquet"],
        "label_observations": [f"{SOURCE}/observations.parquet"],
        "tag_mesh": [f"{SOURCE}/mesh.parquet"],
        "select_studies": [f"{COHORT}/selected.parquet"],
        "split_studies": [f"{COHORT}/samples.parquet"],
        "build_vocabulary": [f"{COHORT}/vocabulary.parquet"],
        "train_word2vec": [f"{COHORT}/embeddings.parquet"],
        "mine_templates": [f"{COHORT}/templates.parquet"],
        "tabulate_templates": [f"{COHORT}/tables/templates.csv"],
        "tabulate_cohort": [f"{COHORT}/tables/funnel.csv"],
        "pack_films": [f"{COHORT}/images/films.index"],
        "export_films": [f"{COHORT}/images/films.npy"],
        "fetch_backbone": [str(weights_file(backbone)) for backbone in backbones],
        "cache_features": [
            f"{COHORT}/images/features/{views}{frozen}.index" for views in ("", "frontal/")
        ],
        "train_mlc": [f"{COHORT}/stages/mlc/{frozen}/seed0/concepts.parquet"],
        "tabulate_mlc": [f"{COHORT}/tables/mlc.csv", f"{COHORT}/validation/tables/mlc.csv"],
        "tabulate_complexity": [f"{COHORT}/tables/complexity.csv"],
        "fit_model": models(*FLOORS, "grounded", "no-arl", "hrg", gridded),
        "plot_strictness": [f"{COHORT}/figures/strictness.png"],
        "train_discriminators": [f"{COHORT}/stages/discriminators/no-arl/seed0/history.parquet"],
        "fit_model on a base": models("full-arl", "arl-fd", "hrgr-agent", "hrgr-retrieval"),
        "generate_reports": [
            *(f"{COHORT}/reports/{name}/seed0.parquet" for name in (*scored, "grounded")),
            f"{COHORT}/validation/reports/no-arl/seed0.parquet",
        ],
        "label_reports": [
            f"{COHORT}/report_labels/{name}/seed0/generated.parquet" for name in scored
        ],
        "score_reports": [f"{COHORT}/{group}scores.parquet" for group in ("", "sweep/", "grid/")],
        "tabulate_scores": [f"{COHORT}/tables/language.csv"],
        "tabulate_claims": [f"{COHORT}/tables/claims.csv"],
        "tabulate_sweep": [f"{COHORT}/tables/sweep.csv"],
        "tabulate_backbones": [f"{COHORT}/tables/backbones.csv"],
        "tabulate_hrgr": [f"{COHORT}/tables/hrgr.csv"],
        "draw_sheet": [f"{COHORT}/human_evaluation/sheet.csv"],
        **{
            f"plot_{name}": [f"{COHORT}/figures/{name}.png"]
            for name in ("discriminators", "training", "ablation", "rewards", "sweep", "examples")
        },
        "write_page": [f"{COHORT}/index.html"],
        "paper": ["results/paper"],
    }


@pytest.fixture(scope="session")
def tiny(tmp_path_factory):
    from builders import TINY_TIMM, write_timm_weights

    folder = tmp_path_factory.mktemp("tiny")
    weights = write_timm_weights(folder / "own.safetensors")
    frozen = {"name": TINY_TIMM, "pretrained": True, "frozen": True, "weights": str(weights)}
    cohort = {
        "systems": SYSTEMS,
        "floors": FLOORS,
        "extras": ["sweep", "grid"],
        "lambda_sweep": [1, 0.5],
        "backbone_grid": [frozen],
        "nearest_backbone": frozen,
        # So few studies show nothing beyond chance, and the calibrated style would state nothing.
        "grounded": {"backbones": [frozen], "frontal_backbones": [frozen], "style": "assertive"},
        "templates": {"min_reports": 30},
        "overrides": {  # So that HRGR both retrieves and generates.
            "hrg": {"generator": {"training": {"max_epochs": 10}}},
            "hrgr-agent": {"reinforcement": {"learning_rate": 1e-4}},
        },
        "human_evaluation": {"systems": ["hrgr-agent", "nearest"], "studies": 4},
        "selection": {"min_mesh_count": 5, "max_normal_share": 0.25},
        "word2vec": {"epochs": 2},
        "image_size": 32,
        "mlc": {"backbone": frozen, "training": {"batch_size": 4, "max_epochs": 10}},
        "generator": {
            "size": 16,
            "max_sentences": 6,
            "max_words": 10,
            # Just enough for reports that differ from study to study.
            "training": {"learning_rate": 0.03, "batch_size": 8, "max_epochs": 20, "patience": 20},
        },
        "discriminators": {"max_epochs": 2},
        "reinforcement": {"optimizer": "adam", "learning_rate": 0.01, "max_epochs": 1},
        "scoring": {"resamples": 20, "by": ["normal"]},
    }
    settings = {
        "device": "cpu",
        "sources": {"phantom": {"studies": 80, "size": 32}},
        "joined": ["demo", "unrun"],
        "cohorts": {"demo": cohort, "unrun": {"source": "phantom"}},
    }
    demo = load_config(merge(read_overlay(bundle.ROOT / "config.yaml"), settings)).cohorts["demo"]
    return SteppedRun(folder, settings, steps(demo.mlc.backbone, demo.generator.backbone))
