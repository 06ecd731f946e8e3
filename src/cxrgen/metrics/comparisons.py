"""Which runs only copy another, the paired tests between the rest, and their correction."""

import math
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from statistics import fmean
from typing import Any

import numpy as np
import pandas as pd

from cxrgen.metrics.measurement import REFERENCES, Measurement, paired_tests
from cxrgen.metrics.metric import REFERENCE_SUFFIX, SHUFFLED_SUFFIX, YARDSTICKS, Score
from cxrgen.metrics.resampling import DIGITS
from cxrgen.metrics.schemas import COMPARISONS, SHUFFLED
from cxrgen.metrics.settings import PRIMARY
from cxrgen.metrics.significance import SIGNIFICANCE, holm

_ROUNDING = 1e-4  # The probabilities of two equal fits differ by no more than this.


def originals_of(
    systems: Sequence[str], reports: Sequence[pd.DataFrame], unfitted: Collection[str]
) -> list[int]:
    """For each run, the index of the run that it copies, or else its own index.

    Trained seeds are copies only if they all agree. Where some differ, each is a fair draw.
    """
    originals = list(range(len(systems)))
    for system in set(systems):
        runs = [run for run, name in enumerate(systems) if name == system]
        firsts = [next(a for a in runs if _agree(reports[a], reports[b])) for b in runs]
        if system in unfitted or len(set(firsts)) == 1:
            for run, first in zip(runs, firsts, strict=True):
                originals[run] = first
    return originals


def _agree(a: pd.DataFrame, b: pd.DataFrame) -> bool:
    if a is b or list(a["generated"]) != list(b["generated"]):
        return a is b
    ours, theirs = (
        np.concatenate([[], *table.get("probabilities", pd.Series()).dropna()]).astype(float)
        for table in (a, b)
    )
    return ours.shape == theirs.shape and np.allclose(ours, theirs, 0, _ROUNDING, equal_nan=True)


def compare_systems(
    measured: Mapping[str, Mapping[int, Measurement]],
    baselines: Mapping[str, Sequence[str]],
    folds_of: Mapping[str, int],
) -> Iterator[pd.DataFrame]:
    """Each pair's tests seed by seed, and then over all runs if either side has several."""
    for system, seeds in measured.items():
        rivals = {
            SHUFFLED: (seeds, SHUFFLED_SUFFIX),
            **{name: (measured[name], "") for name in baselines.get(system, [])},
            REFERENCES: (seeds, REFERENCE_SUFFIX),
        }
        for against, (rival_seeds, suffix) in rivals.items():
            named: dict[str, Any] = {"system": system, "against": against}
            ours, theirs = list(seeds.values()), list(rival_seeds.values())
            most = max(seeds, rival_seeds, key=len)
            # A single run meets each of the other's. Other unequal numbers of seeds do not pair.
            if {len(ours), len(theirs)} <= {1, len(most)}:
                for place, seed in enumerate(most):
                    a, b = ours[place % len(ours)], theirs[place % len(theirs)]
                    yield paired_tests([a], [b], suffix).assign(**named, seed=seed)
            folds = folds_of.get(system) or folds_of.get(against, 0)
            if len(most) > 1 or folds:
                yield paired_tests(ours, theirs, suffix, folds).assign(**named, seed=np.nan)


def real_leads(
    measured: Mapping[str, Mapping[int, Measurement]],
    described: Mapping[str, Score],
    folds_of: Mapping[str, int],
) -> Iterator[dict[str, str]]:
    """For each score, the system that is ahead of every other in a paired test, if one is.

    The claim needs all of its tests to pass, so it needs no correction for their number.
    """
    runs = {system: list(seeds.values()) for system, seeds in measured.items()}

    def beats(system: str, rival: str, score: Score) -> bool:
        folds = folds_of.get(system) or folds_of.get(rival, 0)
        tests = paired_tests(runs[system], runs[rival], "", folds, only=[score.name])
        gain = (tests["difference"] * score.sign).round(DIGITS)
        return bool(((tests["p_value"] < SIGNIFICANCE) & (gain > 0)).any())

    for score in described.values():
        if not score.count and not score.name.endswith(YARDSTICKS):
            first, *others = ranked(measured, score) or [""]
            if others and all(beats(first, other, score) for other in others):
                yield {"metric": score.name, "system": first}


