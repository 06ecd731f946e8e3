"""RadGraph F1, RadCliQ, RaTEScore and GREEN, which RadEval computes. The names are RadEval's."""

import sys
import tarfile
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from importlib.metadata import version
from typing import Any, ClassVar
from unittest.mock import patch

import numpy as np
from packaging.version import Version
from pydantic import Field, field_validator

from cxrgen import settings_base
from cxrgen.errors import CxrgenError
from cxrgen.labels.labeler import Labeler
from cxrgen.metrics.metric import Score
from cxrgen.metrics.model_based.cached import CachedMetric, Pair
from cxrgen.metrics.resampling import Floats

GREEN_MODEL = "StanfordAIMI/GREEN-radllama2-7b"


@contextmanager
def _downloads_as_data() -> Iterator[None]:
    """Keep what RadEval downloads from being run, for which it has no settings.

    transformers would offer to run a model's own code, and RadGraph's archive could write anywhere.
    """
    with (
        patch("transformers.dynamic_module_utils.TIME_OUT_REMOTE_CODE", 0),
        patch("tarfile.TarFile.extraction_filter", staticmethod(tarfile.data_filter)),
    ):
        yield


class RadEvalMetric(CachedMetric):
    extra = "radeval"
    name: ClassVar[str]
    # Its {} stands for the release of RadEval, which fixes each metric's model and settings.
    note: ClassVar[str]

    def __init__(self, settings: Any, labeler: Labeler) -> None:
        super().__init__(settings, labeler)
        note = self.note.format(self.identity())
        self.scores = [replace(score, note=note) for score in self.scores]
        self._references: list[str] = []

    def identity(self) -> object:
        return f"RadEval {version('radeval')}"

    def compute(self, pairs: Sequence[Pair], references: Sequence[str]) -> Floats:
        # RadCliQ knows its references by their list's address, which a freed list would hand on.
        self._references = [reference for reference, _ in pairs]
        with _downloads_as_data():
            found = self._evaluator(refs=self._references, hyps=[report for _, report in pairs])
        return np.array([found[score.name] for score in self.scores], np.float64).T

    @cached_property
    def _evaluator(self) -> Any:
        import radeval

        # Its RadGraph imports the package by this spelling, which the release does not have.
        sys.modules.setdefault("RadEval", radeval)
        with warnings.catch_warnings():  # It would silence every warning of the process.
            return radeval.RadEval(metrics=[self.name], per_sample=True, show_progress=False)


class RadGraph(RadEvalMetric):
    name = "radgraph"
    scores: Sequence[Score] = tuple(
        Score(f"radgraph_{level}", f"RadGraph F1, {level}", compared=level == "partial")
        for level in ("simple", "partial", "complete")
    )
    note = "RadGraph F1 is from {}, with the model radgraph-xl. Papers mostly report `partial`."


class RadGraphOfRadCliq(RadEvalMetric):
    name = "radgraph_radcliq"
    scores: Sequence[Score] = (Score(name, "RadGraph F1 of RadCliQ"),)
    note = (
        "RadGraph F1 of RadCliQ is the mean of entity F1 and relation F1, from {}, with the "
        "original model radgraph."
    )


class RadCliq(RadEvalMetric):
    name = "radcliq"
    scores: Sequence[Score] = (Score("radcliq_v1", "RadCliQ-v1", better="lower"),)
    note = (
        "RadCliQ-v1 is from {}, with the original radgraph, CheXbert, and distilroberta-base with "
        "idf weights. It is the mean, and lower is better; RadEval and ReXrank show 1 over it."
    )
    gigabytes = 8  # It holds three models.
    reads_all_references = True
    word = ""  # 0 would be a good score, so an empty report goes to the model too.

    def batches(self, missing: list[Pair], pairs: list[Pair]) -> list[list[Pair]]:
        """RadEval takes its idf weights from the references of one call."""
        return [pairs]


class RaTEScore(RadEvalMetric):
    name = "ratescore"
    scores: Sequence[Score] = (Score(name, "RaTEScore"),)
    note = (
        "RaTEScore is from {}, with Angelakeke/RaTE-NER-Deberta, FremyCompany/BioLORD-2023-C and "
        "the weights for long reports."
    )
    word = r"\w{3}"  # RadEval drops a shorter text, and pairs each later one with the wrong study.

    @classmethod
    def check_environment(cls) -> None:
        super().check_environment()
        if Version(version("spacy")) < Version("3.8"):
            raise CxrgenError(
                "The metric ratescore needs spaCy 3.8, since earlier ones fail beside NumPy 2. "
                "Use Python 3.12, or run `pip install 'spacy>=3.8'` and pass over its warning."
            )


class GreenSettings(settings_base.Settings):
    trust_code: bool = Field(default=False, validate_default=True)

    @field_validator("trust_code")
    @classmethod
    def _check_trust(cls, is_trusted: bool) -> bool:
        if not is_trusted:
            raise ValueError(
                f"RadEval runs whatever Python code {GREEN_MODEL} holds on the Hugging Face hub. "
                "If you trust it, give --metrics green.trust_code=true, or in the settings "
                "{green: {trust_code: true}}"
            )
        return is_trusted


class Green(RadEvalMetric):
    Settings = GreenSettings
    name = "green"
    scores: Sequence[Score] = (Score(name, "GREEN"),)
    note = f"GREEN is from {{}}, with {GREEN_MODEL} and greedy decoding."
    batch_size = 64
    gigabytes, hours = 40, 12  # Its 7 billion weights take 27 GB on a CPU.
