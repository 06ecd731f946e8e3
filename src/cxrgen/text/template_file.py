"""Templates on disk: a row per variant, with each template's commonest variant first."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd
import pyarrow as pa

from cxrgen.artifacts.parquet import Artifact

_VARIANT = {"template": pa.int64(), "sentence": pa.string()}
# In a model folder.
VARIANTS = Artifact("template-variants", _VARIANT)
# As mined, with how many training reports hold the variant, and any variant of its template.
TEMPLATES = Artifact(
    "templates", {**_VARIANT, "reports": pa.int64(), "template_reports": pa.int64()}
)


def group_variants(table: pd.DataFrame) -> list[list[str]]:
    return [list(variants) for _, variants in table.groupby("template")["sentence"]]


def read_templates(path: Path) -> list[list[str]]:
    return group_variants(VARIANTS.read(path))


def write_variants(templates: Sequence[Sequence[str]], path: Path) -> None:
    rows = [(index, sentence) for index, group in enumerate(templates) for sentence in group]
    VARIANTS.write(pd.DataFrame(rows, columns=list(_VARIANT)), path)
