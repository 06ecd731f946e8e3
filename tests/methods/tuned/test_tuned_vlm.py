import json
import re
import shutil
import signal
from dataclasses import replace
from itertools import pairwise

import builders
import numpy as np
import pandas as pd
import pytest
import torch
from safetensors.torch import load_file
from tiny_vlms import write_gemma
from tunings import ENLARGED, NORMAL, WORDS, fit, fit_apart, history, lessons, reports, tuning

from cxrgen.errors import CxrgenError
from cxrgen.methods.folder import load_model
from cxrgen.methods.interface import Inputs
from cxrgen.methods.side_files import write_decoding
from cxrgen.methods.tuned.card import rare_reports
from cxrgen.methods.tuned.model import TunedModel
from cxrgen.methods.tuned.settings import TunedVlmSettings
from cxrgen.methods.tuned.supervised import SupervisedTuning
from cxrgen.models.settings import Decoding

pytestmark = pytest.mark.xdist_group("tuned")
ADAPTER = "adapter_model.safetensors"
LONGER = {"max_epochs": 3, "epoch_studies": 96}


@pytest.fixture(scope="module")
def tuned(pupil, tmp_path_factory):
    return fit(tuning(pupil, training=LONGER), tmp_path_factory.mktemp("tuned") / "model")


def stage(pupil, split, **settings):
    settings = TunedVlmSettings(**tuning(pupil, **settings)["settings"])
    return SupervisedTuning(TunedModel.untuned(settings), settings, split, split, Inputs())


def edited_copy(folder, copy, **settings):
    shutil.copytree(folder, copy)
    description = json.loads((copy / "model.json").read_text())
    description["settings"] |= settings
    (copy / "model.json").write_text(json.dumps(description))
    return copy


def test_an_adapter_learns_to_read_the_film(tuned):
    assert reports(tuned, lessons(4, 2)) == [NORMAL, ENLARGED] * 2
    assert not (tuned / "model.safetensors").exists()
    assert all(".text_model." in name for name in load_file(tuned / ADAPTER))


def test_a_beam_finds_the_same_sure_reports(tuned, tmp_path):
    write_decoding(
        Decoding(beam=3, length_penalty=1), copy := shutil.copytree(tuned, tmp_path / "m")
    )
    assert reports(copy, lessons(4, 2)) == [NORMAL, ENLARGED] * 2


def test_its_folder_s_decoding_holds_until_another_is_given(tuned, tmp_path):
    write_decoding(
        Decoding(min_length=7, no_repeat=2), copy := shutil.copytree(tuned, tmp_path / "m")
    )
    model, (films,) = load_model(copy), lessons(2, 2).arrays
    for words in map(str.split, builders.reports(model, films)):
        assert len(words) >= 7
        assert len(set(pairwise(words))) == len(words) - 1
    model.use_decoding(Decoding())
    assert builders.reports(model, films) == [NORMAL, ENLARGED]


@pytest.mark.parametrize("freeze_vision", [True, False])
def test_tuned_in_full_its_folder_needs_no_base(pupil, tmp_path, freeze_vision):
    base = shutil.copytree(pupil, tmp_path / "base")
    system = tuning(base, lora=None, freeze_vision=freeze_vision, training=LONGER)
    folder = fit(system, tmp_path / "model")
    before, after = (load_file(place / "model.safetensors") for place in (base, folder))
    changed = {name for name in before if not torch.equal(before[name], after[name])}
    assert any("vision_model" in name for name in changed) != freeze_vision
    shutil.rmtree(base)
    assert reports(folder, lessons(2, 2)) == [NORMAL, ENLARGED]


def test_the_loss_is_on_the_report_alone_and_users_text_stays_text(pupil, tmp_path):
    split = lessons(2)
    split.arrays[0][1, 1] = split.arrays[0][1, 0]  # The second study has one film.
    table = split.table.assign(
        findings=["normal <image>", ENLARGED], indication=["cough", "<image>"]
    )
    split = replace(split, table=table)
    task = {"views": "both", "context": ["indication"], "prompt": "report {indication}"}
    tuner = stage(pupil, split, **task)
    trainer = tuner.prepare("cpu", tmp_path, None)
    batch, decode = (
        trainer.data_collator(tuner.examples(split, [0, 1])),
        trainer.processing_class.decode,
    )
    learnt = [decode(labels[labels >= 0]) for labels in batch["labels"]]
    assert learnt == ["normal < <unk> > <end_of_utterance>", f"{ENLARGED} <end_of_utterance>"]
    first, second = map(decode, batch["input_ids"])
    assert (first.count("<image>"), second.count("<image>")) == (8, 4)
    assert "report cough" in first


