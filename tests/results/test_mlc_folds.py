import pandas as pd

from cxrgen.labels.observations import OBSERVATIONS
from cxrgen.results.hou.tables import MEAN, mlc_areas


def test_folds_with_different_numbers_of_mesh_terms_are_pooled():
    ids, present = list("abcd"), [True, False, True, False]
    labels = dict.fromkeys(OBSERVATIONS, present)
    studies = pd.DataFrame({"study_id": ids, "patient_id": ids, **labels})
    probabilities = [[0.9] * 16, [0.1] * 16, [0.8] * 17, [0.2] * 17]
    concepts = pd.DataFrame({"study_id": ids, "probabilities": probabilities})
    assert mlc_areas(studies, concepts, resamples=10)[MEAN].value == 1
