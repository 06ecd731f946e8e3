"""The CPU time of `cxrgen predict` for each study of a manifest, against its bare backbones.

python benchmarks/predict_cost.py MODEL_FOLDER films.csv

The model must have frozen backbones. Starting Python and loading the model are left out.
"""

import argparse
import tempfile
import time
from pathlib import Path
from unittest.mock import patch

import pandas as pd

from cxrgen.api.predict import predict_manifest
from cxrgen.methods.predictor import Predictor
from cxrgen.models.backbones import FrozenBackbone


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("model", "manifest"):
        parser.add_argument(name, type=Path)
    given = parser.parse_args()
    predictor, stages, passes = Predictor(given.model), FrozenBackbone.stages, []

    def timed(backbone: FrozenBackbone, films: object) -> object:
        """Within the same run, so that both times bear the same load on the machine."""
        start = time.process_time()
        found = stages(backbone, films)
        passes.append(time.process_time() - start)
        return found

    with tempfile.TemporaryDirectory() as folder, patch.object(FrozenBackbone, "stages", timed):
        output, start = Path(folder) / "reports.csv", time.process_time()
        predict_manifest(lambda: predictor, given.manifest, output, force=False)
        whole = time.process_time() - start
        studies = pd.read_csv(output)["report"].count()
    print(
        f"{studies} studies. CPU-seconds a study: {whole / studies:.3f}, of which the backbones "
        f"take {sum(passes) / studies:.3f}. Ratio: {whole / sum(passes):.2f}"
    )


if __name__ == "__main__":
    main()
