"""Where a cohort's settings differ from a paper's, for the notes under its tables."""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from cxrgen.config.systems import ConfiguredSystem
from cxrgen.config.tree import MimicSource, Source
from cxrgen.planning.lineup import FAMILIES, Lineup
from cxrgen.results.published import assumed_settings, paper_settings, published

DATA_SECTIONS = ("labels", "selection", "split", "split_file", "folds", "vocabulary")
SHAPE_SECTIONS = (
    "image_size",
    "mlc.backbone",
    "generator.backbone",
    "generator.size",
    "generator.max",
)
_OWN = ("image_size", "mlc", "generator", "discriminators", "reinforcement")
# Each paper's own systems, its method last.
_SYSTEMS = {"hou": FAMILIES["ablation"], "hrgr": FAMILIES["hrgr"]}


def departures(
    lineup: Lineup, source: Source, paper: str, sections: Sequence[str] = ()
) -> list[str]:
    """Only settings under one of `sections` are compared, if any is given."""
    cohort = lineup.cohort
    ours = dict(_flatten(cohort.model_dump(mode="json")))
    ours |= {"labels.observations": source.observations.method, "labels.mesh": source.mesh.method}
    ours["split_file"] = cohort.split_file and cohort.split_file.name
    if isinstance(source, MimicSource) and source.official_split and not cohort.split_file:
        ours["split_file"] = "the official split"
    *others, method = _SYSTEMS[paper]
    ours |= _training(lineup.configured[method])
    ours["fluency_weight"] = lineup.configured[method].setting("fluency_weight")
    theirs = {**dict(_flatten(paper_settings(paper))), "folds": None}
    theirs |= _flatten(published(source.reader).get("settings", {}).get(paper, {}))
    found = [(name, ours[name], value) for name, value in theirs.items()]
    if paper == "hou":  # Its tables hold every listed system, and so every override.
        others += [
            n
            for n in lineup.trained
            if lineup.configured[n].own & set(_OWN) and n not in _SYSTEMS[paper]
        ]
    found += [
        (f"{name} of {system}", value, theirs[name])
        for system in others
        for name, value in _training(lineup.configured[system]).items()
        if name in theirs and value != ours[name]
    ]
    assumed = assumed_settings(paper)
    return [
        f"{name} is {_show(value)} ({'assumed' if name.startswith(assumed) else 'paper'}: "
        f"{_show(wanted)})"
        for name, value, wanted in found
        if value != wanted and (not sections or name.startswith(tuple(sections)))
    ]


def _training(system: ConfiguredSystem) -> dict[str, Any]:
    """The settings that a system can have of its own, as they hold for it."""
    held = {
        name: value
        for own in reversed(system.chain)
        for name, value in own.as_parameter()["settings"].items()
    }
    return dict(_flatten({name: held[name] for name in _OWN if held.get(name)}))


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
