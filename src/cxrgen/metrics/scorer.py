"""From texts and labels to a measurement: the one entry point for scoring."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import ExitStack, closing
from functools import cache, lru_cache
from typing import Any, Self

import numpy as np
import pandas as pd

from cxrgen.errors import CxrgenError
from cxrgen.labels.labeler import Labeler, builtin_labeler
from cxrgen.labels.observations import OBSERVATIONS
from cxrgen.metrics.java import java_available
from cxrgen.metrics.language.coco_tokens import approximate_coco_lines, coco_lines
from cxrgen.metrics.language.ngrams import count_ngrams
from cxrgen.metrics.measurement import TEST_COLUMNS, Group, GroupName, Measurement, paired_tests
from cxrgen.metrics.metric import SHUFFLED_SUFFIX, Labels, Metric, Reports
from cxrgen.metrics.registry import choose_metrics
from cxrgen.metrics.resampling import (
    Floats,
    chance_of_order,
    derangements,
    fold_weights,
    patient_numbers,
    patient_weights,
)
from cxrgen.metrics.settings import Tokens
from cxrgen.plugins.part import Part
from cxrgen.text.markup import clean_report
from cxrgen.text.tokens import as_references, known_words, original_lines, r2gen_tokens

_TOKENIZERS: dict[str, Callable[[Sequence[str]], list[str]]] = {
    "coco": coco_lines,
    "coco-approximate": approximate_coco_lines,
    "r2gen": lambda texts: [" ".join(r2gen_tokens(text)) for text in texts],
    "r2gen-original": original_lines,
}


class Scorer:
    """A context manager that scores any number of systems, and starts each metric once.

    Without Java, METEOR is missing and `coco` tokens are approximated; `tokenizer_name` says so.
    `labeler` is only for finding contradictions, and has the built-in rules unless it is given.
    `metrics` gives the settings of each metric beyond the default ones, by name.
    `training` are the reports from which `r2gen-original` learns which words are rare.
    The metrics in `skip` are not run, and their scores are missing.
    """

    def __init__(
        self,
        tokens: Tokens,
        resamples: int = 1000,
        seed: int = 0,
        *,
        meteor: bool = True,
        labeler: Labeler | None = None,
        metrics: Mapping[str, Mapping[str, Any]] | None = None,
        plugins: Mapping[str, Part] | None = None,
        training: Sequence[str] = (),
        skip: Collection[str] = (),
    ) -> None:
        java = java_available()
        self.tokenizer_name: str = "coco-approximate" if tokens == "coco" and not java else tokens
        self._tokens: dict[str, str] = {}  # By text. Systems share their references.
        self._clean = cache(clean_report)
        self._weights = lru_cache(maxsize=1)(patient_weights)
        self._known = known_words(training) if tokens == "r2gen-original" and training else None
        self._resamples = resamples
        self._seed = seed
        self._labeler = labeler or builtin_labeler()
        self._chosen = choose_metrics(metrics or {}, plugins or {})
        self._skipped = {*skip} if meteor and java else {*skip, "meteor"}
        self._started: dict[str, Metric[Any]] = {}
        self._resources = ExitStack()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._started.clear()
        self._weights.cache_clear()
        self._resources.close()

    def tokenize(self, texts: Iterable[str]) -> list[str]:
        """Each text's tokens, joined by spaces. A call with new texts may have to start Java."""
        cleaned = list(map(self._clean, texts))
        new = [text for text in dict.fromkeys(cleaned) if text not in self._tokens]
        self._tokens.update(zip(new, _TOKENIZERS[self.tokenizer_name](new), strict=True))
        return [self._tokens[text] for text in cleaned]

    def measure(
        self,
        references: Sequence[str],
        generated: Sequence[str],
        true_labels: Labels,
        generated_labels: Labels,
        *,
        patients: Sequence[str | None] | None = None,
        folds: Sequence[int] | None = None,
        probabilities: Floats | None = None,
        labelled: Labels | None = None,
        hedged: tuple[Labels, Labels] | None = None,
        groups: Mapping[GroupName, Labels] | None = None,
    ) -> Measurement:
        """Score one system. Texts are as written; labels and probabilities are [reports, 14].

        `labelled` is False for each of the 14 observations of which the references say nothing.
        `hedged` says which observations are uncertain, in the references and in the reports.
        Each of `groups` says which studies are in it, and gets scores of its own.
        """
        studies = len(references)
        shape = (studies, len(OBSERVATIONS))
        if len(generated) != studies or not true_labels.shape == generated_labels.shape == shape:
            raise CxrgenError(
                f"Cannot score {len(generated)} reports against {studies} references with "
                f"labels of shapes {generated_labels.shape} and {true_labels.shape}. "
                f"Give one report per reference, and labels of shape {shape}."
            )
        if any(ids is not None and len(ids) != studies for ids in (patients, folds)):
            raise CxrgenError(f"Give a patient and a fold for each of the {studies} references.")
        if probabilities is not None and (
            probabilities.shape != shape or ((probabilities < 0) | (probabilities > 1)).any()
        ):
            raise CxrgenError(f"Probabilities must lie between 0 and 1, and have shape {shape}.")
        wanted, tokens = self.tokenize(references), self.tokenize(generated)
        references, generated = ([*map(self._clean, side)] for side in (references, generated))
        shared = (
            np.ones(len(OBSERVATIONS), bool) if labelled is None else labelled,
            derangements(studies, self._seed),
        )
        if self.tokenizer_name == "r2gen-original":
            wanted = as_references(wanted, self._known)
        true_hedges, written_hedges = hedged or (None, None)
        true = Reports(references, wanted, true_labels, *shared, hedged=true_hedges)
        written = Reports(
            generated, tokens, generated_labels, *shared, probabilities, written_hedges
        )

        numbers = patient_numbers([None] * studies if patients is None else patients)
        pairing = self.tokenizer_name, self._resamples, self._seed, true.tokens, numbers.tolist()
        measurement = Measurement(true, written, numbers, pairing)
        measurement.groups.update((key, Group(members)) for key, members in (groups or {}).items())
        drawn = self._weights(tuple(numbers.tolist()), self._resamples, self._seed)
        left_out = fold_weights([] if folds is None else folds)
        weights = np.vstack([drawn, left_out]) if len(left_out) else drawn
        self._run_metrics(measurement, weights, len(drawn))
        count_ngrams.cache_clear()  # The counts are large, and no other system has a use for them.
        return measurement

    def _run_metrics(self, result: Measurement, weights: Floats, first_fold: int) -> None:
        """Fill in `result`. From the row `first_fold` on, `weights` leave out one fold each."""
        references, reports = result.references, result.reports
        # All start before any is asked, so that slow ones load side by side.
        metrics = {
            name: self._start(name)
            for name, (metric, _) in self._chosen.items()
            if name not in self._skipped
            and (len(reports.texts) or name == "distinct")
            and (any(references.tokens) or not metric.needs_reference_text)
        }
        for name, metric in metrics.items():
            if (statistics := metric.statistics(references, reports)) is None:
                continue
            by_study = _checked(name, metric, metric.per_study(statistics), weights.shape[1:])
            reduced = _checked(name, metric, metric.reduce(statistics, weights), weights.shape[:1])
            for key, values in reduced.items():
                result.estimates[key], result.without_fold[key] = np.split(values, [first_fold])
            for group in result.groups.values():
                within = metric.reduce(statistics, weights[:first_fold] * group.members)
                group.estimates.update(_checked(name, metric, within, (first_fold,)))
            result.finding_outcomes.extend(metric.finding_outcomes(statistics))
            result.study_values.update(by_study)
            result.contributions.update({**by_study, **metric.study_contributions(statistics)})
            result.shares.update(by_study if metric.gives_shares else ())
            for score in metric.scores:
                if score.name.endswith(SHUFFLED_SUFFIX):
                    sides = map(metric.report_readings, (references, reports))
                    result.chance_of_order[score.name] = max(map(chance_of_order, sides))
        for name, (unstarted, _) in self._chosen.items():
            for score in metrics.get(name, unstarted).scores:
                if score.table != "probabilities" or reports.probabilities is not None:
                    result.described[score.name] = score

    def _start(self, name: str) -> Metric[Any]:
        if name not in self._started:
            metric, settings = self._chosen[name]
            started = closing(metric(settings, self._labeler))
            self._started[name] = self._resources.enter_context(started)
        return self._started[name]


def compare(a: Measurement, b: Measurement) -> pd.DataFrame:
    """Each score's difference, a - b, with a paired 95% interval and a two-sided p-value.

    Where lower is better, as for `contradictions`, a difference below zero favours `a`.
    """
    return paired_tests([a], [b])[TEST_COLUMNS]


def _checked(
    name: str, metric: Metric[Any], found: Mapping[str, Floats], shape: tuple[int, ...]
) -> dict[str, Floats]:
    """Refuse a wrong name or shape, which would show as a missing score or a wrong interval."""
    declared = {score.name: score for score in metric.scores}
    arrays = {key: np.array(values, np.float64, ndmin=1) for key, values in found.items()}
    for key, got in arrays.items():
        score = declared.get(key) or declared.get(key.partition(" ")[0])
        if not score and key.partition(" ")[2] not in OBSERVATIONS:
            raise CxrgenError(f"The metric {name} gave '{key}', which is not in its `scores`.")
        if got.shape != shape and not (score and score.count):
            raise CxrgenError(f"The metric {name} gave '{key}' the shape {got.shape}, not {shape}.")
    return arrays
