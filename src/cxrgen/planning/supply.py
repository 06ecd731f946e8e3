"""The files that meet a system's Needs, and the settings of the shared stages that make them."""

import re
from pathlib import Path
from typing import Any

from cxrgen.errors import CxrgenError
from cxrgen.methods.interface import Needs
from cxrgen.models.backbone_names import is_transformers
from cxrgen.models.settings import BackboneSettings, Decoding
from cxrgen.planning import paths
from cxrgen.planning.adoption import adopt_arrays, adopt_mlc
from cxrgen.planning.config.systems import ConfiguredSystem
from cxrgen.planning.paths import backbone_key, fill, weights_key
from cxrgen.planning.plan import MaybePath, Plan, Wildcards, any_of, backbones_of
from cxrgen.planning.pretrained import seen_before
from cxrgen.runtime.digests import digest, file_state
from cxrgen.runtime.store.entries import visible_files
from cxrgen.runtime.store.records import move_result
from cxrgen.training.settings import DiscriminatorSchedule, MlcSettings

Job = Any  # One of Snakemake's.
Files = dict[str, Path | list[Path]]
LANGUAGE_MODEL = paths.RESULTS / "language_models" / "{language_model}"
_IN_COHORT = re.compile(r"results/cohorts/([^/]+)/(folds/\d+/)?(models|reports)/")


