"""What a training stage measured at each epoch. Readable without torch."""

from collections.abc import Mapping, Sequence

import pandas as pd
import pyarrow as pa

from cxrgen.artifacts.parquet import Artifact

HISTORY_FILE = "history.parquet"
# `kept` marks the epoch whose weights were stored.
HISTORY = Artifact(
    "history",
    {"epoch": pa.int64(), "metric": pa.string(), "value": pa.float64(), "kept": pa.bool_()},
)


def history_table(epochs: Sequence[Mapping[str, float]], kept: int) -> pd.DataFrame:
    """`epochs` has the measures of each, from epoch 0."""
    return pd.DataFrame(
        {"epoch": epoch, "metric": metric, "value": value, "kept": epoch == kept}
        for epoch, measures in enumerate(epochs)
        for metric, value in measures.items()
    )
