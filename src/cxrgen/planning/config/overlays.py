"""What `cxrgen run` lays over the defaults: a preset, files of settings, and `--set`."""

import re
import sys
from collections.abc import Mapping, Sequence
from functools import reduce
from pathlib import Path
from typing import Any

import yaml

from cxrgen import bundle
from cxrgen.artifacts.yaml_text import parse_yaml
from cxrgen.errors import CxrgenError
from cxrgen.planning.config.load import merge, read_overlay

DEFAULTS_FILE = bundle.ROOT / "config.yaml"
ASSIGNMENT = re.compile(r"([\w-]+(?:\.[\w-]+)*)=(.*)", re.DOTALL)
# A file that repeats so many of the defaults began as a copy of them, or of a part of them.
_DEFAULTS_IN_A_COPY = 8

Overlay = Mapping[str, Any]


def gather_overlay(
    preset: str | None, folder: Path, config_files: Sequence[Path], assignments: Sequence[str]
) -> dict[str, Any]:
    defaults = read_overlay(DEFAULTS_FILE)
    chosen = read_overlay(_preset_file(preset)) if preset else {}
    in_folder = folder / "config.yaml"
    files = [in_folder, *config_files] if in_folder.is_file() else config_files
    layers = [_beside_preset(read_overlay(file), chosen, defaults) for file in files]
    assigned = reduce(merge, map(_parse_assignment, assignments), dict[str, Any]())
    overlay = reduce(merge, [chosen, *layers, assigned], dict[str, Any]())
    cohorts = overlay.get("run")
    is_replaced = isinstance(cohorts, list) and not any(map(cohorts.count, chosen.get("run", ())))
    if "run" in chosen and is_replaced and "run" not in assigned:
        file = [file for file, layer in zip(files, layers, strict=True) if "run" in layer][-1]
        print(
            f"Warning: {file} sets `run`, which leaves out the cohorts of the preset {preset}. "
            f"To build them, add {', '.join(chosen['run'])} there, or delete that line.",
            file=sys.stderr,
        )
    return overlay


def _beside_preset(settings: Overlay, preset: Overlay, defaults: Overlay) -> Overlay:
    """A default that was only copied is no choice of the user's, and yields to the preset.

    So does `run: [demo]` in any file, since it would leave nothing of the preset.
    """
    is_copy = _count_shared(settings, defaults) >= _DEFAULTS_IN_A_COPY
    return _without_defaults(settings, preset, defaults if is_copy else {"run": defaults["run"]})


def _count_shared(settings: Any, defaults: Any) -> int:
    if isinstance(settings, Mapping) and isinstance(defaults, Mapping):
        shared = settings.keys() & defaults.keys()
        return sum(_count_shared(settings[key], defaults[key]) for key in shared)
    return int(settings == defaults)


def _without_defaults(settings: Overlay, preset: Overlay, defaults: Overlay) -> Overlay:
    """Only those that the preset sets are taken out."""
    kept = dict(settings)
    for key in settings.keys() & preset.keys() & defaults.keys():
        if settings[key] == defaults[key]:
            del kept[key]
        elif all(isinstance(layer[key], Mapping) for layer in (settings, preset, defaults)):
            kept[key] = _without_defaults(settings[key], preset[key], defaults[key])
    return kept


def _preset_file(name: str) -> Path:
    presets = {path.stem: path for path in sorted((bundle.ROOT / "presets").glob("*.yaml"))}
    if name not in presets:
        raise CxrgenError(f"There is no preset '{name}'. Choose from {', '.join(presets)}.")
    return presets[name]


def _parse_assignment(assignment: str) -> dict[str, Any]:
    match = ASSIGNMENT.fullmatch(assignment)
    if not match:
        raise CxrgenError(f"--set takes a.b=VALUE, and got '{assignment}'.")
    keys = match[1].split(".")
    try:
        overlay = parse_yaml(match[2], keys)
    except yaml.MarkedYAMLError as error:
        raise CxrgenError(f"--set {match[1]}: the value is not YAML. Put it in quotes.") from error
    except yaml.YAMLError as error:
        raise CxrgenError(f"--set {match[1]}: {error}") from error
    for key in reversed(keys):
        overlay = {key: overlay}
    return dict(overlay)
