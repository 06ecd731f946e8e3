"""From texts and labels to a measurement: the one entry point for scoring."""

from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from typing import Literal, Self

import numpy as np

from cxrgen.errors import CxrgenError
from cxrgen.labels.labeler import Labeler
from cxrgen.labels.observations import OBSERVATIONS
from cxrgen.metrics import language
from cxrgen.metrics.clinical import Labels, clinical_scores, observation_scores, shuffled_f1_macro
from cxrgen.metrics.coco_tokens import approximate_coco_lines, coco_lines
from cxrgen.metrics.consistency import contradiction_rate
from cxrgen.metrics.java import java_available
from cxrgen.metrics.measurement import Measurement, compare
from cxrgen.metrics.meteor import Meteor
from cxrgen.metrics.resampling import Floats, bootstrap_weights, derangements
from cxrgen.text.tokens import r2gen_tokens

__all__ = ["Measurement", "Scorer", "compare"]

_TOKENIZERS: dict[str, Callable[[Sequence[str]], list[str]]] = {
    "coco": coco_lines,
    "coco-approximate": approximate_coco_lines,
    "r2gen": lambda texts: [" ".join(r2gen_tokens(text)) for text in texts],
}
_builtin_labeler = cache(Labeler)


class Scorer:
    """A context manager that scores any number of systems with one METEOR process.

    Without Java, METEOR is missing and `coco` tokens are approximated; `tokenizer_name` says so.
    `labeler` is only for finding contradictions, and has the built-in rules unless it is given.
    """

    def __init__(
        self,
        tokens: Literal["coco", "r2gen"],
        resamples: int = 1000,
        seed: int = 0,
        *,
        meteor: bool = True,
        labeler: Labeler | None = None,
    ) -> None:
        java = java_available()
        self.tokenizer_name: str = "coco-approximate" if tokens == "coco" and not java else tokens
        # Systems share their references, and each call of the jar starts Java.
        self._tokenize = lru_cache(maxsize=2)(_TOKENIZERS[self.tokenizer_name])
        self._resamples = resamples
        self._seed = seed
        self._labeler = labeler or _builtin_labeler()
        self._wants_meteor = meteor and java
        self._meteor: Meteor | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        if self._meteor is not None:
            self._meteor.close()
            self._meteor = None

    def measure(
        self,
        references: Sequence[str],
        generated: Sequence[str],
        true_labels: Labels,
        generated_labels: Labels,
    ) -> Measurement:
        """Score one system. Texts are as written; labels are [reports, 14]."""
        shape = (len(references), len(OBSERVATIONS))
        if len(generated) != len(references) or not (
            true_labels.shape == generated_labels.shape == shape
        ):
            raise CxrgenError(
                f"Cannot score {len(generated)} reports against {len(references)} references with "
                f"labels of shapes {generated_labels.shape} and {true_labels.shape}. "
                f"Give one report per reference, and labels of shape {shape}."
            )
        written = {"contradictions": generated, "contradictions_reference": references}
        references = self._tokenize(tuple(references))
        generated = self._tokenize(tuple(generated))
        estimates = {"distinct": np.array([len(set(generated))], dtype=np.float64)}
        if references:
            weights = bootstrap_weights(len(references), self._resamples, self._seed)
            estimates |= self._estimate(
                references, generated, true_labels, generated_labels, weights
            )
            for metric, texts in written.items():
                estimates[metric] = contradiction_rate(texts, self._labeler, weights)
        pairing = (self.tokenizer_name, self._resamples, self._seed, references)
        return Measurement(estimates, true_labels, generated_labels, pairing)

    def _estimate(
        self,
        references: Sequence[str],
        generated: Sequence[str],
        true_labels: Labels,
        generated_labels: Labels,
        weights: Floats,
    ) -> dict[str, Floats]:
        # Started first and asked last, so that it loads while the rest is computed.
        if self._wants_meteor and self._meteor is None:
            self._meteor = Meteor()
        orders = derangements(len(references), self._seed)
        estimates = {
            **language.bleu(references, generated, weights),
            "rouge_l": language.rouge_l(references, generated, weights),
            **clinical_scores(true_labels, generated_labels, weights),
            **observation_scores(true_labels, generated_labels, weights),
        }
        if orders:
            estimates["f1_macro_shuffled"] = shuffled_f1_macro(
                true_labels, generated_labels, weights, orders
            )
        # CIDEr gives no weight to what every reference holds, so it needs references that differ.
        if len(set(references)) > 1:
            estimates["cider"] = language.cider(references, generated, weights)
            estimates["cider_shuffled"] = language.shuffled_cider(
                references, generated, weights, orders
            )
        if self._meteor is not None:
            estimates["meteor"] = self._meteor.estimate(references, generated, weights)
        return estimates
