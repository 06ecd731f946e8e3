"""The MLC branch's AUC, and the tables that vary the backbones (Hou's Table 5) and lambda."""

from collections.abc import Mapping, Sequence
from itertools import product

import numpy as np
import pandas as pd

from cxrgen.cohorts.schemas import CONCEPTS
from cxrgen.labels.observations import OBSERVATIONS
from cxrgen.metrics.probabilities import auc_estimates, rarer_ranks, widened_mean_auc
from cxrgen.metrics.resampling import FEWEST_PATIENTS, patient_numbers, patient_weights
from cxrgen.results.rule_job import RuleJob, Tables
from cxrgen.results.scores import SCORES_NOTE, Scores
from cxrgen.results.table import Cell, Estimate, Row, Table, with_means

MEAN = "mean"
METRICS = ("cider", "f1_macro", "cider_shuffled", "f1_macro_shuffled", "distinct")


def tabulate_mlc(job: RuleJob) -> Tables:
    studies, concepts = job.studies(), job.read_all(CONCEPTS, "concepts", job.params["seeds"])
    folds = {"folds": count} if (count := studies["fold"].nunique()) > 1 else {}
    heading = job.heading(labeler=job.params["labeler"], **folds)
    return {"mlc": mlc_table(studies, concepts, job.params["resamples"])}, heading


def tabulate_backbones(job: RuleJob) -> Tables:
    (scores, heading), studies, backbones = Scores.of(job), job.studies(), job.params["backbones"]
    concepts = job.read_all(CONCEPTS, "concepts", product(backbones, job.params["seeds"]))
    areas = {
        run: mlc_areas(studies, frame, job.params["resamples"])[MEAN]
        for run, frame in concepts.items()
    }
    return {"backbones": backbone_table(scores, backbones, areas)}, heading


def tabulate_sweep(job: RuleJob) -> Tables:
    (scores, heading), weights = Scores.of(job), job.params["weights"]
    rows: list[Row] = [
        {"lambda": f"{weights[system]:g}" if system in weights else None, **row}
        for (system, _), row in zip(scores.runs, scores.rows(METRICS), strict=True)
    ]
    rows = with_means(rows, ("lambda", "system"))
    notes = ["Lambda weighs fluency, and 1 - lambda accuracy.", SCORES_NOTE]
    in_paper = "behind Figure 8 of Hou et al."
    table = Table("The lambda sweep", rows, notes, scores.highlights(rows), in_paper)
    return {"sweep": table}, heading


def mlc_areas(studies: pd.DataFrame, concepts: pd.DataFrame, resamples: int) -> dict[str, Estimate]:
    """Each observation's AUC, and their MEAN."""
    rows = studies[["study_id"]].merge(concepts)["probabilities"]
    # The MeSH terms follow, and each fold has its own number of them.
    probabilities = np.array([row[: len(OBSERVATIONS)] for row in rows])
    patients = patient_numbers(studies["patient_id"])
    weights = patient_weights(patients, resamples)
    labels = [studies[name].to_numpy() for name in OBSERVATIONS]
    areas, counted = pd.DataFrame(), pd.DataFrame()
    for name, true, scores in zip(OBSERVATIONS, labels, probabilities.T, strict=True):
        areas[name] = auc_estimates(true, scores, weights)
        counted[name] = ~np.isnan(rarer_ranks(true, scores))
    areas[MEAN] = widened_mean_auc(areas.mean(axis=1).to_numpy(), labels, weights)
    counted[MEAN] = counted.any(axis=1)
    return {
        name: Estimate.of(areas[name].to_numpy(), patients[counted[name].to_numpy()])
        for name in (*OBSERVATIONS, MEAN)
    }


def mlc_table(studies: pd.DataFrame, concepts: Mapping[int, pd.DataFrame], resamples: int) -> Table:
    """`concepts` holds the MLC's probabilities, by seed."""
    areas = {seed: mlc_areas(studies, frame, resamples) for seed, frame in concepts.items()}
    rows: list[Row] = [
        {
            "observation": name,
            "seed": seed,
            "positives": None if name == MEAN else int(studies[name].sum()),
            "AUC": areas[seed][name],
        }
        for name in (*OBSERVATIONS, MEAN)
        for seed in areas
    ]
    note = (
        "Brackets hold 95% bootstrap intervals over patients. An observation with no positive or "
        "no negative study has no AUC, and is not in the mean. One with fewer than "
        f"{FEWEST_PATIENTS} patients of either kind has no interval."
    )
    return Table("AUC of the MLC branch", with_means(rows, ("observation", "positives")), [note])


def backbone_table(
    scores: Scores,
    backbones: Mapping[str, Sequence[str]],
    areas: Mapping[tuple[str, int], Estimate],
) -> Table:
    """`backbones` names each system's two, the MLC's first. `areas` are by system and seed."""
    rows: list[Row] = []
    for run, row in zip(scores.runs, scores.rows(METRICS), strict=True):
        choice: dict[str, Cell] = {}
        if run[0] in backbones:
            mlc, cnn = backbones[run[0]]
            choice = {"system": f"MLC {mlc}, CNN {cnn}", "seed": run[1], "MLC AUC": areas[run]}
        rows.append({**choice, **row, **choice})
    note = "Each is trained as no-arl is, without discriminators."
    highlights = scores.highlights(with_means(scores.rows(METRICS)))
    notes = [note, SCORES_NOTE]
    return Table("Backbones", with_means(rows), notes, highlights, "Table 5 of Hou et al.")
