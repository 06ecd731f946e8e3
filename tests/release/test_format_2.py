"""What the release at 771bd76 stored opens, gives its reports, and is kept. See make_run.py."""

import json
import re
import runpy
import shutil
from pathlib import Path

import builders
import numpy as np
import pytest
from workflows import COHORT, cxrgen, planned_files

from cxrgen import bundle
from cxrgen.cohorts.schemas import SAMPLES
from cxrgen.errors import CxrgenError
from cxrgen.images.study_films import read_study
from cxrgen.labels.findings.reader import read_findings
from cxrgen.methods.overlap import check_overlap
from cxrgen.methods.predictor import Predictor
from cxrgen.runtime.store.released import released_code

pytestmark = pytest.mark.xdist_group("format 2")

MODELS = [
    *("no-arl", "full-arl", "hrg", "hrgr-retrieval", "no-arl-plus", "arl-plus", "r2gen"),
    *("grounded", "gru", "clusters", "constant", "random", "nearest", "indication"),
]
NETWORKS = ["no-arl", "hrg", "full-arl"]


def copied_alone(run, name, folder):
    return shutil.copytree(run / COHORT / "models" / name / "seed0", folder / "model")


@pytest.mark.parametrize("name", MODELS)
def test_model_copied_alone_gives_the_releases_reports(name, format_2_run, tmp_path):
    pinned = json.loads((format_2_run / "released/predictions.json").read_text())
    folder = copied_alone(format_2_run, name, tmp_path)
    denials = "benchmark" if name == "grounded" else None
    predictor = Predictor(folder, trust_code=True, denials=denials)
    assert len(pinned["models"][name]) >= 5
    for study, expected in pinned["models"][name].items():
        views = {view: format_2_run / path for view, path in pinned["studies"][study].items()}
        found = predictor.predict(read_study(**views), pinned["indications"][study])
        assert found.report == expected["report"], study
        for field in ("observations", "mesh", "findings"):
            assert getattr(found, field) == pytest.approx(expected[field], abs=1e-3), (study, field)


def test_grounded_denies_only_what_it_can_see_unless_asked(format_2_run):
    pinned = json.loads((format_2_run / "released/predictions.json").read_text())
    predictor = Predictor(format_2_run / COHORT / "models/grounded/seed0")
    for study, expected in pinned["models"]["grounded"].items():
        views = {view: format_2_run / path for view, path in pinned["studies"][study].items()}
        found = predictor.predict(read_study(**views))
        assert found.findings == pytest.approx(expected["findings"], abs=1e-3)
        assert "fracture" in found.not_assessed
        assert not re.search("bones|clear", found.report)
        assert read_findings(found.report).denied.isdisjoint(found.not_assessed)


def test_folder_copied_alone_still_knows_the_patients_that_it_has_seen(format_2_run, tmp_path):
    folder = copied_alone(format_2_run, "grounded", tmp_path)
    samples = format_2_run / COHORT / "samples.parquet"
    table, films = SAMPLES.read(samples), np.load(format_2_run / COHORT / "images/films.npy")
    test, patient = table.query("split == 'test'"), table.query("split == 'train'")["patient_id"]
    assert check_overlap(folder, builders.studies(films, test), samples) == []
    returning = builders.studies(films, test[:1].assign(patient_id=patient.iloc[0]))
    with pytest.raises(CxrgenError, match="the patients of 1 of"):
        check_overlap(folder, returning, samples)


def test_keep_models_keeps_every_model_and_plans_no_training(format_2_run, tmp_path):
    run = shutil.copytree(format_2_run, tmp_path / "run")
    output = cxrgen(run, "run", "--keep-models", "--cores", 1).stdout
    kept = re.findall(r"^Kept \S+/models/(\S+)/seed0$", output, re.MULTILINE)
    assert set(kept) == {*MODELS, "hrgr-agent"}, output
    planned = planned_files(cxrgen(run, "run", "--dry-run").stdout)
    assert f"{COHORT}/index.html" in planned
    assert [path for path in planned if "/models/" in path or "/stages/" in path] == []


def test_record_of_the_code_that_trains_as_the_release_did_is_up_to_date():
    """If this fails, see record_code.py."""
    script = runpy.run_path(Path(__file__).with_name("record_code.py"))
    assert script["todays_digests"]() == released_code()["same_weights"]


@pytest.mark.slow
@pytest.mark.parametrize("edited", [False, True])
def test_plain_run_trains_a_network_again_only_if_its_code_learns_otherwise(
    edited, format_2_run, tmp_path
):
    def ids(run):
        files = (run / COHORT / "models" / name / "seed0/provenance.json" for name in NETWORKS)
        return [json.loads(file.read_text())["id"] for file in files]

    run, code = shutil.copytree(format_2_run, tmp_path / "run"), tmp_path / "code"
    for name in ("src", "workflow", "resources", "profiles", "envs"):
        shutil.copytree(bundle.ROOT / name, code / name)
    for name in ("Snakefile", "config.yaml"):
        shutil.copy(bundle.ROOT / name, code)
    if edited:
        hrgr = next(f for f in code.rglob("*.py") if "class HybridDecoder(" in f.read_text())
        hrgr.write_text(hrgr.read_text().replace('reduction="sum"', 'reduction="mean"'))
    targets = [f"{COHORT}/models/{name}/seed0" for name in NETWORKS]
    # The word vectors are made again, and must be rounded as on the CPU that made the release's.
    environment = {"PYTHONPATH": str(code / "src"), "OPENBLAS_CORETYPE": "Haswell"}
    result = cxrgen(run, "run", *targets, "--cores", 1, **environment)

    assert result.returncode == 0, result.stdout
    kept = [new == old for new, old in zip(ids(run), ids(format_2_run), strict=True)]
    assert kept == [True, not edited, False]  # The release reinforced with fixed statistics.
    assert list(run.glob(f"{COHORT}/models/no-arl/seed0/seen.parquet")) == []
    assert (run / COHORT / "models/no-arl/seed0/cohort.json").is_file()