def test_it_stops_early_and_keeps_the_epoch_of_the_lowest_validation_loss(pupil, tmp_path):
    val = lessons(10, 1)
    val = replace(val, table=val.table.assign(findings="fever cough"))  # Training unlearns this.
    schedule = {"max_epochs": 20, "patience": 2}
    folder = fit(tuning(pupil, training=schedule), tmp_path / "model", val=val)
    losses = history(folder)["val_loss"][1:]
    assert len(losses) == losses.idxmin() + 2 < 20
    tuner = stage(pupil, val, lora=None)
    tuner.model = load_model(folder)
    trainer = stage(pupil, val).prepare("cpu", tmp_path, None)
    trainer.model = tuner.model.network
    assert tuner.validate(trainer)["loss"] == pytest.approx(losses.min(), rel=1e-4)


@pytest.fixture(scope="module")
def unbroken(pupil, tmp_path_factory):
    """23 training and 10 validation studies, which neither batches nor processes share evenly."""
    folder = tmp_path_factory.mktemp("unbroken") / "model"
    assert fit_apart(tuning(pupil, batch_size=4), folder, train=lessons(23)) == 0
    return folder


def test_a_killed_fit_goes_on_to_the_same_weights(pupil, unbroken, tmp_path):
    system, folder = tuning(pupil, batch_size=4), tmp_path / "model"
    assert fit_apart(system, folder, kill_after=5, train=lessons(23)) == -signal.SIGKILL
    assert fit_apart(system, folder, train=lessons(23)) == 0
    assert folder.with_suffix(".steps").stat().st_size == 6 + 1
    torch.testing.assert_close(
        load_file(folder / ADAPTER), load_file(unbroken / ADAPTER), atol=0, rtol=0
    )
    pd.testing.assert_frame_equal(history(folder), history(unbroken))


def test_a_model_whose_weights_have_older_names_on_the_hub_resumes_too(tmp_path):
    system = tuning(write_gemma(tmp_path / "gemma", WORDS), lora=None)
    whole, broken = tmp_path / "whole", tmp_path / "broken"
    assert fit_apart(system, whole) == 0
    assert [fit_apart(system, broken, kill_after=5), fit_apart(system, broken)] == [-9, 0]
    pd.testing.assert_frame_equal(history(broken), history(whole))
    assert reports(broken, lessons(2)) == reports(whole, lessons(2))


def test_a_damaged_checkpoint_is_done_again(pupil, unbroken, tmp_path):
    system, folder = tuning(pupil, batch_size=4), tmp_path / "model"
    fit_apart(system, folder, kill_after=5, train=lessons(23))
    (damaged,) = tmp_path.rglob("optimizer.pt")
    damaged.write_bytes(b"")
    assert fit_apart(system, folder, train=lessons(23)) == 0
    pd.testing.assert_frame_equal(history(folder), history(unbroken))


def test_checkpointed_activations_send_no_gradient_through_a_frozen_tower(pupil, tmp_path):
    trainer, needed = stage(pupil, lessons(8)).prepare("cpu", tmp_path, None), []
    trainer.args.activation_checkpointing = True
    tower = trainer.model.get_encoder("image")
    tower.register_forward_hook(lambda _, __, output: needed.append(output[0].requires_grad))
    trainer.train()
    assert set(needed) == {False}


def test_two_processes_match_one_at_the_same_total_batch(pupil, unbroken, tmp_path):
    folder = tmp_path / "model"
    assert fit_apart(tuning(pupil, batch_size=4), folder, processes=2, train=lessons(23)) == 0
    assert folder.with_suffix(".steps").stat().st_size == 2 * 6
    ours, alone = (load_file(place / ADAPTER) for place in (folder, unbroken))
    torch.testing.assert_close(ours, alone, atol=1e-4, rtol=1e-3)
    pd.testing.assert_frame_equal(history(folder), history(unbroken), rtol=1e-4)


