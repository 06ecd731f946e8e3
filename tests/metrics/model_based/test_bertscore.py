import pandas as pd
import pytest
from huggingface_hub import hf_hub_download
from tiny_bert import REFERENCES, REPORTS, save_bert
from typer.testing import CliRunner

from cxrgen.cli.main import app
from cxrgen.errors import CxrgenError
from cxrgen.metrics.model_based.bertscore import BertScore, BertScoreSettings
from cxrgen.metrics.registry import choose_metrics

BERT, ROBERTA = "distilbert/distilbert-base-uncased", "distilbert/distilroberta-base"
# What bert-score 0.3.13 gives, rescaled. The third is beside transformers 4.57, the others 5.27.
PACKAGE = [
    ({"model": BERT}, [0.726885, 1, 0.460738]),
    ({"model": BERT, "idf": True}, [0.629736, 1, 0.327008]),
    ({"model": ROBERTA}, [0.623918, 1, 0.479009]),
    ({"model": ROBERTA, "prefix_space": False}, [0.660728, 1, 0.540902]),
]


def metric(**settings):
    return BertScore(BertScoreSettings(**settings), None)


@pytest.mark.parametrize(("settings", "expected"), PACKAGE)
def test_real_weights_give_the_values_of_the_package(values, settings, expected):
    try:
        hf_hub_download(settings["model"], "model.safetensors")
    except Exception as error:
        pytest.skip(f"The hub is out of reach: {error}")
    found = values(metric(**settings), REFERENCES, REPORTS)["bertscore"]
    assert found == pytest.approx(expected, abs=1e-5)


def test_an_empty_report_has_an_f1_of_0_before_rescaling(values):
    assert values(metric(baseline=0.5), ["Edema."], [""])["bertscore"] == [-1]


def test_each_setting_and_new_weights_give_new_values(tmp_path, values):
    def first(**settings):
        scorer = metric(**{"model": str(tmp_path / "bert"), "layer": 2, **settings})
        return values(scorer, REFERENCES, REPORTS)["bertscore"][0]

    save_bert(tmp_path / "bert")
    found = [first(), first(layer=1), first(idf=True)]
    assert first(baseline=0.5) == pytest.approx(2 * found[0] - 1)
    with pytest.raises(CxrgenError, match=r"layer is 3, but .* has 2"):
        first(layer=3)
    save_bert(tmp_path / "bert", seed=1)
    assert len({*found, first()}) == 4


def test_the_usual_baseline_holds_only_at_the_usual_layer():
    assert "layer 5, without idf weights, rescaled with baseline 0.8473319" in (
        metric(model="distilroberta-base").scores[0].note
    )
    assert "not rescaled" in metric(layer=4).scores[0].note
    with pytest.raises(CxrgenError, match="give a `layer`"):
        choose_metrics({"bertscore": {"model": "ours"}}, {})


def test_score_gives_an_interval_a_paired_test_and_the_settings(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save_bert(tmp_path / "bert")
    table = pd.DataFrame({"reference": REFERENCES * 5, "generated": REPORTS * 5})
    table.to_csv("a.csv", index=False)
    options = ["--metrics", "bertscore.model=bert,bertscore.layer=1", "-o", "out"]
    text = CliRunner().invoke(app, ["score", "a.csv", *options], catch_exceptions=False).stdout
    rows = [line.split() for line in text.splitlines()]
    assert [row[3] for row in rows if row[:1] == ["bertscore"]] == ["to"]
    assert ["a", "constant", "bertscore"] in [row[:3] for row in rows]
    note = "BERTScore is the F1 of bert, layer 1, without idf weights, not rescaled."
    assert note in text
    for name in ("index.html", "tables/language.md", "tables/comparisons.md"):
        assert note in (tmp_path / "out" / name).read_text()
