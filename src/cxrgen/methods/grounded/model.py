"""`grounded`: probes on frozen features decide the findings, and a composer words the report."""

from collections.abc import Iterator, Sequence
from itertools import compress
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
import torch
from numpy.typing import NDArray
from pydantic import Field, PositiveInt
from torch import Tensor

from cxrgen.artifacts.atomic import write_text
from cxrgen.labels.findings.finding import Finding
from cxrgen.labels.findings.lexicon import Gravity, lexicon
from cxrgen.labels.observations import OBSERVATIONS
from cxrgen.methods.grounded.heads import FeatureLayout, Head, Outputs
from cxrgen.methods.grounded.settings import CURVE, CURVE_FILE, GroundedSettings
from cxrgen.methods.grounded.tuned_backbones import TunedBackbones
from cxrgen.methods.grounded.writing.composer import Composer, OrderedComposer
from cxrgen.methods.grounded.writing.denials import not_assessed
from cxrgen.methods.grounded.writing.phrasebook import Phrasebook
from cxrgen.methods.grounded.writing.statements import Detail, Statement, summed_up
from cxrgen.methods.grounded.writing.wording import FINDINGS, STATEMENTS
from cxrgen.methods.interface import Description, Evidence, Films, Model, Prediction, Studies
from cxrgen.methods.probes.directions import FilmReader, flatten
from cxrgen.methods.probes.settings import WEIGHT_FILES
from cxrgen.runtime.device import choose_device
from cxrgen.runtime.store.entries import CARD_FILE
from cxrgen.settings_base import Settings
from cxrgen.training.weights import WEIGHTS_FILE, load_weights, save_weights

LIKELY = 0.5
# With this cap, the default strictness states whatever is likelier than not.
_HIGHEST_THRESHOLD = 0.45
_SURE_DETAIL = 0.8
# Factors on `least_hedged`. The less a finding matters, the likelier it must be to be mentioned.
_WORTH_A_LOOK = {"critical": 1, "major": 1, "moderate": 1.5, "minor": 3.5, "incidental": 4}


class Known(Settings):
    """A finding that the model has a probe for."""

    statement: Statement
    gravity: Gravity
    observations: list[str]  # What the labeler finds in its statement.


class ReaderDescription(Settings):
    """What the folders of all releases describe."""

    settings: GroundedSettings
    image_size: PositiveInt
    parts: list[PositiveInt]  # The size of each part of the features.


class GroundedDescription(ReaderDescription):
    studies: PositiveInt  # In the training split.
    findings: dict[str, Known]
    details: list[Detail]
    groups: PositiveInt
    tuned: list[str] = Field(default=[])  # The observations and findings that tuned copies score.
    mapped: list[str] | None = None  # Those whose evidence has a map. In format 2, all had one.


class Seen(NamedTuple):
    """What the probes make of one study."""

    head: Head
    direction: Tensor  # The columns that the head reads.
    probabilities: Outputs
    cells: Tensor | None = None  # The tuned copies' log-odds, [tuned, height, width].

    def without_evidence(self) -> "Seen":
        """Only the evidence needs these, and without them a study takes little memory."""
        return self._replace(direction=torch.empty(0), cells=None)


class Stated(NamedTuple):
    name: str
    sentence: str
    observations: Sequence[str]
    hedged: bool
    column: int  # The column of the head that decided it.


class GroundedReader(Model, FilmReader):
    """What the models of all releases share."""

    image_size: int
    adjustable = ("strictness", "denials")

    def __init__(self, description: ReaderDescription) -> None:
        super().__init__(description.settings, description.image_size, description.parts)
        self.settings, self.reads_indication = description.settings, False
        self.strictness, self.denials = self.settings.strictness, self.settings.denials

    def use_device(self, device: str) -> None:
        self.backbones.to(choose_device(device))


