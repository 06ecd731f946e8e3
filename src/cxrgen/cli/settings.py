"""`cxrgen settings`: each setting's value, and its meaning from the comments of config.yaml."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import takewhile
from pathlib import Path
from typing import Any

import yaml

from cxrgen.errors import CxrgenError
from cxrgen.planning.config.load import load_config, merge, read_overlay
from cxrgen.planning.config.overlays import DEFAULTS_FILE, gather_overlay

_OF_A_COHORT = re.compile(r"^(?:cohorts|cohort_bases)\.[^.]+\.")


def list_settings(
    word: str, preset: str | None, config_files: Sequence[Path], assignments: Sequence[str]
) -> str:
    """The settings with `word` in their name or meaning, as `cxrgen run` would take them here."""
    overlay = gather_overlay(preset, Path.cwd(), config_files, assignments)
    values = merge(read_overlay(DEFAULTS_FILE), overlay)
    values = _converted(values, load_config(values).model_dump())
    meanings, lines = _meanings(), []
    for name, value in _walk(values):
        meaning = meanings.get(name) or meanings.get(_OF_A_COHORT.sub("cohort_defaults.", name), "")
        if word.casefold() not in f"{name} {meaning}".casefold():
            continue
        if not _is_section(value):
            shown = yaml.safe_dump([value], default_flow_style=True, width=10**6, sort_keys=False)
            lines.append(f"{name}: {shown.strip()[1:-1]}" + (f"  # {meaning}" if meaning else ""))
        elif meaning:
            lines.append(f"# {name}: {meaning}")
    if not lines:
        raise CxrgenError(f"No setting has '{word}' in its name or meaning. Try a shorter word.")
    return "\n".join(lines)


def _converted(typed: Any, validated: Any) -> Any:
    """What was typed, but with the numbers and truth values that validation made of its text."""
    if isinstance(typed, dict) and isinstance(validated, dict):
        return {key: _converted(value, validated.get(key)) for key, value in typed.items()}
    if isinstance(typed, list) and isinstance(validated, list):
        return list(map(_converted, typed, validated))
    return validated if isinstance(typed, str) and isinstance(validated, int | float) else typed


def _is_section(value: Any) -> bool:
    return isinstance(value, Mapping) and bool(value)


def _walk(section: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in section.items():
        yield f"{prefix}{key}", value
        if _is_section(value):
            yield from _walk(value, f"{prefix}{key}.")


def _meanings() -> dict[str, str]:
    """The file explains a repeated name, such as `optimizer`, only where it first stands."""
    text = DEFAULTS_FILE.read_text(encoding="utf-8")
    comments = dict(_comments(yaml.compose(text, yaml.CSafeLoader), text.splitlines()))
    by_key = defaultdict(set)
    for name, comment in comments.items():
        if comment and name.startswith("cohort_defaults."):
            by_key[name.rpartition(".")[2]].add(comment)
    for name, comment in comments.items():
        others = by_key[name.rpartition(".")[2]]
        if not comment and name.startswith("cohort_defaults.") and len(others) == 1:
            comments[name] = min(others)
    return comments


def _comments(node: object, lines: list[str], prefix: str = "") -> Iterator[tuple[str, str]]:
    """What stands right above a key, and at the end of its line."""
    if isinstance(node, yaml.MappingNode) and not node.flow_style:
        for key, value in node.value:
            number = key.start_mark.line
            before = (line.strip() for line in reversed(lines[:number]))
            above = [line[2:] for line in takewhile(lambda line: line.startswith("#"), before)]
            beside = lines[number].partition(" # ")[2]
            yield prefix + key.value, " ".join([*reversed(above), beside]).strip()
            yield from _comments(value, lines, f"{prefix}{key.value}.")
