"""The tables of Li et al. 2018: automatic metrics, abnormalities with Hit, and templates."""

import math
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from cxrgen.metrics.hrgr import AbnormalityTerms, abnormality_scores, hit_rates
from cxrgen.metrics.resampling import Floats, patient_numbers, patient_weights
from cxrgen.metrics.schemas import RETRIEVED, SHEET_KEY
from cxrgen.results.patient_data import COMMON_FROM
from cxrgen.results.rule_job import RuleJob, Tables
from cxrgen.results.scores import METRIC_NAMES, SCORES_NOTE, Scores
from cxrgen.results.table import Estimate, Row, Table, best_values, published_rows, with_means
from cxrgen.text.sentences import join_words, split_words
from cxrgen.text.template_file import TEMPLATES

AUTOMATIC = ("cider", "bleu_1", "bleu_2", "bleu_3", "bleu_4", "rouge_l", "cider_shuffled")
ABNORMALITY_NAMES = {
    "precision": "precision",
    "afp": "AFP",
    "precision_shuffled": "precision, shuffled",
    "hit": "Hit",
}
VARIANTS_SHOWN = 3

# Each system's and seed's reports.
RunReports = Mapping[tuple[str, int], pd.DataFrame]


def tabulate_hrgr(job: RuleJob) -> Tables:
    (scores, heading), resamples = Scores.of(job), job.params["resamples"]
    reports = scores.read_reports(job)
    terms, hits = AbnormalityTerms(list(job.studies("train")["findings"])), {}
    if sheets := [*map(Path, job.files["sheets"])]:
        hits = hit_rates(sheets, job.read(SHEET_KEY, "key"), resamples)
    abnormalities = abnormality_table(scores, reports, terms, hits, resamples, job.paper)
    automatic = automatic_table(scores, reports, job.paper)
    return {"hrgr": automatic, "abnormalities": abnormalities}, heading


def automatic_table(scores: Scores, reports: RunReports, paper: Mapping[str, Any]) -> Table:
    rows: list[Row] = [
        {
            **row,
            "retrieved": float((reports[run]["origins"].explode().dropna() == RETRIEVED).mean()),
        }
        for run, row in zip(scores.runs, scores.rows([*AUTOMATIC, "distinct"]), strict=True)
    ]
    rows = with_means(rows) + published_rows(paper.get("hrgr", []), METRIC_NAMES)
    notes = [SCORES_NOTE, "Retrieved is the share of sentences taken from the training split."]
    return Table("Automatic metrics", rows, notes, scores.highlights(rows), "Table 2 of Li et al.")


def abnormality_table(
    scores: Scores,
    reports: RunReports,
    terms: AbnormalityTerms,
    hits: Mapping[str, Floats],
    resamples: int,
    paper: Mapping[str, Any],
) -> Table:
    """`hits` are of the first seed, for the systems that people rated."""
    rows: list[Row] = []
    for system, seed in scores.runs:
        texts = reports[system, seed]
        true, written = (terms.stated(list(texts[side])) for side in ("reference", "generated"))
        patients = patient_numbers(texts.get("patient_id", [None] * len(texts)))
        stating = patients[written.any(axis=1)]  # Only these reports can be right or wrong.
        measured = abnormality_scores(true, written, patient_weights(patients, resamples))
        rated = system in hits and seed == scores.seeds_of[system][0]
        rows.append(
            {
                "system": system,
                "seed": seed,
                **{
                    ABNORMALITY_NAMES[name]: Estimate.of(estimates, stating)
                    for name, estimates in measured.items()
                },
                "Hit": Estimate.of(hits[system]) if rated else math.nan,
                **scores.cells(system, seed, ["distinct"]),
                **scores.warnings(system, seed, []),
            }
        )
    rows += [
        {"system": system, "seed": scores.seeds[0], "Hit": Estimate.of(hit)}
        for system, hit in hits.items()
        if system not in scores.systems
    ]
    rows = with_means(rows) + published_rows(paper.get("abnormalities", []), ABNORMALITY_NAMES)
    return Table(
        "Abnormality terms and human evaluation",
        rows,
        [
            f"The terms are the training split's commonest findings: {'; '.join(terms.terms)}. "
            "Precision is 0 for a term that is never written, and AFP is false positives per "
            "report. Both are means over the terms. Li et al. give neither terms nor formulas.",
            "Hit is the share of raters' answers that chose the system's report. It is missing "
            "until filled-in sheets are listed in human_evaluation.sheets.",
            SCORES_NOTE,
        ],
        best_values(rows, {"precision": "higher", "AFP": "lower", "Hit": "higher"}),
        "Table 3 of Li et al.",
    )


def tabulate_templates(job: RuleJob) -> Tables:
    table = template_table(job.read(TEMPLATES, "templates"), job.studies())
    return {"templates": table}, job.heading(labeler="builtin")


def template_table(templates: pd.DataFrame, training: pd.DataFrame) -> Table:
    patients = defaultdict(set)
    for patient, report in zip(training["patient_id"], training["findings"], strict=True):
        for words in split_words(report):
            patients[join_words([words])].add(patient)
    rows: list[Row] = [
        {
            "template": " ".join(common[:1]) or "(withheld)",
            "reports": int(variants["template_reports"].iloc[0]),
            "share": float(variants["template_reports"].iloc[0] / len(training)),
            "variants": len(variants),
            "next commonest": " / ".join(common[1:VARIANTS_SHOWN]),
        }
        for _, variants in templates.groupby("template")
        for common in [[s for s in variants["sentence"] if len(patients[s]) >= COMMON_FROM]]
    ]
    note = (
        f"Of {len(training)} training reports, those that hold any variant. Only the commonest "
        f"variant is retrieved. One that fewer than {COMMON_FROM} patients share is not shown."
    )
    return Table("Templates of HRGR-Agent", rows, [note])
