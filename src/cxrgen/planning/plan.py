"""What the rules ask of the settings: which files a job reads, and what it depends on.

Kept here, and not in the Snakefile, so that it is typed and can be tested.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import Any, Literal, Protocol

from pydantic import BaseModel

from cxrgen import bundle
from cxrgen.config.load import user_paths
from cxrgen.config.tree import Cohort, Config, PhantomSource, Source
from cxrgen.images.image_names import KAGGLE_VIEWS
from cxrgen.labels.settings import MethodSettings
from cxrgen.models.settings import BackboneSettings
from cxrgen.planning import paths
from cxrgen.planning.departures import departures
from cxrgen.planning.lineup import Lineup
from cxrgen.planning.paths import SOURCE, fill
from cxrgen.planning.recipes import Recipe, backbone_key
from cxrgen.planning.sources import given_split
from cxrgen.provenance.code import code_digest
from cxrgen.provenance.digests import content_digest, listing_digest
from cxrgen.provenance.rule_files import meaning_digest
from cxrgen.store.stage import STORED
from cxrgen.systems import parts
from cxrgen.systems.settings import Entry, FloorSystem

Part = Literal["reports", "images"]
# An input that a job may not have. Snakemake takes an empty list for none.
MaybePath = Path | list[Path]


class Wildcards(Protocol):
    """Those of them that a rule has."""

    source: str
    cohort: str
    system: str
    seed: str
    backbone: str


def dump(settings: BaseModel, *without: str) -> dict[str, Any]:
    """Plain values, which Snakemake can compare with those of the last run."""
    return settings.model_dump(mode="json", exclude=set(without))


def any_of(names: Iterable[str]) -> str:
    """A wildcard constraint."""
    return "|".join(map(re.escape, names)) or "(?!)"


def dump_method(settings: MethodSettings) -> dict[str, Any]:
    return dump(settings, *settings.unread)


def rules_digest(settings: MethodSettings, *resources: str) -> str:
    """Of the files that a labelling method reads. Only `builtin` reads the bundled `resources`.

    Imported labels are data. Theirs says so, and `--keep-models` then overlooks no change of it.
    """
    own = dict(user_paths(settings))
    own.pop("command_folder", None)  # Someone else's program, which may write there.
    if "mti_files" in own and own["mti_files"].is_dir():
        return f"data {listing_digest(own['mti_files'])}"
    if settings.method in ("file", "mti-files"):
        return f"data {meaning_digest(*own.values())}"
    bundled = [bundle.RESOURCES / name for name in resources if settings.method == "builtin"]
    return meaning_digest(*bundled, *own.values())


@cache
def resource_digest(*names: str) -> str:
    return meaning_digest(*(bundle.RESOURCES / name for name in names))


def _is_table(path: Path) -> bool:
    return path.name.lower().endswith((".csv", ".tsv", ".csv.gz"))


class Plan:
    def __init__(self, config: Config) -> None:
        self.config = config
        self.lineups = {name: Lineup(config, cohort) for name, cohort in config.cohorts.items()}
        self.backbones = {
            backbone_key(backbone): backbone
            for lineup in self.lineups.values()
            for recipe in lineup.recipes.values()
            for backbone in (
                recipe.mlc_backbone,
                recipe.generator.backbone,
                lineup.cohort.nearest_backbone,
                *(backbone for backbone, _ in lineup.cohort.grounded.readers),
            )
            if backbone
        }

    def cohort(self, job: Wildcards) -> Cohort:
        return self.config.cohorts[job.cohort]

    def source(self, job: Wildcards) -> Source:
        return self.config.sources[self._source_name(job)]

    def read_by(self, *readers: str) -> str:
        """A wildcard constraint for the sources of these readers."""
        return any_of(name for name, own in self.config.sources.items() if own.reader in readers)

    def limit(self, job: Wildcards, name: str = "max_bad_share") -> dict[str, Any]:
        """The arguments of a Limit."""
        setting = f"sources.{self._source_name(job)}.{name}"
        return {"share": getattr(self.source(job), name), "setting": setting}

    def parse_limits(self, job: Wildcards) -> list[dict[str, Any]]:
        return [self.limit(job), self.limit(job, "max_share_without_findings")]

    def views_file(self, job: Wildcards) -> MaybePath:
        return getattr(self.source(job), "views", None) or []

    def manifest(self, job: Wildcards) -> str | None:
        file = getattr(self.source(job), "file", None)
        return file and str(file)

    def split_file(self, job: Wildcards) -> MaybePath:
        return given_split(self.config, job.cohort)[0] or []

    def split_origin(self, job: Wildcards) -> dict[str, str]:
        return given_split(self.config, job.cohort)[1]

    def source_file(self, job: Wildcards, name: str) -> Path:
        """A file of the source that the job's cohort is drawn from."""
        return fill(SOURCE / name, source=self.cohort(job).source)

    def archive(self, job: Wildcards, part: Part) -> Path:
        """The user's own archive, or where the download goes."""
        location = getattr(self.source(job), part)
        download = fill(SOURCE / "downloads" / f"{part}.archive", source=job.source)
        return location if isinstance(location, Path) else download

    def raw_folder(self, job: Wildcards, part: Part) -> Path:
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
        own = [at for at in locations if isinstance(at, Path)]
        beside = [at.with_name(KAGGLE_VIEWS) for at in own if _is_table(at)]
        digests = [content_digest(file) for file in beside if file.is_file()]
        return digests + [listing_digest(at) for at in own if at.is_dir()]

    def lineup(self, job: Wildcards) -> Lineup:
        return self.lineups[job.cohort]

    def recipe(self, job: Wildcards) -> Recipe:
        return self.lineup(job).recipes[job.system]

    def named(self, *kinds: type[Entry]) -> str:
        """A wildcard constraint for the systems of these kinds, in any cohort."""
        recipes = (item for lineup in self.lineups.values() for item in lineup.recipes.items())
        return any_of({name: None for name, recipe in recipes if isinstance(recipe.entry, kinds)})

    def backbone(self, job: Wildcards) -> BackboneSettings | None:
        """The one that a system's generator reads through, or that `nearest` compares by."""
        recipe = self.recipe(job)
        if isinstance(recipe.entry, FloorSystem):
            return self.cohort(job).nearest_backbone if recipe.entry.floor == "nearest" else None
        return recipe.generator.backbone

    def weights(self, backbone: BackboneSettings | None) -> MaybePath:
        return fill(paths.BACKBONE, backbone=backbone_key(backbone)) if backbone else []

    def images(self, job: Wildcards, backbone: BackboneSettings | None, views: int = 2) -> Path:
        """Packed films, or cached features if the backbone is frozen."""
        if backbone and backbone.frozen:
            folder, key = "frontal/" if views == 1 else "", backbone_key(backbone)
            return fill(paths.FEATURES, cohort=job.cohort, views=folder, backbone=key)
        return fill(paths.FILMS, cohort=job.cohort)

    def system_images(self, job: Wildcards) -> Path:
        return self.images(job, self.backbone(job))

    def mlc_backbone(self, job: Wildcards) -> BackboneSettings | None:
        """None for a system without an MLC branch."""
        recipe = self.recipe(job)
        return recipe.mlc_backbone if recipe.origin.entry.needs(parts.MLC) else None

    def mlc_model(self, job: Wildcards, backbone: BackboneSettings) -> dict[str, Any]:
        return dump(self.cohort(job).mlc, "training") | {"backbone": dump(backbone)}

    def architecture(self, job: Wildcards, system: str) -> dict[str, Any]:
        """All of a trained system's Architecture that the settings decide."""
        origin = self.lineup(job).recipes[system].origin
        has_mlc = origin.entry.needs(parts.MLC)
        return {
            "parts": dump(origin.entry),
            "mlc": self.mlc_model(job, origin.mlc_backbone) if has_mlc else None,
            "generator": dump(origin.generator, "training"),
            "image_size": self.cohort(job).image_size,
        }

    def floor(self, job: Wildcards) -> dict[str, Any]:
        backbone = self.backbone(job)
        return dump(self.recipe(job).entry, "plugged") | {
            "image_size": self.cohort(job).image_size,
            "backbone": backbone and dump(backbone),
        }

    def mlc_file(
        self, job: Wildcards, backbone: BackboneSettings | None, name: str, seed: object
    ) -> MaybePath:
        if backbone is None:
            return []
        return fill(paths.MLC / name, cohort=job.cohort, backbone=backbone_key(backbone), seed=seed)

    def concepts_of_seeds(self, job: Wildcards, *backbones: BackboneSettings) -> list[MaybePath]:
        """Of each backbone's MLC, by default the cohort's own, and within it of each seed."""
        cohort = self.cohort(job)
        return [
            self.mlc_file(job, backbone, "concepts.parquet", seed)
            for backbone in backbones or [cohort.mlc.backbone]
            for seed in cohort.seeds
        ]

    def concepts(self, job: Wildcards) -> MaybePath:
        return self.mlc_file(job, self.mlc_backbone(job), "concepts.parquet", job.seed)

    def templates(self, job: Wildcards) -> MaybePath:
        needed = self.recipe(job).entry.needs(parts.TEMPLATES)
        return fill(paths.TEMPLATES, cohort=job.cohort) if needed else []

    def of_base(self, job: Wildcards, pattern: Path) -> Path:
        """A file of the system that the job's system goes on from."""
        base = getattr(self.recipe(job).entry, "base")  # noqa: B009
        return fill(pattern, cohort=job.cohort, system=base, seed=job.seed)

    def discriminators(self, job: Wildcards) -> MaybePath:
        needed = self.recipe(job).entry.needs(parts.DISCRIMINATORS)
        return self.of_base(job, paths.DISCRIMINATORS / "weights.safetensors") if needed else []

    def reward_needs(self, job: Wildcards) -> dict[str, object]:
        """What a reward depends on beyond its entry, if it needs them."""
        entry = self.recipe(job).entry
        mismatched = self.cohort(job).discriminators.mismatched_negatives
        return {
            "mismatched_negatives": entry.needs(parts.DISCRIMINATORS) and mismatched,
            "labeler": entry.needs(parts.LABELER) and resource_digest("labeler"),
        }

    def runs(self, job: Wildcards, group: str | None = None) -> list[tuple[str, int]]:
        """Every system of a group, by default the job's, with every seed."""
        systems = self.lineup(job).systems(self.group(job) if group is None else group)
        return [(system, seed) for system in systems for seed in self.cohort(job).seeds]

    def group(self, job: Wildcards) -> str:
        return getattr(job, "group", "").removesuffix("/")

    def threads(self, job: Wildcards) -> int:
        return self.cohort(job).threads

    def of_runs(self, job: Wildcards, pattern: Path, group: str | None = None) -> list[Path]:
        """A file for each of `runs`."""
        return [self._of_run(job, pattern, *run) for run in self.runs(job, group)]

    def of_first_seed(self, job: Wildcards, pattern: Path, systems: Sequence[str]) -> list[Path]:
        return [self._of_run(job, pattern, name, self.cohort(job).seeds[0]) for name in systems]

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
        self, job: Wildcards, paper: str = "hou", sections: Sequence[str] = ()
    ) -> dict[str, Any]:
        """What a table or figure says of its cohort, and a digest of the published figures."""
        source = self.source(job)
        return {
            "cohort": job.cohort,
            "reader": source.reader,
            "departures": departures(self.lineup(job), source, paper, sections),
            "published": resource_digest("published.yaml"),
        }

    def code(self, script: str, job: Wildcards | None = None) -> str:
        """A digest of a script, of what it imports, and of the parts of the job's systems."""
        parts: list[str] = []
        if job is not None:
            parts = self._parts(job, *(() if hasattr(job, "system") else self.lineup(job).trained))
        return code_digest(bundle.SCRIPTS / f"{script}.py", parts)

    def stored(self, script: str) -> dict[str, Callable[[Wildcards], object]]:
        """The params of a rule whose script calls `train_once`."""
        return {
            "code": lambda job: code_digest(bundle.SCRIPTS / f"{script}.py", self._parts(job)),
            STORED: lambda job: self._parts(job),
        }

    def _parts(self, job: Wildcards, *systems: str) -> list[str]:
        """Those of `systems`, and of the job's own system if it has one."""
        names = [*systems, job.system] if hasattr(job, "system") else systems
        return [part.location for name in names for part in self.lineup(job).recipes[name].parts]

    def _source_name(self, job: Wildcards) -> str:
        return job.source if hasattr(job, "source") else self.cohort(job).source

    def _of_run(self, job: Wildcards, pattern: Path, system: str, seed: int) -> Path:
        evaluation = getattr(job, "evaluation", "")
        return fill(pattern, cohort=job.cohort, evaluation=evaluation, system=system, seed=seed)
