"""Pre-training of the discriminators on real and sampled reports (Hou et al., Eq. 11 and 12)."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd
import torch
from torch import Tensor
from tqdm import tqdm

from cxrgen.models.hou.discriminators import Discriminators, mismatched_labels
from cxrgen.models.products import shared_products
from cxrgen.models.system import Generator, System
from cxrgen.text.vocabulary import Report, read_embeddings
from cxrgen.training.checkpoints import Checkpoints
from cxrgen.training.loop import Measures, Objective, fit
from cxrgen.training.packed import PackedStudies
from cxrgen.training.settings import DiscriminatorSchedule
from cxrgen.training.studies import ReportedStudies
from cxrgen.training.validation import auc


@dataclass(frozen=True)
class ReportPairs:
    studies: ReportedStudies
    generated: list[Report]

    def take(self, rows: list[int]) -> tuple[list[Report], list[Report], Tensor]:
        """Real reports, generated reports and true observations."""
        real = [self.studies.reports[row] for row in rows]
        return real, [self.generated[row] for row in rows], self.studies.observations[rows]


class DiscriminatorObjective(Objective):
    name, monitor, higher_is_better = "Discriminators", "loss", False

    def __init__(self, discriminators: Discriminators, train: ReportPairs, val: ReportPairs):
        self.module = self.discriminators = discriminators
        self.train, self.val, self.train_size = train, val, len(train.generated)

    def loss(self, rows: list[int]) -> tuple[Tensor, Measures]:
        terms = self.discriminators.losses(*self.train.take(rows))
        measures = {f"{name}_loss": term.item() for name, term in terms.items()}
        return terms["fluency"] + terms["accuracy"], measures

    def validate(self) -> Measures:
        fluency, accuracy = self.discriminators.fluency, self.discriminators.accuracy
        totals = {"fluency_loss": 0.0, "accuracy_loss": 0.0}
        logits = []
        for rows in self.val.studies.in_order():
            real, generated, labels = self.val.take(rows)
            for name, term in self.discriminators.losses(real, generated, labels).items():
                totals[f"{name}_loss"] += term.item() * len(rows) / len(self.val.generated)
            others, differs = mismatched_labels(labels)
            read = accuracy.reader(real)
            matched = accuracy.judge(read, labels)
            mismatched = accuracy.judge(read, others)
            logits.append(
                {
                    "fluency_auc": (fluency(real), fluency(generated)),
                    "accuracy_auc": (matched, accuracy(generated, labels)),
                    # Near 0.5, the accuracy discriminator is ignoring the labels.
                    "matched_auc": (matched[differs], mismatched[differs]),
                }
            )
        areas = {name: _separation([batch[name] for batch in logits]) for name in logits[0]}
        return {"loss": sum(totals.values()), **totals, **areas}


def _separation(batches: list[tuple[Tensor, Tensor]]) -> float:
    """AUC of positive against negative logits."""
    positive, negative = (torch.cat(side) for side in zip(*batches, strict=True))
    labels = torch.cat([torch.ones_like(positive), torch.zeros_like(negative)])
    return auc(labels.cpu().numpy(), torch.cat([positive, negative]).cpu().numpy())


def build_discriminators(system: System, mismatched_negatives: bool) -> Discriminators:
    vocabulary_size, size = len(system.generator.vocabulary), system.architecture.generator.size
    return Discriminators(vocabulary_size, size, mismatched_negatives)


def train_discriminators(
    system: System,
    embeddings: Path | None,
    splits: tuple[PackedStudies, PackedStudies],
    concepts: Path | None,
    schedule: DiscriminatorSchedule,
    seed: int,
    device: torch.device,
    checkpoints: Checkpoints | None = None,
) -> tuple[Discriminators, pd.DataFrame]:
    torch.manual_seed(seed)
    generator = system.generator.to(device)
    train, val = (
        _sample_pairs(generator, ReportedStudies(split, generator, device, concepts))
        for split in splits
    )
    discriminators = build_discriminators(system, schedule.mismatched_negatives)
    if embeddings:  # They start from word2vec if the generator did.
        vectors = torch.from_numpy(read_embeddings(embeddings))
        for discriminator in (discriminators.fluency, discriminators.accuracy):
            discriminator.reader.embedding.load_state_dict({"weight": vectors})
    objective = DiscriminatorObjective(discriminators.to(device), train, val)
    return discriminators, fit(objective, schedule, checkpoints)


@torch.no_grad()
@shared_products()
def _sample_pairs(generator: Generator, studies: ReportedStudies) -> ReportPairs:
    generated: list[Report] = []
    for rows in tqdm(list(studies.in_order()), desc="Sampling reports", unit="batch", leave=False):
        batch = studies.batch(rows)
        encoding = generator.encode(batch.images, batch.concepts, batch.indications)
        generated += generator.decoder.decode(encoding, sample=True).reports
    return ReportPairs(studies, generated)
