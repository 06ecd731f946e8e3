import re
import shutil

import numpy as np
import pandas as pd
import pytest
import torch
from builders import load_system, predict

from cxrgen.images.radiographs import read_radiograph
from cxrgen.labels.observation_methods import label_texts
from cxrgen.labels.observations import OBSERVATIONS
from cxrgen.labels.settings import LabelerSettings
from cxrgen.metrics.java import java_available

pytestmark = pytest.mark.xdist_group("workflow")
each_system = pytest.mark.parametrize("system", ["no-arl", "full-arl"])


def present(labels):
    return labels[list(OBSERVATIONS)].isin([1, -1]).to_numpy()


def scores_of(run, system):
    return run.cohort_table("scores").query("system == @system").set_index("metric")


@pytest.mark.parametrize(
    ("folder", "split"),
    [
        ("reports/no-arl", "test"),
        ("reports/full-arl", "test"),
        ("validation/reports/no-arl", "val"),
    ],
)
def test_generate_reports_writes_prose_beside_the_whole_reference(tiny, folder, split):
    reports = tiny.through("generate_reports").cohort_table(f"{folder}/seed0")
    assert list(reports["study_id"]) == list(tiny.split(split)["study_id"])
    written = tiny.source_table("studies").set_index("study_id")["findings"]
    assert list(reports["reference"]) == list(written[reports["study_id"]])
    assert reports["generated"].str.fullmatch(r"[A-Z0-9][^<>]*\.").all()


def test_generate_reports_differ_between_studies_and_between_systems(tiny):
    base, reinforced = (
        tiny.through("generate_reports").cohort_table(f"reports/{name}/seed0")["generated"]
        for name in ("no-arl", "full-arl")
    )
    assert base.nunique() > 1
    assert not base.equals(reinforced)


@each_system
def test_model_folder_copied_alone_writes_the_workflows_reports(tiny, tmp_path, system):
    tiny.through("generate_reports")
    copy = shutil.copytree(tiny.cohort / "models" / system / "seed0", tmp_path / "model")
    studies = tiny.split("test")
    pairs = studies[["frontal", "lateral"]].to_numpy()
    films = np.array([[read_radiograph(tiny.folder / path, 32) for path in pair] for pair in pairs])
    away = tiny.folder.rename(tmp_path / "away")
    try:
        reports, concepts = predict(load_system(copy), torch.from_numpy(films))
    finally:
        away.rename(tiny.folder)
    assert reports == list(tiny.cohort_table(f"reports/{system}/seed0")["generated"])
    stored = tiny.cohort_table(tiny.mlc / "concepts").set_index("study_id")["probabilities"]
    np.testing.assert_allclose(concepts, np.stack(stored[studies["study_id"]]), atol=1e-4)


@each_system
@pytest.mark.parametrize("side", ["reference", "generated"])
def test_label_reports_labels_each_side_from_its_own_text(tiny, system, side):
    labels = tiny.through("label_reports").cohort_table(f"report_labels/{system}/seed0/{side}")
    reports = tiny.cohort_table(f"reports/{system}/seed0")
    assert list(labels["study_id"]) == list(reports["study_id"])
    expected = label_texts(list(reports[side]), LabelerSettings())
    assert np.array_equal(present(labels), present(expected))


@each_system
def test_score_reports_scores_each_system_on_its_own_reports_and_labels(tiny, system):
    values = scores_of(tiny.through("score_reports"), system)["value"]
    true, generated = (
        present(tiny.cohort_table(f"report_labels/{system}/seed0/{side}"))
        for side in ("reference", "generated")
    )
    hits = (true & generated).sum()
    assert values["f1_micro"] == pytest.approx(2 * hits / (true.sum() + generated.sum()))
    assert values["distinct"] == tiny.cohort_table(f"reports/{system}/seed0")["generated"].nunique()
    assert 0 < values["bleu_1"] < 1
    assert (values["meteor"] > 0) == java_available()
    by_observation = tiny.cohort_table("observation_scores").query("system == @system")
    assert list(by_observation["support"]) == list(true.sum(axis=0))
    assert list(by_observation["predicted"]) == list(generated.sum(axis=0))


def test_score_reports_compares_a_reinforced_system_with_its_base(tiny):
    comparisons = tiny.through("score_reports").cohort_table("comparisons")
    row = comparisons.query("system == 'full-arl' and against == 'no-arl' and metric == 'cider'")
    base, reinforced = (scores_of(tiny, name)["value"]["cider"] for name in ("no-arl", "full-arl"))
    assert row["difference"].item() == pytest.approx(reinforced - base)
    assert tiny.cohort_table("scoring")["studies"].item() == len(tiny.split("test"))


def test_score_reports_scores_a_group_apart_and_its_shared_systems_alike(tiny):
    listed, sweep = tiny.through("score_reports").scores(), tiny.scores("sweep/")
    assert list(sweep.index.unique("system")) == ["arl-fd", "full-arl", "constant", "nearest"]
    assert "arl-fd" not in listed
    assert sweep["full-arl", "cider"] == listed["full-arl", "cider"]


def test_draw_sheet_hides_the_systems_and_keys_each_column_to_its_writer(tiny):
    path = tiny.through("draw_sheet").cohort / "human_evaluation/sheet.csv"
    sheet, key = pd.read_csv(path, index_col="item"), tiny.cohort_table("human_evaluation/key")
    assert (list(sheet.columns), len(sheet)) == (["reference", "A", "B", "best"], 4)
    assert sheet["best"].isna().all()
    assert not re.search("hrgr|nearest|CXR", path.read_text())
    assert key["system"].value_counts().to_dict() == {"hrgr-agent": 4, "nearest": 4}
    for item, study, column, system in key.itertuples(index=False):
        written = tiny.reports(system).loc[study, ["reference", "generated"]]
        assert list(sheet.loc[item, ["reference", column]]) == list(written)
