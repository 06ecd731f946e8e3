import math

import pandas as pd
import pytest

from cxrgen.labels.observations import OBSERVATIONS
from cxrgen.results.cohort_tables import PAPER, funnel_table, label_table
from cxrgen.results.hou.tables import mlc_table
from cxrgen.results.published import published

SAMPLES = pd.DataFrame(
    {
        "study_id": list("abcd"),
        "patient_id": list("abbd"),
        **dict.fromkeys(OBSERVATIONS, False),
        "No Finding": [True, False, False, False],
        "Edema": [False, True, True, False],
        "mesh": [["Lung"], ["Lung", "Ribs"], ["Lung"], []],
        "split": ["train", "train", "val", "test"],
        "fold": None,
    }
)


def funnel(reader, samples=SAMPLES):
    steps = pd.DataFrame([("in the collection", 0, 7), ("findings section", 3, 4)])
    set_aside = pd.DataFrame({"file": ["1.xml", "2.xml"], "reason": ["cut: here", "cut: there"]})
    return funnel_table(steps, samples, set_aside, {"words": 9}, published(reader))


def test_funnel_stands_beside_the_papers_counts():
    table = funnel("iu")
    assert {row["step"]: (row["count"], row[PAPER]) for row in table.rows} == {
        "in the collection": (7, 3955),
        "findings section": (4, None),
        "selected": (4, 2658),
        "selected with No Finding": (1, 1243),
        "train": (2, None),
        "val": (1, None),
        "test": (1, None),
        "words": (9, 889),
    }
    assert any("set aside: 2 (cut: 2)" in note for note in table.notes)


def test_funnel_of_folds_counts_each_fold_in_place_of_the_splits():
    rows = funnel("phantom", SAMPLES.assign(split="test", fold=[1, 0, 1, 1])).rows
    counts = [(row["step"], row["count"]) for row in rows[4:]]
    assert counts == [("tested in fold 0", 1), ("tested in fold 1", 3), ("words", 9)]


def test_mimic_stands_beside_the_papers_counts_and_says_that_its_studies_are_others():
    table, labels = funnel("mimic"), label_table(SAMPLES, published("mimic"))
    assert {row["step"]: row[PAPER] for row in table.rows}["selected"] == 19364
    assert (labels.rows[0]["label"], labels.rows[0][PAPER]) == ("Edema", 2027)
    assert all("not the same ones" in shown.notes[-1] for shown in (table, labels))


def test_phantoms_are_not_compared_with_the_paper():
    rows = [*funnel("phantom").rows, *label_table(SAMPLES, published("phantom")).rows]
    assert not any(PAPER in row for row in rows)


def test_label_counts_stand_beside_table_1_and_show_its_terms_that_were_never_found():
    rows = label_table(SAMPLES, published("iu")).rows
    counts = {(row["kind"], row["label"]): (row["count"], row[PAPER]) for row in rows}
    assert rows[0]["label"] == "Edema"
    assert counts["observation", "Edema"] == (2, 51)
    assert counts["MeSH", "Edema"] == (0, 121)
    assert counts["MeSH", "Lung"] == (3, 1638)
    assert counts["MeSH", "Ribs"] == (1, None)


def test_observation_that_the_collection_does_not_label_is_missing_and_not_0():
    samples = SAMPLES.assign(**{"No Finding": None, "Fracture": None}, split="test")
    samples["mesh"] = [[]] * 4
    labels = label_table(samples, {}, ["A note."])
    counts = {label: count for _, label, count in labels.cells}
    assert [counts[name] for name in ("Edema", "Pneumonia", "Fracture")] == ["2", "0", "missing"]
    assert list(counts)[-2:] == ["No Finding", "Fracture"]
    steps = pd.DataFrame([("in the collection", 0, 4)])
    table = funnel_table(steps, samples, pd.DataFrame({"reason": []}), {}, {}, ["A note."])
    assert ["selected with No Finding", "", "missing"] in table.cells
    assert table.notes[-1] == labels.notes[-1] == "A note."


def test_mlc_auc_matches_studies_by_id_and_leaves_undefined_ones_out_of_the_mean():
    scores = {"d": 0.6, "other": 0.0, "c": 0.4, "b": 0.9, "a": 0.1}
    concepts = pd.DataFrame(
        {"study_id": list(scores), "probabilities": [[score] * 16 for score in scores.values()]}
    )
    rows = mlc_table(SAMPLES, {0: concepts}, resamples=20).rows
    areas = {row["observation"]: row["AUC"].value for row in rows}
    # For Edema, three of the four pairs are in order. No Finding has the lowest score.
    assert [areas["Edema"], areas["No Finding"], areas["mean"]] == pytest.approx([0.75, 0, 0.375])
    assert math.isnan(areas["Fracture"])
