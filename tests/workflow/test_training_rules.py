import numpy as np
import pytest
import torch
from safetensors.torch import load_file

pytestmark = pytest.mark.xdist_group("workflow")


def history(run, folder):
    return run.cohort_table(f"{folder}/history").pivot(
        index="epoch", columns="metric", values="value"
    )


def weights(run, folder):
    return load_file(run.cohort / folder / "weights.safetensors")


def test_train_mlc_lowers_its_loss_and_predicts_every_studys_concepts(tiny):
    concepts = tiny.through("train_mlc").cohort_table("stages/mlc/seed0/concepts")
    samples = tiny.cohort_table("samples")
    assert sorted(concepts["study_id"]) == sorted(samples["study_id"])
    probabilities = np.stack(concepts["probabilities"])
    assert probabilities.shape[1] == 14 + len(tiny.cohort_table("mesh_terms"))
    assert 0 <= probabilities.min() < probabilities.max() <= 1
    losses = history(tiny, "stages/mlc/seed0")["train_loss"]
    assert losses[2] < losses[1]


def test_train_generator_lowers_the_validation_loss(tiny):
    epochs = history(tiny.through("train_generator"), "models/no-arl/seed0")
    assert list(epochs.index) == list(range(21))
    assert epochs["val_loss"][20] < 0.5 * epochs["val_loss"][0]
    assert epochs["val_cider"].notna().all()


def test_train_generator_carries_the_mlc_branch_unchanged(tiny):
    model = weights(tiny.through("train_generator"), "models/no-arl/seed0")
    mlc = weights(tiny, "stages/mlc/seed0")
    assert all(torch.equal(model[f"mlc.{name}"], weight) for name, weight in mlc.items())


def test_train_discriminators_trains_both_and_lowers_their_loss(tiny):
    folder = "stages/discriminators/no-arl/seed0"
    epochs = history(tiny.through("train_discriminators"), folder)
    assert {name.split(".")[0] for name in weights(tiny, folder)} == {"fluency", "accuracy"}
    # Eq. 11 and 12 each give 2 ln 2 for a discriminator that cannot tell.
    assert epochs["val_loss"][0] == pytest.approx(4 * np.log(2), rel=0.05)
    assert epochs["val_loss"].iloc[-1] < epochs["val_loss"][0]


def test_reinforce_starts_from_its_base_and_changes_only_the_generator(tiny):
    tiny.through("reinforce")
    before, after = (weights(tiny, f"models/{name}/seed0") for name in ("no-arl", "full-arl"))
    changed = {name for name in before if not torch.equal(before[name], after[name])}
    assert {tuple(name.split(".")[:2]) for name in changed} == {
        ("generator", "encoder"),
        ("generator", "decoder"),
    }
    base = tiny.cohort_table("models/no-arl/seed0/history").query("kept and metric == 'val_cider'")
    epochs = history(tiny, "models/full-arl/seed0")
    assert epochs["val_cider"][0] == pytest.approx(base["value"].item())
    assert 0 < epochs["train_sampled_reward"][1] < 1
