"""What training measures on the validation split. An edit of `metrics` cannot change it."""

import math
from collections.abc import Sequence
from statistics import fmean

import numpy as np
from numpy.typing import ArrayLike

from cxrgen.models.folded_cell import fixed_weights
from cxrgen.models.system import Generator
from cxrgen.text.cider import Cider
from cxrgen.text.tokens import r2gen_tokens
from cxrgen.training.loop import Measures
from cxrgen.training.studies import StudyTensors


def auc(labels: ArrayLike, scores: ArrayLike) -> float:
    from sklearn.metrics import roc_auc_score  # Late: it takes a second, and few stages need it.

    return float(roc_auc_score(labels, scores)) if len(np.unique(labels)) == 2 else math.nan


@fixed_weights()
def write_reports(generator: Generator, studies: StudyTensors) -> list[str]:
    return [
        report.text
        for rows in studies.in_order()
        for report in generator.write(
            studies.images(rows), studies.concepts[rows], studies.indications(rows)
        )
    ]


def report_measures(reports: Sequence[str], references: Sequence[str]) -> Measures:
    """The CIDEr that early stopping watches. It is on `r2gen` tokens, which need no Java."""
    wanted = list(map(r2gen_tokens, references))
    scores = map(Cider(wanted).score, map(r2gen_tokens, reports), wanted)
    return {"cider": fmean(scores), "distinct": len(set(reports))}
