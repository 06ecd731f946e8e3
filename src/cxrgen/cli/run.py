"""`cxrgen run`: gather the settings, then hand over to Snakemake."""

import argparse
import os
import re
from collections.abc import Iterator, Sequence
from functools import reduce
from pathlib import Path
from typing import Any

import yaml

from cxrgen import bundle
from cxrgen.artifacts.atomic import atomic_path
from cxrgen.config.load import merge, read_overlay
from cxrgen.errors import CxrgenError
from cxrgen.provenance.digests import digest
from cxrgen.store.entries import KEEP_VARIABLE

_ASSIGNMENT = re.compile(r"([\w-]+(?:\.[\w-]+)*)=(.*)", re.DOTALL)
_DRY_RUN = re.compile(r"--dry(-?r(un?)?|-)?|-[pkfF]*n[a-zA-Z\d]*")
# Options that ask for Snakemake's own output, or shape it.
_OWN_OUTPUT = re.compile(
    rf"{_DRY_RUN.pattern}|-[kfF]*[pq]\w*"
    r"|--(quiet|printshellcmds|logger|debug|debug-dag|show-failed-logs|lint|report)(=.*)?"
)
# Rules of an earlier release, which users' scripts and cluster settings name.
_RENAMED_RULES = {
    **dict.fromkeys(
        ("train_generator", "reinforce", "keep_retrieved", "fit_floor", "fit_grounded"), "fit_model"
    ),
    "compose_reports": "generate_reports",
}
_TAKE_RULES = (
    *("--set-resources", "--set-threads", "--allowed-rules"),
    *("--forcerun", "-R", "--until", "-U", "--prioritize", "-P"),
)


def run_workflow(
    preset: str | None,
    config_files: Sequence[Path],
    assignments: Sequence[str],
    arguments: Sequence[str],
    slurm: bool = False,
    keep_models: bool = False,
    verbosity: int = 0,
) -> int:
    """Returns the exit status."""
    if keep_models:
        if any(map(_DRY_RUN.fullmatch, arguments)):
            raise CxrgenError("--keep-models runs no job, so it has no dry run.")
        os.environ[KEEP_VARIABLE] = "1"
    folder = working_folder(arguments)
    assignments, arguments = take_assignments(assignments, arguments)
    arguments = list(rename_rules(arguments))
    text = yaml.safe_dump(
        gather_overlay(preset, folder, config_files, assignments), sort_keys=False
    )
    # Cluster jobs read the file again, so it stays, and its name changes with its content.
    overlay = folder / ".snakemake" / "cxrgen" / f"settings-{digest(text)}.yaml"
    with atomic_path(overlay) as draft:
        draft.write_text(text, encoding="utf-8")
    if slurm:
        arguments = [*arguments, "--workflow-profile", str(bundle.ROOT / "profiles" / "slurm")]
    # --configfile goes last: it would take a target after it for another file.
    options = ["--snakefile", str(bundle.ROOT / "Snakefile"), "--configfile", str(overlay)]
    verbose = bool(verbosity) or any(map(_OWN_OUTPUT.fullmatch, arguments))
    debugging = ["--verbose"] * (verbosity > 1)
    return start_snakemake([*arguments, *debugging, *options], folder, verbose)


def start_snakemake(arguments: Sequence[str], folder: Path, verbose: bool) -> int:
    from cxrgen.cli.terminal.session import run_snakemake

    return run_snakemake(arguments, folder, verbose)


def rename_rules(arguments: Sequence[str]) -> Iterator[str]:
    option = ""
    for argument in arguments:
        attached = ""
        if argument.startswith("-"):
            option, equals, argument = argument.partition("=")
            attached = option + equals
        rule = re.split("[:=]", argument)[0]
        if option in _TAKE_RULES and rule in _RENAMED_RULES:
            argument = _RENAMED_RULES[rule] + argument.removeprefix(rule)
        yield attached + argument


def working_folder(arguments: Sequence[str]) -> Path:
    parser = argparse.ArgumentParser(prog="cxrgen run", add_help=False, allow_abbrev=False)
    parser.add_argument("--directory", "-d", type=Path, default=Path())
    folder: Path = parser.parse_known_args(arguments)[0].directory
    return folder.absolute()


def take_assignments(
    assignments: Sequence[str], arguments: Sequence[str]
) -> tuple[list[str], list[str]]:
    """`--set a=1 b=2` leaves `b=2` among the arguments.

    After an option it is that option's, unless it is dotted or names a setting.
    """
    taken, others = list(assignments), list[str]()
    settings = read_overlay(bundle.ROOT / "config.yaml")
    for argument in arguments:
        options = [other for other in others if other.startswith("-")]
        is_setting = not argument.startswith("-") and _ASSIGNMENT.fullmatch(argument)
        name = argument.partition("=")[0]
        is_known = name in settings and options[-1:] not in (["--config"], ["-C"])
        mine = assignments and is_setting and ("." in name or is_known or not options)
        (taken if mine else others).append(argument)
    return taken, others


def gather_overlay(
    preset: str | None, folder: Path, config_files: Sequence[Path], assignments: Sequence[str]
) -> dict[str, Any]:
    files = [_preset_file(preset)] if preset else []
    own = folder / "config.yaml"
    if own.is_file() and not _is_the_defaults(read_overlay(own)):
        files.append(own)
    overlays = [*map(read_overlay, [*files, *config_files]), *map(_parse, assignments)]
    return reduce(merge, overlays, {})


def _is_the_defaults(overlay: dict[str, Any]) -> bool:
    """As in a checkout, of this release or an earlier one. They must not undo the preset."""
    defaults = read_overlay(bundle.ROOT / "config.yaml")
    is_whole = overlay.keys() >= {"run", "sources", "systems", "cohort_defaults", "cohorts"}
    return is_whole and merge(defaults, overlay) == defaults


def _preset_file(name: str) -> Path:
    presets = {path.stem: path for path in sorted((bundle.ROOT / "presets").glob("*.yaml"))}
    if name not in presets:
        raise CxrgenError(f"There is no preset '{name}'. Choose from {', '.join(presets)}.")
    return presets[name]


def _parse(assignment: str) -> dict[str, Any]:
    match = _ASSIGNMENT.fullmatch(assignment)
    if not match:
        raise CxrgenError(f"--set takes a.b=VALUE, and got '{assignment}'.")
    try:
        value = yaml.safe_load(match[2])
    except yaml.YAMLError as error:
        raise CxrgenError(f"--set {match[1]}: the value is not YAML. Put it in quotes.") from error
    *sections, key = match[1].split(".")
    overlay = {key: value}
    for section in reversed(sections):
        overlay = {section: overlay}
    return overlay