class Supply:
    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.backbones: dict[str, BackboneSettings] = {}
        self.language_models: dict[str, str] = {}  # By the name of their folder.
        # By cohort, and by the name in their path.
        self._mlcs: dict[tuple[str, str], tuple[MlcSettings, int]] = {}
        self._discriminators: dict[tuple[str, str], DiscriminatorSchedule] = {}
        for name, lineup in plan.lineups.items():
            cohort = lineup.cohort
            shared = Needs(cohort.image_size, mlc=cohort.mlc, discriminators=cohort.discriminators)
            for needs in (shared, *(system.needs for system in lineup.configured.values())):
                for backbone in backbones_of(needs):
                    self.backbones[backbone_key(backbone)] = backbone
                if model := needs.language_model:
                    self.language_models[language_model_folder(model).name] = model
                if needs.mlc:
                    size = needs.image_size or cohort.image_size
                    self._mlcs[name, self._mlc_name(name, needs)] = needs.mlc, size
                if needs.discriminators:
                    self._discriminators[name, self._variant(name, needs)] = needs.discriminators
        self.weights = {weights_key(backbone): backbone for backbone in self.backbones.values()}

    def constraints(self) -> dict[str, str]:
        """The values that wildcards can take."""
        systems = (name for lineup in self.plan.lineups.values() for name in lineup.configured)
        return {
            "system": any_of(dict.fromkeys(systems)),
            "backbone": any_of(self.backbones),
            "weights": any_of(self.weights),
            "language_model": any_of(self.language_models),
            "mlc": any_of(dict.fromkeys(name for _, name in self._mlcs)),
        }

    def adopt_earlier_results(self) -> None:
        """Bring what earlier releases left in results/ into today's layout."""
        # Release 1 stored a network's weights once for each way of pooling its features.
        for key, backbone in self.backbones.items():
            move_result(fill(paths.BACKBONE, weights=key), weights_file(backbone))
        for name, lineup in self.plan.lineups.items():
            cache = fill(paths.CACHE, source=lineup.cohort.source)
            adopt_arrays(name, cache, self.backbones.values())
        for (cohort, name), (mlc, _) in self._mlcs.items():
            adopt_mlc(cohort, name, mlc.backbone)

    def to_fit(self, job: Wildcards) -> Files:
        system = self.plan.system(job)
        needs = system.needs
        if not needs.learns:
            raise CxrgenError(f"{job.system} learns nothing, so it has no model folder.")
        files = self.to_read(job) | {
            "backbones": [weights_file(backbone) for backbone, _ in needs.backbones],
            "files": list(needs.files),
        }
        if needs.word_vectors or needs.vocabulary or needs.language_model:
            files["mesh_terms"] = _of_job(job, paths.MESH_TERMS)
        if needs.language_model:
            files["language_model"] = language_model_folder(needs.language_model)
        if needs.word_vectors or needs.vocabulary:
            files["vocabulary"] = _of_job(job, paths.VOCABULARY)
        if needs.word_vectors:
            files["embeddings"] = self.embeddings(job)
        if needs.templates:
            files["templates"] = _of_job(job, paths.TEMPLATES)
        if needs.mlc:
            files["mlc"] = self._mlc_folder(job, needs) / "weights.safetensors"
            files["mlc_backbone"] = weights_file(needs.mlc.backbone)
        if needs.base:
            files["base"] = _of_job(job, paths.MODEL, system=needs.base, seed=job.seed)
        if needs.discriminators:
            folder = self.discriminators_of(job, system, job.fold, job.seed)
            files["discriminators"] = folder / "weights.safetensors"
        return files

    def to_read(self, job: Wildcards) -> Files:
        """The studies as the job's system is trained on them."""
        if job.fold not in self.plan.folds(job):
            raise CxrgenError(f"{job.cohort} has its models in {self.plan.folds(job)[0]}models/.")
        system = self.plan.system(job)
        needs = _reading_needs(system)
        images = []
        if size := needs.image_size:
            images = [self._images(job, size, *reader) for reader in needs.backbones]
            images = images or [self._films(job, size)]
        concepts = needs.mlc and self._mlc_folder(job, needs) / "concepts.parquet"
        samples = _of_job(job, paths.FOLD_SAMPLES)
        films: MaybePath = self._films(job, size) if size else []
        return {"samples": samples, "images": images, "films": films, "concepts": concepts or []}

    def to_generate(self, job: Wildcards) -> Files:
        system, run = self.plan.system(job), {"system": job.system, "seed": job.seed}
        learns, size = system.needs.learns, _reading_needs(system).image_size
        return {
            "samples": self.plan.samples(job),
            "films": self._films(job, size) if learns and size else [],
            "models": self.plan.of_folds(job, paths.MODEL, **run) if learns else [],
            "files": [] if learns else list(filter(self.is_made, system.needs.files)),
        }

    def unfitted(self, job: Wildcards) -> dict[str, Any] | None:
        """A system that learns nothing, with the state of its files.

        They are no inputs, or Snakemake would train another cohort's saved model again.
        """
        system = self.plan.system(job)
        if system.needs.learns:
            return None
        places = [path for path in system.needs.files if path.exists() and not self.is_made(path)]
        files = [
            file for path in places for file in (visible_files(path) if path.is_dir() else [path])
        ]
        state = digest([file_state(file) for file in files if file.is_file()])
        return system.as_parameter() | {"files": state}

    def is_made(self, path: Path) -> bool:
        """Whether it is a model or a table of reports of a cohort in `run`."""
        match = _IN_COHORT.match(path.as_posix())
        return bool(match and match[1] in self.plan.config.run)

    def decoding(self, job: Wildcards) -> dict[str, Any] | None:
        """The system's decoding, or else its base's. None if that is greedy or does not apply."""
        chain = self.plan.system(job).chain
        decoding = next((link.needs.decoding for link in chain if link.needs.decoding), Decoding())
        return None if decoding == Decoding() else decoding.model_dump()

    def metric_files(self, job: Wildcards) -> list[Path]:
        """The files of a metric's model, if it lies in a folder of the user's."""
        chosen = self.plan.cohort(job).scoring.chosen_metrics
        model = chosen.get("bertscore", {}).get("model")
        return checkpoint_files(Path(model).expanduser()) if model else []

    def cautions(self, job: Wildcards) -> list[str]:
        """Sentences to show under the scores of the job's system."""
        reader, chain = self.plan.source(job).reader, self.plan.system(job).chain
        backbones = (backbone for link in chain for backbone in backbones_of(link.needs))
        found = (seen_before(backbone, reader) for backbone in backbones)
        return list(dict.fromkeys(filter(None, found)))

    def embeddings(self, job: Wildcards) -> MaybePath:
        if not (size := self.plan.system(job).origin.needs.word_vectors):
            return []
        width = "" if size == self.plan.cohort(job).generator.size else f"-{size}"
        return _of_job(job, paths.EMBEDDINGS, width=width)

    def word_vectors(self, job: Wildcards) -> int:
        return int(job.width[1:] or self.plan.cohort(job).generator.size)

    def image_size(self, job: Wildcards) -> int:
        return int(job.size.removesuffix("px/") or self.plan.cohort(job).image_size)

    def mlc(self, job: Wildcards) -> MlcSettings:
        return self._mlcs[job.cohort, job.mlc][0]

    def mlc_images(self, job: Wildcards) -> Path:
        settings, size = self._mlcs[job.cohort, job.mlc]
        return self._images(job, size, settings.backbone)

    def mlc_films(self, job: Wildcards) -> Path:
        return self._films(job, self._mlcs[job.cohort, job.mlc][1])

    def concepts(self, job: Wildcards, *systems: str) -> list[Path]:
        """The concepts that each system's MLC predicts, by seed. By default, the first MLC's."""
        lineup, cohort = self.plan.lineup(job), self.plan.cohort(job)
        names = systems or lineup.having("mlc")[:1]
        chosen = [lineup.configured[name].origin.needs for name in names]
        pattern = paths.POOLED_CONCEPTS if cohort.folds else paths.MLC / "concepts.parquet"
        wildcards = {"cohort": job.cohort, "fold": "", "evaluation": getattr(job, "evaluation", "")}
        return [
            fill(pattern, mlc=self._mlc_name(job.cohort, needs), seed=seed, **wildcards)
            for needs in chosen or [Needs()]
            for seed in cohort.seeds
        ]

    def discriminators(self, job: Wildcards) -> DiscriminatorSchedule:
        return self._discriminators[job.cohort, job.variant]

    def discriminators_of(
        self, job: Wildcards, system: ConfiguredSystem, fold: str, seed: object
    ) -> Path:
        names = {"system": system.needs.base, "variant": self._variant(job.cohort, system.needs)}
        return fill(paths.DISCRIMINATORS, cohort=job.cohort, fold=fold, seed=seed, **names)

    def _films(self, job: Wildcards, size: int | None) -> Path:
        return fill(paths.SIZED_FILMS, cohort=job.cohort, size=self._size(job, size))

    def _images(
        self, job: Wildcards, size: int, backbone: BackboneSettings, views: int = 2
    ) -> Path:
        """Packed films, or features if the backbone is frozen."""
        if not backbone.frozen:
            return self._films(job, size)
        names = {"views": "frontal/" if views == 1 else "", "backbone": backbone_key(backbone)}
        return fill(paths.FEATURES, cohort=job.cohort, size=self._size(job, size), **names)

    def _size(self, job: Wildcards, size: int | None) -> str:
        return "" if size == self.plan.cohort(job).image_size else f"{size}px/"

    def _mlc_folder(self, job: Wildcards, needs: Needs) -> Path:
        return _of_job(job, paths.MLC, mlc=self._mlc_name(job.cohort, needs), seed=job.seed)

    def _mlc_name(self, cohort: str, needs: Needs) -> str:
        shared = self.plan.config.cohorts[cohort]
        mlc, size = needs.mlc or shared.mlc, needs.image_size or shared.image_size
        settings = [mlc.model_dump(exclude={"backbone"}), size]
        is_shared = settings == [shared.mlc.model_dump(exclude={"backbone"}), shared.image_size]
        return backbone_key(mlc.backbone) + ("" if is_shared else f"+{digest(settings)[:8]}")

    def _variant(self, cohort: str, needs: Needs) -> str:
        schedule = needs.discriminators
        is_shared = schedule == self.plan.config.cohorts[cohort].discriminators
        return "" if schedule is None or is_shared else f"+{digest(schedule.model_dump())[:8]}"


def checkpoint_files(name: str | Path) -> list[Path]:
    """The files of a network that is named by its folder. As inputs, they reveal an edit."""
    folder = Path(name)
    return [file for file in visible_files(folder) if file.is_file()] if folder.is_dir() else []


def starting_files(backbone: BackboneSettings) -> list[Path]:
    """The user's files that a backbone's starting weights come from."""
    if backbone.weights:
        return [backbone.weights]
    return checkpoint_files(backbone.name) if is_transformers(backbone.name) else []


def weights_file(backbone: BackboneSettings) -> Path:
    return fill(paths.BACKBONE, weights=weights_key(backbone))


def language_model_folder(name: str) -> Path:
    stem = re.sub(r"[^\w-]", "_", Path(name).name)
    return fill(LANGUAGE_MODEL, language_model=f"{stem}-{digest(name)[:8]}")


def _reading_needs(system: ConfiguredSystem) -> Needs:
    """The needs of the system if it reads films, or else those of its nearest base that does."""
    return next((link.needs for link in system.chain if link.needs.image_size), Needs())


def _of_job(job: Wildcards, pattern: Path, **wildcards: object) -> Path:
    return fill(pattern, cohort=job.cohort, fold=job.fold, **wildcards)
