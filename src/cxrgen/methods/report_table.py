"""A model's reports on a cohort's studies, in the form in which they are scored."""

import json

import pandas as pd

from cxrgen.errors import CxrgenError
from cxrgen.labels.observations import OBSERVATIONS
from cxrgen.methods.interface import Model, Prediction, Studies
from cxrgen.metrics.schemas import GENERATED, RETRIEVED
from cxrgen.text.sentences import split_sentences


def report_table(model: Model, studies: Studies) -> pd.DataFrame:
    """The reports in the columns of REPORTS, with the index of the studies' table."""
    rows = [_row(prediction) for prediction in model.generate(studies)]
    if len(rows) != len(studies):
        raise CxrgenError(
            f"{type(model).__name__} gave {len(rows)} reports for {len(studies)} studies."
        )
    given = studies.table[["study_id", "patient_id", "fold", "findings"]]
    return given.rename(columns={"findings": "reference"}).join(pd.DataFrame(rows, given.index))


def _row(prediction: Prediction) -> dict[str, object]:
    sentences = prediction.sentences
    if sentences is None:
        sentences = [(sentence, False) for sentence in split_sentences(prediction.report)]
    given = prediction.observations
    evidence = {
        name: {
            "probability": round(found.probability, 3),
            "hedged": found.hedged,
            "map": None if found.map is None else found.map.astype(float).round(2).tolist(),
        }
        for name, found in prediction.evidence.items()
    }
    return {
        "generated": prediction.report,
        "sentences": [sentence for sentence, _ in sentences],
        "origins": [RETRIEVED if retrieved else GENERATED for _, retrieved in sentences],
        "probabilities": [given.get(name) for name in OBSERVATIONS] if given else None,
        "evidence": json.dumps(evidence) if evidence else None,
        "not_assessed": list(prediction.not_assessed) or None,
    }
