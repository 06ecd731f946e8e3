"""The pretrained language model, from its folder to a trained system that any reward can take."""

import shutil
from dataclasses import replace
from types import SimpleNamespace

import builders
import hub_models
import pandas as pd
import pytest
import torch
from stages import FINDINGS, Stages, changed, snapshot

from cxrgen.cohorts.schemas import MESH_TERMS
from cxrgen.errors import CxrgenError
from cxrgen.methods.folder import load_model, save_model
from cxrgen.methods.interface import Inputs
from cxrgen.methods.reinforced.rewards import IncrementReward
from cxrgen.methods.supervised.cross_entropy import _initialise
from cxrgen.methods.supervised.language_model import store_language_model
from cxrgen.methods.supervised.method import Supervised, SupervisedSettings
from cxrgen.models.settings import Decoding
from cxrgen.text.tokens import r2gen_tokens
from cxrgen.text.vocabulary import BOS, EOS, UNKNOWN

INDICATIONS = ["Cough.", "", "Tube placed, chest pain."]


@pytest.fixture(scope="module")
def gpt2(tmp_path_factory):
    folder = tmp_path_factory.mktemp("gpt2")
    model = hub_models.write_gpt2(folder / "hub", FINDINGS)
    store_language_model(str(folder / "hub"), folder / "stored")
    return SimpleNamespace(model=model, stored=folder / "stored")


