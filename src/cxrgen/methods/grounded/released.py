"""A `grounded` folder of the first release, which holds its training studies. It is only read."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import compress
from pathlib import Path
from typing import Self

import pandas as pd
import torch
from torch import Tensor

from cxrgen.labels.findings.lexicon import lexicon
from cxrgen.labels.findings.reader import read_findings
from cxrgen.labels.labeler import builtin_labeler
from cxrgen.labels.observations import OBSERVATIONS, binarize
from cxrgen.methods.grounded.calibration import is_seen
from cxrgen.methods.grounded.model import GroundedReader, ReaderDescription
from cxrgen.methods.grounded.writing.composer import Composer
from cxrgen.methods.grounded.writing.denials import not_assessed
from cxrgen.methods.grounded.writing.expectation import References
from cxrgen.methods.grounded.writing.phrasebook import Phrasebook
from cxrgen.methods.grounded.writing.wording import FINDINGS, STATEMENTS, WORDING
from cxrgen.methods.interface import Description, Prediction, Studies
from cxrgen.methods.probes.directions import flatten
from cxrgen.methods.probes.probes import fit_probes
from cxrgen.training.weights import WEIGHTS_FILE, load_weights

WORDING_FILE = "wording.parquet"
_RENAMED_SINCE_1 = {"bars": "thresholds", "unmixing": "reference_weights"}
_ROWS_AT_ONCE = 256


class ReleasedGrounded(GroundedReader):
    memory: Tensor  # The training studies' directions.
    thresholds: Tensor  # Each observation is stated above this probability, at strictness 1.
    probes: Tensor  # From the kernel to each observation's log-odds.
    intercepts: Tensor
    reference_weights: Tensor  # From the kernel to the probability of each training report.

    def __init__(self, description: ReaderDescription, wording: pd.DataFrame) -> None:
        super().__init__(description)
        self.wording = wording
        studies, size = len(wording), sum(description.parts)
        self.register_buffer("memory", torch.zeros(studies, size, dtype=torch.float16))
        self.register_buffer("thresholds", torch.zeros(len(OBSERVATIONS)))
        self.register_buffer("probes", torch.zeros(studies, len(OBSERVATIONS)))
        self.register_buffer("intercepts", torch.zeros(len(OBSERVATIONS)))
        self.register_buffer("reference_weights", torch.zeros(studies, studies))

    @cached_property
    def visible(self) -> frozenset[str]:
        """The findings that it can see. The folder lacks them, so its studies are tested again."""
        blocks = self.memory.split(_ROWS_AT_ONCE)
        kernel = torch.cat([self._kernel(block.float()) for block in blocks])
        reports = list(self.wording["report"])
        labels = torch.tensor(binarize(builtin_labeler().label_all(reports)), dtype=torch.float32)
        scores = fit_probes(kernel, labels, self.settings).held_out
        held_out = dict(zip(OBSERVATIONS, scores.T, strict=True))
        # A probe without weights gives every study one probability, whatever the reports say.
        fitted = set(compress(OBSERVATIONS, self.probes.any(dim=0).tolist()))
        # The test is on the finding itself, since to see old fractures is not to see an acute one.
        found = [{finding.name for finding in read_findings(report).findings} for report in reports]
        return frozenset(
            name
            for name, finding in lexicon().findings.items()
            if finding.observation in fitted
            and is_seen(
                held_out[finding.observation], torch.tensor([name in names for names in found])
            )
        )

    @cached_property
    def composer(self) -> Composer:
        phrasebook = Phrasebook.of(self.wording, References.of(list(self.wording["report"])))
        visible = self.visible if self.denials == "seen" else None
        return Composer(phrasebook, self.settings.bleu_weight, self.settings.max_edits, visible)

    def generate(self, studies: Studies) -> Iterator[Prediction]:
        for images in self.read(studies):
            yield from self.predict(images)

    def predict(self, images: Sequence[Tensor]) -> Iterator[Prediction]:
        kernel = self._kernel(self.direction(flatten(images)))
        probabilities = (kernel @ self.probes + self.intercepts).sigmoid()
        decisions = (probabilities > self.strictness * self.thresholds)[:, 1:].tolist()
        weights = kernel @ self.reference_weights
        weights += (1 - weights.sum(dim=1, keepdim=True)) / weights.shape[1]
        for study, stated, row in zip(probabilities, decisions, weights.double(), strict=True):
            observations = dict(zip(OBSERVATIONS, study.tolist(), strict=True))
            said = {name: STATEMENTS[name] for name in compress(FINDINGS, stated)}
            sentences = self.composer.compose(said, row.numpy())
            yield Prediction(
                " ".join(sentences),
                observations,
                findings={name: observations[name] for name in said},
                sentences=self.composer.origins(sentences),
                not_assessed=not_assessed(self.visible, said),
            )

    def _kernel(self, directions: Tensor) -> Tensor:
        blocks = self.memory.split(_ROWS_AT_ONCE)
        return torch.cat([directions @ block.float().T for block in blocks], dim=1)

    @classmethod
    def load(cls, folder: Path, description: Description) -> Self:
        model = cls(
            ReaderDescription(**description["grounded"]), WORDING.read(folder / WORDING_FILE)
        )
        load_weights(model, folder / WEIGHTS_FILE, _RENAMED_SINCE_1)
        return model.eval()
