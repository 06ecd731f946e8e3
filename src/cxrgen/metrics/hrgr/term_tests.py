"""Paired tests on abnormality terms, for the table of claims."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from cxrgen.metrics.hrgr.abnormalities import AbnormalityTerms, abnormality_scores
from cxrgen.metrics.resampling import Floats, patient_weights
from cxrgen.metrics.significance import PairedTest, over_patients, over_runs


class TermTests:
    """Paired tests on the ABNORMALITY_SCORES, from each system's and seed's table of reports."""

    def __init__(
        self,
        terms: AbnormalityTerms,
        reports: Mapping[tuple[str, int], pd.DataFrame],
        resamples: int,
    ) -> None:
        self._terms, self._reports = terms, reports
        # An imported system knows no folds, so they come from a run that does.
        self._studies = max(reports.values(), key=lambda table: table["fold"].nunique())
        self._true = terms.stated(list(self._studies["reference"]))
        drawn = patient_weights(self._studies["patient_id"], resamples)
        folds = pd.factorize(self._studies["fold"], use_na_sentinel=False)[0]
        left_out = [folds != fold for fold in np.unique(folds)] if folds.any() else []
        self._weights, self._drawn = np.vstack([drawn, *left_out]), len(drawn)

    def between(self, system: str, rival: str, score: str) -> PairedTest:
        """Over all runs, if there are several."""
        differences = np.round(self._by_seed(system, score) - self._by_seed(rival, score), 12)
        drawn, left_out = np.split(differences + 0.0, [self._drawn], axis=1)
        if len(drawn) > 1 or left_out.size:
            return over_runs(drawn, left_out)
        return over_patients(drawn[0])

    def _by_seed(self, system: str, score: str) -> Floats:
        """[seeds, rows of weights]."""
        rows = []
        for table in (table for (name, _), table in self._reports.items() if name == system):
            texts = table.set_index("study_id")["generated"].loc[self._studies["study_id"]]
            found = abnormality_scores(self._true, self._terms.stated(list(texts)), self._weights)
            rows.append(found[score.removeprefix("abnormality_")])
        return np.array(rows)
