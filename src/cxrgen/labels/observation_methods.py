"""Observation labels, by the method that the settings name."""

from collections.abc import Sequence

import pandas as pd

from cxrgen.labels.labeler import Labeler
from cxrgen.labels.sections import join_sections
from cxrgen.labels.settings import LabelerSettings, ObservationSettings


def label_texts(texts: Sequence[str], settings: LabelerSettings) -> pd.DataFrame:
    """The 14 observations, a row per text."""
    return Labeler(settings.rules).label_all(texts)


def label_studies(studies: pd.DataFrame, settings: ObservationSettings) -> pd.DataFrame:
    labels = label_texts(join_sections(studies, settings.sections), settings)
    return labels.assign(study_id=studies["study_id"].to_numpy())
