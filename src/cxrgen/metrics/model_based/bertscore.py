"""BERTScore (Zhang et al. 2020): each token is matched to its nearest in the other text.

The bert-score package is not used: beside transformers 5 it fails on an empty report, and gives
RoBERTa's first word other tokens than published scores had.
"""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
from pydantic import Field, NonNegativeInt, model_validator

from cxrgen import settings_base
from cxrgen.errors import CxrgenError
from cxrgen.labels.labeler import Labeler
from cxrgen.metrics.metric import Score
from cxrgen.metrics.model_based.cached import CachedMetric, Pair
from cxrgen.metrics.resampling import Floats
from cxrgen.runtime.digests import listing_digest

# The usual layer of each model, and the F1 of unrelated sentences there, as bert-score has them.
USUAL = {
    "distilbert/distilbert-base-uncased": (5, 0.66620487),
    "distilbert/distilroberta-base": (5, 0.8473319),
    "FacebookAI/roberta-large": (17, 0.83122575),
}
_FULL_NAMES = {name.partition("/")[2]: name for name in USUAL}
MAX_TOKENS = 512


class BertScoreSettings(settings_base.Settings):
    model: str = "distilbert/distilbert-base-uncased"  # On the hub, or a folder.
    layer: NonNegativeInt | None = None
    idf: bool = False
    baseline: float | None = Field(default=None, lt=1)  # 0 leaves the score as it is.
    # Whether RoBERTa reads a space before the first word. With transformers 5, bert-score does not.
    prefix_space: bool = True

    @model_validator(mode="after")
    def _check_layer(self) -> Self:
        if self.layer is None and self.name not in USUAL:
            raise ValueError(f"give a `layer`, which is known only for {', '.join(USUAL)}")
        return self

    @property
    def name(self) -> str:
        return _FULL_NAMES.get(self.model, self.model)


class BertScore(CachedMetric):
    Settings = BertScoreSettings
    extra = "transformers"
    scores: Sequence[Score] = (Score("bertscore", "BERTScore", table="language"),)

    def __init__(self, settings: BertScoreSettings, labeler: Labeler) -> None:
        super().__init__(settings, labeler)
        layer, baseline = USUAL.get(settings.name, (0, 0.0))
        self._layer = layer if settings.layer is None else settings.layer
        usual = baseline if self._layer == layer else 0.0
        self._baseline = usual if settings.baseline is None else settings.baseline
        self._folder = Path(settings.name).expanduser()
        self.reads_all_references = settings.idf
        self.empty_score = -self._baseline / (1 - self._baseline)
        rescaled = f"rescaled with baseline {self._baseline}" if self._baseline else "not rescaled"
        note = (
            f"BERTScore is the F1 of {settings.name}, layer {self._layer}, "
            f"{'with' if settings.idf else 'without'} idf weights, {rescaled}"
            f"{'' if settings.prefix_space else ', with no space before the first word'}."
        )
        self.scores = [replace(self.scores[0], note=note)]

    def identity(self) -> object:
        files = listing_digest(self._folder) if self._folder.is_dir() else None
        given = self.settings
        return [given.name, files, self._layer, given.idf, given.prefix_space, self._baseline]

    def compute(self, pairs: Sequence[Pair], references: Sequence[str]) -> Floats:
        holding: Counter[int] = Counter()
        for text in references if self.settings.idf else ():
            holding.update(set(self._token_ids(text)))

        def weights(ids: list[int]) -> Floats:
            if self.settings.idf:
                return np.array([math.log((len(references) + 1) / (holding[i] + 1)) for i in ids])
            ends = self._tokenizer.cls_token_id, self._tokenizer.sep_token_id
            return np.array([i not in ends for i in ids], np.float64)

        tokens = {text: self._token_ids(text) for pair in pairs for text in pair}
        read = {text: (self._embed(ids), weights(ids)) for text, ids in tokens.items()}
        f1: Floats = np.array([[_f1(*read[true], *read[report])] for true, report in pairs])
        return (f1 - self._baseline) / (1 - self._baseline)

    def _token_ids(self, text: str) -> list[int]:
        ids: list[int] = self._tokenizer(text, truncation=True, max_length=MAX_TOKENS).input_ids
        return ids

    def _embed(self, ids: list[int]) -> Floats:
        """Unit vectors, [tokens, dim]. A text goes alone, so its value is the same in any set."""
        batch = self._tokenizer.pad({"input_ids": [ids]}, return_tensors="pt")
        layers = self._model(**batch.to(self._model.device), output_hidden_states=True)
        vectors: Floats = layers.hidden_states[self._layer][0].float().cpu().numpy()
        lengths: Floats = np.linalg.norm(vectors, axis=1, keepdims=True)
        return vectors / lengths

    @property
    def _source(self) -> str:
        return str(self._folder) if self._folder.is_dir() else str(self.settings.name)

    @cached_property
    def _tokenizer(self) -> Any:
        from transformers import AutoTokenizer

        prefix = self.settings.prefix_space
        return AutoTokenizer.from_pretrained(
            self._source, add_prefix_space=prefix, trust_remote_code=False
        )

    @cached_property
    def _model(self) -> Any:
        from transformers import AutoModel
        from transformers.utils import is_torch_cuda_available

        # A config can name an attention kernel, which is code from the hub too.
        safe = {"trust_remote_code": False, "attn_implementation": None}
        model = AutoModel.from_pretrained(self._source, **safe).requires_grad_(False)
        if self._layer > (layers := model.config.num_hidden_layers):
            raise CxrgenError(f"bertscore.layer is {self._layer}, but {self._source} has {layers}.")
        return model.to("cuda" if is_torch_cuda_available() else "cpu")


def _f1(reference: Floats, wanted: Floats, report: Floats, written: Floats) -> float:
    """The F1 of one pair, from each side's token vectors and their weights."""
    if not wanted.any() or not written.any():
        return 0.0
    similarity = report @ reference.T
    precision = np.average(similarity.max(axis=1), weights=written)
    recall = np.average(similarity.max(axis=0), weights=wanted)
    return float(2 * precision * recall / (precision + recall))
