"""The model folder of `grounded`, which works when copied alone."""

from pathlib import Path

import pandas as pd

from cxrgen.grounded.curve import CURVE, CURVE_FILE
from cxrgen.grounded.system import Grounded, GroundedDescription
from cxrgen.grounded.wording import WORDING
from cxrgen.systems.folder import described, new_folder
from cxrgen.systems.weights import WEIGHTS_FILE, load_weights

KIND = "grounded"
WORDING_FILE = "wording.parquet"


def save_grounded(model: Grounded, curve: pd.DataFrame, folder: Path) -> None:
    # The weights are in the folder, so the files that they came from no longer matter.
    files = {name: {"__all__": {"weights"}} for name in ("backbones", "frontal_backbones")}
    description = model.description.model_dump(mode="json", exclude={"settings": files})
    with new_folder(folder, model, {KIND: description}) as draft:
        WORDING.write(model.wording, draft / WORDING_FILE)
        CURVE.write(curve, draft / CURVE_FILE)


def holds_grounded(folder: Path) -> bool:
    with described(folder) as description:
        return KIND in description


def load_grounded(folder: Path) -> Grounded:
    with described(folder) as description:
        own = GroundedDescription(**description[KIND])
    model = Grounded(own, WORDING.read(folder / WORDING_FILE))
    load_weights(model, folder / WEIGHTS_FILE)
    return model.eval()
