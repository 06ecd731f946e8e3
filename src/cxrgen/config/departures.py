"""Where a cohort's settings differ from a paper's, for the notes under its tables."""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from cxrgen.config.lineup import FAMILIES
from cxrgen.config.tree import Cohort, IuSource, PhantomSource
from cxrgen.report.published import paper_settings

DATA_SECTIONS = ("labels", "selection", "split", "split_file", "vocabulary")
SHAPE_SECTIONS = (
    "image_size",
    "mlc.backbone",
    "generator.backbone",
    "generator.size",
    "generator.max",
)
# Each paper's own systems, its method last.
_SYSTEMS = {"hou": FAMILIES["ablation"], "hrgr": FAMILIES["hrgr"]}


def departures(
    cohort: Cohort, source: IuSource | PhantomSource, paper: str, sections: Sequence[str] = ()
) -> list[str]:
    """Only settings under one of `sections` are compared, if any is given."""
    ours = dict(_flatten(cohort.model_dump(mode="json")))
    ours |= {"labels.observations": source.observations.method, "labels.mesh": source.mesh.method}
    ours["split_file"] = cohort.split_file and cohort.split_file.name
    *others, method = _SYSTEMS[paper]
    ours |= _overrides(cohort, method)
    theirs = dict(_flatten(paper_settings(paper)))
    found = [(name, ours[name], value) for name, value in theirs.items()]
    found += [
        (f"{name} of {system}", value, theirs[name])
        for system in others
        for name, value in _overrides(cohort, system).items()
        if name in theirs and value != ours[name]
    ]
    return [
        f"{name} is {_show(value)} (paper: {_show(wanted)})"
        for name, value, wanted in found
        if value != wanted and (not sections or name.startswith(tuple(sections)))
    ]


def _overrides(cohort: Cohort, system: str) -> dict[str, Any]:
    own = cohort.overrides.get(system)
    return dict(_flatten(own.model_dump(mode="json", exclude_none=True))) if own else {}


def _flatten(section: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in section.items():
        if isinstance(value, Mapping):
            yield from _flatten(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value


def _show(value: object) -> str:
    if isinstance(value, float):
        return f"{value:g}"
    return value if isinstance(value, str) else json.dumps(value)
