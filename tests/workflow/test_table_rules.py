import shutil

import numpy as np
import pandas as pd
import pytest
from plans import plan
from safetensors.torch import load_file
from workflows import SteppedRun

from cxrgen.labels.observations import OBSERVATIONS
from cxrgen.planning.config.load import merge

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
    studies = tiny.split(split).merge(tiny.cohort_table(tiny.mlc / "concepts"))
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
        list(scores.loc["cider", ["value", "low", "high"]]), nan_ok=True
    )
    assert clinical["micro F1"] == pytest.approx(scores["value"]["f1_micro"])
    assert clinical["contradictions"] == pytest.approx(scores["value"]["contradictions"])
    assert list(language[["cohort", "split", "labeler"]]) == ["demo", "test", "builtin"]
    assert language["tokens"].startswith("coco")


def test_every_table_of_phantoms_says_that_the_data_is_synthetic(tiny):
    tables = list((tiny.through("tabulate_hrgr").cohort / "tables").glob("*.md"))
    assert {"funnel", "labels", "mlc", "language", "clinical"} <= {path.stem for path in tables}
    for path in tables:
        assert "The data is synthetic" in path.read_text(), path
        assert "(published)" not in path.read_text(), path
        assert set(tiny.csv(path.stem)["data"]) == {"synthetic"}, path


def test_every_table_comes_as_csv_markdown_and_latex(tiny):
    tables = tiny.through("tabulate_hrgr").cohort / "tables"
    stems = [{path.stem for path in tables.glob(f"*.{kind}")} for kind in ("csv", "md", "tex")]
    assert stems == [stems[0]] * 3
    assert stems[0] == set(plan(**tiny.settings).lineups["demo"].tables())


@pytest.mark.parametrize(
    "name", ["language", "clinical", "observations", "sweep", "backbones", "hrgr", "abnormalities"]
)
def test_every_comparison_has_the_floors_and_the_distinct_reports(tiny, name):
    distinct = tiny.through("tabulate_hrgr").csv(name).groupby("system")["distinct reports"].max()
    assert distinct["constant"] == 1
    assert distinct["nearest"] == tiny.reports("nearest")["generated"].nunique()


def test_tabulate_templates_lists_each_commonest_variant_with_its_share_of_training_reports(tiny):
    table = tiny.through("tabulate_templates").csv("templates").set_index("template")
    templates = tiny.cohort_table("templates").sort_values(
        "reports", kind="stable", ascending=False
    )
    commonest = templates.drop_duplicates("template").set_index("sentence")["template_reports"]
    assert table["share"].to_dict() == pytest.approx(dict(commonest / len(tiny.split("train"))))
    assert table["variants"].sum() == len(templates)
    shown = {*table.index, *table["next commonest"].dropna().str.split(" / ").explode()}
    assert shown.isdisjoint(templates.query("reports < 5")["sentence"])


@pytest.mark.parametrize("system", ["no-arl", "hrgr-agent"])
def test_tabulate_complexity_counts_the_decoder_that_was_trained(tiny, system):
    rows = tiny.through("fit_model on a base").csv("complexity").query("system == @system")
    stored = load_file(tiny.cohort / f"models/{system}/seed0/weights.safetensors")
    expected = sum(tensor.numel() for name, tensor in stored.items() if ".decoder." in name)
    assert rows[rows["module"].str.endswith("decoder")]["parameters"].sum() == expected
    assert rows["FLOPs"].iloc[-1] == rows["FLOPs"].iloc[:-1].sum() > 0


def test_tabulate_complexity_counts_discriminators_only_for_a_system_that_has_them(tiny):
    table = tiny.through("tabulate_complexity").csv("complexity")
    assert list(table[table["module"].str.contains("discriminator")]["system"]) == ["full-arl"] * 2


