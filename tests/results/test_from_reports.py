"""From reports and labels to the tables, in memory and through the workflow's two scripts."""

import runpy
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from snakemake.iocontainers import Params

from cxrgen import bundle
from cxrgen.artifacts.parquet import Artifact
from cxrgen.errors import CxrgenError
from cxrgen.labels.labeler import Labeler
from cxrgen.labels.observations import OBSERVATION_LABELS, OBSERVATIONS, binarize
from cxrgen.metrics.evaluation import Run, evaluate
from cxrgen.metrics.schemas import (
    COMPARISONS,
    OBSERVATION_SCORES,
    REPORTS,
    SCORES,
    SCORING,
    SHUFFLED,
)
from cxrgen.metrics.settings import PRIMARY, ScoringSettings
from cxrgen.results.page.verdict import verdict
from cxrgen.results.score_tables import score_tables
from cxrgen.results.scores import Scores
from cxrgen.results.table import show
from cxrgen.results.table_files import read_result_table

pytestmark = pytest.mark.usefixtures("without_java")

CLEAR = "The lungs are clear."
TEXTS = ["Mild edema is seen.", "The heart is enlarged.", "A small left pneumothorax.", CLEAR]
REFERENCES = TEXTS * 20
IDS = [f"s{number}" for number in range(80)]
LABELS = Labeler().label_all(TEXTS).set_axis(TEXTS)
SETTINGS = {"tokens": "r2gen", "resamples": 200}
STORED = ("scores", "observation_scores", "comparisons", "scoring")


@pytest.fixture
def without_java(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))


def run(system, right, seed=0, true=None, **columns):
    """A system that is right on its first studies, and calls the rest clear."""
    generated = REFERENCES[:right] + [CLEAR] * (80 - right)
    reports = {"study_id": IDS, "reference": REFERENCES, "generated": generated} | columns
    true = LABELS.loc[REFERENCES] if true is None else true
    return Run(system, seed, pd.DataFrame(reports), true, LABELS.loc[generated])


def scores_of(*runs):
    result = evaluate(
        runs, {"ours": ["constant"]}, ScoringSettings(**SETTINGS), floors=["constant"]
    )
    return Scores(result, ["ours"], ["constant"])


def row_of(table, **wanted):
    (row,) = (row for row in table.rows if all(row.get(k) == v for k, v in wanted.items()))
    return row


def test_repeating_each_patients_study_does_not_narrow_an_interval():
    def interval(runs):
        return scores_of(*runs).estimate("ours", 0, "f1_micro")

    def repeated(once):
        tables = (once.reports.assign(patient_id=IDS), once.reference_labels, once.generated_labels)
        reports, *labels = (pd.concat([table] * 3) for table in tables)
        return Run(once.system, 0, reports.drop(columns="study_id"), *labels)

    runs = [run("ours", 40), run("constant", 0)]
    assert interval(map(repeated, runs)) == interval(runs)
    assert scores_of(*map(repeated, runs)).facts["patients"] == 80


def test_studies_in_another_order_are_paired_by_id_and_other_studies_are_refused():
    ours, floor = run("ours", 40), run("constant", 9)
    tables = (floor.reports, floor.reference_labels, floor.generated_labels)
    turned = scores_of(ours, Run("constant", 0, *(table[::-1] for table in tables))).evaluation
    assert turned.comparisons.equals(scores_of(ours, floor).evaluation.comparisons)
    by_study = turned.per_study["constant", 0]["f1_example"]
    assert list(by_study.loc[7:11]) == [1, 1, 0, 0, 1]
    with pytest.raises(CxrgenError, match="constant are not of the same studies"):
        scores_of(ours, run("constant", 0, study_id=["other", *IDS[1:]]))


def test_seeds_that_each_beat_the_floor_but_far_apart_do_not_beat_it_together():
    def warnings(*rights):
        ours = [run("ours", right, seed) for seed, right in enumerate(rights)]
        floor = [run("constant", 0, seed) for seed in range(len(rights))]
        tables = score_tables(scores_of(*ours, *floor))
        assert row_of(tables["comparisons"], against="constant", seed=0)["CIDEr p"] < 0.05
        return tables["language"].warnings

    assert warnings(60, 64, 62) == []
    assert warnings(16, 80) == [
        "Warning: ours (over all runs) does not beat constant or its shuffled reports on CIDEr."
    ]


