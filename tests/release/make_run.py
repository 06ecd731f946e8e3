"""Makes an archive with a small phantom run of a release, and what its models predict.

    git worktree add ../release 771bd76
    PYTHONPATH=../release/src python tests/release/make_run.py

The archive stands for what users have stored, so it is never made again with later code.
run.tar.xz has format 1, and was made at 27bf1e1 by the version of this script that 771bd76 holds.
"""

import json
import lzma
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

import pandas as pd
import timm
import torch
import yaml
from safetensors.torch import save_file

from cxrgen import bundle
from cxrgen.images.study_films import read_study
from cxrgen.methods.predictor import Predictor

FOLDER = Path("/tmp/cxrgen-release")  # Neutral, should a path end up in the run's files.
COHORT = FOLDER / "results" / "cohorts" / "demo"
ARCHIVE = Path(__file__).with_name("run-format-2.tar.xz")
LEFT_OUT = {".snakemake", "__pycache__", "logs", "figures", "locks", "cache"}
LEFT_OUT |= {"index.html", "studies.html"}
PINNED = ("report", "observations", "mesh", "findings")
NOISE, TRIALS = 1e-4, 4  # Relative. CPUs differ by about a hundredth of it.

FROZEN = {"name": "test_resnet", "pretrained": True, "frozen": True, "weights": "own.safetensors"}
QUICK = {"learning_rate": 0.03, "batch_size": 8, "max_epochs": 10}
TRANSFORMER = {"layers": 1, "encoder_layers": 1, "heads": 2, "feed_forward": 16}
SETTINGS = {
    "device": "cpu",
    "plugins": ["gru_plugin.py", "method_plugin.py"],
    "sources": {"phantom": {"studies": 80, "size": 32}},
    "systems": {
        "gru": {"encoder": "cnn", "decoder": "gru"},
        "clusters": {"method": "clusters", "clusters": 4},
    },
    "cohorts": {
        "demo": {
            "systems": [
                *("no-arl", "full-arl", "hrg", "hrgr-retrieval", "no-arl-plus", "arl-plus"),
                *("r2gen", "grounded", "gru", "clusters"),
            ],
            "context": ["indication"],
            "threads": 1,
            "selection": {"min_mesh_count": 5, "max_normal_share": 0.25},
            "word2vec": {"epochs": 2},
            "templates": {"min_reports": 30},
            "image_size": 32,
            "mlc": {"backbone": FROZEN, "training": {"batch_size": 4, "max_epochs": 10}},
            "generator": {
                "size": 16,
                "max_sentences": 6,
                "max_words": 10,
                # Just enough for reports that differ from study to study.
                "training": {
                    "learning_rate": 0.03,
                    "batch_size": 8,
                    "max_epochs": 20,
                    "patience": 20,
                },
            },
            "discriminators": {"max_epochs": 2},
            "reinforcement": {"optimizer": "adam", "learning_rate": 0.01, "max_epochs": 1},
            "overrides": {
                "hrg": {"generator": {"training": {"max_epochs": 10}}},
                "hrgr-agent": {"reinforcement": {"learning_rate": 1e-4}},
                "gru": {"generator": {"backbone": FROZEN}},
                "no-arl-plus": {
                    "size": 16,
                    "visual_size": 8,
                    "min_sentences": 3,
                    "training": QUICK,
                },
                "arl-plus": {"samples": 2, "discriminator_epochs": 1},
                "r2gen": {
                    "generator": {
                        "backbone": {**FROZEN, "stages": 3, "grid": 2},
                        "transformer": TRANSFORMER,
                        "training": {"learning_rate": 0.01},
                    },
                    "decoding": {"beam": 2},
                },
            },
            "nearest_backbone": {**FROZEN, "stages": 2, "grid": 1},
            "grounded": {
                "backbones": [{**FROZEN, "stages": 3, "grid": 2}],
                "frontal_backbones": [{**FROZEN, "stages": 4, "grid": 1}],
            },
            "scoring": {"resamples": 20},
        }
    },
}


