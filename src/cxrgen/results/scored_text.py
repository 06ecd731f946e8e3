"""What `score` prints for people."""

from collections.abc import Iterator, Sequence
from typing import Any

import pandas as pd

from cxrgen.labels.observations import OBSERVATIONS
from cxrgen.metrics.comparisons import compared_scores
from cxrgen.metrics.finding_errors import OUTCOMES
from cxrgen.metrics.registry import DEFAULT_SCORES
from cxrgen.results.breakdowns import TOO_SMALL
from cxrgen.results.scored import Scored

INTERVAL = "95% interval"
_ERRORS_SHOWN = 8

# Each system's part of the JSON.
Systems = dict[str, dict[str, Any]]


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
    blocks = [
        _scores(scored, systems),
        notes,
        *observations,
        *_errors(systems),
        *_groups(scored, systems),
        *_tests(scored),
    ]
    return "\n\n".join([heading, *blocks])


def _scores(scored: Scored, systems: Systems) -> str:
    floor, head = scored.values(scored.floor), ["metric"]
    for name, scores in systems.items():
        head.append(name if len(systems) > 1 else "value")
        head += [f"sd of {scores['runs']} runs"] * (scores["runs"] > 1) + [INTERVAL]
    rows = [[*head, scored.floor]]
    primary_first = dict.fromkeys([*scored.evaluation.primary, *floor["intervals"]])
    for metric in (name for name in primary_first if name not in scored.skipped):
        cells = []
        for scores in systems.values():
            value, interval = _estimate(scores, metric)
            cells += [value, *[_number(scores["spread"][metric])] * (scores["runs"] > 1), interval]
        rows.append([metric, *cells, _number(floor[metric])])
    return aligned(rows)


def _observations(systems: Systems) -> str:
    ratios = ["precision", "recall"] if len(systems) == 1 else []
    names = [f"F1 of {name}" for name in systems] if len(systems) > 1 else ["F1"]
    rows = [["observation", "support", *ratios, *(c for name in names for c in (name, INTERVAL))]]
    for name in OBSERVATIONS:
        found = [scores["observations"][name] for scores in systems.values()]
        first = [_number(found[0][key]) for key in ("support", *ratios)]
        rows.append([name, *first, *(cell for row in found for cell in _estimate(row, "f1"))])
    return aligned(rows)


def _errors(systems: Systems) -> Iterator[str]:
    for name, scores in systems.items():
        title = f"findings of {name}" if len(systems) > 1 else "finding"
        rows = [[title, *(outcome.replace("_", " ") for outcome in OUTCOMES)]]
        for row in scores["errors"][:_ERRORS_SHOWN]:
            rows.append([row["finding"], *(f"{round(row[outcome], 1):g}" for outcome in OUTCOMES)])
        more = len(scores["errors"][_ERRORS_SHOWN:])
        rest = f"\nAnd {more} more, in --json. --per-study and --output give the studies."
        if scores["errors"]:
            yield aligned(rows) + rest * bool(more)


def _groups(scored: Scored, systems: Systems) -> Iterator[str]:
    by_system = {name: scores["groups"] for name, scores in systems.items()}
    by_system[scored.floor], metrics = scored.groups(scored.floor), scored.evaluation.primary
    for column, groups in by_system[scored.floor].items():
        rows = [[column, "system", "rows", *(c for name in metrics for c in (name, INTERVAL)), ""]]
        for value, group in groups.items():
            for system, found in by_system.items():
                cells = [c for name in metrics for c in _estimate(found[column][value], name)]
                size = TOO_SMALL if group["too_small"] else ""
                rows.append([value, system, str(group["rows"]), *cells, size])
        yield aligned(rows, names=2) + "\n--json and --output have every score of each group."


def _tests(scored: Scored) -> list[str]:
    tests = scored.final_tests
    claims = tests[tests["system"].isin(scored.files) & tests["p_holm"].notna()]
    # A score that the user added is shown for the same pairs, without a correction.
    added = [
        s.name for s in compared_scores(scored.scores.described) if s.name not in DEFAULT_SCORES
    ]
    pairs = claims[["system", "against"]].drop_duplicates()
    further = tests[tests["metric"].isin(added) & tests["p_holm"].isna()].merge(pairs)
    shown = pd.concat([claims, further.dropna(subset="p_value")])
    rows = [["system", "against", "on", "difference", INTERVAL, "p", "p, Holm"]]
    for test in shown.astype(object).where(shown.notna(), None).to_dict("records"):
        difference = _number(test["difference"]), _range([test["low"], test["high"]])
        names = test["system"], test["against"], test["metric"]
        holm = "" if test["p_holm"] is None else _number(test["p_holm"])
        rows.append([*names, *difference, _number(test["p_value"]), holm])
    covered = "patients, and the spread between runs" if claims["seed"].isna().any() else "patients"
    notes = [
        f"Paired tests of the system less the other, over {covered}.",
        scored.scores.correction,
    ]
    if len(scored.files) > 1 and not claims["against"].isin(scored.files).any():
        notes.append("To test the systems against one of them, give --baseline NAME.")
    return [aligned(rows, names=3), "\n".join(notes)] if len(claims) else []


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
