"""The four training stages, called as their scripts call them, on a made-up cohort."""

import builders
import numpy as np
import pandas as pd
import torch

from cxrgen.cohorts.schemas import CONCEPTS, SAMPLES
from cxrgen.labels.observations import OBSERVATIONS
from cxrgen.methods.features import compute_features
from cxrgen.methods.interface import Inputs
from cxrgen.methods.reinforced.discriminators import train_discriminators
from cxrgen.methods.supervised.cross_entropy import train_generator
from cxrgen.methods.supervised.mlc import predict_concepts, train_mlc
from cxrgen.models.backbones import FrozenBackbone, create_network
from cxrgen.models.parts import MLC, VOCABULARY
from cxrgen.models.system import System
from cxrgen.text.vocabulary import write_embeddings
from cxrgen.training.packed import PackedStudies
from cxrgen.training.policy_gradient import reinforce
from cxrgen.training.studies import ReportedStudies, StudyTensors
from cxrgen.training.weights import save_weights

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
            frozen = FrozenBackbone(backbone)
            frozen.network.load_state_dict(network.state_dict())
            np.save(images, compute_features(frozen.to(self.device), self.films.numpy()))

    def packed(self, split, branch="generator"):
        return PackedStudies.read(self.inputs.samples, split, [self.folder / f"{branch}.npy"])

    @property
    def splits(self):
        return self.packed("train"), self.packed("val")

    def studies(self, split):
        generator = self.system.generator
        return ReportedStudies(self.packed(split), generator, self.device, self.inputs.concepts)

    def train_mlc(self):
        splits = [
            StudyTensors(self.packed(split, "mlc"), self.device)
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
            self.inputs.concepts = None
        files = vars(self.start) | {"backbones": self.start.generator_backbone} | vars(self.inputs)
        if parts and parts.needs(VOCABULARY):
            del files["embeddings"]
        files = {name: [file] for name, file in files.items() if file}
        inputs = Inputs(files, self.seed, str(self.device), self.checkpoints)
        torch.manual_seed(self.seed)
        architecture = builders.architecture(self.settings, parts)
        self.system = System(architecture, builders.VOCABULARY, builders.templates_for(parts))
        schedule = self.settings.generator.training
        history = train_generator(self.system, *self.splits, schedule, inputs)
        self.system.eval()
        return history

    def train_discriminators(self):
        self.discriminators, history = train_discriminators(
            self.system,
            self.start.embeddings,
            self.splits,
            self.inputs.concepts,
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
        return reinforce(
            self.system, self.splits, self.inputs.concepts, setup, self.seed, self.checkpoints
        )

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
