"""The whole tree of settings, composed of each package's own sections."""

import re
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Discriminator,
    Field,
    NonNegativeFloat,
    PositiveInt,
    Tag,
    model_validator,
)

from cxrgen.cohorts.settings import SelectionSettings, SplitSettings
from cxrgen.cohorts.task import Task
from cxrgen.labels.settings import (
    LabelerSettings,
    MeshSettings,
    ObservationSettings,
    refuse_private_reader,
)
from cxrgen.methods.grounded.settings import GroundedSettings
from cxrgen.metrics.settings import ScoringSettings
from cxrgen.models.parts import NETWORK, built_in, extended
from cxrgen.models.settings import BackboneSettings, Decoding, GeneratorModel, ImageSize, MlcModel
from cxrgen.results.settings import ClaimSettings, HumanEvaluation, LatexSettings, PageSettings
from cxrgen.settings_base import Fraction, Seed, Settings, UserPath
from cxrgen.sources.settings import (
    PUBLIC_READERS,
    BadInputLimits,
    IuFiles,
    ManifestFiles,
    MimicFiles,
    PhantomFiles,
    PublicFiles,
)
from cxrgen.text.settings import TemplateSettings, VocabularySettings, Word2VecSettings
from cxrgen.training.settings import (
    DiscriminatorSchedule,
    GeneratorSettings,
    MlcSettings,
    ReinforcementSchedule,
)

# Names become folders.
NAME_PATTERN = r"[A-Za-z0-9][A-Za-z0-9_.-]*"
Name = Annotated[str, Field(pattern=f"^{NAME_PATTERN}$")]


def _no_repeats(values: list[Any]) -> list[Any]:
    if len(set(values)) < len(values):
        raise ValueError("an entry is repeated")
    return values


Names = Annotated[list[Name], Field(min_length=1), AfterValidator(_no_repeats)]
Seeds = Annotated[list[Seed], Field(min_length=1), AfterValidator(_no_repeats)]
# Settings that are validated once they have been laid over their defaults.
Overlay = dict[str, Any]
# A cohort can set what any part declares. Each system then keeps only what its parts read.
if TYPE_CHECKING:
    CohortGenerator = GeneratorSettings
else:
    CohortGenerator = extended(GeneratorSettings, built_in(*NETWORK))


class SourceLabels(Settings):
    observations: ObservationSettings = ObservationSettings()
    mesh: MeshSettings = MeshSettings()

    @model_validator(mode="after")
    def _keep_private_text_here(self) -> Self:
        if self.mesh.method == "mti":
            refuse_private_reader(getattr(self, "reader", ""))
        return self

    @model_validator(mode="after")
    def _check_official_labels(self) -> Self:
        if self.observations.method == "official" and getattr(self, "reader", "") != "mimic":
            raise ValueError(
                "only MIMIC-CXR has `official` observations. Use observations.method `file`"
            )
        return self


class IuSource(IuFiles, BadInputLimits, SourceLabels):
    pass


class MimicSource(MimicFiles, BadInputLimits, SourceLabels):
    pass


class ManifestSource(ManifestFiles, BadInputLimits, SourceLabels):
    pass


class PublicSource(PublicFiles, BadInputLimits, SourceLabels):
    max_share_without_findings: Fraction = 0.9  # Most reports of CheXpert Plus have none.


class PhantomSource(PhantomFiles, BadInputLimits, SourceLabels):
    pass


def _reader(source: Any) -> str:
    name = source.get("reader") if isinstance(source, dict) else getattr(source, "reader", "")
    return "[public]" if name in PUBLIC_READERS else f"[{name}]"


Source = Annotated[
    Annotated[IuSource, Tag("[iu]")]
    | Annotated[MimicSource, Tag("[mimic]")]
    | Annotated[ManifestSource, Tag("[manifest]")]
    | Annotated[PublicSource, Tag("[public]")]
    | Annotated[PhantomSource, Tag("[phantom]")],
    Discriminator(
        _reader,
        custom_error_type="reader",
        custom_error_message="a source needs `reader`: iu, mimic, nih, chexpert-plus, rexgradient, "
        "manifest or phantom",
    ),
]


class Scoring(ScoringSettings):
    labeler: LabelerSettings = LabelerSettings()
    by_file: UserPath | None = None  # The table with the columns of `by`. A manifest is its own.


