"""What must hold for each trained system of config.yaml, whatever its parts."""

from contextlib import contextmanager
from types import SimpleNamespace
from unittest import mock

import builders
import plans
import pytest
import torch
from builders import load_system, save_system
from equations import BOS, EOS, UNKNOWN
from stages import Stages, changed, snapshot

from cxrgen.methods.folder import save_model
from cxrgen.methods.interface import Inputs
from cxrgen.models.parts import DISCRIMINATORS, MLC
from cxrgen.training.validation import write_reports

SYSTEMS = plans.systems()
TRAINED = [name for name, system in SYSTEMS.items() if system.origin.setting("decoder")]
TRAINED = [name for name in TRAINED if name in plans.DEFAULTS["systems"]]
TRAINED.remove("gpt2")  # It needs a language model: see test_gpt2.py.
BACKBONES = {"trained": builders.SMALL, "frozen": {**builders.FROZEN, "grid": 2}}
# Never reached, since a cut is a decision that teacher forcing would charge for.
LIMITS = {"max_sentences": 80, "max_words": 80}


@pytest.fixture(scope="module", params=BACKBONES)
def settings(request):
    branch = {"backbone": BACKBONES[request.param]}
    return builders.tiny_settings(
        mlc=branch,
        generator={**branch, "max_sentences": 4, "max_words": 5},
        reinforcement={"learning_rate": 0.01},
    )


def train(stages, name, folder):
    """Train the system after its bases, and store it."""
    entry, method = SYSTEMS[name].settings, SYSTEMS[name].method_name
    if method == "masked":
        train(stages, entry.base, folder.with_name("base"))
        inputs = Inputs({"base": [folder.with_name("base")]})
        save_model(SYSTEMS[name].method.fit(entry, *stages.splits, inputs), method, folder)
        stages.system.generator.retrieved_only = True
        return
    if method == "reinforced":
        train(stages, entry.base, folder.with_name(entry.base))
        if entry.needs(DISCRIMINATORS):
            stages.train_discriminators()
        before = snapshot(stages.system.generator)
        history = stages.train_arl(**entry.model_extra, reward=entry.reward)
        moved = {name.partition(".")[0] for name in changed(before, stages.system.generator)}
        assert moved == {"encoder", "decoder"}
    else:
        if entry.needs(MLC):
            stages.train_mlc()
        history = stages.train_generator(entry)
        embedding = stages.system.generator.decoder.word_embedding().weight
        from_word2vec = 0 < (embedding - stages.vectors).abs().max() < 0.001
        assert from_word2vec == (SYSTEMS[name].needs.word_vectors is not None)
    save_system(stages.system, history, folder)


@pytest.mark.parametrize("name", TRAINED)
def test_system_trains_and_its_folder_writes_the_same_reports_from_films(tmp_path, settings, name):
    stages = Stages(tmp_path, settings)
    train(stages, name, tmp_path / "model")
    loaded, test = load_system(tmp_path / "model"), stages.studies("test")
    assert not changed(snapshot(stages.system), loaded)
    films = stages.films[list(test.table["image_row"])]
    inputs = test.images(list(range(len(test)))), test.concepts
    assert loaded.generator.write(*inputs) == stages.system.generator.write(*inputs)
    texts = write_reports(stages.system.generator, test)
    assert builders.reports(loaded, films) == texts
    assert builders.reports(loaded, films[1:2]) == texts[1:2]


@contextmanager
def only_what_may_be_written(words):
    """Make teacher forcing leave out the tokens that decoding may not choose."""
    stepper, read = words.stepper(), []

    def embed(previous):
        read.append(previous)
        return stepper.embed(previous)

    def ban(_layer, _inputs, logits):
        for row, previous in zip(logits, read.pop().tolist(), strict=True):
            row[[UNKNOWN, *{BOS: [BOS, EOS], EOS: [EOS]}.get(previous, [BOS])]] = -torch.inf

    spy = SimpleNamespace(embed=embed, step=stepper.step)
    with (
        mock.patch.object(words, "stepper", return_value=spy),
        words.to_logits.register_forward_hook(ban),
    ):
        yield


@pytest.mark.parametrize("backbone", BACKBONES.values(), ids=BACKBONES)
@pytest.mark.parametrize("name", [name for name in TRAINED if not SYSTEMS[name].base])
@pytest.mark.usefixtures("seeded_torch")
@torch.no_grad()
def test_sampled_log_probabilities_are_those_of_teacher_forcing(name, backbone):
    system = builders.system(SYSTEMS[name].settings, generator={"backbone": backbone, **LIMITS})
    images = system.generator_backbone(builders.films(8))
    encoding = system.generator.encoder(images, builders.concepts(8))
    decoder = builders.scrambled(system.generator.decoder, 0.3)
    rollout = decoder.decode(encoding, sample=True)
    variants = [builders.VOCABULARY.encode(v)[0] for group in system.templates for v in group]
    claimed, forced = [], []
    for study, report in enumerate(rollout.reports):
        generated = [words for i, words in enumerate(report) if (study, i) not in rollout.retrieved]
        if any(words in variants for words in generated):  # It would be taught as retrieved.
            continue
        claimed.append(rollout.decisions.log_probability[rollout.decisions.study == study].sum())
        with only_what_may_be_written(decoder.words):
            losses = decoder.losses(encoding.take(torch.tensor([study])), [report])
        forced.append(-sum(losses.values()))
    assert len(claimed) >= 6
    torch.testing.assert_close(claimed, forced, rtol=1e-4, atol=1e-4)
