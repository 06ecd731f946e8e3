"""How every score responds to a paraphrase and to four kinds of error.

python benchmarks/metric_responses.py [--also bertscore ...]

The reports are invented. Each error is one small edit of the reference, and the paraphrase has
the same findings in other words. A good score puts the paraphrase above every error.
"""

import argparse
from typing import NamedTuple

import pandas as pd

from cxrgen.labels.labeler import Labeler
from cxrgen.labels.observations import binarize
from cxrgen.metrics.metric import REFERENCE_SUFFIX, SHUFFLED_SUFFIX
from cxrgen.metrics.registry import METRICS
from cxrgen.metrics.scorer import Scorer


class Case(NamedTuple):
    """The reference is its first three sentences."""

    sided: str
    other: str
    denial: str
    paraphrase: str
    invented: str

    def reports(self) -> dict[str, str]:
        sided, other, denial = self[:3]
        sides = ("left", "right") if "left" in sided else ("right", "left")
        return {
            "same": f"{sided} {other} {denial}",
            "paraphrase": self.paraphrase,
            "flipped side": f"{sided.replace(*sides)} {other} {denial}",
            "flipped denial": f"{sided} {other} {denial.replace(' no ', ' ')}",
            "dropped": f"{other} {denial}",
            "invented": f"{sided} {other} {denial} {self.invented}",
        }


CASES = [
    Case(
        "There is a small left pleural effusion.",
        "The heart is mildly enlarged.",
        "There is no pneumothorax.",
        "Mild cardiomegaly. A little fluid lies in the left pleural space. Pneumothorax is absent.",
        "A nodule is seen in the right upper lobe.",
    ),
    Case(
        "There is a large right pneumothorax.",
        "The lungs are hyperinflated.",
        "There is no pleural effusion.",
        "Overexpanded lungs. Right-sided pneumothorax, large in size. Effusion is not seen.",
        "The heart is enlarged.",
    ),
    Case(
        "There is consolidation in the right lower lobe.",
        "The aorta is tortuous.",
        "There is no pulmonary edema.",
        "Unfolded aorta. The right lung base is consolidated. Negative for oedema.",
        "There is a left rib fracture.",
    ),
    Case(
        "A 7 mm nodule is seen in the left upper lobe.",
        "There are degenerative changes of the spine.",
        "There is no consolidation.",
        "Subcentimetre left apical nodular opacity. Thoracic spondylosis. Nothing is consolidated.",
        "There is a moderate right pleural effusion.",
    ),
    Case(
        "There is mild atelectasis at the left base.",
        "Lung volumes are low.",
        "There is no cardiomegaly.",
        "Shallow inspiration with minor left basal atelectatic change. Normal heart size.",
        "There is a right pneumothorax.",
    ),
    Case(
        "A right jugular catheter ends in the superior vena cava.",
        "There is moderate pulmonary edema.",
        "There is no pneumothorax.",
        "Right IJ line, tip in the SVC. Oedema of moderate degree, without pneumothorax.",
        "An endotracheal tube is in place.",
    ),
    Case(
        "There is an acute fracture of the left sixth rib.",
        "A small hiatal hernia is present.",
        "There is no pneumothorax.",
        "Small hiatus hernia. The sixth rib on the left is fractured. Pneumothorax is not evident.",
        "There is right lower lobe pneumonia.",
    ),
    Case(
        "There is a patchy opacity in the right upper lobe.",
        "The patient has had a sternotomy.",
        "There is no pleural effusion.",
        "Sternal wires. Ill-defined shadowing in the right upper zone. The pleural spaces are dry.",
        "The mediastinum is widened.",
    ),
    Case(
        "The right hemidiaphragm is elevated.",
        "There is severe emphysema.",
        "There is no pneumonia.",
        "Advanced emphysematous change with a raised right dome. Nothing suggests infection.",
        "A pacemaker is in place.",
    ),
    Case(
        "A calcified granuloma is seen in the left lower lobe.",
        "There is mild scoliosis.",
        "There is no pulmonary vascular congestion.",
        "Slight spinal curvature. Left basal calcified nodule. The pulmonary vessels are normal.",
        "There is a small right pleural effusion.",
    ),
    Case(
        "There may be pneumonia in the left lower lobe.",
        "The aortic arch is calcified.",
        "There is no pleural effusion.",
        "Possible left basal infection, without effusion. Aortic atherosclerosis.",
        "There is mild pulmonary edema.",
    ),
    Case(
        "A chest tube is present on the right.",
        "There is atelectasis at both bases.",
        "There is no subcutaneous emphysema.",
        "Right intercostal drain in situ. Bibasal atelectasis. The soft tissues are normal.",
        "There is a mass in the left upper lobe.",
    ),
]


def responses(scorer: Scorer) -> pd.DataFrame:
    """A row for each score, and a column for each kind of report."""
    reports = pd.DataFrame([case.reports() for case in CASES])
    labeler = Labeler()
    labels = {kind: binarize(labeler.label_all(reports[kind])) for kind in reports}
    columns = {}
    for kind in reports:
        measured = scorer.measure(
            list(reports["same"]), list(reports[kind]), labels["same"], labels[kind]
        )
        columns[kind] = measured.scores().set_index("metric")["value"]
    shown = [
        name
        for name, score in measured.described.items()
        if not score.count and not name.endswith((SHUFFLED_SUFFIX, REFERENCE_SUFFIX))
    ]
    return pd.DataFrame(columns).loc[shown].dropna()  # No hedges are given to the scorer.


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--also", nargs="+", choices=list(METRICS), default=[])
    also = parser.parse_args().also
    with Scorer("coco", resamples=1, metrics={name: {} for name in also}) as scorer:
        print(responses(scorer).round(2).to_string())


if __name__ == "__main__":
    main()
