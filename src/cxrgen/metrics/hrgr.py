"""The scores of Li et al.'s Table 3: abnormality terms, and Hit from raters' blinded sheets."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from functools import cache
from pathlib import Path
from string import ascii_uppercase

import numpy as np
import pandas as pd

from cxrgen.artifacts.table_formats import read_table
from cxrgen.errors import CxrgenError
from cxrgen.labels.engine.rule_files import DEFAULT_LEXICON, LexiconFile, read_rule_file
from cxrgen.labels.mesh.tagger import MeshTagger
from cxrgen.metrics.metric import Labels, Score
from cxrgen.metrics.resampling import (
    FEWEST_PATIENTS,
    Floats,
    bootstrap_weights,
    derangements,
    fold_weights,
    patient_numbers,
    patient_weights,
)
from cxrgen.metrics.schemas import SHEET_KEY
from cxrgen.metrics.significance import PairedTest, paired_test
from cxrgen.runtime.digests import digest

NO_MATCH = "NONE"  # A rater's answer when no report fits.
TERMS = 10
# Two headings that share this much of their reports name one finding, as an effusion's two do.
SAME_FINDING = 0.8
# Claims can name these scores. They depend on a training split, so no Metric gives them.
ABNORMALITY_SCORES = {
    score.name: score
    for score in (
        Score("abnormality_precision", "abnormality precision"),
        Score("abnormality_afp", "AFP", better="lower"),
    )
}


class AbnormalityTerms:
    """The findings that the training reports state most often, by the built-in MeSH tagger."""

    def __init__(self, training_reports: Sequence[str]) -> None:
        self._tag = cache(MeshTagger().tag)
        findings = read_rule_file(DEFAULT_LEXICON, LexiconFile).findings
        rows: defaultdict[str, set[int]] = defaultdict(set)
        for row, text in enumerate(training_reports):
            for term in self._tag(text):
                rows[term].add(row)
        self.terms: list[str] = []
        for term in sorted(rows.keys() & findings, key=lambda term: (-len(rows[term]), term)):
            overlaps = (len(rows[term] & rows[t]) / len(rows[term] | rows[t]) for t in self.terms)
            if len(self.terms) < TERMS and max(overlaps, default=0) < SAME_FINDING:
                self.terms.append(term)

    def stated(self, texts: Sequence[str]) -> Labels:
        """Whether each text states each term, [texts, terms]."""
        return np.array([[term in self._tag(text) for term in self.terms] for text in texts], bool)


def abnormality_scores(true: Labels, generated: Labels, weights: Floats) -> dict[str, Floats]:
    """Means over the terms. A term that is never written has a precision of 0."""
    if not true.size:
        return dict.fromkeys(("precision", "afp", "precision_shuffled"), np.array([np.nan]))

    def precision(written: Labels) -> Floats:
        hits, all_written = weights @ (true & written), weights @ written
        return np.asarray((hits / np.maximum(all_written, 1)).mean(axis=1))

    shuffled = [precision(generated[order]) for order in derangements(len(true), seed=0)]
    return {
        "precision": precision(generated),
        "afp": (weights @ (generated & ~true)).mean(axis=1) / weights.sum(axis=1),
        "precision_shuffled": np.mean(shuffled, axis=0) if shuffled else np.array([np.nan]),
    }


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
        left_out = fold_weights(self._studies["fold"])
        self._weights, self._folds = np.vstack([drawn, *left_out]), len(left_out)

    def between(self, system: str, rival: str, score: str) -> PairedTest:
        """Test the system against its rival, over all their runs."""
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
        """Each seed's estimates of the score, [seeds, rows of weights]."""
        found = (abnormality_scores(self._true, stated, self._weights) for stated in seeds)
        return np.array([scores[score.removeprefix("abnormality_")] for scores in found])


def draw_sheet(
    reports: Mapping[str, pd.DataFrame], studies: int, seed: int
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The sheet and its key. Studies are in random order, and so are each row's systems."""
    random = np.random.default_rng(seed)
    by_study = {system: table.set_index("study_id") for system, table in reports.items()}
    references = next(iter(by_study.values()))["reference"]
    sheet, key = [], list[tuple[str, ...]]()
    for study in random.permutation(references.index.to_numpy())[:studies]:
        texts = {system: str(table["generated"][study]) for system, table in by_study.items()}
        shown = dict(zip(ascii_uppercase, random.permutation([*texts.values()]), strict=False))
        # The id is a digest of the texts, so that a sheet about other reports is refused.
        item = f"item-{digest([study, shown])[:10]}"
        sheet.append({"item": item, "reference": references[study], **shown, "best": ""})
        # Two systems that wrote the same report share its columns, and so its votes.
        key += [
            (item, study, column, system)
            for column, text in shown.items()
            for system, written in texts.items()
            if written == text
        ]
    return pd.DataFrame(sheet), pd.DataFrame(key, columns=list(SHEET_KEY.columns))


def hit_rates(sheets: Sequence[Path], key: pd.DataFrame, resamples: int) -> dict[str, Floats]:
    """For each system, the share of answers that chose its report. Items are resampled."""
    answers = pd.concat([_read_answers(path, key) for path in sheets], ignore_index=True)
    asked = answers.groupby("item").size()
    votes = answers.merge(key).groupby(["item", "system"]).size().to_dict()
    weights = bootstrap_weights(len(asked), resamples if len(asked) >= FEWEST_PATIENTS else 0, 0)
    return {
        system: (weights @ np.array([votes.get((item, system), 0) for item in asked.index]))
        / (weights @ asked.to_numpy())
        for system in key["system"].unique()
    }


def _read_answers(path: Path, key: pd.DataFrame) -> pd.DataFrame:
    sheet = read_table(path, ["item", "best"])
    answers = pd.DataFrame(
        {
            "item": sheet["item"].str.strip().str.lower(),
            "column": sheet["best"].str.strip().str.upper(),
        }
    )
    answers = answers[answers["column"] != ""]
    columns = [*sorted(key["column"].unique()), NO_MATCH]
    if answers.empty:
        raise CxrgenError(f"{path} has no answer in `best`. Fill it in, or do not list it.")
    for item in answers["item"][~answers["item"].isin(key["item"])]:
        raise CxrgenError(
            f"{path}: '{item}' is not on the current sheet. The reports or the human_evaluation "
            "settings have changed since that sheet was drawn: go back to them, or use a new sheet."
        )
    for item in answers["item"][answers["item"].duplicated()]:
        raise CxrgenError(f"{path} answers {item} twice. Give each rater a file of their own.")
    for item, column in answers[~answers["column"].isin(columns)].itertuples(index=False):
        raise CxrgenError(f"{path}: `best` is '{column}' for {item}. Use {', '.join(columns)}.")
    return answers
