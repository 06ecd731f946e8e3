import json
from pathlib import PurePath

import pandas as pd
import pytest
import torch
from tiny_bert import REFERENCES, REPORTS, save_bert, save_chexbert
from typer.testing import CliRunner

from cxrgen.cli.main import app
from cxrgen.errors import CxrgenError
from cxrgen.labels.observation_methods import label_studies, label_texts
from cxrgen.labels.observations import OBSERVATIONS
from cxrgen.labels.outside import chexbert
from cxrgen.labels.settings import LabelerSettings, ObservationSettings

ORDER = (
    "Enlarged Cardiomediastinum,Cardiomegaly,Lung Opacity,Lung Lesion,Edema,Consolidation,"
    "Pneumonia,Atelectasis,Pneumothorax,Pleural Effusion,Pleural Other,Fracture,Support Devices,"
    "No Finding"
)


@pytest.fixture
def bert(tmp_path, monkeypatch):
    monkeypatch.setattr(chexbert, "BERT", str(tmp_path / "bert"))
    return save_bert(tmp_path / "bert")


def label(texts, checkpoint, **more):
    return label_texts(texts, LabelerSettings(method="chexbert", checkpoint=checkpoint, **more))


def test_each_classifier_labels_its_observation_and_each_class_has_its_value(tmp_path, bert):
    for head, name in enumerate(ORDER.split(",")):
        chosen = 1 if name == "No Finding" else 1 + head % 3
        file = save_chexbert(tmp_path / "c.pth", bert, [chosen * (n == head) for n in range(14)])
        labels = label(["Edema."], file)
        assert list(labels) == list(OBSERVATIONS)
        assert labels.iloc[0].dropna().to_dict() == {name: {1: 1, 2: 0, 3: -1}[chosen]}


def test_labels_do_not_depend_on_other_texts_or_on_markup(tmp_path, bert):
    file = save_chexbert(tmp_path / "c.pth", bert)
    texts = [*REFERENCES, "", "NULL", "edema " * 600, REFERENCES[0].replace(". ", ".<br>")]
    together = label(texts, file)
    assert together.iloc[3:5].isna().all(axis=None)
    assert len(together[:3].drop_duplicates()) > 1
    for row in range(3):
        assert label([texts[row]], file).iloc[0].equals(together.iloc[row])
    assert together.iloc[-1].equals(together.iloc[0])
    assert label([""], file).isna().all(axis=None)


def test_a_source_is_labelled_from_the_hub_unless_a_file_is_named(tmp_path, bert, monkeypatch):
    hub = {("StanfordAIMI/RRG_scorers", "chexbert.pth"): tmp_path / "c.pth"}
    monkeypatch.setattr(chexbert, "hf_hub_download", lambda *name: hub[name])
    file = save_chexbert(tmp_path / "c.pth", bert)
    studies = pd.DataFrame({"study_id": list("abc"), "findings": REFERENCES, "impression": ""})
    labels = label_studies(studies, ObservationSettings(method="chexbert"))
    assert labels.drop(columns="study_id").equals(label(REFERENCES, file))


@pytest.mark.parametrize("fault", ["object", "lacks a head", "text", "no vocabulary"])
def test_files_that_are_not_chexbert_are_refused(tmp_path, bert, fault):
    file = save_chexbert(tmp_path / "c.pth", bert)
    stored = torch.load(file)
    if fault == "object":  # Only a load that may run code could read it.
        stored["folder"] = PurePath("runs")
    elif fault == "lacks a head":
        del stored["model_state_dict"]["module.linear_heads.3.bias"]
    elif fault == "no vocabulary":
        (tmp_path / "bert/tokenizer.json").unlink()
    torch.save(stored, file)
    if fault == "text":
        file.write_text("<html>Sign in</html>")
    with pytest.raises(CxrgenError, match=r"could not be loaded from .*c\.pth"):
        label(["Edema."], file, bert_folder=tmp_path / "bert")


def test_label_and_score_use_it_and_count_uncertain_as_positive(tmp_path, bert, monkeypatch):
    monkeypatch.setenv("PATH", "")
    file = save_chexbert(tmp_path / "c.pth", bert, [0] * 11 + [3, 2, 0])
    table, output = tmp_path / "in.csv", tmp_path / "out.csv"
    pd.DataFrame({"reference": REFERENCES, "generated": REPORTS}).to_csv(table, index=False)
    options = [str(table), "--labeler", "chexbert", "--checkpoint", str(file)]

    CliRunner().invoke(app, ["label", *options, "--column", "generated", "-o", str(output)])
    assert list(pd.read_csv(output)["Fracture"]) == [-1] * 3
    scores = json.loads(CliRunner().invoke(app, ["score", *options, "--json"]).stdout)
    supported = {name for name, counts in scores["observations"].items() if counts["support"]}
    assert (supported, scores["labeler"]) == ({"Fracture"}, "chexbert (c.pth)")
    ignored = CliRunner().invoke(app, ["score", str(table), "--checkpoint", str(file)])
    assert "Give --labeler chexbert" in ignored.stderr