def test_a_gain_in_one_fold_alone_is_not_significant_and_folds_are_named():
    scores = scores_of(run("ours", 16), run("constant", 0, fold=np.arange(80) // 16))
    table = score_tables(scores)["comparisons"]
    one, over_all = (row_of(table, against="constant", seed=seed) for seed in (0, "all 5 runs"))
    assert one["CIDEr"].value == pytest.approx(over_all["CIDEr"].value)
    assert one["CIDEr p"] < 0.05 < over_all["CIDEr p"] <= over_all["CIDEr p, Holm"]
    assert one["CIDEr p, Holm"] is None
    assert scores.facts["folds"] == 5


def test_correction_covers_the_primary_scores_against_the_best_floor_and_says_so():
    runs = run("ours", 12), run("constant", 0), run("nearest", 4)
    floors, settings = ["constant", "nearest"], ScoringSettings(**SETTINGS)
    scores = Scores(evaluate(runs, {"ours": floors}, settings, floors=floors), ["ours"], floors)
    claims = scores.evaluation.comparisons.dropna(subset="p_holm")
    assert set(zip(claims["system"], claims["against"], claims["metric"], strict=True)) == {
        ("ours", rival, metric) for rival in ("nearest", SHUFFLED) for metric in PRIMARY
    }
    for _, family in claims.groupby("against"):
        first = family.sort_values("p_tail").iloc[0]
        assert first["p_holm"] == pytest.approx(max(3 * first["p_tail"], first["p_value"]))
    note = score_tables(scores)["comparisons"].notes[0]
    assert "the 3 against shuffled reports and the 3 against the best floor" in note


def test_errors_groups_and_leads_come_back_from_their_files(tmp_path):
    runs, files = [run("ours", 60), run("constant", 0)], {n: tmp_path / n for n in STORED}
    sites = pd.DataFrame({"site": ["a"] * 74 + ["b"] * 6})
    settings = ScoringSettings(**SETTINGS, by=["site", "normal"])
    evaluation = evaluate(
        runs, {"ours": ["constant"]}, settings, floors=["constant"], columns=sites
    )
    evaluation.write(files)
    fresh, stored = (score_tables(Scores(s, ["ours"], ["constant"])) for s in (evaluation, files))
    for name in ("summary", "errors", "groups"):
        assert stored[name].cells == fresh[name].cells
    assert row_of(stored["errors"], finding="edema")["missed"] == 5
    assert "too small" in row_of(stored["groups"], group="b", system="ours")["size"]
    assert stored["summary"].highlights


def test_five_observations_and_how_many_occur():
    table = score_tables(scores_of(run("ours", 40), run("constant", 0)))["clinical"]
    row = row_of(table, system="ours")
    # Of the five, edema and cardiomegaly occur, and half of each is found.
    assert row["macro F1 of five"].value == pytest.approx(2 * (2 / 3) / 5)
    assert row["micro F1 of five"].value == pytest.approx(2 / 3)
    assert row["observations present"] == 4
    assert "4 of them occur in the references, so a perfect system scores 0.286" in table.notes[1]


def test_collection_with_labels_alone():
    true = pd.DataFrame(binarize(LABELS.loc[REFERENCES]), columns=OBSERVATIONS).astype("Int8")
    probabilities = list(true.to_numpy(float) * 0.5 + 0.1)
    true[[name for name in OBSERVATIONS if name not in ("Edema", "Pneumothorax")]] = None
    ours = run("ours", 80, true=true, reference="", probabilities=probabilities)
    flat = [np.full(14, 0.25)] * 80
    tables = score_tables(
        scores_of(ours, run("constant", 0, true=true, reference="", probabilities=flat))
    )
    assert tables["language"].cells[0][2:] == [*["missing"] * 8, "4"]
    clinical = row_of(tables["clinical"], system="ours")
    assert (clinical["macro F1"].value, clinical["micro precision"].value) == (1, 1)
    assert show(clinical["contradictions, references"]) == "missing"
    assert any("cover only the 2 observations" in note for note in tables["clinical"].notes)
    unlabelled = row_of(tables["observations"], system="ours", observation="Cardiomegaly")
    assert {show(unlabelled[name]) for name in ("support", "proportion", "F1")} == {"missing"}
    assert [warning for table in tables.values() for warning in table.warnings] == []
    mean = row_of(tables["probabilities"], system="ours", observation="mean", against=None)
    assert mean["AUC"].value == 1
    assert mean["Brier score"].value == pytest.approx(0.25 * 0.4**2 + 0.75 * 0.1**2)
    gain = row_of(tables["probabilities"], against="constant")
    assert (gain["AUC"].value, gain["AUC p, Holm"] < 0.05) == (0.5, True)


def test_probabilities_of_some_studies_are_not_scored_and_that_is_said():
    ours = run("ours", 40, probabilities=[None, *[np.zeros(14)] * 79])
    table = score_tables(scores_of(ours, run("constant", 0)))["probabilities"]
    assert table.cells[0] == ["ours", "0", "missing", "missing", "missing"]
    assert "1 of 80 studies have no probabilities" in table.warnings[0]


def test_a_caveat_of_every_system_is_said_once_and_names_none():
    ours = replace(run("ours", 40), warnings=["2 references are odd.", "1 id is missing."])
    scores = scores_of(ours, replace(run("constant", 0), warnings=["2 references are odd."]))
    assert scores.facts["caveat"] == "2 references are odd"
    assert score_tables(scores)["probabilities"].warnings == [
        "Warning: ours (seed 0) comes with a caveat: 1 id is missing."
    ]
    assert verdict(scores).cautions[-2:] == [
        "ours comes with a caveat, under the tables.",
        "2 references are odd.",
    ]


def script(name, folder, files, output, **params):
    given = {"input": files, "output": output, "params": Params(fromdict=params)}
    given |= {"config": {"device": "auto"}, "resources": {}}
    snakemake = SimpleNamespace(log=[folder / f"{name}.log"], **given)
    runpy.run_path(str(bundle.SCRIPTS / f"{name}.py"), {"snakemake": snakemake})


def test_scripts_carry_a_plug_in_metric_and_a_files_warning_to_the_tables(tmp_path):
    files = SimpleNamespace(reports=[], reference_labels=[], generated_labels=[])
    for scored in (run("ours", 80), run("constant", 0)):
        for name, paths in vars(files).items():
            paths.append(tmp_path / f"{scored.system}-{name}")
            frame = getattr(scored, name).assign(study_id=IDS, sentences=None, origins=None)
            artifact = REPORTS if name == "reports" else OBSERVATION_LABELS
            artifact.write(frame, paths[-1], ["2 ids are missing."] * (scored.system == "ours"))
    files.training = files.groups = []
    stored = {name: tmp_path / name for name in STORED}
    plugin = {"location": ":LengthGap", "file": bundle.ROOT / "examples/length_metric.py"}
    script(
        *("score_reports", tmp_path, files, stored),
        runs=[("ours", 0), ("constant", 0)],
        baselines={"ours": ["constant"]},
        settings=SETTINGS | {"metrics": [{"length": {"allowed": -2}}], "primary": ["length_gap"]},
        plugins={"length": plugin},
        unfitted=[],
        floors=["constant"],
        meteor=True,
        rules=None,
        labeler="builtin",
    )
    names = ("summary", "language", "clinical", "observations", "comparisons", "probabilities")
    outputs = {name: [tmp_path / f"{name}.json"] for name in (*names, "errors", "groups")}
    script(
        *("write_tables", tmp_path, stored, outputs),
        latex={},
        heading={"cohort": "mine", "reader": "manifest", "departures": []},
        function="cxrgen.results.score_tables:tabulate_scores",
        split="test",
        systems=["ours"],
        floors=["constant"],
    )
    tables = {name: read_result_table(tmp_path / f"{name}.json")[0] for name in names}
    assert show(tables["language"].rows[0]["length gap"]) == "2.000"
    assert row_of(tables["comparisons"], against="constant")["length gap p, Holm"] == 1
    assert "except for contradictions and length gap" in tables["comparisons"].notes[0]
    assert tables.pop("summary").warnings == [
        "Warning: ours comes with a caveat: 2 ids are missing."
    ]
    for table in tables.values():
        assert table.warnings == ["Warning: ours (seed 0) comes with a caveat: 2 ids are missing."]


def test_scores_stored_in_the_first_format_still_make_the_tables(tmp_path):
    scores = scores_of(run("ours", 40), run("constant", 0))
    stored = {name: tmp_path / name for name in STORED}
    scores.evaluation.write(stored)
    artifacts = (SCORES, OBSERVATION_SCORES, COMPARISONS, SCORING)
    for path, new in zip(stored.values(), artifacts, strict=True):
        old = {name: kind for name, kind in new.columns.items() if name not in new.optional}
        Artifact(new.kind, old).write(new.read(path), path)
    tables = score_tables(Scores(stored, ["ours"], ["constant"]))
    assert tables["language"].cells == score_tables(scores)["language"].cells
    row = row_of(tables["comparisons"], against="constant")
    assert (row["CIDEr p"], row["CIDEr p, Holm"]) == (2 / 201, None)