def prepare(folder, gpt2, frozen_layers=0, indications=False, **training):
    generator = {"language_model": {"frozen_layers": frozen_layers}, "training": training}
    cohort = builders.tiny_settings(generator=generator, reinforcement={"learning_rate": 0.01})
    stages = Stages(folder, cohort)
    terms = pd.DataFrame({"term": builders.MESH_TERMS})
    MESH_TERMS.write(terms.reindex(columns=MESH_TERMS.columns, fill_value=1), folder / "terms")
    files = {
        "language_model": [gpt2.stored],
        "mesh_terms": [folder / "terms"],
        "backbones": [stages.start.generator_backbone],
    }
    settings = SupervisedSettings(
        encoder="patches", decoder="gpt2", image_size=32, generator=cohort.generator
    )
    splits = stages.splits
    if indications:
        for split in splits:
            split.table["indication"] = INDICATIONS * (len(split) // 3)
    return stages, settings, splits, Inputs(files)


def untrained(*arguments, **options):
    _, settings, splits, inputs = prepare(*arguments, **options)
    system = settings.build(inputs, splits[0])
    _initialise(system, inputs)
    return system.eval()


@pytest.mark.parametrize("frozen_layers", [0, 1])
@torch.no_grad()
def test_it_starts_as_the_language_model_continuing_the_indication(tmp_path, gpt2, frozen_layers):
    generator = untrained(tmp_path, gpt2, frozen_layers, indications=True).generator
    words, ids = generator.decoder.words, torch.tensor(generator.vocabulary.piece_ids())
    encoding = generator.encode(builders.films(3), torch.empty(3, 0), INDICATIONS)
    tokens = torch.tensor([BOS, *generator.vocabulary.encode("Heart large.")[0], EOS])
    (context, state), steps = words.begin(encoding.visual, encoding), []
    at_once = words.teacher_forced(tokens.repeat_interleave(3), [3] * len(tokens), context, state)
    for token in tokens:
        output, state = words.step(words.embed(token.repeat(3)), context, state)
        steps.append(output)
    torch.testing.assert_close(torch.cat(steps), at_once)
    for row, text in enumerate(INDICATIONS):
        given = f" {text}" * bool(text) + "<|endoftext|> Heart large."
        generator.vocabulary.tokenizer.encode_special_tokens = False
        read = torch.tensor([generator.vocabulary.tokenizer.encode(given).ids])
        wanted = gpt2.model(read).logits[0, -len(tokens) :, ids]
        torch.testing.assert_close(words.to_logits(at_once[row::3]), wanted, atol=1e-4, rtol=1e-4)


def test_pieces_spell_the_report_again_and_rewards_score_whole_words(tmp_path, gpt2):
    system, text = untrained(tmp_path, gpt2), FINDINGS[2]
    vocabulary = system.generator.vocabulary
    report = vocabulary.encode(text)
    assert len(report[2]) > 2
    assert vocabulary.decode(report) == text
    assert UNKNOWN in vocabulary.encode("Quiet.")[0]
    reward = IncrementReward(system, builders.reward_setup(reward="cider-increments"), FINDINGS)
    whole = reward.cider.score(r2gen_tokens(text), r2gen_tokens(text))
    assert reward.returns(report, text)[1] == pytest.approx(whole)


def test_frozen_layers_stay_and_the_folder_alone_writes_the_same_reports(tmp_path, gpt2):
    _, settings, splits, inputs = prepare(tmp_path, gpt2, 1, indications=True, learning_rate=0.03)
    copied = shutil.copytree(gpt2.stored, tmp_path / "language_model")
    inputs = replace(inputs, files=inputs.files | {"language_model": [copied]})
    start = snapshot(untrained(tmp_path, gpt2, 1, indications=True).generator.decoder.words)
    model = Supervised().fit(settings, *splits, inputs)
    words = model.system.generator.decoder.words
    moved = changed(start, words)
    assert {"layers.1.to_film.to_output.weight", "layers.1.mlp.0.weight"} <= moved
    assert not moved & {"layers.0.mlp.0.weight", "embedding.weight", "positions.weight"}

    save_model(model, "supervised", tmp_path / "model")
    shutil.rmtree(copied)
    loaded, prompts = load_model(tmp_path / "model"), []
    studies = builders.studies(builders.films(3), splits[1].table)
    assert list(loaded.generate(studies)) == list(model.generate(studies))
    loaded.use_decoding(Decoding(length_penalty=1))  # A beam of 1.
    embedding = loaded.system.generator.decoder.words.embedding
    with embedding.register_forward_hook(lambda *call: prompts.append(call[1][0])):
        assert list(loaded.generate(studies)) == list(model.generate(studies))
    first = prompts[0].view(-1, 3)[:-1, 2].tolist()
    assert loaded.system.generator.vocabulary.decode([first]) == INDICATIONS[2]


@pytest.mark.parametrize("reward", ["adversarial", "cider-clinical", "cider-increments"])
@pytest.mark.parametrize("decoder", ["gpt2", "r2gen"])
def test_any_reward_trains_it_further(tmp_path, gpt2, decoder, reward):
    # Until it spells some word, no report earns any CIDEr.
    spelling = {"learning_rate": 0.02, "min_epochs": 40, "max_epochs": 40, "batch_size": 6}
    training = spelling if (decoder, reward) == ("gpt2", "cider-increments") else {}
    stages, settings, splits, inputs = prepare(tmp_path, gpt2, **training)
    builders.VOCABULARY.write(tmp_path / "vocabulary.parquet")
    if decoder != "gpt2":
        settings = settings.model_copy(update={"encoder": "transformer", "decoder": decoder})
        files = {"language_model": [], "vocabulary": [tmp_path / "vocabulary.parquet"]}
        inputs = replace(inputs, files=inputs.files | files)
    stages.system = Supervised().fit(settings, *splits, inputs).system
    stages.inputs.concepts = stages.start.embeddings = None
    if reward == "adversarial":
        stages.train_discriminators()
    before = snapshot(stages.system.generator.decoder)
    stages.train_arl(reward=reward)
    assert "words.to_logits.weight" in changed(before, stages.system.generator.decoder)


def test_freezing_every_layer_is_refused(tmp_path, gpt2):
    with pytest.raises(CxrgenError, match="has 2 layers"):
        untrained(tmp_path, gpt2, frozen_layers=2)


def test_model_of_another_family_is_refused(tmp_path):
    hub_models.write_vision_model(tmp_path / "hub", "vit")
    with pytest.raises(CxrgenError, match="its model_type is vit"):
        store_language_model(str(tmp_path / "hub"), tmp_path / "stored")
