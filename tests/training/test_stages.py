import builders
import numpy as np
import pandas as pd
import pytest
import torch
from safetensors.torch import load_file
from stages import Stages, changed, snapshot

from cxrgen.cohorts.schemas import SAMPLES
from cxrgen.labels.observations import OBSERVATIONS
from cxrgen.methods.reinforced.discriminators import DiscriminatorObjective
from cxrgen.methods.supervised.cross_entropy import SupervisedObjective
from cxrgen.methods.supervised.mlc import MlcObjective
from cxrgen.training.policy_gradient import PolicyGradientObjective
from cxrgen.training.validation import write_reports

STILL = {"learning_rate": 1e-9}


def new_stages(folder, seed=0, **overlay):
    folder.mkdir(exist_ok=True)
    return Stages(folder, builders.tiny_settings(**overlay), seed=seed)


@pytest.mark.parametrize(
    ("objective", "watched"),
    [
        (MlcObjective, ("loss", False)),
        (SupervisedObjective, ("cider", True)),
        (DiscriminatorObjective, ("loss", False)),
        (PolicyGradientObjective, ("cider", True)),
    ],
)
def test_each_stage_stops_on_the_papers_measure(objective, watched):
    assert (objective.monitor, objective.higher_is_better) == watched


def test_each_stage_uses_the_papers_optimiser_and_batch_size(tmp_path, steps):
    Stages(tmp_path, builders.tiny_settings(), train=40).train_all()
    # Without weight decay, AdamW is Adam.
    assert {step.settings["weight_decay"] for step in steps} == {0}
    taken = [
        (step.kind.removesuffix("W"), step.settings["lr"], step.settings.get("momentum"))
        for step in steps
    ]
    assert taken == [
        *[("Adam", 0.0005, None)] * 2,
        *[("Adam", 0.00005, None)] * 2,
        *[("Adam", 0.0005, None)] * 2,
        *[("SGD", 0.00005, 0.9)] * 2 * 8,  # The discriminators, then the generator.
    ]


def test_generator_loss_is_the_weighted_sum_of_equation_7(tmp_path):
    stages = new_stages(
        tmp_path, generator={"training": {"loss_weights": {"stop": 3, "word": 0.5}}}
    )
    stages.train_mlc()
    epoch = stages.train_generator().query("epoch == 1").set_index("metric")["value"]
    expected = 3 * epoch["train_stop_loss"] + 0.5 * epoch["train_word_loss"]
    assert epoch["train_loss"] == pytest.approx(expected, rel=1e-5)


def test_stages_start_from_the_stored_backbones_and_word_vectors(tmp_path):
    stages = new_stages(
        tmp_path,
        mlc={"training": STILL},
        generator={"training": STILL},
        discriminators=STILL,
        seed=5,
    )
    stages.train_all()
    generator = stages.system.generator
    for network, path in (
        (stages.mlc.stem.network, stages.start.mlc_backbone),
        (generator.encoder.trained_backbone(), stages.start.generator_backbone),
    ):
        stored = load_file(path)
        for name, weight in network.named_parameters():
            torch.testing.assert_close(weight.detach(), stored[name], atol=1e-3, rtol=0)
    for embedding in (
        generator.decoder.word_embedding(),
        stages.discriminators.fluency.reader.embedding,
        stages.discriminators.accuracy.reader.embedding,
    ):
        torch.testing.assert_close(embedding.weight.detach(), stages.vectors, atol=1e-3, rtol=0)


@pytest.mark.parametrize("backbone", [builders.SMALL, builders.FROZEN], ids=["trained", "frozen"])
def test_generator_learns_each_films_report_and_predicts_it_from_the_film(tmp_path, backbone):
    # With one step an epoch, batch norm's running statistics need this long to settle.
    training = {"learning_rate": 0.02, "max_epochs": 110, "patience": 110}
    generator = {"backbone": backbone, "size": 16, "training": training}
    stages = new_stages(tmp_path, mlc={"backbone": backbone}, generator=generator)
    # Validated on the training studies, so that the epoch kept is one that knows them.
    train = stages.samples.query("split == 'train' and not findings.str.contains('hazy')")
    copies = [train.assign(split=s, study_id=train["study_id"] + s) for s in ("val", "test")]
    SAMPLES.write(pd.concat([train, *copies]), stages.inputs.samples)
    stages.train_mlc()
    stages.train_generator()
    expected = list(train["findings"])
    written = write_reports(stages.system.generator, stages.studies("train"))
    assert written == expected
    assert builders.reports(stages.system, stages.films[list(train["image_row"])]) == expected


def test_discriminators_learn_to_tell_real_reports_from_an_untrained_generators(tmp_path):
    schedule = {"learning_rate": 0.02, "max_epochs": 15, "patience": 15}
    stages = Stages(tmp_path, builders.tiny_settings(discriminators=schedule), 40, held_out=12)
    kept = stages.train_all()["discriminators"].query("kept").set_index("metric")["value"]
    assert min(kept["val_fluency_auc"], kept["val_accuracy_auc"]) > 0.9


def test_seed_alone_decides_the_weights(tmp_path):
    first, same, other = (new_stages(tmp_path / str(i), seed) for i, seed in enumerate([3, 3, 4]))
    for stages in (first, same, other):
        stages.train_all()
    for part in ("mlc", "system", "discriminators"):
        weights = snapshot(getattr(first, part))
        assert not changed(weights, getattr(same, part))
        assert changed(weights, getattr(other, part))


def test_nothing_is_fitted_or_chosen_on_the_test_split(tmp_path):
    plain, altered = new_stages(tmp_path / "plain"), new_stages(tmp_path / "altered")
    samples, films = altered.samples, altered.films.numpy()
    test = samples["split"] == "test"
    samples.loc[test, "findings"] = "Tube tube tube."
    samples.loc[test, list(OBSERVATIONS)] = True
    SAMPLES.write(samples, altered.inputs.samples)
    films[samples["image_row"][test]] = 0
    for branch in ("mlc", "generator"):
        np.save(altered.folder / f"{branch}.npy", films)
    first, second = (
        pd.concat(stages.train_all()).query("metric != 'seconds'") for stages in (plain, altered)
    )
    pd.testing.assert_frame_equal(first, second)
    assert not changed(snapshot(plain.system), altered.system)