def test_a_rate_that_ruins_it_is_named(pupil, tmp_path):
    with pytest.raises(CxrgenError, match=r"Lower training\.learning_rate"):
        fit(tuning(pupil, training={"learning_rate": 1e30}), tmp_path / "model")


def test_the_card_counts_outputs_that_are_a_rare_training_report(pupil, tuned, tmp_path):
    train = lessons(24)
    patients = np.where(train.table["Cardiomegaly"], "the only one", train.table["patient_id"])
    train = replace(train, table=train.table.assign(patient_id=patients))
    folder = fit(tuning(pupil, training=LONGER), tmp_path / "model", train)
    counts = [
        re.findall(r"\| (\d+) \| (\d+) \| (\d+) \|", (place / "README.md").read_text())
        for place in (folder, tuned)
    ]
    assert counts == [[("10", "2", "5"), ("12", "1", "12")], [("10", "2", "0"), ("0", "0", "0")]]
    assert "enlarged" not in (folder / "README.md").read_text()


def test_case_and_punctuation_do_not_make_a_report_rare():
    texts = ["Clear lungs.", "CLEAR LUNGS", "Clear, lungs.", "A nail."]
    assert rare_reports(pd.DataFrame({"findings": texts, "patient_id": [*"abcd"]})) == {"a nail"}


def test_an_adapter_refuses_a_base_that_is_missing_or_has_changed(pupil, tuned, tmp_path):
    moved = shutil.copytree(pupil, tmp_path / "moved")
    folder = edited_copy(tuned, tmp_path / "model", model=str(moved))
    assert reports(folder, lessons(2)) == [NORMAL, ENLARGED]
    (moved / "config.json").write_text("{}")
    for _ in range(2):
        with pytest.raises(CxrgenError, match="missing or has changed"):
            load_model(folder)
        shutil.rmtree(moved, ignore_errors=True)


def test_a_folder_cannot_trust_its_own_code(tuned, tmp_path):
    folder = edited_copy(tuned, tmp_path / "model", trust_code=True)
    with pytest.raises(CxrgenError, match="--trust-code"):
        load_model(folder)
    assert load_model(folder, trust_code=True).settings.trust_code


def test_a_folder_without_its_adapter_is_refused(tuned, tmp_path):
    folder = edited_copy(tuned, tmp_path / "model")
    (folder / ADAPTER).unlink()
    with pytest.raises(CxrgenError, match=f"{ADAPTER} is missing"):
        load_model(folder)


def test_a_hub_model_is_pinned_to_its_commit(pupil, tmp_path, monkeypatch):
    import huggingface_hub

    commit, repository = "c0" * 20, tmp_path / "hub" / "models--lab--pupil"
    shutil.copytree(pupil, repository / "snapshots" / commit)
    (repository / "refs").mkdir()
    (repository / "refs" / "main").write_text(commit)
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(repository.parent))
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", True)
    folder = fit(tuning("lab/pupil", training=LONGER), tmp_path / "model")
    (repository / "refs" / "main").write_text("f1" * 20)  # The hub has moved on.
    assert reports(folder, lessons(2)) == [NORMAL, ENLARGED]
    assert commit in (folder / "README.md").read_text()
    assert json.loads((folder / "adapter_config.json").read_text())["revision"] == commit


def test_nothing_is_told_to_the_hub(pupil, tmp_path, monkeypatch):
    import huggingface_hub
    from huggingface_hub.utils import _telemetry

    started = []
    monkeypatch.delenv("CI", raising=False)
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", False)
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_DISABLE_TELEMETRY", False)
    monkeypatch.setattr(_telemetry, "_start_telemetry_thread", lambda: started.append(True))
    monkeypatch.setattr(_telemetry._TELEMETRY_QUEUE, "put", started.append)
    fit(tuning(pupil, training={"max_epochs": 1}), tmp_path / "model")
    assert not started
