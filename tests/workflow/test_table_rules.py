import numpy as np
import pandas as pd
import pytest

from cxrgen.labels.observations import OBSERVATIONS

pytestmark = pytest.mark.xdist_group("workflow")


def test_tabulate_cohort_counts_the_studies_words_and_labels(tiny):
    counts = tiny.through("tabulate_cohort").csv("funnel").set_index("step")["count"]
    samples = tiny.cohort_table("samples")
    assert counts["in the collection"] == 80
    assert counts["selected"] == counts[["train", "val", "test"]].sum() == len(samples)
    assert counts["words"] == len(tiny.cohort_table("vocabulary")) - 3
    labels = tiny.csv("labels").query("kind == 'observation'").set_index("label")["count"]
    assert labels.to_dict() == samples[list(OBSERVATIONS)].sum().to_dict()


@pytest.mark.parametrize(("folder", "split"), [("tables", "test"), ("validation/tables", "val")])
def test_tabulate_mlc_gives_the_share_of_pairs_ranked_rightly(tiny, folder, split):
    table = pd.read_csv(tiny.through("tabulate_mlc").cohort / folder / "mlc.csv")
    studies = tiny.split(split).merge(tiny.cohort_table("stages/mlc/seed0/concepts"))
    name = studies[list(OBSERVATIONS)].sum().idxmax()
    scores = np.stack(studies["probabilities"])[:, OBSERVATIONS.index(name)]
    expected = (scores[studies[name], None] > scores[~studies[name]]).mean()
    areas = table.set_index("observation")["AUC"]
    assert areas[name] == pytest.approx(expected)
    assert np.isnan(areas["Fracture"])
    assert set(table["split"]) == {split}


@pytest.mark.parametrize("system", ["no-arl", "full-arl"])
def test_tabulate_scores_prints_the_scores_with_how_they_were_made(tiny, system):
    scores = tiny.through("tabulate_scores").cohort_table("scores")
    scores = scores.query("system == @system").set_index("metric")
    language, clinical = (
        tiny.csv(name).set_index("system").loc[system] for name in ("language", "clinical")
    )
    assert list(language[["CIDEr", "CIDEr low", "CIDEr high"]]) == pytest.approx(
        list(scores.loc["cider", ["value", "low", "high"]])
    )
    assert clinical["micro F1"] == pytest.approx(scores["value"]["f1_micro"])
    assert list(language[["cohort", "split", "labeler"]]) == ["demo", "test", "builtin"]
    assert language["tokens"].startswith("coco")


def test_every_table_of_phantoms_says_that_the_data_is_synthetic(tiny):
    tables = list((tiny.through("tabulate_scores").cohort / "tables").glob("*.md"))
    assert {"funnel", "labels", "mlc", "language", "clinical"} <= {path.stem for path in tables}
    for path in tables:
        assert "The data is synthetic" in path.read_text(), path
        assert "(published)" not in path.read_text(), path
        assert set(tiny.csv(path.stem)["data"]) == {"synthetic"}, path
