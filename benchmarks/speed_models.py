"""The work of the networks that speed.py times, at the paper's size and from random weights.

The baseline runs both branches for each of ARL's two decodes. Decoding is forced to the lengths of
IU X-Ray's reports. 399 of 400 greedy reports are the baseline's: in fp32, rounding can break a near
tie the other way.

Why cxrgen is faster:

- All topics are made first. Then all sentences of a batch are written together, and each is dropped
  as it ends.
- On a CPU, a recurrent matrix's gradient is one product over all steps, large products are rounded
  to bf16, and the chains of linear layers in Hou's decoder are multiplied out.
- In ARL, the MLC's probabilities are computed once for a cohort, and both decodes share one pass of
  the CNN.
- On CUDA, trained backbones use channels-last, and bf16 from compute capability 8, while weights
  and decoders stay in fp32. The next batch's films are read into pinned memory during a step.
  Teacher forcing never waits for the device, and decoding asks which sentences have ended only
  every 8 tokens.

Adam and SGD are fused on either device. Nothing is compiled with torch.compile.
"""

import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from itertools import cycle, islice
from pathlib import Path
from unittest import mock

import literal
import timm
import torch
from forced_lengths import ForcedLengths

from cxrgen.labels.observations import OBSERVATIONS
from cxrgen.methods.reinforced.discriminators import build_discriminators
from cxrgen.methods.reinforced.rewards import AdversarialReward
from cxrgen.methods.supervised.cross_entropy import SupervisedObjective
from cxrgen.models import backbones
from cxrgen.models.folded_cell import fixed_weights
from cxrgen.models.part_settings import FluencySettings
from cxrgen.models.parts import NetworkParts
from cxrgen.models.settings import BackboneSettings, GeneratorModel, MlcModel
from cxrgen.models.system import Architecture, System
from cxrgen.text.vocabulary import Vocabulary
from cxrgen.training.loop import make_optimizer, optimizer_step
from cxrgen.training.policy_gradient import PolicyGradientObjective, RewardSetup
from cxrgen.training.settings import GeneratorSchedule, ReinforcementSchedule, RewardSettings
from cxrgen.training.studies import Batch
from cxrgen.training.weights import save_weights

MESH_TERMS = [str(term) for term in range(50)]
CONCEPTS = len(OBSERVATIONS) + len(MESH_TERMS)
FILMS, FEATURES = (2, 224, 224), (2, 768, 2, 2)
FROZEN = BackboneSettings(name="resnet18", frozen=True, grid=2)
# Ways of doing the same work, by name. Each takes the batches to work on.
Ways = dict[str, Callable[[Sequence[Batch]], object]]


class Workload:
    """Real reports, each cut to the limits on generated ones, beside random images."""

    def __init__(self, texts: Sequence[str], device: torch.device, rehearse: bool = False) -> None:
        self.texts, self.device, self.rehearse = texts, device, rehearse
        self.vocabulary = Vocabulary.fit(texts, min_count=3)

    def batches(self, count: int, size: int, shape: tuple[int, ...]) -> list[Batch]:
        count, size = (1, 2) if self.rehearse else (count, size)
        limits, batches, endless = GeneratorModel(), [], cycle(self.texts)
        for _ in range(count):
            texts = list(islice(endless, size))
            reports = [
                [words[: limits.max_words] for words in report[: limits.max_sentences]]
                for report in map(self.vocabulary.encode, texts)
            ]
            images = torch.randn(size, *shape, device=self.device)
            images = (images * 40 + 128).byte() if shape == FILMS else images
            concepts = torch.rand(size, CONCEPTS, device=self.device)
            batches.append(Batch(images, concepts, concepts.round(), reports, texts))
        return batches

    def system(self, frozen: bool) -> System:
        branch = {"backbone": FROZEN} if frozen else {}
        architecture = Architecture(
            parts=NetworkParts(),
            mlc=MlcModel(**branch),
            generator=GeneratorModel(**branch),
            image_size=FILMS[-1],
            mesh_terms=MESH_TERMS,
        )
        return System(architecture, self.vocabulary).to(self.device)


class Served:
    """Stands for a split whose batches are on the device already. A batch is its own `rows`."""

    def __init__(self) -> None:
        self.texts: list[str] = []

    def __len__(self) -> int:
        return 0

    def batch(self, rows: Batch) -> Batch:
        return rows


