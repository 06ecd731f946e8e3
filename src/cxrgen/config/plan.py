"""What the rules ask of the settings: which files a job reads, and what it depends on.

Kept here, and not in the Snakefile, so that it is typed and can be tested.
"""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Literal, Protocol

from pydantic import BaseModel

from cxrgen import bundle
from cxrgen.config.load import user_paths
from cxrgen.config.tree import Cohort, Config, IuSource, PhantomSource
from cxrgen.labels.settings import MethodSettings
from cxrgen.models.settings import BackboneSettings
from cxrgen.provenance.code import code_digest
from cxrgen.provenance.digests import content_digest, digest, listing_digest
from cxrgen.systems.parts import part_module
from cxrgen.systems.settings import ReinforcedSystem, SupervisedSystem

RESULTS = Path("results")
SOURCE = RESULTS / "sources" / "{source}"
COHORT = RESULTS / "cohorts" / "{cohort}"
BACKBONE = RESULTS / "backbones" / "{backbone}.safetensors"
FILMS = COHORT / "images" / "films.npy"
FEATURES = COHORT / "images" / "features" / "{backbone}.npy"
MODEL = COHORT / "models" / "{system}" / "seed{seed}"

Branch = Literal["mlc", "generator"]
Part = Literal["reports", "images"]


class Wildcards(Protocol):
    """Those of them that a rule has."""

    source: str
    cohort: str
    system: str
    seed: str


def dump(settings: BaseModel, *without: str) -> dict[str, Any]:
    """Plain values, which Snakemake can compare with those of the last run."""
    return settings.model_dump(mode="json", exclude=set(without))


def any_of(names: Iterable[str]) -> str:
    """A wildcard constraint."""
    return "|".join(map(re.escape, names)) or "(?!)"


def table_files(stem: Path) -> list[Path]:
    return [stem.with_suffix(suffix) for suffix in (".csv", ".md")]


def backbone_key(backbone: BackboneSettings) -> str:
    """Branches and cohorts with the same backbone share its files."""
    return re.sub(r"[^\w.-]", "_", backbone.name) + "-" + digest(dump(backbone))[:8]


def dump_method(settings: MethodSettings) -> dict[str, Any]:
    return dump(settings, *settings.unread)


def rules_digest(settings: MethodSettings, *resources: str) -> str:
    """Of the files that a labelling method reads. Only `builtin` reads the bundled `resources`."""
    own = dict(user_paths(settings))
    own.pop("command_folder", None)  # Someone else's program, which may write there.
    if "mti_files" in own and own["mti_files"].is_dir():
        return listing_digest(own["mti_files"])
    bundled = [bundle.RESOURCES / name for name in resources if settings.method == "builtin"]
    return content_digest(*bundled, *own.values())


class Plan:
    def __init__(self, config: Config) -> None:
        self.config = config
        self.backbones = {
            backbone_key(branch.backbone): branch.backbone
            for cohort in config.cohorts.values()
            for branch in (cohort.mlc, cohort.generator)
        }
        entries = config.systems.items()
        self.supervised = {n: entry for n, entry in entries if isinstance(entry, SupervisedSystem)}
        self.reinforced = {n: entry for n, entry in entries if isinstance(entry, ReinforcedSystem)}

    def cohort(self, job: Wildcards) -> Cohort:
        return self.config.cohorts[job.cohort]

    def source(self, job: Wildcards) -> IuSource | PhantomSource:
        name = job.source if hasattr(job, "source") else self.cohort(job).source
        return self.config.sources[name]

    def source_file(self, job: Wildcards, name: str) -> Path:
        """A file of the source that the job's cohort is drawn from."""
        return _fill(SOURCE / name, source=self.cohort(job).source)

    def archive(self, job: Wildcards, part: Part) -> Path:
        """The user's own archive, or where the download goes."""
        location = getattr(self.source(job), part)
        download = _fill(SOURCE / "downloads" / f"{part}.archive", source=job.source)
        return location if isinstance(location, Path) else download

    def raw_folder(self, job: Wildcards, part: Part) -> Path:
        """The folder that the reader reads: drawn, the user's own, or unpacked."""
        if isinstance(self.source(job), PhantomSource):
            return _fill(SOURCE / "drawn" / part, source=job.source)
        location = self.archive(job, part)
        unpacked = _fill(SOURCE / "unpacked" / part, source=job.source)
        return location if location.is_dir() else unpacked

    def own_folders_digest(self, job: Wildcards) -> list[str]:
        """Snakemake sees only a folder's own time, not a change to a file inside."""
        locations = (getattr(self.source(job), part, None) for part in ("reports", "images"))
        return [listing_digest(at) for at in locations if isinstance(at, Path) and at.is_dir()]

    def backbone_file(self, job: Wildcards, branch: Branch) -> Path:
        return _fill(BACKBONE, backbone=backbone_key(getattr(self.cohort(job), branch).backbone))

    def images(self, job: Wildcards, branch: Branch) -> Path:
        """What a branch reads: packed films, or cached features if its backbone is frozen."""
        backbone = getattr(self.cohort(job), branch).backbone
        pattern = FEATURES if backbone.frozen else FILMS
        return _fill(pattern, cohort=job.cohort, backbone=backbone_key(backbone))

    def of_base(self, job: Wildcards, pattern: Path) -> Path:
        """A file of the system that the job's system goes on from."""
        base = self.reinforced[job.system].base
        return _fill(pattern, cohort=job.cohort, system=base, seed=job.seed)

    def runs(self, job: Wildcards) -> list[tuple[str, int]]:
        """Every system of the job's cohort, with every seed."""
        cohort = self.cohort(job)
        return [(system, seed) for system in cohort.systems for seed in cohort.seeds]

    def of_runs(self, job: Wildcards, pattern: Path) -> list[Path]:
        """A file for each of `runs`."""
        evaluation = getattr(job, "evaluation", "")
        return [
            _fill(pattern, cohort=job.cohort, evaluation=evaluation, system=system, seed=seed)
            for system, seed in self.runs(job)
        ]

    def baselines(self, job: Wildcards) -> dict[str, str]:
        """For each reinforced system, the system to compare it with, if the cohort has both."""
        systems = self.cohort(job).systems
        return {
            name: entry.base
            for name, entry in self.reinforced.items()
            if name in systems and entry.base in systems
        }

    def code(self, script: str, system: str | None = None) -> str:
        """A digest of a script, of what it imports, and of the parts of `system`."""
        modules = []
        if system in self.reinforced:
            modules.append(part_module("reward", self.reinforced[system].reward))
            system = self.reinforced[system].base
        if system in self.supervised:
            parts = self.supervised[system]
            modules += [
                part_module("encoder", parts.encoder),
                part_module("decoder", parts.decoder),
            ]
        return code_digest(bundle.ROOT / "workflow" / "scripts" / f"{script}.py", modules)


def _fill(pattern: Path, **wildcards: object) -> Path:
    return Path(str(pattern).format(**wildcards))
