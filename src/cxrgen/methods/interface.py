"""What every way of making a system has in common. Planning reads this without torch."""

import inspect
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar, Generic, TypeVar, cast

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pydantic import BaseModel

from cxrgen.errors import CxrgenError
from cxrgen.models.settings import BackboneSettings, Decoding
from cxrgen.plugins.part import Part
from cxrgen.runtime.device import Precision
from cxrgen.training.checkpoints import Checkpoints
from cxrgen.training.packed import PackedStudies, in_batches
from cxrgen.training.settings import DiscriminatorSchedule, MlcSettings

Films = NDArray[np.uint8]  # [studies, views, size, size], the frontal film first.
Features = NDArray[np.float32]  # [studies, views, channels, grid, grid]
Description = dict[str, Any]  # What JSON can hold.
S = TypeVar("S", bound=BaseModel)


@dataclass(frozen=True)
class Needs:
    """What the workflow prepares for a system. Names in backticks are those of its Inputs."""

    image_size: int | None = None  # None: it is fitted without films.
    # Each backbone, and how many views it reads: the frontal film, or both. Input: `backbones`.
    backbones: Sequence[tuple[BackboneSettings, int]] = ()
    word_vectors: int | None = None  # Their size. `vocabulary`, `embeddings`, `mesh_terms`.
    templates: bool = False  # `templates`
    mlc: MlcSettings | None = None  # `mlc`, `mlc_backbone`, `concepts`
    base: str | None = None  # `base`, that system's folder. Its images and concepts come too.
    discriminators: DiscriminatorSchedule | None = None  # `discriminators`, against the base.
    files: Sequence[Path] = ()  # Files of the user's. A change to one reruns the system.
    parts: Sequence[Part] = ()  # Classes that it loads by name. An edit of one reruns it.
    resources: Sequence[str] = ()  # Likewise, bundled rule files.
    gpu: bool = False
    # False: it needs no training split and stores no folder. It is made in the job that generates.
    learns: bool = True
    extras: Sequence[str] = ()  # Optional installs. A missing one is named before any job starts.
    context: bool = False  # It reads the studies' `indication`, and the tables say so.
    vocabulary: bool = False  # `vocabulary` and `mesh_terms`, without waiting for word vectors.
    language_model: str | None = None  # Its name. `language_model`, its folder, and `mesh_terms`.
    decoding: Decoding | None = None  # How a network decodes. A change retrains nothing.
    runs: int | None = None  # How many runs it has, whatever the seeds. None: one for each seed.
    threads: int | None = None  # The most cores for its jobs. None: its base's, or the cohort's.
    gigabytes: int = 0  # The least memory that its jobs ask a cluster for, in each process.
    processes: int = 1  # Those that fit it, each with a GPU of its own if there are any.


@dataclass(frozen=True)
class Inputs:
    """What `fit` gets beside its studies."""

    files: Mapping[str, Sequence[Path]] = field(default_factory=dict)
    seed: int = 0
    device: str = "cpu"
    checkpoints: Checkpoints | None = None
    cache: Path | None = None  # If it learns nothing: a folder that outlasts a stopped job.

    def __getitem__(self, name: str) -> Path:
        return self.files[name][0]

    def file(self, name: str) -> Path | None:
        return self[name] if self.files.get(name) else None


@dataclass(frozen=True)
class Studies:
    """The studies to report on. The workflow reads them from its caches, `predict` from files."""

    # At least `study_id`, and `indication`, which is empty where there is none or the cohort's
    # `context` withholds it. The workflow gives the columns of SAMPLES.
    table: pd.DataFrame
    read_films: Callable[[pd.DataFrame, int], Films]
    features: Callable[[Any, Films], Features]  # Gives a FrozenBackbone's features of the films.
    cache: Path | None = None  # Their source's, where a model may keep what it computes of a film.

    def __post_init__(self) -> None:
        if "indication" not in self.table:
            object.__setattr__(self, "table", self.table.assign(indication=""))

    def __len__(self) -> int:
        return len(self.table)

    def films(self, size: int) -> Iterator[Films]:
        """Batches of the studies' films, in the order of the table."""
        return (self.read_films(self.table.iloc[rows], size) for rows in in_batches(len(self)))


