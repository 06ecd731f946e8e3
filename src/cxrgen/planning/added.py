"""The sources that add studies to a cohort's training split, and whom they must leave out."""

from pathlib import Path
from typing import Any

from cxrgen.errors import CxrgenError
from cxrgen.planning import paths
from cxrgen.planning.config.tree import Cohort, Config, ManifestSource
from cxrgen.planning.paths import fill
from cxrgen.planning.plan import Wildcards, dump
from cxrgen.planning.sources import given_split, own_split


def check_added(config: Config, name: str) -> None:
    cohort = config.cohorts[name]
    source = config.sources[cohort.source]
    for added in cohort.also_train_on:
        reader = config.sources[added].reader
        if added == cohort.source or reader == source.reader not in ("manifest", "phantom"):
            raise CxrgenError(
                f"cohorts.{name}.also_train_on: '{added}' is the cohort's own collection, whose "
                "test patients it would then train on. Name only other collections."
            )
        for other in _cohorts_with_other_splits(config, added):
            settings = config.cohorts[other]
            if settings.folds or not (settings.split.train or given_split(config, other)[0]):
                raise CxrgenError(
                    f"cohorts.{name}.also_train_on: the cohort {other} tests on every patient of "
                    f"'{added}', so none can be trained on. Give {other} a split_file, or let it "
                    "follow the source's own split."
                )


def sources(config: Config, job: Wildcards) -> list[str]:
    """A cohort's own manifest is among them, since it may list films with labels and no report."""
    cohort = config.cohorts[job.cohort]
    mixed = isinstance(config.sources[cohort.source], ManifestSource) and bool(cohort.split.train)
    return [*[cohort.source] * mixed, *cohort.also_train_on]


def files(config: Config, job: Wildcards, name: str) -> list[Path]:
    """An output of `add_studies` for each of `sources`."""
    return [
        fill(paths.ADDED / name, cohort=job.cohort, source=source)
        for source in sources(config, job)
    ]


def caches(config: Config, job: Wildcards) -> list[str]:
    return [str(fill(paths.CACHE, source=source)) for source in sources(config, job)]


def selection(cohort: Cohort, source: str) -> dict[str, Any]:
    """The arguments of the SelectionSettings for added studies."""
    shared = cohort.selection.model_dump(include={"uncertain_is_positive", "seed"})
    sample = None if source == cohort.source else cohort.added_sample
    return shared | {"views": "any", "sample": sample}


def splits(config: Config, job: Wildcards) -> list[dict[str, Any]]:
    """Every split whose test patients the job's source must leave out.

    That is the source's own, and that of each cohort which is drawn from it, in `run` or not.
    """
    is_own = job.source == config.cohorts[job.cohort].source
    file, origin = given_split(config, job.cohort) if is_own else own_split(config, job.source)
    found: list[dict[str, Any]] = [{"file": str(file), "origin": origin}] if file else []
    for name in () if is_own else _cohorts_with_other_splits(config, job.source):
        file, origin = given_split(config, name)
        selected = fill(paths.COHORT / "selected.parquet", cohort=name)
        found.append(
            {"file": file and str(file), "origin": origin, "cohort": name}
            | {"selected": str(selected), "settings": dump(config.cohorts[name].split)}
        )
    return found


def split_files(config: Config, job: Wildcards) -> dict[str, list[str]]:
    named = (split.get(key) for split in splits(config, job) for key in ("file", "selected"))
    return {"splits": list(dict.fromkeys(filter(None, named)))}


def _cohorts_with_other_splits(config: Config, source: str) -> list[str]:
    """The source's cohorts that are not sure to follow its own split.

    A manifest's split may turn out to be empty, and its cohorts are then split at random.
    """
    is_manifest = isinstance(config.sources[source], ManifestSource)
    official = None if is_manifest else own_split(config, source)[0]
    return [
        name
        for name, cohort in config.cohorts.items()
        if cohort.source == source
        and (cohort.folds or not official or given_split(config, name)[0] != official)
    ]
