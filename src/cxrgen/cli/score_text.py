"""What `cxrgen score` prints for people."""

from collections.abc import Sequence
from typing import Any

from cxrgen.cli.score_result import Scored, records
from cxrgen.labels.observations import OBSERVATIONS

INTERVAL = "95% interval"


def as_text(scored: Scored) -> str:
    own = scored.evaluation
    heading = f"Rows: {own.studies}. Tokens: {own.tokens}. Labeler: {own.labeler}."
    if own.patients and own.patients < own.studies:
        heading += f" Intervals resample {own.patients} patients."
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
        cells = [cell for own in systems.values() for cell in _estimate(own, metric)]
        rows.append([metric, *cells, _shown(floor[metric])])
    return aligned(rows)


def _observations(systems: dict[str, dict[str, Any]]) -> str:
    ratios = ["precision", "recall"] if len(systems) == 1 else []
    names = [f"F1 of {name}" for name in systems] if len(systems) > 1 else ["F1"]
    rows = [["observation", "support", *ratios, *(c for name in names for c in (name, INTERVAL))]]
    for name in OBSERVATIONS:
        found = [own["observations"][name] for own in systems.values()]
        first = [_shown(found[0][key]) for key in ("support", *ratios)]
        rows.append([name, *first, *(cell for own in found for cell in _estimate(own, "f1"))])
    return aligned(rows)


def _tests(scored: Scored) -> list[str]:
    tests = scored.evaluation.comparisons
    claims = records(tests[tests["system"].isin(scored.files) & tests["p_holm"].notna()])
    rows = [["system", "against", "on", "difference", INTERVAL, "p", "p, Holm"]]
    for test in claims:
        difference = _shown(test["difference"]), _range([test["low"], test["high"]])
        names = test["system"], test["against"], test["metric"]
        rows.append([*names, *difference, _shown(test["p_value"]), _shown(test["p_holm"])])
    note = "Paired tests of the system less the other. Holm's p is corrected for their number."
    return [aligned(rows, names=3), note] if claims else []


def _estimate(scores: dict[str, Any], name: str) -> tuple[str, str]:
    return _shown(scores[name]), _range(scores["intervals"][name] or [])


def _range(ends: Sequence[float | None]) -> str:
    return " to ".join(_shown(end) for end in ends if end is not None)


def _shown(value: float | None) -> str:
    if value is None:
        return "missing"
    return str(value) if isinstance(value, int) else f"{value:.3f}"


def aligned(rows: Sequence[Sequence[str]], names: int = 1) -> str:
    """The first `names` columns to the left, and numbers to the right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join(
        "  ".join(
            cell.ljust(width) if index < names else cell.rjust(width)
            for index, (cell, width) in enumerate(zip(row, widths, strict=True))
        ).rstrip()
        for row in rows
    )