def write_inputs():
    FOLDER.mkdir()
    (FOLDER / "config.yaml").write_text(yaml.safe_dump(json.loads(json.dumps(SETTINGS))))
    for plugin in SETTINGS["plugins"]:
        shutil.copy(bundle.ROOT / "examples" / plugin, FOLDER)
    torch.manual_seed(7)
    weights = timm.create_model(FROZEN["name"], zero_init_last=False).state_dict()
    save_file({name: coarse(each) for name, each in weights.items()}, FOLDER / FROZEN["weights"])


def coarse(weight):
    """A handful of values, so that the file compresses."""
    if weight.dim() < 2:
        return weight
    step = 2 ** (1.5 * weight.std()).log2().round()
    return (weight / step).round() * step + 0.0  # No negative zero.


def run():
    program = "from cxrgen.cli.main import app; app()"
    subprocess.run([sys.executable, "-c", program, "run", "--cores", "2"], cwd=FOLDER, check=True)


def predict():
    """Each model on the test studies, but for those that hang on a near tie."""
    samples = pd.read_parquet(COHORT / "samples.parquet").query("split == 'test'")
    paths = {
        row.study_id: {view: FOLDER / getattr(row, view) for view in ("frontal", "lateral")}
        for row in samples.itertuples()
    }
    films = {study: read_study(**views, force=True) for study, views in paths.items()}
    indications = dict(zip(samples["study_id"], samples["indication"].fillna(""), strict=True))
    models = {}
    for folder in sorted(COHORT.glob("models/*/seed0")):
        exact, *noisy = (predictions(folder, films, indications, n) for n in range(TRIALS + 1))
        models[folder.parent.name] = {
            study: prediction
            for study, prediction in exact.items()
            if all(agree(prediction, other[study]) for other in noisy)
        }
    studies = {
        study: {view: str(path.relative_to(FOLDER)) for view, path in views.items()}
        for study, views in paths.items()
    }
    return {"studies": studies, "indications": indications, "models": models}


def predictions(folder, films, indications, trial):
    """After trial 0, with every weight slightly off."""
    predictor = Predictor(folder, trust_code=True)
    torch.manual_seed(trial)
    model = predictor._model
    for network in (model, *vars(model).values()):
        for weight in network.state_dict().values() if isinstance(network, torch.nn.Module) else ():
            if trial and weight.is_floating_point():
                weight.mul_(1 + NOISE * torch.randn_like(weight))
    found = {study: predictor.predict(films[study], indications[study]) for study in films}
    return {study: {name: getattr(found[study], name) for name in PINNED} for study in found}


def agree(one, other):
    same_findings = list(one["findings"] or {}) == list(other["findings"] or {})
    return one["report"] == other["report"] and same_findings


def pack():
    released = FOLDER / "released"
    shutil.copytree(bundle.ROOT / "presets", released / "presets", dirs_exist_ok=True)
    shutil.copy(bundle.ROOT / "config.yaml", released)
    (released / "predictions.json").write_text(json.dumps(predict(), indent=1))
    # The dictionary spans the archive, so a model's copies take no room.
    filters = [{"id": lzma.FILTER_LZMA2, "preset": 9 | lzma.PRESET_EXTREME, "lc": 0, "lp": 2}]
    with (
        lzma.open(ARCHIVE, "wb", filters=filters) as file,
        tarfile.open(fileobj=file, mode="w", format=tarfile.PAX_FORMAT) as archive,
    ):
        for path in sorted(FOLDER.rglob("*")):
            if LEFT_OUT.isdisjoint(path.parts):
                archive.add(path, path.relative_to(FOLDER), recursive=False, filter=member)


def member(info):
    """With no owner, and with its time to the nanosecond, which a float cannot hold."""
    seconds, rest = divmod((FOLDER / info.name).stat().st_mtime_ns, 10**9)
    info.pax_headers = {"mtime": f"{seconds}.{rest:09}"}
    info.uid, info.gid, info.uname, info.gname = 0, 0, "", ""
    return info


if __name__ == "__main__":
    if not FOLDER.exists():
        write_inputs()
    run()
    pack()
