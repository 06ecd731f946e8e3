"""Settings of the vocabulary and its word vectors."""

from typing import Literal

from pydantic import PositiveInt

from cxrgen.settings_base import Seed, Settings


class VocabularySettings(Settings):
    min_count: PositiveInt = 3


class Word2VecSettings(Settings):
    corpus: Literal["train", "all"] = "train"
    window: PositiveInt = 5
    epochs: PositiveInt = 20
    seed: Seed = 0


class TemplateSettings(Settings):
    min_reports: PositiveInt = 100
