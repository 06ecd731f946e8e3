"""The real RadEval, if it is installed, with tiny random models in the places of its own."""

import json
import sys
import tarfile
from importlib import import_module
from importlib.util import find_spec
from types import SimpleNamespace

import numpy as np
import pytest
import torch
import transformers
from tiny_bert import REFERENCES, REPORTS, VOCABULARY, save_bert, save_chexbert

from cxrgen.errors import CxrgenError
from cxrgen.labels.observations import OBSERVATIONS
from cxrgen.labels.outside.chexbert import label_with_chexbert
from cxrgen.metrics.model_based import radeval as ours
from cxrgen.metrics.registry import METRICS, choose_metrics

real = pytest.mark.skipif(not find_spec("radeval"), reason="RadEval is not installed")


def test_radcliq_sends_every_study_in_one_call_even_if_some_are_cached(values, monkeypatch):
    calls = []

    def evaluator(refs, hyps):
        calls.append(refs)
        return {"radcliq_v1": [len(text) for text in hyps]}

    monkeypatch.setitem(sys.modules, "RadEval", None)
    monkeypatch.setitem(sys.modules, "radeval", SimpleNamespace(RadEval=lambda **_: evaluator))
    monkeypatch.setattr(ours, "version", lambda name: "9.9")
    metric = ours.RadCliq(None, None)
    values(metric, ["a", "a", "b"], ["x", "x", "y"])
    assert list(values(metric, ["a", "a", "b"], ["x", "", "y"])["radcliq_v1"]) == [1, 0, 1]
    assert calls == [["a", "a", "b"]] * 2
    assert "RadEval 9.9" in metric.scores[0].note


def test_ratescore_names_a_spacy_that_cannot_run_before_any_work(monkeypatch):
    monkeypatch.setattr("cxrgen.runtime.extras.find_spec", lambda name: True)
    monkeypatch.setattr(ours, "version", lambda name: "3.7.5")
    with pytest.raises(CxrgenError, match=r"needs spaCy 3\.8"):
        choose_metrics({"ratescore": {}}, {})
    monkeypatch.setattr(ours, "version", lambda name: "3.10.0")
    assert "ratescore" in choose_metrics({"ratescore": {}}, {})


@pytest.mark.parametrize("settings", [{}, {"trust_code": False}, {"trust_code": "false"}])
def test_green_is_refused_before_any_work_unless_its_code_is_trusted(monkeypatch, settings):
    monkeypatch.setattr("cxrgen.runtime.extras.find_spec", lambda name: True)
    with pytest.raises(CxrgenError, match=r"--metrics green\.trust_code=true"):
        choose_metrics({"green": settings}, {})
    assert "green" in choose_metrics({"green": {"trust_code": "true"}}, {})


def test_radeval_neither_runs_a_models_code_nor_unpacks_outside_its_folder(
    values, monkeypatch, tmp_path
):
    (tmp_path / "config.json").write_text('{"auto_map": {"AutoConfig": "custom.Config"}}')
    (tmp_path / "custom.py").write_text("raise SystemExit")
    with tarfile.open(tmp_path / "model.tar", "w") as archive:
        archive.add(tmp_path / "custom.py", "../outside.py")

    def unpack(**_):
        with tarfile.open(tmp_path / "model.tar") as archive:
            archive.extractall(tmp_path / "unpacked")

    def load(**_):
        transformers.AutoConfig.from_pretrained(tmp_path)

    monkeypatch.setattr("builtins.input", lambda question: "y")
    monkeypatch.setitem(sys.modules, "RadEval", None)
    monkeypatch.setattr(ours, "version", lambda name: "9.9")
    for start, cause in ((load, "custom code"), (unpack, "outside the destination")):
        monkeypatch.setitem(sys.modules, "radeval", SimpleNamespace(RadEval=start))
        with pytest.raises(CxrgenError, match=cause):
            values(ours.RadGraph(None, None), ["edema"], ["no edema"])
    assert not (tmp_path / "outside.py").exists()


