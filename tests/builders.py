"""The one place where tests construct the objects that the package's parts hand to one another."""

from functools import reduce
from types import SimpleNamespace

import numpy as np
import pandas as pd
import timm
import torch
from safetensors.torch import save_file

from cxrgen import bundle
from cxrgen.methods.features import compute_features
from cxrgen.methods.folder import load_model, save_model
from cxrgen.methods.interface import Studies
from cxrgen.methods.supervised.model import NetworkModel
from cxrgen.models.interfaces import Blueprint, Decisions, Encoding, Level, Rollout
from cxrgen.models.parts import MLC, NETWORK, TEMPLATES, NetworkParts, built_in, extended
from cxrgen.models.settings import GeneratorModel
from cxrgen.models.system import Architecture, System
from cxrgen.planning.config.load import load_config, merge, read_overlay
from cxrgen.text.vocabulary import SPECIAL_TOKENS, Vocabulary
from cxrgen.training.policy_gradient import RewardSetup
from cxrgen.training.settings import ReinforcementSchedule, RewardSettings
from cxrgen.training.studies import Batch

WORDS = ("heart", "large", "lungs", "clear", "tube")
VOCABULARY = Vocabulary([*SPECIAL_TOKENS, *WORDS])
MESH_TERMS = ["Heart", "Lung", "Thorax"]
OBSERVATION_COUNT = 14
# Each template's variants, of which the first is retrieved.
TEMPLATE_VARIANTS = [["Lungs clear.", "Clear lungs."], ["Heart large."]]

TINY_TIMM = "test_resnet"
SMALL = {"name": "small", "pretrained": False}
FROZEN = {"name": TINY_TIMM, "pretrained": False, "frozen": True}


def blueprint(vocabulary_size=None, templates=(), **settings):
    defaults = {"backbone": SMALL, "size": 4, "max_sentences": 3, "max_words": 4}
    return Blueprint(
        settings=extended(GeneratorModel, built_in(*NETWORK))(**defaults | settings),
        vocabulary_size=vocabulary_size or len(VOCABULARY),
        mesh_terms=len(MESH_TERMS),
        templates=templates,
    )


def encoding(studies, size=4, copies=1):
    """Random features, each study repeated `copies` times."""
    visual, observations, mesh, regions = (
        values.repeat_interleave(copies, dim=0)
        for values in (
            torch.randn(studies, 2 * size),
            torch.rand(studies, OBSERVATION_COUNT),
            torch.rand(studies, len(MESH_TERMS)),
            torch.randn(studies, 3, size),
        )
    )
    return Encoding(visual=visual, observations=observations, mesh=mesh, regions=regions)


def films(studies, size=32):
    """Noise, each film of its own brightness, so that pooled features differ too."""
    brightness = 255 * torch.rand(studies, 2, 1, 1)
    return (brightness * torch.rand(studies, 2, size, size)).to(torch.uint8)


def concepts(studies):
    return torch.rand(studies, OBSERVATION_COUNT + len(MESH_TERMS))


def observations(studies):
    return torch.randint(2, (studies, OBSERVATION_COUNT)).float()


def batch(reports, texts=None):
    count = len(reports)
    return Batch(
        images=films(count),
        concepts=concepts(count),
        labels=concepts(count).round(),
        reports=reports,
        texts=texts or [VOCABULARY.decode(report) for report in reports],
    )


def rollout(reports, log_probability, study):
    """Word decisions, all in the first sentence."""
    study = torch.tensor(study)
    decisions = Decisions(
        log_probability=log_probability,
        study=study,
        sentence=torch.zeros_like(study),
        level=torch.full_like(study, Level.WORD),
        word=torch.zeros_like(study),
    )
    return Rollout(reports=reports, decisions=decisions)


def cohort_settings(name="demo", preset=None, **overlay):
    """A cohort as the workflow would load it."""
    files = ["config.yaml", *([f"presets/{preset}.yaml"] if preset else [])]
    layers = [*(read_overlay(bundle.ROOT / file) for file in files), {"cohorts": {name: overlay}}]
    return load_config(reduce(merge, layers)).cohorts[name]


def tiny_settings(**overlay):
    """A cohort that trains in a moment, with the paper's optimisers."""
    one_epoch = {"max_epochs": 1}
    tiny = {
        "source": "phantom",
        "image_size": 32,
        "mlc": {"backbone": SMALL, "training": one_epoch},
        "generator": {
            "backbone": SMALL,
            "size": 8,
            "max_sentences": 3,
            "max_words": 4,
            "transformer": {"layers": 1, "encoder_layers": 1, "heads": 2, "feed_forward": 8},
            "training": one_epoch,
        },
        "discriminators": one_epoch,
        "reinforcement": one_epoch,
    }
    return cohort_settings("tiny", **merge(tiny, overlay))


def architecture(cohort, parts=None):
    """Of Hou's model, unless `parts` is another system's entry."""
    parts = parts or NetworkParts()
    parts = NetworkParts(**{name: getattr(parts, name) for name in NetworkParts.model_fields})
    return Architecture(
        parts=parts,
        mlc=cohort.mlc.model_dump(exclude={"training"}) if parts.needs(MLC) else None,
        generator=cohort.generator.model_dump(exclude={"training"}),
        image_size=cohort.image_size,
        mesh_terms=MESH_TERMS,
    )


def templates_for(parts):
    return TEMPLATE_VARIANTS if parts and parts.needs(TEMPLATES) else []


def system(parts=None, **overlay):
    built = System(architecture(tiny_settings(**overlay), parts), VOCABULARY, templates_for(parts))
    return built.eval()


def reward_setup(
    discriminators=None, schedule=None, device="cpu", mismatched_negatives=False, **entry
):
    return RewardSetup(
        entry=RewardSettings(**entry),
        schedule=schedule or ReinforcementSchedule(),
        discriminators=discriminators,
        mismatched_negatives=mismatched_negatives,
        device=torch.device(device),
    )


def generator_inputs(folder):
    return SimpleNamespace(
        samples=folder / "samples.parquet",
        images=folder / "generator.npy",
        concepts=folder / "concepts.parquet",
    )


def starting_weights(folder):
    return SimpleNamespace(
        mlc=folder / "mlc.safetensors",
        mlc_backbone=folder / "mlc-backbone.safetensors",
        generator_backbone=folder / "generator-backbone.safetensors",
        embeddings=folder / "embeddings.parquet",
    )


def studies(films, table=None):
    """To generate for, from uint8 [studies, 2, size, size]."""
    films = np.asarray(films)
    table = pd.DataFrame({"study_id": range(len(films))}) if table is None else table
    return Studies(table, lambda rows, _size: films[rows.index], compute_features)


def reports(model, films):
    model = NetworkModel(model) if isinstance(model, System) else model
    return [prediction.report for prediction in model.generate(studies(films))]


def predict(system, films):
    """A network's reports, and its concepts."""
    return reports(system, films), system.read(films)[1]


def save_system(system, history, folder):
    model = NetworkModel(system)
    model.history = history
    save_model(model, "supervised", folder)


def load_system(folder, trust_code=False):
    return load_model(folder, trust_code).system


def write_timm_weights(path, name=TINY_TIMM):
    """A file such as a user would download, with random weights."""
    torch.manual_seed(7)
    weights = timm.create_model(name).state_dict()
    (save_file if path.suffix == ".safetensors" else torch.save)(weights, path)
    return path


def scrambled(module, scale=1.0):
    """Weights large enough that every term of an equation shows in its result."""
    for parameter in module.parameters():
        torch.nn.init.normal_(parameter, std=scale)
    return module.eval()
