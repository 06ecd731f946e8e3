"""The systems that `score` is given: their names, their runs, and what each is tested against."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from cxrgen.artifacts.table_formats import TABLE_SUFFIXES, table_suffix
from cxrgen.errors import CxrgenError
from cxrgen.exports.forms import InMemory, Source
from cxrgen.exports.join import Joined
from cxrgen.exports.runs import run_files
from cxrgen.metrics.measurement import REFERENCES
from cxrgen.metrics.schemas import SHUFFLED


def system_names(sources: Sequence[Source]) -> list[str]:
    """Each folder's name or file's stem, with as much of its path as tells it from the others."""
    if not sources:
        raise CxrgenError("There is nothing to score. Give at least one file of reports.")
    choices = list(map(_possible_names, sources))
    for source, names in zip(sources, choices, strict=True):
        if choices.count(names) > 1:
            raise CxrgenError(f"{source} is given twice. Give each file once.")
    return [
        next((name for name in names if sum(name in other for other in choices) == 1), names[-1])
        for names in choices
    ]


def _possible_names(source: Source) -> list[str]:
    """From the shortest to the whole path."""
    if isinstance(source, InMemory):
        return [source.path.name]
    path = Path(os.path.abspath(source))  # noqa: PTH100
    stem = path.name if path.is_dir() else Path(path.name.removesuffix(".gz")).stem
    folders = path.parent.parts[1:]
    starts = range(len(folders), -1, -1)
    names = ["/".join((*folders[n:], name)) for n in starts for name in (stem, path.name)]
    return [name for name in names if name not in (SHUFFLED, REFERENCES)] + [str(path)]


def runs_by_system(
    sources: Mapping[str, Source], others: Iterable[object]
) -> dict[str, list[Source]]:
    """A folder's runs are its tables, less the paths among `others`. Other sources are one run."""
    not_runs = [Path(path) for path in others if isinstance(path, str | os.PathLike)]
    runs: dict[str, list[Source]] = {name: [source] for name, source in sources.items()}
    for name, source in sources.items():
        if isinstance(source, Path) and source.is_dir():
            runs[name] = [*run_files(source, not_runs)]
    return runs


@contextmanager
def blaming_stray_tables(folders: Sequence[Path]) -> Iterator[None]:
    try:
        yield
    except CxrgenError as error:
        if not str(error).startswith(tuple(f"{folder}{os.sep}" for folder in folders)):
            raise
        advice = "Every table in a folder is read as a run, so move it out if it is none."
        raise CxrgenError(f"{error} {advice}") from error


def rivals_of(names: Sequence[str], baseline: str | None, floor: str) -> dict[str, list[str]]:
    """What each system is tested against. Of just two, the second is the baseline unless named."""
    if baseline is None:
        baseline = names[1] if len(names) == 2 else floor
    known = [*names, floor]
    as_typed = os.fspath(baseline)
    if not (found := [n for n in (as_typed, *_possible_names(Path(as_typed))) if n in known]):
        raise CxrgenError(f"--baseline: '{baseline}' is not one of {', '.join(known)}.")
    return {name: [*dict.fromkeys(n for n in (found[0], floor) if n != name)] for name in names}


def run_warnings(runs: Sequence[Joined], seed: int) -> list[str]:
    """A warning opens with its file's name, to which a run adds that of its folder."""
    file, path = runs[seed], runs[seed].rows.path
    warnings = list(file.warnings)
    if same := [other.rows.path.name for other in runs[:seed] if other.reports == file.reports]:
        warnings.append(f"{path.name} holds the same reports as {same[0]}, so they are one run.")
    return [f"{path.absolute().parent.name}/{text}" for text in warnings] if runs[1:] else warnings


def check_not_among_runs(outputs: Sequence[tuple[Path, str]], folders: Sequence[Path]) -> None:
    for path, option in outputs:
        if table_suffix(path) in TABLE_SUFFIXES and path.resolve().parent in map(
            Path.resolve, folders
        ):
            raise CxrgenError(
                f"{path} would lie among a system's runs, and be scored as one the next time. "
                f"Choose another {option}."
            )
