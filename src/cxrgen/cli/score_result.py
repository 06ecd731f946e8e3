"""What `cxrgen score` found, and its JSON."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import mode
from typing import Any

import pandas as pd

from cxrgen.exports.headings import BARE
from cxrgen.exports.join import shown
from cxrgen.exports.references import ALL, NAMED, Pairing, Submission
from cxrgen.metrics.evaluation import Evaluation
from cxrgen.metrics.registry import DEFAULT_SCORES
from cxrgen.results.score_tables import coverage_notes
from cxrgen.results.scores import collapse

SEED = 0  # Tables are by system and seed, and a file has none.
_STUDIES = {ALL: "every study", NAMED: "the studies that the reports name"}
_COUNTS, _RATIOS = ("support", "predicted"), ("precision", "recall", "f1")


@dataclass(frozen=True)
class Scored:
    pairing: Pairing
    files: Mapping[str, Submission]  # By the name of their system.
    floor: str
    reports: Mapping[str, Sequence[str]]  # These two have the floor's too.
    labels: Mapping[str, pd.DataFrame]
    true_labels: pd.DataFrame
    evaluation: Evaluation
    uncertain_is_positive: bool = True
    skipped: frozenset[str] = frozenset()  # The scores that were not asked for.

    @property
    def readings(self) -> list[str]:
        """Which columns were scored against which, and how the rows were joined."""
        pairing = self.pairing
        studies = _STUDIES.get(pairing.split, f"the {pairing.split} split")
        column = "" if pairing.column == BARE else f" They are in {shown(pairing.column)}."
        return [
            *(f"Scored: {file.joined.reading.phrase}." for file in self.files.values()),
            f"References: {studies} in {pairing.references.name}.{column}",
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
        own = [s for s in self.evaluation.described if s != DEFAULT_SCORES.get(s.name)]
        notes = dict.fromkeys(score.note for score in own if score.note)
        return [*coverage_notes(self.evaluation), *notes]

    def warnings(self, system: str) -> list[str]:
        found = [*self.pairing.warnings, *self.files[system].joined.warnings]
        values, own = self.values(system), self.evaluation
        caveats = (each["text"] for each in own.warnings if each["system"] == system)
        found = list(dict.fromkeys([*found, *caveats]))
        lost = ["METEOR is missing"] * (values["meteor"] is None and "meteor" not in self.skipped)
        if lost := lost + ["`coco` tokens are approximated"] * (own.tokens == "coco-approximate"):
            found.append(f"Java was not found, so {' and '.join(lost)}. Put `java` on PATH.")
        if own.tokens == "r2gen-original" and not self.pairing.training:
            found.append(
                "The references have no training split, so their rare words are not made <unk> "
                "as in published scores. Give R2Gen's annotation.json as --references."
            )
        if values["cider"] is None and "cider" not in self.skipped:
            found.append("CIDEr is missing, because it needs two references that differ.")
        if reports := collapse(values["distinct"], own.studies):
            whose = f" of {system}" if len(self.files) > 1 else ""
            found.append(
                f"The output{whose} has collapsed to {reports} for {own.studies} rows. "
                "Read its scores beside the shuffled ones."
            )
        return found

    def as_dict(self) -> dict[str, Any]:
        """What `--json` prints. What was not measured is None."""
        systems = {name: self.of(name) for name in self.files}
        if len(systems) == 1:
            return next(iter(systems.values()))
        tests = self.evaluation.comparisons.drop(columns=["seed", "p_tail"])
        between = tests[tests["against"].isin(self.files) & tests["difference"].notna()]
        return {"systems": systems, "comparisons": records(between)}

    def of(self, system: str) -> dict[str, Any]:
        own, name = self.evaluation, self.pairing.references.name
        tests = own.comparisons.query("system == @system and difference.notna()")
        tests = tests[~tests["against"].isin(self.files)]
        tests = tests.drop(columns=["system", "seed", "p_holm", "p_tail"])
        observations = own.observation_scores.query("system == @system")
        reading = self.files[system].joined.reading
        return {
            **self.values(system),
            "tokens": own.tokens,
            "labeler": own.labeler,
            "notes": self.metric_notes,
            "rows": own.studies,
            "patients": own.patients or own.studies,
            "references": name,
            "report_column": _heading(reading.column),
            "reference_column": _heading(self.pairing.column),
            "joined_by": reading.joined_by,
            "id_column": reading.id_column,
            "split": self.pairing.split,
            "floor": {"report": mode(self.reports[self.floor]), **self.values(self.floor)},
            "observations": {
                row["observation"]: {
                    **{key: row[key] for key in (*_COUNTS, *_RATIOS)},
                    "intervals": {key: _interval(row, f"{key}_") for key in _RATIOS},
                }
                for row in records(observations)
            },
            "tests": records(tests),
            "warnings": self.warnings(system),
        }

    def values(self, system: str) -> dict[str, Any]:
        counts = {score.name for score in self.evaluation.described if score.count}
        values, intervals = {}, {}
        for row in records(self.evaluation.scores.query("system == @system")):
            name, value = row["metric"], row["value"]
            values[name] = int(value) if name in counts and value is not None else value
            intervals[name] = _interval(row)
        return {**values, "intervals": intervals}


def records(frame: pd.DataFrame) -> list[dict[Any, Any]]:
    return frame.astype(object).where(frame.notna(), None).to_dict("records")


def _heading(column: str) -> str | None:
    return None if column == BARE else column


def _interval(row: Mapping[str, Any], prefix: str = "") -> list[float] | None:
    return None if row[f"{prefix}low"] is None else [row[f"{prefix}low"], row[f"{prefix}high"]]
