"""`cxrgen run data` through each reader, in one run on tiny made-up collections."""

import shutil

import numpy as np
import pandas as pd
import pytest
import yaml
from dicoms import write_dicom
from mimic_trees import FINDINGS, film_path, report_path, study_id, wrap, write_tree, zip_reports
from PIL import Image
from workflows import cxrgen, planned_files, planned_rules

pytestmark = pytest.mark.xdist_group("readers")

STUDIES = 24
SMALL = {"selection": {"min_mesh_count": 2}}
SETTINGS = {
    "run": ["mimic", "own", "kaggle"],
    "sources": {
        "mimic": {
            "root": "jpg",
            "reports": "mimic-cxr-reports.zip",
            "official_split": True,
            "observations": {"method": "official"},
        },
        "manifest": {"file": "own/films.csv"},
        "iu": {"reports": "iu/indiana_reports.csv", "images": "iu"},
    },
    "cohorts": {
        "mimic": {"source": "mimic", **SMALL},
        "own": {"source": "manifest"},
        "kaggle": {"source": "iu", **SMALL},
    },
}


def write_mimic(folder):
    """Study 0 has no findings, 1 no films, and 2 a cut film. So has 0, which is not needed.

    The last has no official labels.
    """
    root = write_tree(folder / "jpg", STUDIES)
    labels = root / "mimic-cxr-2.0.0-chexpert.csv.gz"
    pd.read_csv(labels)[:-1].to_csv(labels, index=False)
    report_path(root, 0).write_text(wrap("IMPRESSION: Kite."))
    shutil.rmtree(film_path(root, 1, 0).parent)
    for path in (film_path(root, 0, 0), film_path(root, 2, 1)):
        path.write_bytes(path.read_bytes()[:200])
    zip_reports(root, folder)


def write_manifest(folder):
    """Frontal films only, with no view column and reports of one sentence."""
    folder.mkdir()
    rows = ["study,patient,image,split,report"]
    for number, split in enumerate(["train"] * 8 + ["val", "test"] * 2):
        Image.linear_gradient("L").save(folder / f"{number}.png")
        rows.append(f"{number:03},{number},{number}.png,{split},The lungs are clear.")
    (folder / "films.csv").write_text("\n".join(rows))


def write_iu(folder):
    """Kaggle's tables, with films named as in the DICOM edition."""
    films, pixels = [], np.arange(64, dtype=np.uint16).reshape(8, 8) * 60
    for uid in range(2, 2 + STUDIES):
        (folder / str(uid)).mkdir(parents=True)
        for series, view in enumerate(["Frontal", "Lateral"], start=1):
            write_dicom(folder / f"{uid}/{uid}_IM-1-{series}001.dcm", pixels, 12)
            films.append((uid, f"{uid}_IM-1-{series}001.dcm.png", view, FINDINGS[uid % 2]))
    table = pd.DataFrame(films, columns=["uid", "filename", "projection", "findings"])
    table.iloc[:, :3].to_csv(folder / "indiana_projections.csv", index=False)
    table[["uid", "findings"]][::2].to_csv(folder / "indiana_reports.csv", index=False)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("readers")
    write_mimic(folder)
    write_manifest(folder / "own")
    write_iu(folder / "iu")
    (folder / "config.yaml").write_text(yaml.safe_dump(SETTINGS))
    result = cxrgen(folder, "run", "data", "--cores", 1)
    assert result.returncode == 0, result.stdout
    return folder


def table(folder, name):
    return pd.read_parquet(folder / f"results/{name}.parquet")


def test_parse_mimic_leads_to_samples_with_the_official_labels_and_split(folder):
    samples = table(folder, "cohorts/mimic/samples")
    numbers = range(3, STUDIES - 1)
    assert samples["study_id"].tolist() == [study_id(number) for number in numbers]
    assert samples["findings"].tolist() == [FINDINGS[number % 2] for number in numbers]
    assert samples["split"][:5].tolist() == ["train", "val", "val", "test", "test"]
    assert samples["Edema"].all()
    assert not samples["Cardiomegaly"].any()


def test_select_studies_checks_only_the_films_that_it_selects_and_counts_a_broken_one(folder):
    assert dict(table(folder, "cohorts/mimic/excluded").to_numpy()) == {
        study_id(0): "findings section",
        study_id(1): "frontal and lateral film",
        study_id(2): "readable films",
        study_id(STUDIES - 1): "in the label file",
    }
    [(_, file, reason)] = table(folder, "cohorts/mimic/set_aside").to_numpy()
    assert folder / file == film_path(folder / "jpg", 2, 1)
    assert reason.startswith("unreadable image")
    log = (folder / "results/cohorts/mimic/logs/select_studies.log").read_text()
    assert "42 films were checked. Set aside: 1 (unreadable image: 1)." in log
    assert "Files set aside: 4 (" in (folder / "results/cohorts/mimic/tables/funnel.md").read_text()


