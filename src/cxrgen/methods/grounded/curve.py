"""What each strictness gives on the validation split, as stored in the model folder."""

import pyarrow as pa

from cxrgen.artifacts.parquet import Artifact

CURVE_FILE = "curve.parquet"
STRICTNESSES = (0.4, 0.6, 0.8, 1.0, 1.25, 1.5, 2.0, 3.0)

# Findings that are in the references, that are stated, and both, each summed over the 13.
CURVE = Artifact(
    "strictness-curve",
    {
        "strictness": pa.float64(),
        "chosen": pa.bool_(),
        **dict.fromkeys(("studies", "true", "stated", "right"), pa.int64()),
    },
)
