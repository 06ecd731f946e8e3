"""Paired tests on abnormality terms, for the table of claims."""

from collections.abc import Collection, Mapping

import numpy as np
import pandas as pd

from cxrgen.metrics.hrgr.abnormalities import AbnormalityTerms, abnormality_scores
from cxrgen.metrics.metric import Labels
from cxrgen.metrics.resampling import Floats, patient_numbers, patient_weights
from cxrgen.metrics.significance import PairedTest, paired_test


class TermTests:
    """Paired tests on the ABNORMALITY_SCORES, from each system's and seed's table of reports."""

    def __init__(
        self,
        terms: AbnormalityTerms,
        reports: Mapping[tuple[str, int], pd.DataFrame],
        resamples: int,
        unfitted: Collection[str] = (),
    ) -> None:
        self._terms, self._reports, self._unfitted = terms, reports, set(unfitted)
        # An imported system knows no folds, so they come from a run that does.
        self._studies = max(reports.values(), key=lambda table: table["fold"].nunique())
        self._true = terms.stated(list(self._studies["reference"]))
        self._patients = patient_numbers(self._studies["patient_id"])
        drawn = patient_weights(self._patients, resamples)
        folds = pd.factorize(self._studies["fold"], use_na_sentinel=False)[0]
        left_out = [folds != fold for fold in np.unique(folds)] if folds.any() else []
        self._weights, self._folds = np.vstack([drawn, *left_out]), len(left_out)

    def between(self, system: str, rival: str, score: str) -> PairedTest:
        """Over all runs, if there are several."""
        ours, theirs = self._stated(system), self._stated(rival)
        differing = np.any([(a != b).any(axis=1) for a in ours for b in theirs], axis=0)
        folds = 0 if {system, rival} <= self._unfitted or not self._true.size else self._folds
        rows = len(self._weights) - self._folds + folds
        sides = self._by_seed(ours, score)[:, :rows], self._by_seed(theirs, score)[:, :rows]
        return paired_test(sides[0], sides[1], self._patients, self._patients[differing], folds)

    def _stated(self, system: str) -> list[Labels]:
        tables = (table for (name, _), table in self._reports.items() if name == system)
        by_study = (table.set_index("study_id")["generated"] for table in tables)
        return [self._terms.stated(list(t.loc[self._studies["study_id"]])) for t in by_study]

    def _by_seed(self, seeds: list[Labels], score: str) -> Floats:
        """[seeds, rows of weights]."""
        found = (abnormality_scores(self._true, stated, self._weights) for stated in seeds)
        return np.array([scores[score.removeprefix("abnormality_")] for scores in found])
