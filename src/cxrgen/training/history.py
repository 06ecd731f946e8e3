"""What a training stage measured at each epoch. Readable without torch."""

import pyarrow as pa

from cxrgen.artifacts.parquet import Artifact

HISTORY_FILE = "history.parquet"
# `kept` marks the epoch whose weights were stored.
HISTORY = Artifact(
    "history",
    {"epoch": pa.int64(), "metric": pa.string(), "value": pa.float64(), "kept": pa.bool_()},
)
