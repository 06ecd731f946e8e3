import numpy as np
import pytest
import torch
from safetensors.torch import load_file

from cxrgen.labels.observations import OBSERVATIONS
from cxrgen.runtime.shards import open_array

pytestmark = pytest.mark.xdist_group("workflow")


def history(run, folder):
    return run.cohort_table(f"{folder}/history").pivot(
        index="epoch", columns="metric", values="value"
    )


def weights(run, folder):
    return load_file(run.cohort / folder / "weights.safetensors")


def test_train_mlc_lowers_its_loss_and_predicts_every_studys_concepts(tiny):
    concepts = tiny.through("train_mlc").cohort_table(tiny.mlc / "concepts")
    samples = tiny.cohort_table("samples")
    assert sorted(concepts["study_id"]) == sorted(samples["study_id"])
    probabilities = np.stack(concepts["probabilities"])
    assert probabilities.shape[1] == 14 + len(tiny.cohort_table("mesh_terms"))
    assert 0 <= probabilities.min() < probabilities.max() <= 1
    never = ~samples.loc[samples["split"] == "train", list(OBSERVATIONS)].any().to_numpy()
    highest = np.stack(concepts["unweighted"])[:, :14].max(axis=0)
    assert never.any()
    assert ((highest == 0) == never).all()
    losses = history(tiny, tiny.mlc)["train_loss"]
    assert losses[2] < losses[1]


def test_fit_model_supervised_lowers_the_validation_loss(tiny):
    epochs = history(tiny.through("fit_model"), "models/no-arl/seed0")
    assert list(epochs.index) == list(range(21))
    assert epochs["val_loss"][20] < 0.5 * epochs["val_loss"][0]
    assert epochs["val_cider"].notna().tolist() == [epoch > 0 for epoch in epochs.index]


def test_fit_model_supervised_carries_the_mlc_branch_unchanged(tiny):
    model = weights(tiny.through("fit_model"), "models/no-arl/seed0")
    mlc = weights(tiny, tiny.mlc)
    assert all(torch.equal(model[f"mlc.{name}"], weight) for name, weight in mlc.items())


def test_train_discriminators_trains_both_and_lowers_their_loss(tiny):
    folder = "stages/discriminators/no-arl/seed0"
    epochs = history(tiny.through("train_discriminators"), folder)
    assert {name.split(".")[0] for name in weights(tiny, folder)} == {"fluency", "accuracy"}
    # Eq. 11 and 12 each give 2 ln 2 for a discriminator that cannot tell.
    assert epochs["val_loss"][0] == pytest.approx(4 * np.log(2), rel=0.05)
    assert epochs["val_loss"].iloc[-1] < epochs["val_loss"][0]


def test_fit_model_reinforced_starts_from_its_base_and_changes_only_the_generator(tiny):
    tiny.through("fit_model on a base")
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


def test_fit_model_supervised_takes_a_systems_own_override(tiny):
    assert list(history(tiny.through("fit_model"), "models/hrg/seed0").index) == [*range(11)]


def test_fit_model_reinforced_trains_each_system_on_its_own_reward(tiny):
    tiny.through("fit_model on a base")
    both, fluency = (weights(tiny, f"models/{name}/seed0") for name in ("full-arl", "arl-fd"))
    assert any(not torch.equal(both[name], fluency[name]) for name in both)
    base = tiny.cohort_table("models/hrg/seed0/history").query("kept and metric == 'val_cider'")
    agent = history(tiny, "models/hrgr-agent/seed0")
    assert agent["val_cider"][0] == pytest.approx(base["value"].item())


def test_fit_model_masked_keeps_the_weights_and_drops_the_generated_sentences(tiny):
    tiny.through("generate_reports")
    names = ("hrgr-agent", "hrgr-retrieval")
    before, after = (weights(tiny, f"models/{name}/seed0") for name in names)
    assert all(torch.equal(weight, after[name]) for name, weight in before.items())
    whole, kept = (tiny.reports(name) for name in names)
    assert set(whole["origins"].explode()) == {"retrieved", "generated"}
    for study, row in whole.iterrows():
        retrieved = row["sentences"][row["origins"] == "retrieved"]
        assert list(kept["sentences"][study]) == list(retrieved)


def test_fit_model_makes_constant_write_one_training_report(tiny):
    (report,) = set(tiny.through("generate_reports").reports("constant")["generated"])
    assert report in set(tiny.split("train")["findings"])


def test_fit_model_makes_nearest_write_the_report_of_the_likest_training_films(tiny):
    written = tiny.through("generate_reports").reports("nearest")["generated"]
    features = open_array(tiny.folder / tiny.steps["cache_features"][0])[:].astype(float)
    train, test = tiny.split("train"), tiny.split("test")
    known, asked = (features[part["image_row"]].reshape(len(part), -1) for part in (train, test))
    spread = known.std(axis=0, ddof=1).clip(min=1e-6)
    known, asked = ((features - known.mean(axis=0)) / spread for features in (known, asked))
    likest = (asked @ known.T / np.linalg.norm(known, axis=1)).argmax(axis=1)
    assert list(written) == list(train["findings"][likest])
