import signal
from itertools import product

import pandas as pd
import pytest
import torch
from safetensors.torch import load_file
from tunings import (
    ENLARGED,
    NORMAL,
    fit,
    fit_apart,
    history,
    lessons,
    reinforcing,
    reports,
    tuning,
)

from cxrgen.errors import CxrgenError
from cxrgen.labels.labeler import Labeler
from cxrgen.methods.tuned.adversarial import DiscriminatorReward
from cxrgen.methods.tuned.settings import ReinforcedVlmSettings
from cxrgen.methods.tuned.stage import labels_of
from cxrgen.plugins.reader import read_plugins

pytestmark = pytest.mark.xdist_group("tuned")
ADAPTER = "adapter_model.safetensors"
LONGER = {"max_epochs": 3, "epoch_studies": 32}
PLUGIN = """
PARTS = {"reward": {
    "wordy": {"class": "Wordy", "settings": {"word": "x"}},
    "short": {"class": "Short"},
    "other": {"class": "Other"},
    "chatty": {"class": "Chatty"},
    "silent": {"class": "Silent"},
}}
class Wordy:
    def __init__(self, word):
        self.word = word
    def __call__(self, completions, **_):
        return [float(self.word in report) for report in completions]
class Short:
    def __call__(self, **_):
        return [1.0]
class Chatty:
    def __call__(self, prompts, completions, **_):
        return [1.0] * len(prompts)
class Silent:
    def __call__(self, completions, **_):
        return [None] * len(completions)
class Other:
    pass
"""


def plugged(folder, name, **settings):
    (folder / "plugin.py").write_text(PLUGIN)
    part = read_plugins([folder / "plugin.py"], {})["reward", name]
    return {"reward": name, "plugged": {"reward": vars(part) | {"settings": settings}}}


@pytest.mark.parametrize("reward", ["findings", "adversarial"])
def test_the_reward_brings_out_a_finding_that_its_base_leaves_unsaid(timid, tmp_path, reward):
    system = reinforcing(reward=reward, training=LONGER)
    folder = fit(system, tmp_path / "model", lessons(96), base=timid)
    assert reports(timid, lessons(2, 2)) == [NORMAL, NORMAL]
    dark, bright = reports(folder, lessons(2, 2))
    assert ("enlarged" in dark, "enlarged" in bright) == (False, True)
    measured = history(folder)
    assert measured["val_finding_f1_pooled"][0] == 0
    assert measured["val_finding_f1_pooled"].max() == 1
    assert measured.loc[0, ["val_words", "val_distinct_share"]].tolist() == [5, 0.1]
    assert measured["train_reward"].iloc[-1] > measured["train_reward"][1]
    assert {path.name for path in folder.iterdir()} == {path.name for path in timid.iterdir()}


def test_a_plugin_s_reward_is_followed(timid, tmp_path):
    system = reinforcing(**plugged(tmp_path, "wordy", word="clear"), training=LONGER)
    rewards = history(fit(system, tmp_path / "model", base=timid))["val_reward"]
    assert rewards[0] == 0
    assert rewards.max() >= 0.5


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("short", "for each of the 10 completions"),
        *product(["other", "chatty"], ["needs `__call__"]),
    ],
)
def test_a_plugin_s_reward_of_another_form_is_named(timid, tmp_path, name, message):
    with pytest.raises(CxrgenError, match=message):
        fit(reinforcing(**plugged(tmp_path, name)), tmp_path / "model", base=timid)


def test_no_report_is_printed_when_the_reward_leaves_samples_out(timid, tmp_path, capfd, caplog):
    fit(reinforcing(**plugged(tmp_path, "silent")), tmp_path / "model", base=timid)
    assert "the heart" not in "".join([*capfd.readouterr(), caplog.text])


def test_a_base_that_was_tuned_in_full_is_reinforced_in_full(pupil, tmp_path):
    base = fit(tuning(pupil, lora=None), tmp_path / "base")
    folder = fit(reinforcing(reward="adversarial"), tmp_path / "model", base=base)
    before, after = (load_file(place / "model.safetensors") for place in (base, folder))
    changed = {name for name in before if not torch.equal(before[name], after[name])}
    assert changed
    assert not any("vision_model" in name for name in changed)


def test_the_adversarial_reward_needs_no_labeler_and_prefers_what_is_right(monkeypatch):
    monkeypatch.setattr(Labeler, "label", None)
    train = lessons(256).table
    reward = DiscriminatorReward(ReinforcedVlmSettings(base="b", reward="adversarial"), train, 0)
    small, large = labels_of(train)[:2]
    for _ in range(20):
        reward.learn(["qq zz .", ""], [NORMAL, ENLARGED], [small, large])
    right, invented, nonsense, empty = reward(
        [NORMAL, ENLARGED, f"{NORMAL} xx yy .", ""], [small] * 4
    )
    assert right > max(invented, nonsense, empty)
    found, missed = reward([ENLARGED, NORMAL], [large] * 2)
    assert found > missed


def test_a_killed_fit_goes_on_with_its_discriminators(timid, tmp_path):
    system, (whole, broken) = reinforcing(reward="adversarial"), (tmp_path / n for n in "ab")
    assert fit_apart(system, whole, base=timid) == 0
    assert fit_apart(system, broken, kill_after=4, base=timid) == -signal.SIGKILL
    assert fit_apart(system, broken, base=timid) == 0
    assert broken.with_suffix(".steps").stat().st_size == 4 + 1
    torch.testing.assert_close(load_file(broken / ADAPTER), load_file(whole / ADAPTER))
    pd.testing.assert_frame_equal(history(broken), history(whole))


def test_two_processes_learn_it_too(timid, tmp_path):
    system, folder = reinforcing(reward="adversarial", training=LONGER), tmp_path / "model"
    assert fit_apart(system, folder, processes=2, train=lessons(96), base=timid) == 0
    assert history(folder)["val_finding_f1_pooled"].max() == 1
