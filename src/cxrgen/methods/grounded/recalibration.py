"""A fitted model's probabilities, moved to another hospital's rates. No film changes its rank."""

from collections.abc import Sequence

import pandas as pd
import torch
from sklearn.model_selection import GroupKFold
from torch import Tensor
from torch.nn import functional

from cxrgen.labels.observations import OBSERVATIONS
from cxrgen.methods.grounded.calibration import f1_thresholds
from cxrgen.methods.grounded.heads import Head
from cxrgen.methods.grounded.model import Grounded, Seen
from cxrgen.methods.grounded.targets import Targets

LEAST_PATIENTS = 50
_FOLDS = 5
# The priors' standard deviations: of the shared log-slope, of each column's own, and of its shift.
_SPREADS = (1, 0.3, 2)
_CERTAIN = 12  # Stands for the infinite log-odds of what the training split never or always had.


def recalibrate(
    model: Grounded, seen: Sequence[Seen], targets: Targets, patients: "pd.Series[str]"
) -> pd.DataFrame:
    """Change each head that read the films of enough patients, and give its calibration."""
    findings = targets.of_findings(list(model.description.findings))
    true, tables = torch.cat([targets.observations, findings], dim=1), []
    for films, head in (("both", model.both_films), ("frontal", model.one_film)):
        rows = [row for row, study in enumerate(seen) if study.head is head]
        if patients.iloc[rows].nunique() >= LEAST_PATIENTS:
            before = torch.stack([torch.cat(seen[row].probabilities[:2]) for row in rows])
            log_odds = torch.stack([seen[row].probabilities.log_odds for row in rows])
            after = _recalibrate_head(
                head, log_odds[:, : true.shape[1]], true[rows], patients.iloc[rows]
            )
            tables.append(_calibration(true[rows], before, after).assign(films=films))
    return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame()


def _recalibrate_head(
    head: Head, log_odds: Tensor, true: Tensor, patients: "pd.Series[str]"
) -> Tensor:
    """Gives each study's probabilities from a recalibration on the other patients."""
    ceilings = torch.cat([torch.ones(len(OBSERVATIONS)), head.ceilings])
    columns, held_out = slice(len(ceilings)), torch.zeros_like(log_odds)
    log_odds = log_odds.nan_to_num(neginf=-_CERTAIN, posinf=_CERTAIN)
    for fitted, left_out in GroupKFold(_FOLDS).split(patients, groups=patients):
        slopes, shifts = _fit(log_odds[fitted], ceilings, true[fitted])
        held_out[left_out] = ceilings * (slopes * log_odds[left_out] + shifts).sigmoid()

    slopes, shifts = _fit(log_odds, ceilings, true)
    intercepts = head.intercepts[columns].nan_to_num(neginf=-_CERTAIN, posinf=_CERTAIN)
    head.scales[columns] *= slopes
    head.intercepts[columns] = slopes * intercepts + shifts
    # The old thresholds would name a finding for everyone, where it is commoner than they are.
    after, known = ceilings * (slopes * log_odds + shifts).sigmoid(), ~true.isnan()
    for column in known.any(dim=0).nonzero()[:, 0]:
        labelled = (values[known[:, column], column, None] for values in (after, true))
        head.thresholds[column] = f1_thresholds(*labelled)[0]
    return held_out


def _fit(log_odds: Tensor, ceilings: Tensor, true: Tensor) -> tuple[Tensor, Tensor]:
    """Platt's slopes and shifts, with priors. A column without labels gets 1 and 0."""
    known, centres = ~true.isnan(), log_odds.mean(dim=0)
    shared = torch.zeros((), requires_grad=True)
    by_column = torch.zeros(2, len(ceilings), requires_grad=True)
    optimiser = torch.optim.LBFGS([shared, by_column], max_iter=100, line_search_fn="strong_wolfe")

    def values() -> tuple[Tensor, Tensor]:
        slopes = (shared * known.any(dim=0) + by_column[0]).exp()
        return slopes, by_column[1] + (1 - slopes) * centres

    def loss() -> Tensor:
        optimiser.zero_grad()
        slopes, shifts = values()
        probabilities = ceilings * (slopes * log_odds + shifts).sigmoid()
        total = functional.binary_cross_entropy(
            probabilities, true.nan_to_num(), known.float(), reduction="sum"
        )
        for parameters, spread in zip((shared, *by_column), _SPREADS, strict=True):
            total = total + (parameters / spread).square().sum() / 2
        torch.autograd.backward(total)
        return total

    optimiser.step(loss)
    with torch.no_grad():
        return values()


def _calibration(true: Tensor, before: Tensor, after: Tensor) -> pd.DataFrame:
    """A row for each observation that has labels."""
    known = ~true.isnan()
    columns = {"studies": known.sum(dim=0), "share": true.nanmean(dim=0)}
    columns |= {
        "mean_before": before.where(known, torch.nan).nanmean(dim=0),
        "mean_after": after.where(known, torch.nan).nanmean(dim=0),
        "brier_before": (before - true).square().nanmean(dim=0),
        "brier_after": (after - true).square().nanmean(dim=0),
    }
    rows = {name: values[: len(OBSERVATIONS)].numpy() for name, values in columns.items()}
    return pd.DataFrame({"observation": OBSERVATIONS, **rows}).query("studies > 0")
