"""Training of the decoder by cross-entropy, on the findings that each report really states."""

from dataclasses import dataclass

import torch
from sklearn.metrics import f1_score
from torch import Tensor

from cxrgen.errors import CxrgenError
from cxrgen.methods.interface import Inputs
from cxrgen.methods.plus.encoder import Encoded
from cxrgen.methods.plus.model import PlusDescription, PlusModel, Writer
from cxrgen.methods.plus.settings import SupervisedPlusSettings
from cxrgen.methods.plus.targets import SentenceTargets
from cxrgen.methods.probes.directions import part_sizes
from cxrgen.methods.probes.probes import labels_of
from cxrgen.models.plus.sentence_types import TypedReport
from cxrgen.training.loop import Measures, Objective, fit
from cxrgen.training.packed import PackedStudies
from cxrgen.training.reward_correlation import stated_observations
from cxrgen.training.validation import report_measures


@dataclass(frozen=True)
class Split:
    encoded: Encoded
    observations: Tensor  # The true ones, [studies, 14].
    texts: list[str]
    real: list[TypedReport]
    targets: list[TypedReport]  # The real reports, to which the training split adds findings.

    def __len__(self) -> int:
        return len(self.texts)

    def cross_entropy(self, writer: Writer, rows: list[int]) -> dict[str, Tensor]:
        return writer.decoder.losses(self.encoded.visual[rows], [self.targets[i] for i in rows])

    def scores(self, writer: Writer) -> Measures:
        """The greedy reports' scores. They go into the history, and into no loss."""
        plan = writer.planner.decide(self.encoded.log_odds)
        reports = writer.texts(writer.write(self.encoded.visual, plan))
        true, stated = self.observations.bool().numpy(), stated_observations(reports)
        macro_f1 = f1_score(true, stated, average="macro", zero_division=0)
        return report_measures(reports, self.texts) | {"macro_f1": macro_f1}


class CrossEntropy(Objective):
    name, monitor, higher_is_better = "Decoder", "loss", False

    def __init__(self, writer: Writer, train: Split, val: Split) -> None:
        self.module = self.writer = writer
        self.train, self.val, self.train_size = train, val, len(train)

    def loss(self, rows: list[int]) -> tuple[Tensor, Measures]:
        terms = self.train.cross_entropy(self.writer, rows)
        measures = {f"{name}_loss": term.item() for name, term in terms.items()}
        return terms["type"] + terms["word"], measures

    def validate(self) -> Measures:
        terms = self.val.cross_entropy(self.writer, list(range(len(self.val))))
        return {"loss": (terms["type"] + terms["word"]).item(), **self.val.scores(self.writer)}


def prepare(
    model: PlusModel, targets: SentenceTargets, train: PackedStudies, val: PackedStudies, seed: int
) -> tuple[Split, Split]:
    """Fit the encoder, in closed form, and encode both splits."""
    model.writer.planner.prevalence = labels_of(train)[:, 1:].mean(dim=0)
    held_out = model.encoder.fit(train, seed)
    texts, val_texts = list(train.table["findings"]), list(val.table["findings"])
    learnt, val_real = targets.of(targets.with_a_further_finding(texts)), targets.of(val_texts)
    return (
        Split(held_out, labels_of(train), texts, targets.of(texts), learnt),
        Split(model.encoder.encode_all(val), labels_of(val), val_texts, val_real, val_real),
    )


def train_supervised(
    settings: SupervisedPlusSettings, train: PackedStudies, val: PackedStudies, inputs: Inputs
) -> PlusModel:
    torch.manual_seed(inputs.seed)
    labelled, read = labels_of(train)[:, 1:], stated_observations(list(train.table["findings"]))
    if labelled.any() and not read[:, 1:].any():
        raise CxrgenError(
            "supervised-plus cannot learn to word findings: the built-in labeler, which reads "
            "English, finds none in the training reports."
        )
    targets = SentenceTargets(list(train.table["findings"]), settings.min_sentences)
    description = PlusDescription(
        settings=settings, parts=part_sizes(settings.probes), types=targets.types
    )
    model = PlusModel(description, targets.vocabulary)
    objective = CrossEntropy(model.writer, *prepare(model, targets, train, val, inputs.seed))
    model.history = fit(objective, settings.training, inputs.checkpoints)
    model.describe_training(train)
    model.encoder.load_backbones(inputs.files.get("backbones", []))
    return model
