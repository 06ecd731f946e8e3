"""What the rules ask of the settings: which files a job reads, and what it depends on.

Kept here, and not in the Snakefile, so that it is typed and can be tested.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from itertools import chain
from pathlib import Path
from typing import Any, Literal, Protocol

from pydantic import BaseModel

from cxrgen import bundle
from cxrgen.images.image_names import KAGGLE_VIEWS
from cxrgen.labels.settings import MethodSettings
from cxrgen.methods.features import FEATURE_CODE
from cxrgen.methods.interface import Needs
from cxrgen.models.backbone_names import network_code, network_recipe
from cxrgen.models.settings import BackboneSettings
from cxrgen.planning import paths
from cxrgen.planning.config.load import user_paths
from cxrgen.planning.config.systems import ConfiguredSystem, configure_systems
from cxrgen.planning.config.tree import Cohort, Config, PhantomSource, Source
from cxrgen.planning.departures import departures
from cxrgen.planning.lineup import Lineup
from cxrgen.planning.paths import SOURCE, fill
from cxrgen.planning.sources import given_split, manifest_file
from cxrgen.runtime.code import code_digest, definition_digest, key_code
from cxrgen.runtime.digests import (
    content_digest,
    digest,
    file_state,
    files_in,
    listing_digest,
    meaning_digest,
)
from cxrgen.runtime.store.stage import STORED

Archive = Literal["reports", "images"]
# An input that a job may not have. Snakemake takes an empty list for none.
MaybePath = Path | list[Path]
Backbones = Callable[["Wildcards"], Iterable[BackboneSettings]]


class Wildcards(Protocol):
    """A job's wildcards. It has only those that its rule names."""

    source: str
    cohort: str
    system: str
    seed: str
    fold: str
    size: str
    backbone: str
    weights: str
    width: str
    mlc: str
    variant: str


def dump(settings: BaseModel, *without: str) -> dict[str, Any]:
    """Plain values, which Snakemake can compare with those of the last run."""
    return settings.model_dump(mode="json", exclude=set(without))


def any_of(names: Iterable[str]) -> str:
    """A wildcard constraint."""
    return "|".join(map(re.escape, names)) or "(?!)"


def backbones_of(needs: Needs) -> list[BackboneSettings]:
    read = [backbone for backbone, _ in needs.backbones]
    return [*read, needs.mlc.backbone] if needs.mlc else read


def dump_method(settings: MethodSettings) -> dict[str, Any]:
    return dump(settings, *settings.unread)


def rules_digest(settings: MethodSettings, *resources: str) -> str:
    """A digest of the files that a labelling method reads. Only `builtin` reads `resources`.

    The digest of imported labels begins with `data`, so that `--keep-models` overlooks no change.
    """
    given = dict(user_paths(settings))
    given.pop("command_folder", None)  # That is someone else's program, which may write there.
    if "mti_files" in given and given["mti_files"].is_dir():
        return f"data {listing_digest(given['mti_files'])}"
    if settings.method == "chexbert":  # Its checkpoint is too large to read on every run.
        return f"data {digest([file_state(f) for path in given.values() for f in files_in(path)])}"
    if settings.method in ("file", "mti-files"):
        return f"data {meaning_digest(*given.values())}"
    bundled = [bundle.RESOURCES / name for name in resources if settings.method == "builtin"]
    return meaning_digest(*bundled, *given.values())


@cache
def resource_digest(*names: str) -> str:
    return meaning_digest(*(bundle.RESOURCES / name for name in names))


def _is_table(path: Path) -> bool:
    return path.name.lower().endswith((".csv", ".tsv", ".csv.gz"))


