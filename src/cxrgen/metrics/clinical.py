"""Precision, recall and F1 of the observations. Labels are [studies, observations]."""

from collections.abc import Hashable, Mapping, Sequence

import numpy as np

from cxrgen.labels.observations import OBSERVATIONS
from cxrgen.metrics.metric import Labels, Metric, Reports, Score
from cxrgen.metrics.resampling import Floats, ratio, weighted_mean

RATIOS = {"precision": "precision", "recall": "recall", "f1": "F1"}
# Many papers report only these observations, which are those of the CheXpert competition.
FIVE = ("Cardiomegaly", "Edema", "Consolidation", "Atelectasis", "Pleural Effusion")
_FIVE_NOTE = f"The five observations are {', '.join(FIVE)}."

_WEIGHTED_NOTE = "Weighted F1 is the mean of the observations' F1, weighted by their support."
_HEDGES = ("positive", "negative")  # What an uncertain observation can count as.

_Sides = tuple[Reports, Reports]


class Clinical(Metric[_Sides]):
    """Averages of the ratios, and each observation's, named like `f1 Edema` and NaN for 0 / 0."""

    needs_reference_text = False
    scores = (
        *(
            Score(f"{name}_{mean}", f"{mean} {shown}", compared=(name, mean) == ("f1", "macro"))
            for mean in ("macro", "micro", "example")
            for name, shown in RATIOS.items()
        ),
        Score("f1_weighted", "weighted F1", compared=False, note=_WEIGHTED_NOTE),
        *(
            Score(f"f1_{mean}_hedges_{value}", f"{mean} F1, hedges {value}", compared=False)
            for mean in ("macro", "micro")
            for value in _HEDGES
        ),
        Score("f1_macro_5", "macro F1 of five", compared=False, note=_FIVE_NOTE),
        Score("f1_micro_5", "micro F1 of five", compared=False, note=_FIVE_NOTE),
        Score("f1_macro_shuffled", "macro F1, shuffled", compared=False),
        Score("observations_present", "observations present", compared=False, count=True),
    )

    def statistics(self, references: Reports, reports: Reports) -> _Sides | None:
        return (references, reports) if references.labelled.any() else None

    def reduce(self, statistics: _Sides, weights: Floats) -> Mapping[str, Floats]:
        references, reports = statistics
        true, generated = (side.labels[:, references.labelled] for side in statistics)
        names = np.array(OBSERVATIONS)[references.labelled]
        found = clinical_scores(true, generated, weights)
        found["observations_present"] = true.any(axis=0).sum(keepdims=True, dtype=np.float64)
        totals = _totals(weights, true, generated)
        if (five := np.isin(names, FIVE)).any():
            found |= {f"{name}_5": values for name, values in _mean_f1(totals[..., five]).items()}
        for value, sides in _by_hedges(statistics).items():
            counted = _totals(weights, *(labels[:, references.labelled] for labels in sides))
            found |= {f"{name}_hedges_{value}": f1 for name, f1 in _mean_f1(counted).items()}
        if reports.shuffles:
            moved = [_ratios(_totals(weights, true, generated[o]))["f1"] for o in reports.shuffles]
            found["f1_macro_shuffled"] = np.mean(moved, axis=(0, 2))
        for name, values in _ratios(totals, np.nan).items():
            found |= {f"{name} {label}": values[:, column] for column, label in enumerate(names)}
        return found

    def per_study(self, statistics: _Sides) -> Mapping[str, Floats]:
        counts = _counts(*(side.labels[:, side.labelled] for side in statistics))
        return {f"{name}_example": values for name, values in _ratios(counts.sum(axis=-1)).items()}

    def study_contributions(self, statistics: _Sides) -> Mapping[str, Floats]:
        """Whether each label is a hit, among those that the ratio's divisor counts."""
        true, generated = (side.labels & side.labelled for side in statistics)
        counted = {"precision": generated, "recall": true, "f1": true | generated}
        found = {}
        for name, labels in counted.items():
            hits = np.where(labels, true & generated, np.nan)
            for mean in ("macro", "micro"):
                found[f"{name}_{mean}"] = hits
                found[f"{name}_{mean}_5"] = hits[:, np.isin(OBSERVATIONS, FIVE)]
            found |= {f"{name} {of}": hits[:, column] for column, of in enumerate(OBSERVATIONS)}
        for value, sides in _by_hedges(statistics).items():
            true, generated = (labels & statistics[0].labelled for labels in sides)
            hits = np.where(true | generated, true & generated, np.nan)
            found |= {f"f1_{mean}_hedges_{value}": hits for mean in ("macro", "micro")}
        return found | {"f1_weighted": found["f1_macro"]}

    def report_readings(self, side: Reports) -> Sequence[Hashable]:
        return [labels.tobytes() for labels in side.labels[:, side.labelled]]


def _by_hedges(sides: _Sides) -> dict[str, list[Labels]]:
    """Both sides' labels with hedges as positive, and as negative, if the hedges are known."""
    known = [(side.labels, side.hedged) for side in sides if side.hedged is not None]
    if len(known) < len(sides):
        return {}
    return {
        "positive": [labels | hedged for labels, hedged in known],
        "negative": [labels & ~hedged for labels, hedged in known],
    }


def clinical_scores(true: Labels, generated: Labels, weights: Floats) -> dict[str, Floats]:
    """Macro, micro and per-example scores. A ratio of 0 to 0 counts as 0 (Hou et al., Table 4)."""
    counts, totals = _counts(true, generated), _totals(weights, true, generated)
    macro, micro, example = map(_ratios, (totals, totals.sum(axis=-1), counts.sum(axis=-1)))
    return {
        **{f"{name}_macro": values.mean(axis=-1) for name, values in macro.items()},
        **{f"{name}_micro": values for name, values in micro.items()},
        **{f"{name}_example": weighted_mean(weights, values) for name, values in example.items()},
        "f1_weighted": ratio((macro["f1"] * totals[1]).sum(axis=-1), totals[1].sum(axis=-1), 0.0),
    }


def _mean_f1(totals: Floats) -> dict[str, Floats]:
    macro, micro = _ratios(totals)["f1"].mean(axis=-1), _ratios(totals.sum(axis=-1))["f1"]
    return {"f1_macro": macro, "f1_micro": micro}


def _totals(weights: Floats, true: Labels, generated: Labels) -> Floats:
    """`_counts` summed for each row of `weights`. One product reads that large matrix only once."""
    summed = weights @ np.hstack([true & generated, true, generated], dtype=np.float64)
    return np.array(np.hsplit(summed, 3))


def _counts(true: Labels, generated: Labels) -> Floats:
    """Hits, support and predictions: [3, studies, observations]."""
    return np.array([true & generated, true, generated], dtype=np.float64)


def _ratios(counts: Floats, undefined: float = 0.0) -> dict[str, Floats]:
    hits, support, predicted = counts
    divisors = {"precision": predicted, "recall": support, "f1": (support + predicted) / 2}
    return {name: ratio(hits, divisor, undefined) for name, divisor in divisors.items()}
