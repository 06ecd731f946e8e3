"""Observation labels, by the method that the settings name."""

from collections.abc import Sequence

import pandas as pd

from cxrgen.labels.labeler import Labeler
from cxrgen.labels.length_limit import check_lengths
from cxrgen.labels.outside.chexpert_command import label_with_command
from cxrgen.labels.outside.imported_labels import import_labels
from cxrgen.labels.sections import join_sections
from cxrgen.labels.settings import LabelerSettings, ObservationSettings


def label_studies(studies: pd.DataFrame, settings: ObservationSettings) -> pd.DataFrame:
    if settings.file is not None:
        labels = import_labels(settings.file, studies, settings.sections)
    else:
        labels = label_texts(join_sections(studies, settings.sections), settings)
    return labels.assign(study_id=studies["study_id"].to_numpy())


def label_reports(reports: pd.DataFrame, settings: LabelerSettings) -> dict[str, pd.DataFrame]:
    """The labels of `reference` and of `generated`, from one run of one labeler."""
    ids = reports["study_id"].to_numpy()
    texts = [*reports["reference"], *reports["generated"]]
    check_lengths(texts, lambda index: f"Study {ids[index % len(ids)]}")
    labels = label_texts(texts, settings)
    sides = {"reference": labels[: len(ids)], "generated": labels[len(ids) :]}
    return {side: rows.reset_index(drop=True).assign(study_id=ids) for side, rows in sides.items()}


def label_texts(
    texts: Sequence[str], settings: LabelerSettings | ObservationSettings
) -> pd.DataFrame:
    """The 14 observations, a row per text."""
    if settings.command is not None:
        return label_with_command(texts, settings.command, settings.command_folder)
    return Labeler(settings.rules).label_all(texts)