def test_tabulate_claims_gives_the_differences_of_the_other_tables(tiny):
    table = tiny.through("tabulate_hrgr").csv("claims").set_index(["claim", "score"])["effect"]
    assert set(table.index.get_level_values("claim")) == {"hou-arl", "li-hybrid"}
    recall = tiny.scores().xs("recall_macro", level="metric")
    assert table["hou-arl", "macro recall"] == pytest.approx(recall["full-arl"] - recall["no-arl"])
    afp = tiny.csv("abnormalities").set_index("system")["AFP"]
    assert table["li-hybrid", "AFP"] == pytest.approx(afp["hrgr-agent"] - afp["hrgr-retrieval"])


def test_tabulate_sweep_gives_each_lambda_the_scores_of_the_system_trained_with_it(tiny):
    table = tiny.through("tabulate_sweep").csv("sweep").dropna(subset="lambda").set_index("system")
    assert table["lambda"].to_dict() == {"arl-fd": 1, "full-arl": 0.5}
    expected = [tiny.scores("sweep/")[system, "cider"] for system in table.index]
    assert list(table["CIDEr"]) == pytest.approx(expected)


def test_tabulate_backbones_joins_the_mlcs_auc_and_the_generators_scores(tiny):
    row = tiny.through("tabulate_backbones").csv("backbones").iloc[0]
    assert row["system"] == "MLC test_resnet, CNN test_resnet"
    assert row["MLC AUC"] == pytest.approx(tiny.csv("mlc").set_index("observation")["AUC"]["mean"])
    assert row["CIDEr"] == pytest.approx(tiny.scores("grid/")[tiny.gridded, "cider"])


def test_tabulate_hrgr_gives_its_familys_scores_and_shares_of_retrieved_sentences(tiny):
    table = tiny.through("tabulate_hrgr").csv("hrgr").set_index("system")
    assert list(table.index) == ["hrgr-retrieval", "hrgr-agent", "constant", "nearest"]
    assert list(table["BLEU-1"]) == pytest.approx([tiny.scores()[n, "bleu_1"] for n in table.index])
    origins = list(np.concatenate(list(tiny.reports("hrgr-agent")["origins"])))
    share = origins.count("retrieved") / len(origins)
    assert list(table["retrieved"]) == pytest.approx([1, share, 1, 1])


def test_tabulate_hrgr_has_no_hit_until_filled_in_sheets_are_listed(tiny, tmp_path):
    assert tiny.through("draw_sheet").csv("abnormalities")["Hit"].isna().all()
    columns = tiny.cohort_table("human_evaluation/key").set_index(["item", "system"])["column"]
    sheet = pd.read_csv(tiny.cohort / "human_evaluation/sheet.csv")
    chosen = ["nearest", "nearest", "hrgr-agent", None]
    sheet["best"] = [columns.get(pair, "none") for pair in zip(sheet["item"], chosen, strict=True)]
    sheet.to_csv(tmp_path / "rater.csv", index=False)

    shutil.copytree(tiny.folder / "results", tmp_path / "results")
    listed = {"cohorts": {"demo": {"human_evaluation": {"sheets": ["rater.csv"]}}}}
    steps = {"tabulate_hrgr": [*tiny.steps["tabulate_hrgr"], "--force"]}
    rated = SteppedRun(tmp_path, merge(tiny.settings, listed), steps).through("tabulate_hrgr")
    hits = rated.csv("abnormalities").set_index("system")["Hit"]
    assert hits.dropna().to_dict() == {"nearest": 0.5, "hrgr-agent": 0.25}


def test_paper_joins_the_cohorts_that_ran_and_marks_the_one_that_did_not(tiny):
    joined = pd.read_csv(tiny.through("paper").folder / "results/paper/language.csv")
    of_demo = joined.query("cohort == 'demo'")
    assert list(of_demo["CIDEr"]) == pytest.approx(list(tiny.csv("language")["CIDEr"]))
    assert list(joined.query("cohort == 'unrun'")["status"]) == ["missing"]
    assert not (tiny.folder / "results/cohorts/unrun").exists()
