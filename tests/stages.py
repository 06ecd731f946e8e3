"""The four training stages, called as their scripts call them, on a made-up cohort."""

from dataclasses import replace

import builders
import numpy as np
import pandas as pd
import torch

from cxrgen.cohorts.schemas import CONCEPTS, SAMPLES
from cxrgen.labels.observations import OBSERVATIONS
from cxrgen.models.backbones import create_network
from cxrgen.systems.features import cache_features
from cxrgen.systems.parts import MLC
from cxrgen.systems.weights import save_weights
from cxrgen.text.embeddings import write_embeddings
from cxrgen.training.discriminators import train_discriminators
from cxrgen.training.mlc import predict_concepts, train_mlc
from cxrgen.training.policy_gradient import reinforce
from cxrgen.training.studies import ReportedStudies, Studies
from cxrgen.training.supervised import train_generator

FINDINGS = ("Heart large. Tube.", "Lungs clear.", "Tube. Heart large. Lungs hazy.")


def snapshot(module):
    return {name: tensor.detach().cpu().clone() for name, tensor in module.state_dict().items()}


def changed(before, module):
    """The names of the weights and buffers that differ from a snapshot."""
    now = module.state_dict()
    return {name for name, tensor in before.items() if not torch.equal(tensor, now[name].cpu())}


class Stages:
    """Each `train_` method needs those before it, and returns its history."""

    def __init__(self, folder, settings, train=6, held_out=3, device="cpu", seed=0):
        self.folder, self.settings, self.seed = folder, settings, seed
        self.device, self.checkpoints = torch.device(device), None
        self.inputs, self.start = (
            builders.generator_inputs(folder),
            builders.starting_weights(folder),
        )
        torch.manual_seed(0)
        self.samples = made_up_samples(["train"] * train + ["val"] * held_out + ["test"] * held_out)
        SAMPLES.write(self.samples, self.inputs.samples)
        self.vectors = torch.randn(len(builders.VOCABULARY), settings.generator.size)
        write_embeddings(builders.VOCABULARY, self.vectors.numpy(), self.start.embeddings)
        self.films = builders.films(len(self.samples), settings.image_size)
        self._prepare_branch("mlc", self.start.mlc_backbone)
        self._prepare_branch("generator", self.start.generator_backbone)

    def _prepare_branch(self, branch, weights):
        backbone, images = getattr(self.settings, branch).backbone, self.folder / f"{branch}.npy"
        network = create_network(backbone)
        # A fresh ResNet has a zero scale in each block, which would let no gradient into it.
        for layer in network.modules():
            if isinstance(layer, torch.nn.BatchNorm2d) and not layer.weight.any():
                torch.nn.init.constant_(layer.weight, 0.1)
        save_weights(network, weights)
        np.save(images, self.films.numpy())
        if backbone.frozen:
            films = images.rename(self.folder / "films.npy")
            cache_features(films, weights, backbone, self.device, images)

    def studies(self, split):
        return ReportedStudies(self.inputs, split, self.system.generator, self.device)

    def train_mlc(self):
        splits = [
            Studies(self.inputs.samples, split, self.folder / "mlc.npy", self.device)
            for split in ("train", "val", "test")
        ]
        self.mlc, history = train_mlc(
            *splits[:2],
            builders.MESH_TERMS,
            self.start.mlc_backbone,
            self.settings.mlc,
            self.settings.mlc.training,
            self.seed,
            self.checkpoints,
        )
        save_weights(self.mlc, self.start.mlc)
        concepts = pd.concat(predict_concepts(self.mlc, studies) for studies in splits)
        CONCEPTS.write(concepts, self.inputs.concepts)
        return history

    def train_generator(self, parts=None):
        if parts and not parts.needs(MLC):
            self.inputs = replace(self.inputs, concepts=None)
            self.start = replace(self.start, mlc=None, mlc_backbone=None)
        self.system, history = train_generator(
            builders.architecture(self.settings, parts),
            builders.VOCABULARY,
            builders.templates_for(parts),
            self.start,
            self.inputs,
            self.settings.generator.training,
            self.seed,
            self.device,
            self.checkpoints,
        )
        self.system.eval()
        return history

    def train_discriminators(self):
        self.discriminators, history = train_discriminators(
            self.system,
            self.start.embeddings,
            self.inputs,
            self.settings.discriminators,
            self.seed,
            self.device,
            self.checkpoints,
        )
        save_weights(self.discriminators, self.folder / "discriminators.safetensors")
        return history

    def train_arl(self, **entry):
        setup = builders.reward_setup(
            self.folder / "discriminators.safetensors",
            self.settings.reinforcement,
            self.device,
            **entry,
        )
        return reinforce(self.system, self.inputs, setup, self.seed, self.checkpoints)

    def train_all(self):
        """The histories, by stage."""
        names = ("mlc", "generator", "discriminators", "arl")
        return {name: getattr(self, f"train_{name}")() for name in names}


def made_up_samples(splits):
    rows = range(len(splits))
    return pd.DataFrame(
        {
            "study_id": [f"S{row}" for row in rows],
            "patient_id": [f"P{row}" for row in rows],
            "findings": [FINDINGS[row % 3] for row in rows],
            "frontal": "",
            "lateral": "",
            "image_row": rows[::-1],
            **{name: [(row + i) % 2 == 0 for row in rows] for i, name in enumerate(OBSERVATIONS)},
            "mesh": [builders.MESH_TERMS[row % 2 :: 2] for row in rows],
            "split": splits,
        }
    )
