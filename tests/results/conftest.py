import math
from itertools import product

import pandas as pd
import pytest

from cxrgen.labels.observations import OBSERVATIONS
from cxrgen.metrics.registry import DEFAULT_SCORES
from cxrgen.metrics.schemas import COMPARISONS, OBSERVATION_SCORES, SCORES, SCORING, SHUFFLED
from cxrgen.metrics.settings import PRIMARY
from cxrgen.results.rule_job import RuleJob
from cxrgen.results.scores import Scores

METRICS = [name for name, score in DEFAULT_SCORES.items() if score.table != "probabilities"]
RATIO_COLUMNS = [name for name in OBSERVATION_SCORES.columns if name.startswith(("prec", "r", "f"))]


@pytest.fixture(scope="session")
def made_up(tmp_path_factory):
    """Stored scores by which each system is good, but for what is given.

    `values` are by system, seed and metric, and lie 0.5 from each end of their interval. `tests`
    give a difference, a p-value and perhaps Holm's, by system, seed, rival and metric.
    `observations` are by name.
    """

    def build(systems=("ours",), floors=(), seeds=(0,), values=(), tests=(), observations=()):
        tmp_path = tmp_path_factory.mktemp("scores")
        values, tests, observations = dict(values), dict(tests), dict(observations)
        runs = list(product([*systems, *floors], seeds))
        scores = [
            (*run, metric, value, value - 0.5, value + 0.5)
            for run, metric in product(runs, METRICS)
            for value in [values.get((*run, metric), 80 if metric == "distinct" else 0.6)]
        ]
        pairs = product(systems, seeds, [SHUFFLED, *floors], [*PRIMARY, "finding_f1"])
        comparisons = [
            (*pair, difference, difference - 0.5, difference + 0.5, p, *(holm or [math.nan]))
            for pair, (difference, p, *holm) in (dict.fromkeys(pairs, (0.1, 0.01)) | tests).items()
        ]
        absent = {"support": 0, "predicted": 0, "proportion": 0.0}
        absent |= dict.fromkeys(RATIO_COLUMNS, math.nan)
        by_observation = [
            {"system": system, "seed": seed, "observation": name, **absent}
            | observations.get(name, {})
            for (system, seed), name in product(runs, OBSERVATIONS)
        ]
        stored = {
            "scores": (SCORES, scores),
            "comparisons": (COMPARISONS, comparisons),
            "observation_scores": (OBSERVATION_SCORES, by_observation),
            "scoring": (SCORING, [("coco", "builtin", 100)]),
        }
        for name, (artifact, rows) in stored.items():
            left_out = set(artifact.optional) - {"p_holm"}
            columns = [column for column in artifact.columns if column not in left_out]
            artifact.write(pd.DataFrame(rows, columns=columns), tmp_path / name)
        return Scores({name: tmp_path / name for name in stored}, systems, floors)

    return build


@pytest.fixture
def rule_job(tmp_path):
    """What a rule would give its function: these files and params, and the files of `scores`."""

    def build(scores=None, files=(), **params):
        files = dict(files)
        params["heading"] = {"cohort": "mine", "reader": "manifest", "departures": []}
        if scores:
            names = ("scores", "comparisons", "observation_scores", "scoring")
            files |= {name: tmp_path / name for name in names}
            scores.evaluation.write(files)
            systems = [name for name in scores.systems if name not in scores.floors]
            params |= {"systems": systems, "floors": scores.floors, "split": "test"}
        return RuleJob(files, params)

    return build
