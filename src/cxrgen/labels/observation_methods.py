"""Observation labels, by the method that the settings name."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from cxrgen.artifacts.text_files import UTF8
from cxrgen.errors import CxrgenError
from cxrgen.labels.evidence import unreadable_warning
from cxrgen.labels.labeler import labeler_for
from cxrgen.labels.outside.chexpert_command import label_with_command
from cxrgen.labels.outside.collection_labels import (
    LabelNames,
    has_reports,
    labels_without_reports,
    lacks_report,
    read_collection_labels,
)
from cxrgen.labels.outside.imported_labels import import_labels
from cxrgen.labels.sections import check_lengths, join_sections
from cxrgen.labels.settings import LabelerSettings, ObservationSettings
from cxrgen.runtime.extras import require_extra
from cxrgen.text.markup import clean_report


def label_source(
    studies: pd.DataFrame,
    settings: ObservationSettings,
    manifest: Path | None,
    names: LabelNames,
    layout: Mapping[str, Any] | None = None,
) -> tuple[pd.DataFrame, list[str]]:
    """A row per study, and notes for its tables."""
    reading = (layout["encoding"], layout["columns"]) if layout else (UTF8, {})
    if has_reports(studies):
        labels, notes = label_studies(studies, settings), _unreadable_note(studies, settings)
        if manifest and (bare := lacks_report(studies)).any():
            ids = set(studies["study_id"][bare])
            given, of_given = labels_without_reports(manifest, ids, names, *reading)
            if len(given):
                rows = labels.index[pd.Index(labels["study_id"]).get_indexer(given["study_id"])]
                labels.loc[rows, given.columns] = given.to_numpy()
                notes += [f"{len(given)} studies have the collection's labels and no report."]
                notes += of_given
        return labels, notes
    if file := settings.file or manifest:
        labels, notes = read_collection_labels(
            file, studies, names, *(() if settings.file else reading)
        )
        return labels, ["The collection has no reports. Its own labels are the references.", *notes]
    raise CxrgenError(
        "No study has findings or an impression to label. Check the source's reports, or give "
        "its labels with observations.method `file`."
    )


def _unreadable_note(studies: pd.DataFrame, settings: ObservationSettings) -> list[str]:
    """Empty reports are not counted, since a cohort counts them as it leaves them out."""
    if settings.method != "builtin":
        return []
    labeler, texts = labeler_for(settings.rules), join_sections(studies, settings.sections)
    count = sum(bool(text) and not labeler.is_readable(text) for text in texts)
    return [unreadable_warning(count, len(texts))] if count else []


def label_studies(studies: pd.DataFrame, settings: ObservationSettings) -> pd.DataFrame:
    if settings.file is not None:
        labels = import_labels(settings.file, studies, settings.sections)
    else:
        labels = label_texts(join_sections(studies, settings.sections), settings)
    return labels.assign(study_id=studies["study_id"].to_numpy())


def label_reports(
    reports: pd.DataFrame, settings: LabelerSettings, given: pd.DataFrame | None = None
) -> dict[str, pd.DataFrame]:
    """The labels of `reference` and of `generated`, from one run of one labeler.

    `given` are the labels of a collection without reports, which stand for its references'.
    """
    ids = reports["study_id"].to_numpy()
    texts = [*(reports["reference"] if given is None else ()), *reports["generated"]]
    check_lengths(texts, lambda index: f"Study {ids[index % len(ids)]}")
    labels = label_texts(texts, settings)
    reference = labels[: len(ids)] if given is None else given.set_index("study_id").loc[ids]
    sides = {"reference": reference, "generated": labels.tail(len(ids))}
    return {side: rows.reset_index(drop=True).assign(study_id=ids) for side, rows in sides.items()}


def label_texts(
    texts: Sequence[str], settings: LabelerSettings | ObservationSettings
) -> pd.DataFrame:
    """The 14 observations, a row per text."""
    if settings.method == "chexbert":
        require_extra("transformers", "The labeler chexbert")
        from cxrgen.labels.outside.chexbert import label_with_chexbert  # It loads torch.

        return label_with_chexbert(texts, settings.checkpoint, settings.bert_folder)
    if settings.command is not None:
        return label_with_command(
            [*map(clean_report, texts)], settings.command, settings.command_folder
        )
    return labeler_for(settings.rules).label_all(texts)
