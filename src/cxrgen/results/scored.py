"""What `score` found, as JSON and as text for people."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import mode
from typing import Any

import pandas as pd

from cxrgen.exports.headings import BARE
from cxrgen.exports.join import Joined, shown
from cxrgen.exports.references import ALL, NAMED, Pairing
from cxrgen.labels.observations import OBSERVATIONS
from cxrgen.metrics.evaluation import Evaluation
from cxrgen.metrics.registry import DEFAULT_SCORES
from cxrgen.results.score_tables import coverage_notes
from cxrgen.results.scores import collapse

SEED = 0  # Tables are by system and seed, and a file has none.
INTERVAL = "95% interval"
_STUDIES = {ALL: "every study", NAMED: "the studies that the reports name"}
_COUNTS, _RATIOS = ("support", "predicted"), ("precision", "recall", "f1")


@dataclass(frozen=True)
class Scored:
    pairing: Pairing
    files: Mapping[str, Joined]  # By the name of their system.
    floor: str
    reports: Mapping[str, Sequence[str]]  # By system, the floor among them.
    evaluation: Evaluation
    skipped: frozenset[str]  # The scores that were not asked for.

    @property
    def readings(self) -> list[str]:
        """Which columns were scored against which, and how the rows were joined."""
        split, references = self.pairing.split, self.pairing.references
        studies, column = _STUDIES.get(split, f"the {split} split"), references.text_column
        where = "" if column == BARE else f" They are in {shown(column)}."
        return [
            *(f"Scored: {file.phrase}." for file in self.files.values()),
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
        return [*coverage_notes(self.evaluation), *notes]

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
        if reports := collapse(values["distinct"], evaluation.studies):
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
        tests = self.evaluation.comparisons.drop(columns=["seed", "p_tail"])
        between = tests[tests["against"].isin(self.files) & tests["difference"].notna()]
        return {"systems": systems, "comparisons": _records(between)}

    def of(self, system: str) -> dict[str, Any]:
        evaluation, references, file = self.evaluation, self.pairing.references, self.files[system]
        tests = evaluation.comparisons.query("system == @system and difference.notna()")
        tests = tests[~tests["against"].isin(self.files)]
        tests = tests.drop(columns=["system", "seed", "p_holm", "p_tail"])
        observations = evaluation.observation_scores.query("system == @system")
        return {
            **self.values(system),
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
            "floor": {"report": mode(self.reports[self.floor]), **self.values(self.floor)},
            "observations": {
                row["observation"]: {
                    **{key: row[key] for key in (*_COUNTS, *_RATIOS)},
                    "intervals": {key: _interval(row, f"{key}_") for key in _RATIOS},
                }
                for row in _records(observations)
            },
            "tests": _records(tests),
            "warnings": self.warnings(system),
        }

    def values(self, system: str) -> dict[str, Any]:
        counts = {score.name for score in self.evaluation.described if score.count}
        values, intervals = {}, {}
        for row in _records(self.evaluation.scores.query("system == @system")):
            name, value = row["metric"], row["value"]
            values[name] = int(value) if name in counts and value is not None else value
            intervals[name] = _interval(row)
        return {**values, "intervals": intervals}


def _records(frame: pd.DataFrame) -> list[dict[Any, Any]]:
    return frame.astype(object).where(frame.notna(), None).to_dict("records")


def _heading(column: str) -> str | None:
    return None if column == BARE else column


def _interval(row: Mapping[str, Any], prefix: str = "") -> list[float] | None:
    return None if row[f"{prefix}low"] is None else [row[f"{prefix}low"], row[f"{prefix}high"]]


def as_text(scored: Scored) -> str:
    evaluation = scored.evaluation
    heading = (
        f"Rows: {evaluation.studies}. Tokens: {evaluation.tokens}. Labeler: {evaluation.labeler}."
    )
    if evaluation.patients and evaluation.patients < evaluation.studies:
        heading += f" Intervals resample {evaluation.patients} patients."
    heading += "\n" + (" " if len(scored.files) == 1 else "\n").join(scored.readings)
    systems = {name: scored.of(name) for name in scored.files}
    notes = "\n".join([scored.floor_note, *scored.metric_notes])
    observations = [] if "f1_macro" in scored.skipped else [_observations(systems)]
    blocks = [_scores(scored, systems), notes, *observations, *_tests(scored)]
    return "\n\n".join([heading, *blocks])


def _scores(scored: Scored, systems: dict[str, dict[str, Any]]) -> str:
    floor, names = scored.values(scored.floor), list(systems) if len(systems) > 1 else ["value"]
    rows = [["metric", *(cell for name in names for cell in (name, INTERVAL)), scored.floor]]
    for metric in (name for name in floor["intervals"] if name not in scored.skipped):
        cells = [cell for scores in systems.values() for cell in _estimate(scores, metric)]
        rows.append([metric, *cells, _number(floor[metric])])
    return aligned(rows)


def _observations(systems: dict[str, dict[str, Any]]) -> str:
    ratios = ["precision", "recall"] if len(systems) == 1 else []
    names = [f"F1 of {name}" for name in systems] if len(systems) > 1 else ["F1"]
    rows = [["observation", "support", *ratios, *(c for name in names for c in (name, INTERVAL))]]
    for name in OBSERVATIONS:
        found = [scores["observations"][name] for scores in systems.values()]
        first = [_number(found[0][key]) for key in ("support", *ratios)]
        rows.append([name, *first, *(cell for row in found for cell in _estimate(row, "f1"))])
    return aligned(rows)


def _tests(scored: Scored) -> list[str]:
    tests = scored.evaluation.comparisons
    claims = _records(tests[tests["system"].isin(scored.files) & tests["p_holm"].notna()])
    rows = [["system", "against", "on", "difference", INTERVAL, "p", "p, Holm"]]
    for test in claims:
        difference = _number(test["difference"]), _range([test["low"], test["high"]])
        names = test["system"], test["against"], test["metric"]
        rows.append([*names, *difference, _number(test["p_value"]), _number(test["p_holm"])])
    note = "Paired tests of the system less the other. Holm's p is corrected for their number."
    return [aligned(rows, names=3), note] if claims else []


def _estimate(scores: dict[str, Any], name: str) -> tuple[str, str]:
    return _number(scores[name]), _range(scores["intervals"][name] or [])


def _range(ends: Sequence[float | None]) -> str:
    return " to ".join(_number(end) for end in ends if end is not None)


def _number(value: float | None) -> str:
    if value is None:
        return "missing"
    return str(value) if isinstance(value, int) else f"{value:.3f}"


def aligned(rows: Sequence[Sequence[str]], names: int = 1) -> str:
    """A table as text. The first `names` columns are aligned left, and the others right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join(
        "  ".join(
            cell.ljust(width) if index < names else cell.rjust(width)
            for index, (cell, width) in enumerate(zip(row, widths, strict=True))
        ).rstrip()
        for row in rows
    )
