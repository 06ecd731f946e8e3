"""A `grounded` model's maps and sides, against the boxes that NIH's radiologists drew.

python benchmarks/evidence_boxes.py MODEL_FOLDER CHESTXRAY14_FOLDER

It judges the map of every finding that the model has a probe for, drawn or not. The fixed point of
a finding is the one that lies in most boxes of the other patients.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

from cxrgen.images.radiographs import decode_radiograph, trimmed_radiograph
from cxrgen.images.study_films import read_study
from cxrgen.methods.folder import load_model
from cxrgen.methods.grounded.model import Grounded
from cxrgen.methods.predictor import studies_of

FINDINGS = {"Infiltrate": "opacity"}  # The others have NIH's names, in lower case.
BOX_PIXELS, POINTS = 1024, 64


def read_boxes(root: Path) -> pd.DataFrame:
    """A row for each box, in shares of the film. A film whose border is cut off is left out."""
    columns = ["film", "finding", "x", "y", "width", "height"]
    boxes = pd.read_csv(root / "BBox_List_2017.csv", names=columns, usecols=range(6), header=0)
    boxes[columns[2:]] /= BOX_PIXELS
    files = {file.stem: file for file in root.glob("**/images/*")}
    boxes["patient"] = boxes["film"].str.split("_").str[0]
    boxes["film"] = boxes["film"].str.removesuffix(".png").map(files)
    boxes["finding"] = boxes["finding"].replace(FINDINGS).str.lower()
    boxes = boxes.dropna()
    sizes = [(trimmed_radiograph(f, None), decode_radiograph(f)) for f in boxes["film"]]
    return boxes[[cut.grey.size == whole.grey.size for cut, whole in sizes]]


def covered(box: pd.Series, side: int) -> np.ndarray:
    """Which cells of a grid have their centre in the box."""
    centres = (np.arange(side) + 0.5) / side
    rows = (centres >= box["y"]) & (centres <= box["y"] + box["height"])
    return np.outer(rows, (centres >= box["x"]) & (centres <= box["x"] + box["width"]))


def judge(model: Grounded, boxes: pd.DataFrame) -> pd.DataFrame:
    boxes = boxes[boxes["finding"].isin(list(model.description.findings))]
    masks = np.array([covered(box, POINTS).ravel() for _, box in boxes.iterrows()])
    films = [read_study(frontal=film, force=True) for film in boxes["film"]]
    rows = []
    for (_, box), mask, seen in zip(
        boxes.iterrows(), masks, model.see_all(studies_of(films)), strict=True
    ):
        name = box["finding"]
        others = (boxes["finding"] == name) & (boxes["patient"] != box["patient"])
        heat, side = model.map_of(name, seen), model.details_of(name, seen).get("side")
        boxed_side = "left" if box["x"] + box["width"] / 2 > 0.5 else "right"
        rows.append(
            {
                "finding": name,
                "is drawn": model.has_map(name),
                "peak in box": covered(box, len(heat)).flat[heat.argmax()],
                "fixed point in box": mask[masks[others].sum(axis=0).argmax()],
                "has a side": side in ("left", "right"),
                "side is right": side == boxed_side if side in ("left", "right") else np.nan,
            }
        )
    return pd.DataFrame(rows)


def main(folder: Path, root: Path) -> None:
    judged = judge(load_model(folder), read_boxes(root))
    drawn = judged[judged["is drawn"]].assign(finding="(all that are drawn)")
    by_finding = pd.concat([judged, drawn]).set_index("finding").astype(float).groupby("finding")
    print(by_finding.mean().assign(boxes=by_finding.size()).round(2).to_string())


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