class Grounded(GroundedReader):
    gives_evidence = True

    def __init__(
        self, description: GroundedDescription, phrasebook: Phrasebook, tuned: TunedBackbones | None
    ) -> None:
        super().__init__(description)
        self.description, self.phrasebook = description, phrasebook
        self._composers: dict[frozenset[str] | None, Composer] = {}
        self.curve, self.card = pd.DataFrame(), ""
        self.layout = FeatureLayout(description.settings, description.parts)
        sizes = [*map(len, (OBSERVATIONS, description.findings, description.details))]
        sizes.append(description.groups)
        self.tuned, tuned_size = tuned, TunedBackbones.FEATURES_OF_COLUMN * len(description.tuned)
        self.both_films = Head(len(self.layout.frontal) + tuned_size, sizes)
        self.one_film = Head(int(self.layout.frontal.sum()) + tuned_size, sizes)

    def use_device(self, device: str) -> None:
        super().use_device(device)
        if self.tuned:
            self.tuned.to(choose_device(device))

    def visible(self, head: Head) -> frozenset[str]:
        """The findings that these probes can see, and that the style has a way to state."""
        seen = compress(self.description.findings, head.seen.tolist())
        if self.settings.style == "assertive":
            return frozenset(name for name in seen if lexicon().findings[name].observation)
        return frozenset(seen)

    def composer(self, head: Head) -> Composer:
        visible = self.visible(head) if self.denials == "seen" else None
        if visible not in self._composers:
            settings = self.settings
            kind = OrderedComposer if settings.style == "calibrated" else Composer
            self._composers[visible] = kind(
                self.phrasebook, settings.bleu_weight, settings.max_edits, visible
            )
        return self._composers[visible]

    def generate(self, studies: Studies) -> Iterator[Prediction]:
        return map(self.write, self.see_all(studies))

    def see_all(self, studies: Studies) -> Iterator[Seen]:
        for films in studies.films(self.image_size):
            yield from self.see(self.images(studies, films), films)

    def see(self, images: Sequence[Tensor], films: Films | None = None) -> Iterator[Seen]:
        """Only a tuned model needs the `films`."""
        directions, single = self.direction(flatten(images)), single_films(images).tolist()
        read = {self.both_films: directions, self.one_film: directions[:, self.layout.frontal]}
        heads = [self.one_film if is_single else self.both_films for is_single in single]
        tuned, cells = torch.empty(len(heads), 0), None
        if self.tuned and films is not None:
            tuned, cells = self.tuned(torch.tensor(films[:, 0]))
        outputs = {head: head(torch.cat([read[head], tuned], dim=1)) for head in set(heads)}
        for row, head in enumerate(heads):
            probabilities = Outputs(*(output[row] for output in outputs[head]))
            yield Seen(head, read[head][row], probabilities, None if cells is None else cells[row])

    def decide(self, seen: Seen, strictness: float) -> list[Stated]:
        """The findings to name, with the unhedged ones first."""
        return self._within_limit(self._passed(seen, strictness), seen)

    def _within_limit(self, passed: list[Stated], seen: Seen) -> list[Stated]:
        """Of too many hedges, those of critical findings stay, and then the most worth a look."""
        probabilities = torch.cat(seen.probabilities[:2]).tolist()

        def urgency(finding: Stated) -> tuple[bool, float]:
            gravity = self.description.findings[finding.name].gravity
            return gravity == "critical", probabilities[finding.column] / _WORTH_A_LOOK[gravity]

        hedged = sorted(
            (finding for finding in passed if finding.hedged), key=urgency, reverse=True
        )
        kept = hedged[: self.settings.max_hedges]
        return [finding for finding in passed if not finding.hedged or finding in kept]

    def _passed(self, seen: Seen, strictness: float) -> list[Stated]:
        """The findings that pass their thresholds."""
        of_observations, of_findings = seen.head.thresholds.tensor_split([len(OBSERVATIONS)])
        if self.settings.style == "assertive":
            passed = (seen.probabilities.observations > strictness * of_observations)[1:].tolist()
            return [
                Stated(name, STATEMENTS[name], [name], False, OBSERVATIONS.index(name))
                for name in compress(FINDINGS, passed)
            ]
        probabilities = seen.probabilities.findings
        least = [_WORTH_A_LOOK[known.gravity] for known in self.description.findings.values()]
        thresholds = of_findings.maximum(self.settings.least_hedged * torch.tensor(least))
        thresholds = strictness * thresholds.clamp(max=_HIGHEST_THRESHOLD)
        passed, stated = (seen.head.seen & (probabilities > thresholds)).tolist(), []
        for place, (name, known) in compress(enumerate(self.description.findings.items()), passed):
            hedged = bool(probabilities[place] <= LIKELY)
            sentence = known.statement.of(
                Finding(name, hedged=hedged, **self.details_of(name, seen))
            )
            column = len(OBSERVATIONS) + place
            stated.append(Stated(name, sentence, known.observations, hedged, column))
        return sorted(stated, key=lambda finding: finding.hedged)

    def write(self, seen: Seen) -> Prediction:
        passed, outputs = self._passed(seen, self.strictness), seen.probabilities
        stated = self._within_limit(passed, seen)
        unnamed = [finding.name for finding in passed if finding not in stated]
        said: dict[str, str | None] = {finding.name: finding.sentence for finding in stated}
        said |= dict.fromkeys(unnamed)
        if self.settings.style == "calibrated":
            # What is likely is never denied, even where it is not seen well enough to be stated.
            for name in compress(self.description.findings, (outputs.findings > LIKELY).tolist()):
                said.setdefault(name, None)
        composer = self.composer(seen.head)
        sentences = composer.compose(said, outputs.groups.double().numpy())
        sentences += [summed_up(unnamed)] if unnamed else []
        observations = dict(zip(OBSERVATIONS, outputs.observations.tolist(), strict=True))
        named = {name for finding in stated for name in finding.observations}
        return Prediction(
            " ".join(sentences),
            observations,
            findings={name: observations[name] for name in FINDINGS if name in named},
            sentences=composer.origins(sentences),
            evidence={finding.name: self._evidence(finding, seen) for finding in stated},
            not_assessed=not_assessed(
                self.visible(seen.head), [finding.name for finding in stated]
            ),
        )

    def details_of(self, name: str, seen: Seen) -> dict[str, Any]:
        """A finding's side and size, where the model is sure of them."""
        sure = (seen.probabilities.details >= _SURE_DETAIL).tolist()
        details = [
            detail for detail in compress(self.description.details, sure) if detail.finding == name
        ]
        axes = [detail.axis for detail in details]
        return {detail.axis: detail.value for detail in details if axes.count(detail.axis) == 1}

    def _evidence(self, stated: Stated, seen: Seen) -> Evidence:
        probability = float(torch.cat(seen.probabilities[:2])[stated.column])
        heat = self.map_of(stated.name, seen) if self.has_map(stated.name) else None
        return Evidence(probability, stated.hedged, heat)

    def has_map(self, name: str) -> bool:
        return self.description.mapped is None or name in self.description.mapped

    def map_of(self, name: str, seen: Seen) -> NDArray[np.float32]:
        """Where the frontal film speaks for an observation or a finding, from 0 to 1."""
        if seen.cells is not None:
            cells = seen.cells[self.description.tuned.index(name)]
            return (cells - cells.max()).exp().numpy()
        column = [*OBSERVATIONS, *self.description.findings].index(name)
        terms = seen.direction * seen.head.weights[:, column]
        frontal = terms[self.layout.frontal] if seen.head is self.both_films else terms
        return self.layout.evidence(frontal).numpy()

    def save(self, folder: Path) -> Description:
        save_weights(self, folder / WEIGHTS_FILE)
        self.phrasebook.save(folder)
        CURVE.write(self.curve, folder / CURVE_FILE)
        write_text(self.card, folder / CARD_FILE)
        fields = self.description.model_dump(mode="json", exclude={"settings": WEIGHT_FILES})
        return {"grounded": fields}

    @classmethod
    def load(cls, folder: Path, description: Description) -> Self:
        fields = description["grounded"]
        fields["settings"].setdefault("max_hedges", None)  # Folders of format 2 had no limit.
        described = GroundedDescription(**fields)
        columns = len(described.tuned)
        tuned = TunedBackbones(described.settings, columns) if columns else None
        model = cls(described, Phrasebook.load(folder, described.studies), tuned)
        load_weights(model, folder / WEIGHTS_FILE)
        return model.eval()


def single_films(images: Sequence[Tensor]) -> Tensor:
    """Which studies have one film, which then stands for both views."""
    views = images[0].flatten(2).float()
    return torch.isclose(views[:, 0], views[:, -1], rtol=1e-3, atol=1e-3).all(dim=1)
