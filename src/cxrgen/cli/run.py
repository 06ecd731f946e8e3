"""`cxrgen run`: gather the settings, then hand over to Snakemake."""

import argparse
import os
import re
from collections.abc import Sequence
from itertools import takewhile
from pathlib import Path

from cxrgen import bundle
from cxrgen.artifacts.atomic import write_text
from cxrgen.artifacts.yaml_text import dump_yaml
from cxrgen.errors import CxrgenError
from cxrgen.planning.config.load import read_overlay
from cxrgen.planning.config.overlays import ASSIGNMENT, DEFAULTS_FILE, gather_overlay
from cxrgen.runtime.digests import digest
from cxrgen.runtime.store.entries import KEEP_VARIABLE

_DRY_RUN = re.compile(r"--dry(-?r(un?)?|-)?|-[pkfF]*n[a-zA-Z\d]*")
# Options that ask for Snakemake's own output, or shape it.
_SNAKEMAKE_OUTPUT = re.compile(
    rf"{_DRY_RUN.pattern}|-[kfF]*[pq]\w*"
    r"|--(quiet|printshellcmds|logger|debug|debug-dag|show-failed-logs|lint|report)(=.*)?"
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
    config_files, arguments = take_config_files(config_files, arguments)
    text = dump_yaml(gather_overlay(preset, folder, config_files, assignments))
    # Cluster jobs read the file again, so it stays, and its name changes with its content.
    overlay = folder / ".snakemake" / "cxrgen" / f"settings-{digest(text)}.yaml"
    write_text(text, overlay)
    if slurm:
        arguments = [*arguments, "--workflow-profile", str(bundle.ROOT / "profiles" / "slurm")]
    # --configfile goes last: it would take a target after it for another file.
    options = ["--snakefile", str(bundle.ROOT / "Snakefile"), "--configfile", str(overlay)]
    verbose = bool(verbosity) or any(map(_SNAKEMAKE_OUTPUT.fullmatch, arguments))
    debugging = ["--verbose"] * (verbosity > 1)
    from cxrgen.cli.terminal.session import run_snakemake  # It loads Snakemake, which is slow.

    return run_snakemake([*arguments, *debugging, *options], folder, verbose)


def working_folder(arguments: Sequence[str]) -> Path:
    parser = argparse.ArgumentParser(prog="cxrgen run", add_help=False, allow_abbrev=False)
    parser.add_argument("--directory", "-d", type=Path, default=Path())
    folder: Path = parser.parse_known_args(arguments)[0].directory
    return folder.absolute()


def take_config_files(
    config_files: Sequence[Path], arguments: Sequence[str]
) -> tuple[list[Path], list[str]]:
    """Take out all files of settings, which Snakemake would drop or mistake for targets."""
    parser = argparse.ArgumentParser(prog="cxrgen run", add_help=False, allow_abbrev=False)
    parser.add_argument("--configfiles", type=Path, nargs="+", action="extend", default=[])
    parsed, others = parser.parse_known_args(arguments)
    before_options = takewhile(lambda argument: not argument.startswith("-"), others)
    further = [name for name in before_options if name.endswith((".yaml", ".yml"))]
    files = [*config_files, *map(Path, further), *parsed.configfiles]
    return files, [argument for argument in others if argument not in further]


def take_assignments(
    assignments: Sequence[str], arguments: Sequence[str]
) -> tuple[list[str], list[str]]:
    """Move the `b=2` of `--set a=1 b=2` from the arguments to the assignments.

    After another option it is that option's value, unless it is dotted or names a setting.
    """
    taken, others = list(assignments), list[str]()
    settings = read_overlay(DEFAULTS_FILE)
    for argument in arguments:
        options = [other for other in others if other.startswith("-")]
        is_setting = not argument.startswith("-") and ASSIGNMENT.fullmatch(argument)
        name = argument.partition("=")[0]
        is_known = name in settings and options[-1:] not in (["--config"], ["-C"])
        is_ours = assignments and is_setting and ("." in name or is_known or not options)
        (taken if is_ours else others).append(argument)
    return taken, others