class CohortDefaults(Task):
    systems: Names = Field(default=["no-arl", "full-arl"])
    floors: list[Name] = Field(default=["constant", "random", "nearest", "indication"])
    extras: list[Literal["sweep", "grid"]] = Field(default=[])
    threads: PositiveInt = 8
    seeds: Seeds = Field(default=[0])
    selection: SelectionSettings = SelectionSettings()
    split: SplitSettings = SplitSettings()
    split_file: UserPath | None = None
    folds: Annotated[int, Field(ge=2, le=100)] | None = None
    also_train_on: Annotated[list[Name], AfterValidator(_no_repeats)] = Field(default=[])
    added_sample: PositiveInt | None = None
    vocabulary: VocabularySettings = VocabularySettings()
    word2vec: Word2VecSettings = Word2VecSettings()
    templates: TemplateSettings = TemplateSettings()
    image_size: ImageSize = 224
    cpu_precision: Literal["fp32", "auto"] = "auto"
    mlc: MlcSettings = MlcSettings()
    generator: CohortGenerator = CohortGenerator()
    decoding: Decoding = Decoding()
    discriminators: DiscriminatorSchedule = DiscriminatorSchedule()
    reinforcement: ReinforcementSchedule = ReinforcementSchedule()
    overrides: dict[Name, Overlay] = Field(default={})
    grounded: GroundedSettings = GroundedSettings()
    nearest_backbone: BackboneSettings | None = BackboneSettings(
        name="resnet18.a1_in1k", frozen=True
    )
    lambda_sweep: Annotated[list[Fraction], Field(min_length=2), AfterValidator(_no_repeats)] = (
        Field(default=[0, 0.1, 0.3, 0.5, 0.7, 0.9, 1])
    )
    backbone_grid: Annotated[list[BackboneSettings], Field(min_length=1)] = Field(
        default=[MlcModel().backbone, GeneratorModel().backbone]
    )
    scoring: Scoring = Scoring()
    latex: LatexSettings = LatexSettings()
    claims: dict[Name, ClaimSettings | None] = Field(default={})
    human_evaluation: HumanEvaluation = HumanEvaluation()
    page: PageSettings = PageSettings()

    @model_validator(mode="after")
    def _check_fit(self) -> Self:
        if self.nearest_backbone and not self.nearest_backbone.frozen:
            raise ValueError("nearest_backbone must be frozen, or null to compare thumbnails")
        if len(set(judged := self.human_evaluation.systems)) < len(judged):
            raise ValueError("human_evaluation.systems: an entry is repeated")
        if self.folds and not self.split.train:
            raise ValueError("folds needs a share of split.train and split.val")
        if self.also_train_on and not self.split.train:
            raise ValueError("also_train_on needs a share of split.train and split.val")
        return self


class Cohort(CohortDefaults):
    source: Name
    extends: Name | None = None


def _minutes(time: object) -> object:
    """From Slurm's notation: hours:minutes:seconds, or days-hours with or without the rest."""
    if re.fullmatch(r"\d+:\d+", str(time)):
        raise ValueError(
            f"this can be hours or, as Slurm reads it, minutes. Write {time}:00 or 0:{time}"
        )
    if not re.fullmatch(r"\d+-\d+(:\d+){0,2}|\d+:\d+:\d+", str(time)):
        return time
    days, _, clock = str(time).rpartition("-")
    hours, minutes, seconds, *_ = *map(int, clock.split(":")), 0, 0
    return (int(days or 0) * 24 + hours) * 60 + minutes + seconds // 60


class SlurmSettings(Settings):
    account: str | None = None
    partition: str | None = None
    gpu_partition: str | None = None
    gres: Annotated[str, Field(pattern=r"^gpu(:[\w.]+)?(:\d+)?$")] | None = None
    max_minutes: Annotated[PositiveInt, BeforeValidator(_minutes)] | None = None


class Config(Settings):
    run: Names
    joined: list[Name] = Field(default=[])
    device: Annotated[str, Field(pattern=r"^(auto|cpu|cuda(:\d+)?)$")]
    jobs_per_gpu: PositiveInt = 1
    slurm: SlurmSettings = SlurmSettings()
    checkpoint_minutes: Annotated[NonNegativeFloat, BeforeValidator(_minutes)] = 10
    plugins: list[UserPath] = Field(default=[])
    sources: dict[Name, Source]
    systems: dict[Name, Overlay]
    cohort_defaults: CohortDefaults
    cohort_bases: dict[Name, Overlay] = Field(default={})
    manifest_selection: SelectionSettings = SelectionSettings()
    cohorts: dict[Name, Cohort]

    @model_validator(mode="after")
    def _check_names(self) -> Self:
        require_known("run", self.run, list(self.cohorts))
        require_known("joined", self.joined, list(self.cohorts))
        for name, cohort in self.cohorts.items():
            for setting, named in {
                "systems": cohort.systems,
                "floors": cohort.floors,
                "human_evaluation.systems": cohort.human_evaluation.systems,
                "overrides": list(cohort.overrides),
                **{
                    f"claims.{title}": [claim.system, *claim.beats]
                    for title, claim in cohort.claims.items()
                    if claim
                },
            }.items():
                require_known(f"cohorts.{name}.{setting}", named, list(self.systems))
            baseline = [cohort.scoring.baseline] if cohort.scoring.baseline else []
            require_known(f"cohorts.{name}.scoring.baseline", baseline, list(self.systems))
            bases = [cohort.extends] if cohort.extends else []
            require_known(f"cohorts.{name}.extends", bases, list(self.cohort_bases))
        return self


def require_known(setting: str, names: list[str], known: list[str]) -> None:
    for name in names:
        if name not in known:
            raise ValueError(f"{setting}: '{name}' is not one of {', '.join(known)}")