def save_radgraph(folder, bert):
    (folder / "vocabulary").mkdir(parents=True)
    (folder / "vocabulary/non_padded_namespaces.txt").write_text("*labels\n")
    for kind, labels in {"ner": "\nOBS-DP\nANAT-DP\n", "relation": "\nmodify\n"}.items():
        (folder / f"vocabulary/{folder.name}__{kind}_labels.txt").write_text(labels)
    reader = {"bert": {"model_name": str(bert), "max_length": 512}}
    events = {"trigger_spans_per_word": 0.3, "argument_spans_per_word": 0.8, "loss_weights": {}}
    model = {
        **dict.fromkeys(["type", "initializer", "module_initializer"], ""),
        "embedder": {"token_embedders": reader},
        "modules": {
            "ner": {},
            "relation": {"spans_per_word": 0.5},
            "coref": {"spans_per_word": 0.3, "max_antecedents": 10, "coref_prop": 0},
            "events": events,
        },
        "feedforward_params": {"num_layers": 1, "hidden_dims": 8, "dropout": 0},
        "loss_weights": {"ner": 1, "relation": 1, "coref": 0, "events": 0},
        "feature_size": 4,
        "max_span_width": 2,
        "target_task": "relation",
    }
    config = {"dataset_reader": {"token_indexers": reader, "max_span_width": 2}, "model": model}
    (folder / "config.json").write_text(json.dumps(config))
    torch.save({}, folder / "weights.th")


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    """transformers takes a folder with a model's name before it asks the hub."""
    root = tmp_path_factory.mktemp("models")
    file = save_chexbert(root / "chexbert.pth", save_bert(root / "bert-base-uncased"))
    save_bert(root / "distilroberta-base", num_hidden_layers=6)
    save_bert(root / "FremyCompany/BioLORD-2023-C")
    entities = dict(enumerate(["B-DISEASE", "B-ANATOMY", "B-ABNORMALITY"]))
    save_bert(root / "Angelakeke/RaTE-NER-Deberta", "BertForTokenClassification", id2label=entities)
    for name in ("radgraph", "radgraph-xl"):
        save_radgraph(root / "radgraph/0.1.18" / name, root / "bert-base-uncased")

    green = root / "StanfordAIMI/GREEN-radllama2-7b"
    sizes = {"hidden_size": 8, "intermediate_size": 8, "num_hidden_layers": 1}
    config = transformers.LlamaConfig(vocab_size=len(VOCABULARY), num_attention_heads=2, **sizes)
    transformers.LlamaForCausalLM(config).save_pretrained(green)
    tokenizer = transformers.BertTokenizer.from_pretrained(root / "bert-base-uncased")
    tokenizer.eos_token = tokenizer.bos_token = "[SEP]"
    tokenizer.save_pretrained(green)

    load = torch.nn.Module.load_state_dict

    def load_or_draw(model, weights, **options):
        if weights:
            return load(model, weights, **options)
        torch.manual_seed(0)
        return [torch.nn.init.normal_(weight) for weight in model.parameters()]

    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(root)
        patch.setenv("XDG_CACHE_HOME", str(root))
        patch.setattr("radeval.metrics.f1chexbert.f1chexbert.hf_hub_download", lambda **_: file)
        patch.setattr(torch.nn.Module, "load_state_dict", load_or_draw)
        yield root


@real
@pytest.mark.parametrize("name", ["radgraph", "radgraph_radcliq", "radcliq", "ratescore"])
def test_values_are_those_of_radeval_with_an_empty_report_among_them(models, values, name):
    references, reports = [REFERENCES[0], *REFERENCES], ["", *REPORTS]
    found = values(METRICS[name](None, None), references, reports)

    from radeval import RadEval

    start = 0 if name == "radcliq" else 1
    theirs = RadEval([name], per_sample=True)(references[start:], reports[start:])
    assert list(found) == list(theirs)
    for score, expected in theirs.items():
        assert len(set(expected)) > 1
        assert found[score] == pytest.approx([0] * start + list(expected), abs=1e-5)


@real
def test_green_is_read_from_the_answer_of_its_model(models, values, monkeypatch):
    answer = (
        "[Clinically Significant Errors]:\n(a) False report of a finding in the candidate: {}. x"
        "\n\n[Matched Findings]:\n1. y"
    )
    answers = (answer.format(errors) for errors in (3, 0, 1))
    green = import_module("radeval.metrics.green_score.green")
    monkeypatch.setattr(green, "clean_responses", lambda _: next(answers))
    monkeypatch.setattr(
        transformers.LlamaForCausalLM, "generate", lambda _, **given: given["input_ids"]
    )
    assert list(values(ours.Green(None, None), REFERENCES, REPORTS)["green"]) == [0.25, 1, 0.5]


@real
def test_chexbert_labels_as_radeval_does(models):
    from radeval.metrics.f1chexbert import F1CheXbert

    texts, theirs = [*REFERENCES, *REPORTS, "edema " * 600], F1CheXbert(device="cpu")
    expected = np.array(theirs.get_labels(texts, mode="classification"))
    labels = label_with_chexbert(texts, models / "chexbert.pth", models / "bert-base-uncased")
    assert set(theirs.TARGET_NAMES) == set(OBSERVATIONS)
    assert set(expected.flat) == {-1, 0, 1}
    assert labels[theirs.TARGET_NAMES].fillna(0).to_numpy(int).tolist() == expected.tolist()
