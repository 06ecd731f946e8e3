"""From merged YAML to validated settings, with errors that name the setting."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import reduce
from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from cxrgen.artifacts.yaml_text import parse_yaml
from cxrgen.errors import CxrgenError
from cxrgen.planning.config.tree import Config
from cxrgen.sources.settings import PUBLIC_READERS

Model = TypeVar("Model", bound=BaseModel)


def merge(base: Mapping[str, Any], overlay: Mapping[str, Any]) -> dict[str, Any]:
    """Sections are merged; values and lists are replaced. Snakemake does the same."""
    merged = dict(base)
    for key, value in overlay.items():
        both_sections = isinstance(value, Mapping) and isinstance(merged.get(key), Mapping)
        merged[key] = merge(merged[key], value) if both_sections else value
    return merged


def read_overlay(path: Path) -> dict[str, Any]:
    try:
        overlay = parse_yaml(path.read_bytes()) or {}
    except (OSError, yaml.YAMLError) as error:
        raise CxrgenError(f"{path} cannot be read as YAML: {error}") from error
    if not isinstance(overlay, dict):
        raise CxrgenError(f"{path} must hold settings as `name: value` lines.")
    return overlay


def read_settings(files: Sequence[Path], assigned: Mapping[str, Any]) -> dict[str, Any]:
    """Snakemake has read these files by the rules of YAML 1.1, so they are read again."""
    for file in files:
        if not file.is_file():
            raise CxrgenError(f"{file} cannot be read twice. Put the settings in a plain file.")
    return reduce(merge, [*map(read_overlay, files), assigned], {})


def load_config(raw: Mapping[str, Any]) -> Config:
    """Validate config.yaml with its overlays. Each cohort starts from `cohort_defaults`."""
    defaults, cohorts = raw.get("cohort_defaults"), raw.get("cohorts")
    if isinstance(defaults, Mapping) and isinstance(cohorts, Mapping):
        defaults = {name: _defaults_of(cohort, raw) for name, cohort in cohorts.items()}
        raw = {**raw, "cohorts": inherit(defaults, cohorts)}
    try:
        return validate(Config, raw)
    except ValidationError as error:
        faults = error.errors()
        # Every cohort inherits a fault in the defaults: say it once.
        faults = [fault for fault in faults if "cohort_defaults" in fault["loc"][:1]] or faults
        raise invalid(map(describe, faults)) from error


def validate(model: type[Model], raw: Any) -> Model:
    """As `model_validate`, but a number stands for its digits where a name or a path is wanted."""
    try:
        return model.model_validate(raw)
    except ValidationError as error:
        for fault in error.errors():
            if fault["type"] in ("string_type", "path_type"):
                raw = _with_text(raw, fault["loc"])
    return model.model_validate(raw)


def _with_text(raw: Any, place: Sequence[int | str]) -> Any:
    if type(raw) in (int, float):
        return str(raw)
    if not place:
        return raw
    key, *deeper = place
    if isinstance(raw, dict) and key in raw:
        return {**raw, key: _with_text(raw[key], deeper)}
    if isinstance(raw, list) and isinstance(key, int):
        return [*raw[:key], _with_text(raw[key], deeper), *raw[key + 1 :]]
    return _with_text(raw, deeper)  # It is the tag of a union, and no key.


def invalid(faults: Iterable[str]) -> CxrgenError:
    return CxrgenError("\n  ".join(["The settings are not valid:", *faults]))


def inherit(defaults: Any, overlay: Any, section: str = "") -> Any:
    """As `merge`, but a file of weights does not pass to a backbone of another name."""
    if not isinstance(defaults, Mapping) or not isinstance(overlay, Mapping):
        return overlay
    if section.endswith("backbone") and overlay.get("name") not in (None, defaults.get("name")):
        defaults = {**defaults, "weights": None}
    merged = {key: inherit(defaults.get(key), overlay[key], str(key)) for key in overlay}
    return {**defaults, **merged}


def _defaults_of(cohort: Any, raw: Mapping[str, Any]) -> Any:
    """Over `cohort_defaults` lie a manifest's selection, and then the base that it extends."""
    defaults = raw["cohort_defaults"]
    with suppress(KeyError, TypeError):  # What is malformed is left to validation.
        if raw["sources"][str(cohort["source"])]["reader"] in ("manifest", *PUBLIC_READERS):
            defaults = merge(defaults, {"selection": raw["manifest_selection"]})
    with suppress(KeyError, TypeError):
        defaults = inherit(defaults, raw["cohort_bases"][str(cohort["extends"])])
    return defaults


def describe(fault: ErrorDetails, *section: str) -> str:
    # Parts in brackets are the tags of unions, which users never type.
    setting = ".".join(
        str(part) for part in (*section, *fault["loc"]) if not str(part).startswith("[")
    )
    if fault["type"] == "extra_forbidden":
        return f"{setting}: there is no such setting"
    message = fault["msg"].removeprefix("Value error, ")
    if not isinstance(fault["input"], Mapping):
        message += f" (got {fault['input']!r})"
    return f"{setting}: {message}" if setting else message


def user_paths(section: BaseModel, prefix: str = "") -> Iterator[tuple[str, Path]]:
    """Every file and folder that `section` points at, with the name of its setting."""
    for name, value in section:
        items = [value]
        if isinstance(value, list | dict):
            items = list(value.values()) if isinstance(value, dict) else value
        for item in items:
            if isinstance(item, Path):
                yield f"{prefix}{name}", item
            elif isinstance(item, BaseModel):
                yield from user_paths(item, f"{prefix}{name}.")
