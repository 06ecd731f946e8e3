"""Which studies a source adds to a cohort's training split."""

from collections.abc import Collection

import pandas as pd

from cxrgen.cohorts.selection import (
    CHECK_SOURCE,
    Funnel,
    Selection,
    has_films,
    require_readable,
    with_films,
    with_labels,
)
from cxrgen.cohorts.settings import SelectionSettings
from cxrgen.cohorts.task import Task, has_text
from cxrgen.images.film_check import FilmCheck
from cxrgen.labels.observations import OBSERVATIONS
from cxrgen.labels.outside.collection_labels import lacks_report


def select_added(
    studies: pd.DataFrame,
    views: pd.DataFrame,
    observations: pd.DataFrame,
    mesh: pd.DataFrame,
    settings: SelectionSettings,
    task: Task,
    test_patients: Collection[str],
    labelled_reports: Collection[str],
    check: FilmCheck,
    source: str | None,
) -> Selection:
    """Every study with a film, and either labels alone or a report among `labelled_reports`.

    `source` is None for the cohort's own, which adds only the studies without a report.
    """
    bare = observations["study_id"].isin(studies["study_id"][lacks_report(studies)])
    given = observations[bare].set_index("study_id")[list(OBSERVATIONS)].notna()
    labels_only = given.index[given.any(axis=1)]
    views, everyone = (
        views.sort_values("image_id"),
        with_labels(studies, observations, mesh, task, settings),
    )
    funnel = Funnel(with_films(everyone, views, settings, None), source and f"of {source}")

    usable = funnel.kept["study_id"].isin(labels_only)
    if source:
        usable |= has_text(funnel.kept, "findings") & funnel.kept["study_id"].isin(labelled_reports)
    step = "a report or labels" if source else "labels and no report"
    funnel.apply(step, usable, "Check that its reports have the cohort's `target`.")
    is_tested = funnel.kept["patient_id"].isin(test_patients)
    funnel.apply("not of a test patient", ~is_tested, "Remove it from `also_train_on`.")
    funnel.apply("a frontal film", has_films(funnel.kept), CHECK_SOURCE)
    if len(funnel.kept):
        find_broken = check.find_broken if check.needed else None
        require_readable(funnel, views, settings, None, find_broken, check.find_misplaced)

    selected = funnel.kept.astype(dict.fromkeys(OBSERVATIONS, "boolean"))
    selected.loc[selected["study_id"].isin(labels_only), given.columns[~given.any()]] = pd.NA
    return funnel.selection(selected.assign(source=source))