def over_batches(step: Callable[[Batch], object]) -> Callable[[Sequence[Batch]], object]:
    return lambda batches: [step(batch) for batch in batches]


def training(workload: Workload, frozen: bool) -> Iterator[Ways]:
    """Forward, backward and Adam's step."""
    generator, schedule = workload.system(frozen).generator, GeneratorSchedule()
    objective = SupervisedObjective(generator, Served(), Served(), schedule)
    optimizer = make_optimizer(generator, schedule)
    plain_optimizer = torch.optim.Adam(generator.parameters(), schedule.learning_rate)

    def baseline(batch: Batch) -> None:
        with _in_fp32():
            encoding = generator.encoder(batch.images, batch.concepts)
        literal.optimizer_step(
            plain_optimizer, literal.loss(generator.decoder, encoding, batch.reports)
        )

    ours = over_batches(
        lambda batch: optimizer_step(optimizer, objective.loss(batch)[0], objective.name)
    )
    variants = {} if frozen else _gpu_variants(ours, workload.device)
    yield {"cxrgen": ours, "baseline": over_batches(baseline), **variants}


def greedy_decoding(workload: Workload) -> Iterator[Ways]:
    generator = workload.system(frozen=True).generator.eval()
    forced = ForcedLengths(generator.decoder)

    def ours(batches: Sequence[Batch]) -> list[object]:
        written = []
        with forced.applied(), fixed_weights():  # As when a split's reports are written.
            for batch in batches:
                forced.references = batch.reports
                encoding = generator.encoder(batch.images, batch.concepts)
                written.append(generator.decoder.decode(encoding, sample=False).reports)
        return written

    @torch.no_grad()
    def baseline(batch: Batch) -> object:
        encoding = generator.encoder(batch.images, batch.concepts)
        return literal.decode(generator.decoder, encoding, False, batch.reports)[0]

    yield {"cxrgen": ours, "baseline": over_batches(baseline)}


def arl(workload: Workload) -> Iterator[Ways]:
    system, schedule = workload.system(frozen=False).eval(), ReinforcementSchedule()
    generator, entry = system.generator, RewardSettings()
    with tempfile.TemporaryDirectory() as folder:
        save_weights(build_discriminators(system, False), weights := Path(folder) / "weights")
        setup = RewardSetup(entry, schedule, weights, False, workload.device)
        reward = AdversarialReward(system, setup, [])
    objective = PolicyGradientObjective(system, reward, Served(), Served())
    objective.start_epoch()
    optimizer, forced = make_optimizer(generator, schedule), ForcedLengths(generator.decoder)
    plain_optimizers = tuple(
        torch.optim.SGD(module.parameters(), schedule.learning_rate, schedule.momentum)
        for module in (generator, reward.discriminators)
    )

    def ours(batch: Batch) -> None:
        forced.references = batch.reports
        with forced.applied():
            optimizer_step(optimizer, objective.loss(batch)[0], objective.name)

    def baseline(batch: Batch) -> None:
        inputs = (
            batch.images,
            batch.reports,
            batch.labels,
            FluencySettings.within(entry).fluency_weight,
            batch.reports,
        )
        literal.arl_step(system, reward.discriminators, plain_optimizers, *inputs)

    resnet = timm.create_model("resnet152", num_classes=0).to(workload.device)

    def bare(batch: Batch) -> None:
        images = (batch.images[:, [0, 1, 1]] / 255).contiguous(memory_format=torch.channels_last)
        resnet.zero_grad()
        resnet(images).sum().backward()

    variants = _gpu_variants(over_batches(ours), workload.device)
    yield {
        "cxrgen": over_batches(ours),
        "baseline": over_batches(baseline),
        "bare ResNet-152": over_batches(bare),
        **variants,
    }


def _gpu_variants(ours: Callable, device: torch.device) -> Ways:
    """What bf16 gives."""
    if device.type != "cuda":
        return {}

    def fp32(batches: Sequence[Batch]) -> None:
        with _in_fp32():
            ours(batches)

    return {"cxrgen in fp32": fp32}


def _in_fp32() -> AbstractContextManager:
    return mock.patch.object(backbones, "_half_precision", return_value=nullcontext())