class Plan:
    def __init__(self, config: Config) -> None:
        self.config = config
        self.lineups = {
            name: Lineup(name, config.cohorts[name], systems)
            for name, systems in configure_systems(config).items()
        }

    def cohort(self, job: Wildcards) -> Cohort:
        return self.config.cohorts[job.cohort]

    def source(self, job: Wildcards) -> Source:
        return self.config.sources[self._source_name(job)]

    def read_by(self, *readers: str) -> str:
        """A wildcard constraint for the sources of these readers."""
        return any_of(
            name for name, source in self.config.sources.items() if source.reader in readers
        )

    def limit(self, job: Wildcards, name: str = "max_bad_share") -> dict[str, Any]:
        """The arguments of a Limit."""
        setting = f"sources.{self._source_name(job)}.{name}"
        return {"share": getattr(self.source(job), name), "setting": setting}

    def parse_limits(self, job: Wildcards) -> list[dict[str, Any]]:
        return [self.limit(job), self.limit(job, "max_share_without_findings")]

    def views_file(self, job: Wildcards) -> MaybePath:
        return getattr(self.source(job), "views", None) or []

    def manifest(self, job: Wildcards) -> str | None:
        file = manifest_file(self.config, job.source)
        return str(file) if file else None

    def split_file(self, job: Wildcards) -> MaybePath:
        return given_split(self.config, job.cohort)[0] or []

    def split_origin(self, job: Wildcards) -> dict[str, str]:
        return given_split(self.config, job.cohort)[1]

    def source_file(self, job: Wildcards, name: str) -> Path:
        """A file of the source that the job's cohort is drawn from."""
        return fill(SOURCE / name, source=self.cohort(job).source)

    def archive(self, job: Wildcards, part: Archive) -> Path:
        """The user's own archive, or where the download goes."""
        location = getattr(self.source(job), part)
        download = fill(SOURCE / "downloads" / f"{part}.archive", source=job.source)
        return location if isinstance(location, Path) else download

    def raw_folder(self, job: Wildcards, part: Archive) -> Path:
        """What the IU reader reads: drawn, the user's own folder or table, or unpacked."""
        if isinstance(self.source(job), PhantomSource):
            return fill(SOURCE / "drawn" / part, source=job.source)
        location = self.archive(job, part)
        if location.is_dir() or _is_table(location):
            return location
        # Kaggle's one archive has both parts.
        shared = location == self.archive(job, "images")
        return fill(SOURCE / "unpacked" / ("images" if shared else part), source=job.source)

    def own_folders_digest(self, job: Wildcards) -> list[str]:
        """Snakemake sees only a folder's own time, not a change to a file inside."""
        locations = (getattr(self.source(job), part, None) for part in ("reports", "images"))
        given = [path for path in locations if isinstance(path, Path)]
        beside = [path.with_name(KAGGLE_VIEWS) for path in given if _is_table(path)]
        digests = [content_digest(file) for file in beside if file.is_file()]
        return digests + [listing_digest(path) for path in given if path.is_dir()]

    def lineup(self, job: Wildcards) -> Lineup:
        return self.lineups[job.cohort]

    def system(self, job: Wildcards) -> ConfiguredSystem:
        return self.lineup(job).configured[job.system]

    def folds(self, job: Wildcards) -> list[str]:
        """The values of the wildcard `fold` in the job's cohort."""
        return [f"folds/{fold}/" for fold in range(self.cohort(job).folds or 0)] or [""]

    def of_folds(self, job: Wildcards, pattern: Path, **wildcards: object) -> list[Path]:
        return [
            fill(pattern, cohort=job.cohort, fold=fold, **wildcards) for fold in self.folds(job)
        ]

    def samples(self, job: Wildcards) -> Path:
        """The table that holds the studies of the job's split."""
        evaluation = getattr(job, "evaluation", "") if self.cohort(job).folds else ""
        return fill(paths.POOLED_SAMPLES, cohort=job.cohort, evaluation=evaluation)

    def cache(self, job: Wildcards) -> str:
        return str(fill(paths.CACHE, source=self._source_name(job)))

    def runs(self, job: Wildcards, group: str | None = None) -> list[tuple[str, int]]:
        """Every system of a group, by default the job's, with each of its seeds."""
        systems = self.lineup(job).systems(self.group(job) if group is None else group)
        return [(system, seed) for system in systems for seed in self.lineup(job).seeds(system)]

    def group(self, job: Wildcards) -> str:
        return getattr(job, "group", "").removesuffix("/")

    def threads(self, job: Wildcards) -> int:
        chain = self.system(job).chain if hasattr(job, "system") else []
        own = next((link.needs.threads for link in chain if link.needs.threads), None)
        return max([own or self.cohort(job).threads, *(link.needs.processes for link in chain[:1])])

    def of_runs(self, job: Wildcards, pattern: Path, group: str | None = None) -> list[Path]:
        """A file for each of `runs`."""
        return [self._of_run(job, pattern, *run) for run in self.runs(job, group)]

    def of_first_seed(self, job: Wildcards, pattern: Path, systems: Sequence[str]) -> list[Path]:
        seeds = self.lineup(job).seeds
        return [self._of_run(job, pattern, name, seeds(name)[0]) for name in systems]

    def score_files(self, job: Wildcards, group: str = "") -> dict[str, Path]:
        """What `score_reports` wrote for a group, by name."""
        folder = fill(paths.COHORT, cohort=job.cohort) / getattr(job, "evaluation", "")
        folder /= self.lineup(job).scored_with(group)
        names = ("scores", "observation_scores", "comparisons", "scoring")
        return {name: folder / f"{name}.parquet" for name in names}

    def sheets(self, job: Wildcards) -> list[Path]:
        return self.cohort(job).human_evaluation.sheets if self.split(job) == "test" else []

    def split(self, job: Wildcards) -> str:
        return "val" if getattr(job, "evaluation", "") else "test"

    def heading(
        self, job: Wildcards, paper: str = "hou", sections: Sequence[str] = (), *, group: str = ""
    ) -> dict[str, Any]:
        """What a table or figure says of its cohort, and a digest of the published figures."""
        source, lineup = self.source(job), self.lineup(job)
        return {
            "cohort": job.cohort,
            "reader": source.reader,
            "departures": departures(lineup, source, paper, sections, group),
            "task": lineup.task_facts(),
            "published": resource_digest("published.yaml"),
        }

    def first_fold_heading(
        self, job: Wildcards, *arguments: Any, group: str = ""
    ) -> dict[str, Any]:
        """The heading of a result that is drawn from one fold's models or training text."""
        suffix = ", fold 0" if self.cohort(job).folds else ""
        return self.heading(job, *arguments, group=group) | {"cohort": job.cohort + suffix}

    def code(self, script: str, job: Wildcards | None = None) -> str:
        """A digest of a script, of what it imports, and of the parts of the job's systems."""
        parts: list[str] = []
        if job is not None:
            parts = self._parts(job, *(() if hasattr(job, "system") else self.lineup(job).networks))
        return code_digest(bundle.SCRIPTS / f"{script}.py", parts)

    def stored(
        self, script: str, *afterwards: str, backbones: Backbones | None = None
    ) -> dict[str, Callable[[Wildcards], object]]:
        """The params of a rule whose script calls `train_once`.

        An edit of a `module:function` in `afterwards` reruns the job, which then trains nothing.
        `backbones` gives those that the job reads, if they are not its system's.
        """

        def names(job: Wildcards) -> list[str]:
            return sorted({backbone.name for backbone in (backbones or self._backbones)(job)})

        def parts(job: Wildcards) -> list[str]:
            # A key holds the code that computes features in place of the features.
            networks = [[FEATURE_CODE, *network_code(name)] for name in names(job)]
            return list(dict.fromkeys(chain(self._parts(job), *networks)))

        def code(job: Wildcards) -> str:
            trained_by = key_code(bundle.SCRIPTS / f"{script}.py", parts(job))
            return digest([trained_by.digest, definition_digest(*afterwards)])

        def recipes(job: Wildcards) -> list[str]:
            return list(filter(None, map(network_recipe, names(job))))

        return {"code": code, STORED: parts, "networks": recipes}

    def _backbones(self, job: Wildcards) -> list[BackboneSettings]:
        """Those of the job's system, or those of all its cohort's systems if it has none."""
        configured = self.lineup(job).configured.values()
        systems = self.system(job).chain if hasattr(job, "system") else configured
        return [backbone for system in systems for backbone in backbones_of(system.needs)]

    def _parts(self, job: Wildcards, *systems: str) -> list[str]:
        """The classes that `systems` load by name, and those of the job's system if it has one."""
        names = [*systems, job.system] if hasattr(job, "system") else systems
        return [part for name in names for part in self.lineup(job).configured[name].locations]

    def _source_name(self, job: Wildcards) -> str:
        return job.source if hasattr(job, "source") else self.cohort(job).source

    def _of_run(self, job: Wildcards, pattern: Path, system: str, seed: int) -> Path:
        """A file of a model is that of the first fold."""
        run = {"evaluation": getattr(job, "evaluation", ""), "system": system, "seed": seed}
        return self.of_folds(job, pattern, **run)[0]
