"""A trained `no-arl-plus`, or a system trained on from it, and their folder."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Self

import pandas as pd
from pydantic import PositiveInt
from torch import Tensor, nn

from cxrgen.artifacts.atomic import write_text
from cxrgen.labels.observations import OBSERVATIONS
from cxrgen.methods.card import sources_of
from cxrgen.methods.interface import Description, Model, Prediction, Studies
from cxrgen.methods.plus.encoder import RidgeEncoder
from cxrgen.methods.plus.settings import SupervisedPlusSettings
from cxrgen.methods.probes.settings import WEIGHT_FILES
from cxrgen.models.folded_cell import fixed_weights
from cxrgen.models.plus.decoder import PlanDecoder
from cxrgen.models.plus.sentence_types import (
    FINDINGS,
    FindingPlan,
    Planner,
    SentenceType,
    TypedReport,
)
from cxrgen.models.settings import GeneratorModel
from cxrgen.runtime.store.entries import CARD_FILE
from cxrgen.settings_base import Settings
from cxrgen.text.vocabulary import Vocabulary
from cxrgen.training.history import HISTORY, HISTORY_FILE
from cxrgen.training.packed import PackedStudies
from cxrgen.training.weights import WEIGHTS_FILE, load_weights, save_weights

VOCABULARY_FILE = "vocabulary.parquet"
MAX_WORDS = 30


class PlusDescription(Settings):
    settings: SupervisedPlusSettings
    parts: list[PositiveInt]  # The size of each part of the features.
    types: list[SentenceType]


class Writer(nn.Module):
    """All that is trained by gradient."""

    def __init__(self, description: PlusDescription, vocabulary: Vocabulary) -> None:
        super().__init__()
        settings, self.vocabulary = description.settings, vocabulary
        sizes = GeneratorModel(
            size=settings.size,
            visual_dropout=settings.dropout,
            word_dropout=settings.dropout,
            max_words=MAX_WORDS,
        )
        self.planner = Planner()
        self.decoder = PlanDecoder(description.types, len(vocabulary), settings.visual_size, sizes)

    @fixed_weights()
    def write(self, visual: Tensor, plan: FindingPlan) -> list[TypedReport]:
        return self.decoder.decode(visual, plan, sample=False).reports

    def texts(self, reports: Sequence[TypedReport]) -> list[str]:
        return [
            self.vocabulary.decode([sentence.words for sentence in report]) for report in reports
        ]


class PlusModel(Model, nn.Module):
    card = ""

    def __init__(self, description: PlusDescription, vocabulary: Vocabulary) -> None:
        super().__init__()
        self.description, self.history = description, pd.DataFrame()
        self.image_size, self.reads_indication = description.settings.image_size, False
        self.encoder = RidgeEncoder(description.settings, description.parts)
        self.writer = Writer(description, vocabulary)

    def generate(self, studies: Studies) -> Iterator[Prediction]:
        writer = self.eval().writer
        for images in self.encoder.read(studies):
            encoded = self.encoder.encode(images)
            plan = writer.planner.decide(encoded.log_odds)
            texts = writer.texts(writer.write(encoded.visual, plan))
            for text, probabilities, flags in zip(
                texts, encoded.log_odds.sigmoid(), plan.stated, strict=True
            ):
                observations = dict(zip(OBSERVATIONS, probabilities.tolist(), strict=True))
                stated = [name for name, is_in in zip(FINDINGS, flags, strict=True) if is_in]
                yield Prediction(
                    text, observations, findings={name: observations[name] for name in stated}
                )

    def describe_training(self, train: PackedStudies) -> None:
        data = f"It was fitted on {len(train):,} studies with a report."
        title = "# A `-plus` model of cxrgen"
        warning = "A research tool. It is no medical device, and must not be used for diagnosis."
        self.card = "\n\n".join([title, warning, "## Data", data, *sources_of(train)]) + "\n"

    def save(self, folder: Path) -> Description:
        write_text(self.card, folder / CARD_FILE)
        save_weights(self, folder / WEIGHTS_FILE)
        self.writer.vocabulary.write(folder / VOCABULARY_FILE)
        HISTORY.write(self.history, folder / HISTORY_FILE)
        files = {"settings": {"probes": WEIGHT_FILES}}
        return {"plus": self.description.model_dump(mode="json", exclude=files)}

    @classmethod
    def load(cls, folder: Path, description: Description) -> Self:
        vocabulary = Vocabulary.read(folder / VOCABULARY_FILE)
        model = cls(PlusDescription(**description["plus"]), vocabulary)
        load_weights(model, folder / WEIGHTS_FILE)
        return model.eval()
