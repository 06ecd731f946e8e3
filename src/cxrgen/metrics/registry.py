"""Every metric by name. A new one is a class and a line here.

A line under `scores` in resources/page/explanations.yaml explains a score on the page.
"""

from collections.abc import Iterable, Mapping
from typing import Any

from pydantic import BaseModel, ValidationError

from cxrgen.errors import CxrgenError
from cxrgen.metrics.clinical import Clinical
from cxrgen.metrics.consistency import Contradictions, InventedComparisons, Repeats
from cxrgen.metrics.findings import Findings
from cxrgen.metrics.language.meteor import Meteor
from cxrgen.metrics.language.overlap import Bleu, CiderD, Distinct, RexrankBleu, RougeL
from cxrgen.metrics.metric import YARDSTICKS, Metric, Score
from cxrgen.metrics.model_based import radeval
from cxrgen.metrics.model_based.bertscore import BertScore
from cxrgen.metrics.probabilities import Probabilities
from cxrgen.plugins.part import Part

MetricClass = type[Metric[Any]]

# In the order of the tables' columns. Planning imports these classes, so one that needs torch
# imports it inside its methods.
DEFAULT_METRICS: dict[str, MetricClass] = {
    "bleu": Bleu,
    "meteor": Meteor,
    "rouge_l": RougeL,
    "cider": CiderD,
    "findings": Findings,
    "clinical": Clinical,
    "contradictions": Contradictions,
    "repeats": Repeats,
    "invented_comparisons": InventedComparisons,
    "probabilities": Probabilities,
    "distinct": Distinct,
}
METRICS: dict[str, MetricClass] = {
    **DEFAULT_METRICS,
    # Below, those that are scored only if `scoring.metrics` names them.
    "rexrank_bleu": RexrankBleu,
    "bertscore": BertScore,
    "radgraph": radeval.RadGraph,
    "radgraph_radcliq": radeval.RadGraphOfRadCliq,
    "radcliq": radeval.RadCliq,
    "ratescore": radeval.RaTEScore,
    "green": radeval.Green,
}
DEFAULT_SCORES: dict[str, Score] = {
    score.name: score for metric in DEFAULT_METRICS.values() for score in metric.scores
}


def choose_metrics(
    chosen: Mapping[str, Mapping[str, Any]], plugged: Mapping[str, Part]
) -> dict[str, tuple[MetricClass, BaseModel]]:
    """The default metrics and the `chosen` ones, each with its checked settings.

    A metric can also be named by any of its scores.
    """
    given: dict[str, dict[str, Any]] = {name: {} for name in DEFAULT_METRICS}
    for name, settings in chosen.items():
        given.setdefault(metric_of(name, plugged, "scoring.metrics"), {}).update(settings)
    metrics, taken = {}, {"system", "seed", "study_id", "against", "warning", "source"}
    for name, settings in given.items():
        metric = METRICS.get(name) or _load(name, plugged[name])
        metric.check_environment()
        for score in metric.scores:
            if repeated := taken & {score.name, score.heading}:
                raise CxrgenError(
                    f"scoring.metrics: {name} calls a score '{min(repeated)}', which is taken. "
                    "Give it another name and heading."
                )
            taken |= {score.name, score.heading}
        try:
            metrics[name] = metric, metric.Settings.model_validate(settings, extra="forbid")
        except ValidationError as error:
            fault = error.errors()[0]
            place = ".".join(map(str, [name, *fault["loc"]]))
            message = fault["msg"].removeprefix("Value error, ")
            raise CxrgenError(f"scoring.metrics: {place}: {message}") from error
    return metrics


def check_score_names(names: Iterable[str], scores: Iterable[Score], setting: str) -> None:
    """Refuse a name that is not among those `scores` that can be tested."""
    known = [s.name for s in scores if not s.count and not s.name.endswith(YARDSTICKS)]
    for name in names:
        if name not in known:
            raise CxrgenError(f"{setting}: '{name}' is not one of {', '.join(known)}.")


def metric_of(name: str, plugged: Mapping[str, Part], setting: str) -> str:
    """The metric of that name, or the one that gives a score of that name."""
    if name in plugged or name in METRICS:
        return name
    for owner in (*METRICS, *plugged):  # A plug-in's file is run only if no built-in metric fits.
        metric = METRICS.get(owner) or _load(owner, plugged[owner])
        if any(score.name == name for score in metric.scores):
            return owner
    raise CxrgenError(f"{setting}: '{name}' is not one of {', '.join([*METRICS, *plugged])}.")


def _load(name: str, part: Part) -> MetricClass:
    try:
        metric: MetricClass = part.load()
    except Exception as error:
        raise CxrgenError(f"plugins: {part.file} failed as it was run: {error!r}") from error
    scores = getattr(metric, "scores", None)
    if (
        not issubclass(metric, Metric)
        or metric.__abstractmethods__
        or not isinstance(scores, list | tuple)
        or {type(score) for score in scores} != {Score}
    ):
        raise CxrgenError(
            f"plugins: {part.file}: the metric '{name}' must subclass Metric or MeanMetric, list "
            "its Score objects in `scores`, and define their abstract methods."
        )
    return metric
