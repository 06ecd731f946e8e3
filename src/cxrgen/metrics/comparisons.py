"""Which runs only copy another, the paired tests between the rest, and their correction."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from cxrgen.metrics.measurement import REFERENCES, Measurement, paired_tests
from cxrgen.metrics.metric import REFERENCE_SUFFIX, SHUFFLED_SUFFIX, YARDSTICKS, Score
from cxrgen.metrics.schemas import COMPARISONS, SHUFFLED
from cxrgen.metrics.significance import holm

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


def compared_scores(described: Mapping[str, Score], of_probabilities: bool = False) -> list[Score]:
    """The scores tested in the table of comparisons, or else in the table of probabilities."""
    compared = (s for s in described.values() if s.compared and not s.name.endswith(YARDSTICKS))
    return [score for score in compared if (score.table == "probabilities") == of_probabilities]


def is_final(tests: pd.DataFrame) -> "pd.Series[bool]":
    """Which tests have the last word on their pair: those over all runs, where it has several."""
    over_runs = tests["seed"].isna()
    return over_runs | ~over_runs.groupby([tests["system"], tests["against"]]).transform("any")


def corrected(tests: pd.DataFrame, described: Mapping[str, Score]) -> pd.DataFrame:
    """Add Holm's p-values. Each table is corrected for the final tests that it shows."""
    tests = tests.assign(p_holm=np.nan)
    for of_probabilities in (False, True):
        shown = [score.name for score in compared_scores(described, of_probabilities)]
        claims = tests[is_final(tests) & tests["metric"].isin(shown)]
        p_values = holm(claims["p_value"].to_numpy(), claims["p_tail"].to_numpy())
        tests.loc[claims.index, "p_holm"] = p_values
    return tests[list(COMPARISONS.columns)]
