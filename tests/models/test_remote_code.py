"""A checkpoint's own code is never run, even where transformers would offer to run it."""

import json

import pytest
from hub_models import VISION, write_gpt2
from tiny_bert import REFERENCES, save_bert, save_chexbert

from cxrgen.errors import CxrgenError
from cxrgen.labels.outside.chexbert import _load
from cxrgen.methods.supervised.language_model import store_language_model
from cxrgen.metrics.model_based.bertscore import BertScore, BertScoreSettings
from cxrgen.models.hub_network import HubNetwork
from cxrgen.models.settings import BackboneSettings, HubDescription


@pytest.fixture
def checkpoint(tmp_path, monkeypatch):
    """A folder whose code leaves a mark, and a user who says yes to every question."""
    folder, mark = tmp_path / "model", tmp_path / "mark"
    save_bert(folder)
    (folder / "custom.py").write_text(f"open({str(mark)!r}, 'w').close()")
    monkeypatch.setattr("builtins.input", lambda question: "y")
    monkeypatch.setattr("transformers.dynamic_module_utils.HF_MODULES_CACHE", tmp_path / "modules")
    return folder, mark


@pytest.mark.parametrize("pretrained", [True, False])
def test_backbone_never_runs_the_code_that_its_description_names(checkpoint, pretrained):
    folder, mark = checkpoint
    # transformers knows this kind of configuration, and has no AutoModel for it.
    config = {"model_type": "trocr", "auto_map": {"AutoModel": f"{folder}--custom.Model"}}
    hub = HubDescription(config=json.dumps(config), size=32, mean=(0,), std=(1,))
    with pytest.raises(ValueError, match="custom code"):
        HubNetwork(BackboneSettings(name=str(folder), hub=hub), pretrained)
    assert not mark.exists()


def test_bertscore_never_runs_the_code_of_its_model(checkpoint):
    folder, mark = checkpoint
    classes = {"AutoConfig": "custom.Config", "AutoModel": "custom.Model"}
    (folder / "config.json").write_text(json.dumps({"model_type": "custom", "auto_map": classes}))
    metric = BertScore(BertScoreSettings(model=str(folder), layer=1), None)
    with pytest.raises(CxrgenError, match="custom code"):
        metric._computed([("edema", "no edema")], [])
    assert not mark.exists()


def test_no_model_fetches_an_attention_kernel_that_its_config_names(tmp_path, monkeypatch):
    fetched, kernel = [], {"attn_implementation": "kernels-community/made-up"}
    monkeypatch.setattr(
        "transformers.integrations.hub_kernels.get_kernel", lambda name, **_: fetched.append(name)
    )
    checkpoint = save_chexbert(tmp_path / "chexbert.pth", save_bert(tmp_path / "bert"))
    write_gpt2(tmp_path / "gpt2", REFERENCES)
    for file in tmp_path.glob("*/config.json"):
        file.write_text(json.dumps(json.loads(file.read_text()) | kernel))

    _load(checkpoint, tmp_path / "bert")
    metric = BertScore(BertScoreSettings(model=str(tmp_path / "bert"), layer=1), None)
    metric._computed([("edema", "no edema")], [])
    store_language_model(str(tmp_path / "gpt2"), tmp_path / "stored")
    config = json.dumps({"model_type": "vit", **VISION["vit"][0], **kernel})
    hub = HubDescription(config=config, size=32, mean=(0,) * 3, std=(1,) * 3)
    HubNetwork(BackboneSettings(name="made/up", hub=hub), False)
    assert fetched == []
