"""What a rule of the workflow gives to the function that makes its tables or its figure.

Such a function has its rule's name. `tabulate_*` returns `Tables`, and `plot_*` a `Figure`.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from cxrgen.artifacts.parquet import Artifact
from cxrgen.cohorts.schemas import SAMPLES
from cxrgen.results.published import published
from cxrgen.results.table import Heading, Table

# Each table under the name of the rule's output, and the heading that they share.
Tables = tuple[Mapping[str, Table], Heading]


@dataclass(frozen=True)
class RuleJob:
    files: Any  # The rule's inputs, by name. One that the job does not have is an empty list.
    params: Any  # Also by name.

    def read(self, artifact: Artifact, name: str) -> pd.DataFrame:
        return artifact.read(Path(self.files[name]))

    def read_all(self, artifact: Artifact, name: str, keys: Iterable[Any]) -> dict[Any, Any]:
        """The tables of an input that has a file for each of `keys`, such as systems or seeds."""
        paths = zip(keys, self.files[name], strict=True)
        return {key: artifact.read(Path(path)) for key, path in paths}

    def studies(self, split: str = "") -> pd.DataFrame:
        """The samples of a split, by default of the rule's."""
        samples = self.read(SAMPLES, "samples")
        return samples[samples["split"] == (split or self.params["split"])].infer_objects()

    def heading(self, **facts: str | int) -> Heading:
        """It names the cohort, the split if the rule has one, and these facts."""
        split = {"split": self.params["split"]} if self.params.get("split") else {}
        return Heading.of(self.params["heading"], **split, **facts)

    @property
    def paper(self) -> dict[str, Any]:
        """The published figures for the cohort's collection."""
        return published(self.params["heading"]["reader"])
