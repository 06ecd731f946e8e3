"""Check that `full-arl` really read the phantoms in a finished demo run."""

import sys
from pathlib import Path

from cxrgen.metrics.schemas import OBSERVATION_SCORES
from cxrgen.sources.phantom.findings import DRAWN_OBSERVATIONS

LEAST_F1 = 0.6  # A system that ignores the films scores about 0.1.


def main(cohort: Path) -> None:
    scores = OBSERVATION_SCORES.read(cohort / "observation_scores.parquet")
    drawn = scores[
        (scores["system"] == "full-arl") & scores["observation"].isin(DRAWN_OBSERVATIONS)
    ]
    f1 = drawn["f1"].fillna(0).mean()
    print(f"full-arl: macro F1 {f1:.3f} over the {len(DRAWN_OBSERVATIONS)} observations drawn")
    if not f1 >= LEAST_F1:
        sys.exit(f"That is below {LEAST_F1}.")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
