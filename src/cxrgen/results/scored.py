"""What `score` found, and its JSON."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import mode
from typing import Any

import pandas as pd

from cxrgen.exports.headings import BARE
from cxrgen.exports.join import Joined, shown
from cxrgen.exports.references import ALL, NAMED, Pairing
from cxrgen.metrics.comparisons import is_final
from cxrgen.metrics.evaluation import Evaluation
from cxrgen.metrics.registry import DEFAULT_SCORES
from cxrgen.metrics.resampling import FEWEST_PATIENTS
from cxrgen.results.breakdowns import error_rows
from cxrgen.results.score_tables import coverage_notes
from cxrgen.results.scores import Scores, collapse
from cxrgen.results.table import listed

_STUDIES = {ALL: "every study", NAMED: "the studies that the reports name"}
_COUNTS, _RATIOS = ("support", "predicted"), ("precision", "recall", "f1")


@dataclass(frozen=True)
class Scored:
    pairing: Pairing
    files: Mapping[str, Sequence[Joined]]  # By system, one for each run. Its place is its seed.
    floor: str
    reports: Mapping[str, Sequence[str]]  # Each system's first run, and the floor's.
    evaluation: Evaluation
    skipped: frozenset[str]  # The scores that were not asked for.

    @cached_property
    def scores(self) -> Scores:
        return Scores(self.evaluation, list(self.files), [self.floor])

    @property
    def phrases(self) -> list[str]:
        """How each file was read. A folder's runs are named together if they were read alike."""
        phrases = []
        for system, runs in self.files.items():
            if runs[1:] and len({run.phrase_of("") for run in runs}) == 1:
                names = listed([run.rows.path.name for run in runs])
                phrases.append(runs[0].phrase_of(f"{names} of {system}"))
            else:
                phrases += [run.phrase for run in runs]
        return phrases

    @property
    def readings(self) -> list[str]:
        """Which columns were scored against which, and how the rows were joined."""
        split, references = self.pairing.split, self.pairing.references
        studies, column = _STUDIES.get(split, f"the {split} split"), references.text_column
        where = "" if column == BARE else f" They are in {shown(column)}."
        return [
            *(f"Scored: {phrase}." for phrase in self.phrases),
            f"References: {studies} in {references.path.name}.{where}",
        ]

    @property
    def floor_note(self) -> str:
        if self.pairing.has_unscored_training:
            return f"The floor, {self.floor}, gives every study one report of the training split."
        return (
            f"The floor, {self.floor}, gives every study a stock report, which is chosen on other "
            "patients' references."
        )

    @property
    def metric_notes(self) -> list[str]:
        """The model and settings behind each score, unless they are the same on every run."""
        unusual = [s for s in self.evaluation.described if s != DEFAULT_SCORES.get(s.name)]
        notes = dict.fromkeys(score.note for score in unusual if score.note)
        coverage = [] if "f1_macro" in self.skipped else coverage_notes(self.evaluation)
        return [*coverage, *notes]

    def warnings(self, system: str) -> list[str]:
        values, evaluation = self.values(system), self.evaluation
        caveats = (row["text"] for row in evaluation.warnings if row["system"] == system)
        found = list(dict.fromkeys(caveats))
        lost = ["METEOR is missing"] * (values["meteor"] is None and "meteor" not in self.skipped)
        lost += ["`coco` tokens are approximated"] * (evaluation.tokens == "coco-approximate")
        if lost:
            found.append(f"Java was not found, so {' and '.join(lost)}. Put `java` on PATH.")
        if evaluation.tokens == "r2gen-original" and not self.pairing.training:
            found.append(
                "The references have no training split, so their rare words are not made <unk> "
                "as in published scores. Give R2Gen's annotation.json as --references."
            )
        if values["cider"] is None and "cider" not in self.skipped:
            found.append("CIDEr is missing, because it needs two references that differ.")
        if reports := collapse(round(values["distinct"]), evaluation.studies):
            whose = f" of {system}" if len(self.files) > 1 else ""
            found.append(
                f"The output{whose} has collapsed to {reports} for {evaluation.studies} rows. "
                "Read its scores beside the shuffled ones."
            )
        return found

    def as_dict(self) -> dict[str, Any]:
        """What `--json` prints. What was not measured is None."""
        systems = {name: self.of(name) for name in self.files}
        if len(systems) == 1:
            return next(iter(systems.values()))
        tests = self.final_tests.drop(columns=["seed", "p_tail"])
        between = tests[tests["against"].isin(self.files) & tests["difference"].notna()]
        return {
            "systems": systems,
            "comparisons": _records(between),
            "claims": _records(tests[tests["p_holm"].notna()]),
            "correction": self.scores.correction,
        }

    @property
    def final_tests(self) -> pd.DataFrame:
        """One test for each pair and score, which covers all of the pair's runs."""
        return self.evaluation.comparisons[is_final(self.evaluation.comparisons)]

    def of(self, system: str) -> dict[str, Any]:
        evaluation, references, file = (
            self.evaluation,
            self.pairing.references,
            self.files[system][0],
        )
        tests = self.final_tests.query("system == @system and difference.notna()")
        tests = tests[~tests["against"].isin(self.files)]
        tests = tests.drop(columns=["system", "seed", "p_holm", "p_tail"])
        observations = evaluation.observation_scores.query("system == @system")
        if (runs := len(self.scores.seeds_of[system])) > 1:
            by_observation = observations.groupby(["observation", "support"], sort=False)
            observations = by_observation.mean(numeric_only=True).reset_index()
        return {
            **self.values(system),
            "runs": runs,
            "tokens": evaluation.tokens,
            "labeler": evaluation.labeler,
            "notes": self.metric_notes,
            "rows": evaluation.studies,
            "patients": evaluation.patients or evaluation.studies,
            "references": references.path.name,
            "report_column": _heading(file.rows.text_column),
            "reference_column": _heading(references.text_column),
            "joined_by": file.joined_by,
            "id_column": file.id_column,
            "split": self.pairing.split,
            "floor": {
                "report": mode(self.reports[self.floor]),
                **self.values(self.floor),
                "groups": self.groups(self.floor),
            },
            "observations": {
                row["observation"]: {
                    **{key: row[key] for key in (*_COUNTS, *_RATIOS)},
                    "intervals": {key: _interval(row, f"{key}_") for key in _RATIOS},
                }
                for row in _records(observations)
            },
            "errors": error_rows(self.scores, system),
            "groups": self.groups(system),
            "tests": _records(tests),
            "warnings": self.warnings(system),
        }

    def values(self, system: str) -> dict[str, Any]:
        rows = self.evaluation.scores.query("system == @system")
        values = _over_runs(rows)
        for score in self.evaluation.described:
            if score.count and values.get(score.name) is not None and values[score.name] % 1 == 0:
                values[score.name] = int(values[score.name])
        return values

    def groups(self, system: str) -> dict[str, dict[str, Any]]:
        """By column and value, the system's scores on those studies."""
        rows = defaultdict(list)
        for row in self.evaluation.groups:
            if row["system"] == system:
                rows[row["column"], row["group"], row["studies"], row["patients"]].append(row)
        found: dict[str, dict[str, Any]] = {}
        for (column, value, studies, patients), within in rows.items():
            sizes = {"rows": studies, "patients": patients, "too_small": patients < FEWEST_PATIENTS}
            found.setdefault(column, {})[value] = _over_runs(pd.DataFrame(within)) | sizes
        return found


def _over_runs(rows: pd.DataFrame) -> dict[str, Any]:
    """Each score's mean over the runs, the mean ends of its intervals, and its spread."""
    by_metric = rows.groupby("metric", sort=False)
    means = by_metric[["value", "low", "high"]].mean(skipna=False)
    found = _records(means.assign(spread=by_metric["value"].std(skipna=False)).reset_index())
    return {
        **{row["metric"]: row["value"] for row in found},
        "intervals": {row["metric"]: _interval(row) for row in found},
        "spread": {row["metric"]: row["spread"] for row in found},
    }


def _records(frame: pd.DataFrame) -> list[dict[Any, Any]]:
    return frame.astype(object).where(frame.notna(), None).to_dict("records")


def _heading(column: str) -> str | None:
    return None if column == BARE else column


def _interval(row: Mapping[str, Any], prefix: str = "") -> list[float] | None:
    return None if row[f"{prefix}low"] is None else [row[f"{prefix}low"], row[f"{prefix}high"]]
