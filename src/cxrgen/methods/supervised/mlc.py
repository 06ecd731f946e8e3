"""Training of the MLC branch, and its probabilities for every study."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd
import torch
from torch import Tensor

from cxrgen.labels.observations import OBSERVATIONS
from cxrgen.models.hou.mlc import Mlc, weighted_bce
from cxrgen.models.settings import MlcModel
from cxrgen.training.checkpoints import Checkpoints
from cxrgen.training.loop import Measures, Objective, fit
from cxrgen.training.settings import Schedule
from cxrgen.training.studies import StudyTensors
from cxrgen.training.validation import auc
from cxrgen.training.weights import load_weights


class MlcObjective(Objective):
    name, monitor, higher_is_better = "MLC", "loss", False

    def __init__(
        self, mlc: Mlc, train: StudyTensors, val: StudyTensors, terms: Sequence[str]
    ) -> None:
        self.module = self.mlc = mlc
        self.train, self.val, self.train_size = train, val, len(train)
        self.train_labels, self.val_labels = train.concept_labels(terms), val.concept_labels(terms)
        mlc.shares = self.train_labels.nanmean(dim=0)
        self.positive_weight = mlc.positive_weights

    def prefetch(self, rows: list[int]) -> None:
        self.train.prefetch(rows)

    def loss(self, rows: list[int]) -> tuple[Tensor, Measures]:
        logits = self.mlc(self.train.images(rows))
        return weighted_bce(logits, self.train_labels[rows], self.positive_weight), {}

    def validate(self) -> Measures:
        logits = _logits(self.mlc, self.val)
        labels, scores = self.val_labels.cpu().numpy(), logits.cpu().numpy()
        areas = [auc(labels[:, i], scores[:, i]) for i in range(len(OBSERVATIONS))]
        return {
            "loss": weighted_bce(logits, self.val_labels, self.positive_weight).item(),
            "auc": float(pd.Series(areas).mean()),
        }


def train_mlc(
    train: StudyTensors,
    val: StudyTensors,
    mesh_terms: Sequence[str],
    backbone_weights: Path,
    settings: MlcModel,
    schedule: Schedule,
    seed: int,
    checkpoints: Checkpoints | None = None,
) -> tuple[Mlc, pd.DataFrame]:
    torch.manual_seed(seed)
    mlc = Mlc(settings, len(mesh_terms))
    if not settings.backbone.frozen:
        load_weights(mlc.stem.get_submodule("network"), backbone_weights)
    objective = MlcObjective(mlc.to(train.device), train, val, mesh_terms)
    return mlc, fit(objective, schedule, checkpoints)


def predict_concepts(mlc: Mlc, studies: StudyTensors) -> pd.DataFrame:
    outputs = _logits(mlc, studies).sigmoid()
    return studies.table[["study_id"]].assign(
        probabilities=pd.Series(list(outputs.cpu().numpy())),
        unweighted=pd.Series(list(mlc.without_weights(outputs).cpu().numpy())),
    )


@torch.no_grad()
def _logits(mlc: Mlc, studies: StudyTensors) -> Tensor:
    return torch.cat([mlc(studies.images(rows)) for rows in studies.in_order()])
