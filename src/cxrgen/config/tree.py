"""The whole tree of settings, composed of each package's own sections."""

from typing import Annotated, Any, Self

from pydantic import AfterValidator, Discriminator, Field, Tag, model_validator

from cxrgen.data.settings import IuFiles, PhantomFiles, SelectionSettings, SplitSettings
from cxrgen.labels.settings import (
    LabelerSettings,
    MeshSettings,
    ObservationSettings,
    refuse_private_reader,
)
from cxrgen.metrics.settings import ScoringSettings
from cxrgen.models.settings import GeneratorModel, MlcModel
from cxrgen.settings_base import Seed, Settings
from cxrgen.systems.settings import ReinforcedSystem, SupervisedSystem, SystemSettings
from cxrgen.text.settings import VocabularySettings, Word2VecSettings
from cxrgen.training.settings import (
    DiscriminatorSchedule,
    GeneratorSchedule,
    ReinforcementSchedule,
    Schedule,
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


class SourceLabels(Settings):
    observations: ObservationSettings = ObservationSettings()
    mesh: MeshSettings = MeshSettings()

    @model_validator(mode="after")
    def _keep_private_text_here(self) -> Self:
        if self.mesh.method == "mti":
            refuse_private_reader(getattr(self, "reader", ""))
        return self


class IuSource(IuFiles, SourceLabels):
    pass


class PhantomSource(PhantomFiles, SourceLabels):
    pass


def _reader(source: Any) -> str:
    return (
        f"[{source.get('reader') if isinstance(source, dict) else getattr(source, 'reader', '')}]"
    )


Source = Annotated[
    Annotated[IuSource, Tag("[iu]")] | Annotated[PhantomSource, Tag("[phantom]")],
    Discriminator(
        _reader,
        custom_error_type="reader",
        custom_error_message="a source needs `reader: iu` or `reader: phantom`",
    ),
]


class MlcSettings(MlcModel):
    training: Schedule = Schedule()


class GeneratorSettings(GeneratorModel):
    training: GeneratorSchedule = GeneratorSchedule()


class Scoring(ScoringSettings):
    labeler: LabelerSettings = LabelerSettings()


class CohortDefaults(Settings):
    systems: Names = Field(default=["no-arl", "full-arl"])
    seeds: Seeds = Field(default=[0])
    selection: SelectionSettings = SelectionSettings()
    split: SplitSettings = SplitSettings()
    vocabulary: VocabularySettings = VocabularySettings()
    word2vec: Word2VecSettings = Word2VecSettings()
    image_size: Annotated[int, Field(ge=32)] = 224
    mlc: MlcSettings = MlcSettings()
    generator: GeneratorSettings = GeneratorSettings()
    discriminators: DiscriminatorSchedule = DiscriminatorSchedule()
    reinforcement: ReinforcementSchedule = ReinforcementSchedule()
    scoring: Scoring = Scoring()


class Cohort(CohortDefaults):
    source: Name


class Config(Settings):
    run: Names
    device: Annotated[str, Field(pattern=r"^(auto|cpu|cuda(:\d+)?)$")]
    sources: dict[Name, Source]
    systems: dict[Name, SystemSettings]
    cohort_defaults: CohortDefaults
    cohorts: dict[Name, Cohort]

    @model_validator(mode="after")
    def _check_names(self) -> Self:
        supervised = [n for n, entry in self.systems.items() if isinstance(entry, SupervisedSystem)]
        require_known("run", self.run, list(self.cohorts))
        for name, entry in self.systems.items():
            if isinstance(entry, ReinforcedSystem):
                require_known(f"systems.{name}.base", [entry.base], supervised)
        for name, cohort in self.cohorts.items():
            require_known(f"cohorts.{name}.systems", cohort.systems, list(self.systems))
        return self


def require_known(setting: str, names: list[str], known: list[str]) -> None:
    for name in names:
        if name not in known:
            raise ValueError(f"{setting}: '{name}' is not one of {', '.join(known)}")