def test_parse_manifest_keeps_a_small_frontal_collection_whole_with_its_own_split(folder):
    samples = table(folder, "cohorts/own/samples")
    assert samples["study_id"].tolist() == [f"{number:03}" for number in range(12)]
    assert samples["split"].tolist() == ["train"] * 8 + ["val", "test"] * 2
    assert samples["frontal"].equals(samples["lateral"])


def test_parse_reports_takes_kaggles_tables_and_dicom_films(folder):
    samples = table(folder, "cohorts/kaggle/samples")
    assert len(samples) == STUDIES
    first = samples.loc[0, ["study_id", "findings", "lateral"]].tolist()
    assert first == ["CXR2", FINDINGS[0], "iu/2/2_IM-1-2001.dcm"]


def test_only_a_split_file_is_refused_for_ids_of_no_study(folder, tmp_path):
    folder = shutil.copytree(folder, tmp_path / "copy")
    absent = "".join(f"{number},train\n" for number in range(100))
    (folder / "split.csv").write_text(f"study_id,split\n010,test\n{absent}")
    official = folder / "jpg/mimic-cxr-2.0.0-split.csv.gz"
    rows = pd.read_csv(official)
    pd.concat([rows, rows.assign(study_id=rows["study_id"] + 1000)]).to_csv(official, index=False)
    targets = [f"results/cohorts/{name}/selected.parquet" for name in ("own", "mimic")]
    options = ["--keep-going", "--cores", 1, "--allowed-rules", "select_studies"]
    result = cxrgen(folder, "run", *targets, "--set", "cohorts.own.split_file=split.csv", *options)
    assert "split.csv: 100 of its 101 ids match no study" in result.stdout
    assert "split.csv.gz: 24 of its 48 ids match no study" in result.stdout
    assert [(folder / target).exists() for target in targets] == [False, True]


def test_second_run_has_nothing_to_do(folder):
    result = cxrgen(folder, "run", "data", "--dry-run")
    assert (result.returncode, planned_rules(result.stdout)) == (0, set())


def test_copied_run_has_its_own_films_and_sees_one_that_is_replaced(folder, tmp_path):
    folder = shutil.copytree(folder, tmp_path / "copy")
    assert table(folder, "cohorts/own/samples")["frontal"][0] == "own/0.png"
    for path in (folder / "own/0.png", film_path(folder / "jpg", 3, 0)):
        Image.radial_gradient("L").save(path)
    planned = planned_files(cxrgen(folder, "run", "data", "--dry-run").stdout)
    assert {path for path in planned if path.endswith("selected.parquet")} == {
        f"results/cohorts/{name}/selected.parquet"
        for name in ("own", "own/added/manifest", "mimic")
    }


def test_too_much_bad_input_stops_the_run_with_the_setting_and_no_traceback(tmp_path):
    write_manifest(tmp_path / "own")
    for number in range(3):
        (tmp_path / f"own/{number}.png").unlink()
    target = "results/sources/manifest/studies.parquet"
    result = cxrgen(tmp_path, "run", target, "--set", "sources.manifest.file=own/films.csv")
    assert result.returncode != 0
    last_words = result.stdout.rpartition("Error in rule")[2]
    assert "raise sources.manifest.max_bad_share from 0.2" in last_words
    assert "Traceback" not in result.stdout

    # A job that dies before it can log must not bring back the earlier message.
    (tmp_path / "broken").mkdir()
    (tmp_path / "broken/sitecustomize.py").write_text(
        "import os, sys\nif sys.argv[0].endswith('parse_manifest.py'): os._exit(1)"
    )
    arguments = ["run", target, "--set", "sources.manifest.file=own/films.csv"]
    result = cxrgen(tmp_path, *arguments, PYTHONPATH=str(tmp_path / "broken"))
    assert "Error in rule parse_manifest" in result.stdout
    assert "max_bad_share from" not in result.stdout


def test_paper_plans_mimic_once_it_is_added(tmp_path):
    settings = ["run=[hou-mimic]", f"sources.mimic.root={write_tree(tmp_path / 'jpg')}"]
    result = cxrgen(tmp_path, "run", "--dry-run", "--preset", "paper", "--set", *settings)
    assert result.returncode == 0, result.stdout
    rules = planned_rules(result.stdout)
    assert {"parse_mimic", "fit_model", "paper"} <= rules
    assert not {"parse_reports", "download_archive"} & rules