def ranked(measured: Mapping[str, Mapping[int, Measurement]], score: Score) -> list[str]:
    """The systems that have this score, the best mean over seeds first."""
    means = {
        system: fmean(run.estimates.get(score.name, [math.nan])[0] for run in seeds.values())
        for system, seeds in measured.items()
    }
    known = [system for system, mean in means.items() if not math.isnan(mean)]
    return sorted(known, key=lambda system: -score.sign * means[system])


def primary_scores(
    asked: Sequence[str], described: Mapping[str, Score], measured: Collection[str]
) -> list[str]:
    """Those `asked` for that were measured or, if none was, the first few others."""
    known = [described[name] for name in described if name in measured]
    testable = [s.name for s in known if not s.count and not s.name.endswith(YARDSTICKS)]
    others = [s.name for s in compared_scores(described) if s.name in measured] or testable
    return [name for name in dict.fromkeys(asked) if name in measured] or others[: len(PRIMARY)]


def compared_scores(described: Mapping[str, Score], of_probabilities: bool = False) -> list[Score]:
    """The scores tested in the table of comparisons, or else in the table of probabilities."""
    compared = (s for s in described.values() if s.compared and not s.name.endswith(YARDSTICKS))
    return [score for score in compared if (score.table == "probabilities") == of_probabilities]


def is_final(tests: pd.DataFrame) -> "pd.Series[bool]":
    """Which tests have the last word on their pair: those over all runs, where it has several."""
    over_runs = tests["seed"].isna()
    return over_runs | ~over_runs.groupby([tests["system"], tests["against"]]).transform("any")


def family(against: "pd.Series[str]", floors: Collection[str]) -> "pd.Series[str]":
    """The question that each test answers. Holm's correction covers each question's tests apart."""
    kinds = dict.fromkeys(floors, "the best floor") | {SHUFFLED: "shuffled reports"}
    return against.map(lambda rival: kinds.get(rival, "another system"))


def claimed_tests(
    measured: Mapping[str, Mapping[int, Measurement]],
    rivals: Mapping[str, Sequence[str]],
    floors: Collection[str],
    primary: Iterable[Score],
) -> Iterator[tuple[str, str, str]]:
    """On each primary score: each system against its rivals, the best floor and its shuffles."""
    for score in primary:
        best_floor = [name for name in ranked(measured, score) if name in floors][:1]
        for system in measured:
            named = [rival for rival in rivals.get(system, ()) if rival not in floors]
            for rival in named if system in floors else (*named, *best_floor, SHUFFLED):
                yield system, rival, score.name


def corrected(
    tests: pd.DataFrame,
    described: Mapping[str, Score],
    claims: Collection[tuple[str, str, str]],
    floors: Collection[str],
) -> pd.DataFrame:
    """Add Holm's p-values to `claims`, each a system, its rival and a score, family by family.

    The tests of probabilities have a table of their own, and are one more family.
    """
    tests, final = tests.assign(p_holm=np.nan), is_final(tests)
    named = zip(tests["system"], tests["against"], tests["metric"], strict=True)
    is_claim = final & pd.Series([test in claims for test in named], tests.index, bool)
    probabilities = [score.name for score in compared_scores(described, of_probabilities=True)]
    families = family(tests["against"], floors).where(is_claim)
    families[final & ~is_claim & tests["metric"].isin(probabilities)] = "probabilities"
    for _, members in tests.groupby(families):
        p_values = holm(members["p_value"].to_numpy(), members["p_tail"].to_numpy())
        tests.loc[members.index, "p_holm"] = p_values
    return tests[list(COMPARISONS.columns)]