@dataclass(frozen=True)
class Evidence:
    """How sure a model is of a finding that its report states, and where it saw it."""

    probability: float
    hedged: bool
    # A square grid over the frontal film, from 0 to 1: how much each cell spoke for the finding.
    # None: the model cannot be shown to know where it lies.
    map: NDArray[np.float32] | None = field(compare=False)


@dataclass(frozen=True)
class Prediction:
    report: str
    # Name to probability. Empty where the system predicts none.
    observations: dict[str, float] = field(default_factory=dict)
    mesh: dict[str, float] = field(default_factory=dict)
    # Those of `observations` that the report states, from a system that writes from them.
    findings: dict[str, float] | None = None
    # Each sentence, and whether it was taken from the training split. None: all were generated.
    sentences: Sequence[tuple[str, bool]] | None = None
    evidence: dict[str, Evidence] = field(default_factory=dict)  # By the finding's name.
    # The grave findings that the system cannot see, by their names in the lexicon.
    not_assessed: list[str] = field(default_factory=list)


class _NoneUntilSet:
    """A default of None. A plain one would become the default of a plug-in dataclass's field."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, model: object, owner: type) -> None:
        if model is None and owner is not Model and self._name in inspect.get_annotations(owner):
            raise AttributeError(self._name)


class Model(ABC):
    # The side of the films that it reads, in pixels. None: it reads none, or does not say.
    image_size: int | None = cast(None, _NoneUntilSet())
    # Whether it reads the studies' `indication`. None: it does not say.
    reads_indication: bool | None = cast(None, _NoneUntilSet())
    gives_evidence: ClassVar[bool] = False  # Whether it fills `Prediction.evidence`.
    # The attributes that a user may replace after it is loaded, since they need no new fit.
    adjustable: ClassVar[Sequence[str]] = ()
    # What its backbones compute in on a CPU, if not the job's precision. `load_model` sets it.
    cpu_precision: Precision | None = None

    @abstractmethod
    def generate(self, studies: Studies) -> Iterable[Prediction]:
        """One prediction for each study, in order."""

    def save(self, folder: Path) -> Description:
        """Write its files into this empty folder. What it returns comes back to `Method.load`."""
        raise CxrgenError(f"{type(self).__name__} needs `save`, unless its Needs say learns=False.")

    def use_device(self, device: str) -> None:  # noqa: B027
        """Move to the device on which to generate, if its Needs ask for a GPU."""

    def use_decoding(self, decoding: Decoding) -> None:  # noqa: B027
        """Set how it chooses its words, if its Needs have `decoding`."""

    def check(self, studies: Studies) -> list[str]:
        """Warnings to show under its scores on these studies. Raise if the scores would be void."""
        return []

    def how_reports_were_read(self, studies: Studies) -> list[str]:
        """For reports that come from a file: which column, and how its rows were joined."""
        return []


class Method(ABC, Generic[S]):
    Settings: type[S]
    is_floor: ClassVar[bool] = False  # Every other system is tested against it.
    figures: ClassVar[Sequence[str]] = ()  # The figures that are drawn from its model folder.

    def defaults(self, cohort: Mapping[str, Any], entry: Mapping[str, Any]) -> dict[str, Any]:
        """What a system's `entry` overlays: the cohort's settings of the same names."""
        return {name: cohort[name] for name in self.Settings.model_fields if name in cohort}

    @abstractmethod
    def needs(self, settings: S) -> Needs: ...

    def accepts_base(self, chain: Sequence[Needs]) -> bool:
        """`chain` has the needs of its base, of that one's base, and so on."""
        return chain[0].learns

    @abstractmethod
    def fit(
        self, settings: S, train: PackedStudies, val: PackedStudies, inputs: Inputs
    ) -> Model: ...

    def load(self, folder: Path, description: Description, trust_code: bool) -> Model:
        """Load the model on the CPU. Code in the folder may run only with `trust_code`."""
        raise CxrgenError(f"{folder}: {type(self).__name__} needs `load`.")
