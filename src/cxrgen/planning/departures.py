"""Where a cohort's settings differ from a paper's, for the notes under its tables."""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from cxrgen.planning.config.systems import ConfiguredSystem
from cxrgen.planning.config.tree import MimicSource, Source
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
_TRAINING_SECTIONS = ("image_size", "mlc", "generator", "discriminators", "reinforcement")
# The systems that each paper proposes, with its full method last, and its collections' readers.
_SYSTEMS = {
    "hou": FAMILIES["ablation"],
    "hrgr": ("hrgr-generation", "hrgr-retrieval", "hrg", "hrgr-agent"),
}
_READERS = {"hou": ("iu", "mimic"), "hrgr": ("iu",)}
# The system of which each of these groups holds variants.
_VARIED = {"sweep": "full-arl", "grid": "no-arl"}


def departures(
    lineup: Lineup, source: Source, paper: str, sections: Sequence[str] = (), group: str = ""
) -> list[str] | None:
    """A sentence for each setting of a `group` of systems that differs from the paper's.

    `sections`, if given, limit the settings. The result is None unless the paper is reproduced,
    which means that one of its systems is run on one of its collections.
    """
    members = [_VARIED[group]] if group in _VARIED else lineup.members(group)
    run = list(dict.fromkeys(name for member in members for name in _with_bases(lineup, member)))
    reproduced = [name for name in _SYSTEMS[paper] if name in run]
    if not reproduced or source.reader not in _READERS[paper]:
        return None
    networks = {
        name: _training(lineup.configured[name])
        for name in run
        if lineup.configured[name].origin.setting("decoder")
    }
    ours = _cohort_settings(lineup, source) | networks.get(reproduced[-1], {})
    theirs = {**dict(_flatten(paper_settings(paper))), "folds": None}
    theirs |= _flatten(published(source.reader).get("settings", {}).get(paper, {}))
    not_run = set(_TRAINING_SECTIONS) - {
        name.split(".")[0] for held in networks.values() for name in held
    }
    if reproduced[-1] == _SYSTEMS[paper][-1]:
        ours["fluency_weight"] = lineup.configured[reproduced[-1]].setting("fluency_weight")
    else:
        not_run.add("fluency_weight")
    theirs = {name: value for name, value in theirs.items() if name.split(".")[0] not in not_run}
    found = [(name, ours[name], value) for name, value in theirs.items()]
    found += [
        (f"{name} of {system}", value, theirs[name])
        for system, settings in networks.items()
        if system in reproduced or lineup.configured[system].set_by_entry & set(_TRAINING_SECTIONS)
        for name, value in settings.items()
        if name in theirs and value != ours[name]
    ]
    assumed = assumed_settings(paper)
    return [
        f"{name} is {_show(value)} ({'assumed' if name.startswith(assumed) else 'paper'}: "
        f"{_show(wanted)})"
        for name, value, wanted in found
        if value != wanted and (not sections or name.startswith(tuple(sections)))
    ]


def _with_bases(lineup: Lineup, name: str) -> list[str]:
    base = lineup.configured[name].needs.base
    return [*(_with_bases(lineup, base) if base else []), name]


def _cohort_settings(lineup: Lineup, source: Source) -> dict[str, Any]:
    cohort = lineup.cohort
    ours = dict(_flatten(cohort.model_dump(mode="json")))
    ours |= {"labels.observations": source.observations.method, "labels.mesh": source.mesh.method}
    ours["split_file"] = cohort.split_file and cohort.split_file.name
    if isinstance(source, MimicSource) and source.official_split and not cohort.split_file:
        ours["split_file"] = "the official split"
    return ours


def _training(system: ConfiguredSystem) -> dict[str, Any]:
    """The settings of the stages that train a system, as they hold for it."""
    held = {
        name: value
        for link in reversed(system.chain)
        for name, value in link.as_parameter()["settings"].items()
    }
    for stage in ("mlc", "discriminators"):
        if not any(getattr(link.needs, stage) for link in system.chain):
            held.pop(stage, None)
    return dict(_flatten({name: held[name] for name in _TRAINING_SECTIONS if held.get(name)}))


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
