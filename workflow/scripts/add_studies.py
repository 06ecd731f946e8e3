"""Select the studies that a source adds to a cohort's training split."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from cxrgen.cohorts.added_selection import select_added
from cxrgen.cohorts.schemas import ADDED, EXCLUDED, FUNNEL, SELECTED
from cxrgen.cohorts.selection import with_labelled_section
from cxrgen.cohorts.settings import SelectionSettings, SplitSettings
from cxrgen.cohorts.split import split_once
from cxrgen.cohorts.split_file import read_given_split
from cxrgen.cohorts.task import Task
from cxrgen.images.bad_input import Limit
from cxrgen.images.film_check import FilmCheck, with_placed_films
from cxrgen.images.film_watch import watch_films
from cxrgen.images.schemas import FRONTAL, LATERAL, SET_ASIDE, VIEWS
from cxrgen.labels.observations import MESH_LABELS, OBSERVATION_LABELS
from cxrgen.labels.outside.collection_labels import has_reports
from cxrgen.labels.outside.imported_labels import studies_with_a_row
from cxrgen.runtime.job import job, optional_path
from cxrgen.sources.schemas import STUDIES

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake


def tested_in(split: dict[str, Any]) -> set[str]:
    """Another cohort's split is drawn again here, since its samples may wait for this cohort's."""
    given = read_given_split(optional_path(split["file"]), split["origin"])
    if given or "cohort" not in split:
        return given.studies_of("test") if given else set()
    selected, settings = SELECTED.read(Path(split["selected"])), SplitSettings(**split["settings"])
    samples = split_once(selected, settings, None, split["cohort"])
    return set(samples["study_id"][samples["split"] == "test"])


def labelled_reports() -> set[str]:
    if not has_reports(studies):
        return set()
    if file := params.label_file:
        return set(studies_with_a_row(Path(file["path"]), studies, file["sections"]))
    return set(with_labelled_section(studies, params.label_sections))


with job(snakemake.log[0]) as log:
    files, params, output = snakemake.input, snakemake.params, snakemake.output
    studies, views = STUDIES.read(Path(files.studies)), VIEWS.read(Path(files.views))
    tested = set[str]().union(*map(tested_in, params.splits))
    check = FilmCheck(views, Limit(**params.limit), snakemake.threads)
    selection = select_added(
        studies,
        views,
        OBSERVATION_LABELS.read(Path(files.observations)),
        MESH_LABELS.read(Path(files.mesh)),
        SelectionSettings(**params.settings),
        Task(**params.task),
        set(studies["patient_id"][studies["study_id"].isin(tested)]),
        labelled_reports(),
        check,
        None if params.is_own else snakemake.wildcards["source"],
    )
    placements = {study: check.placements[study] for study in selection.selected["study_id"]}
    selected = with_placed_films(selection.selected, placements)
    for study, placement in placements.items():
        for remark in placement.remarks():
            log.info("Study %s: %s.", study, remark)
    if params.films_mark is not None:
        read = [*selected[FRONTAL], *selected[LATERAL], *check.set_aside["file"]]
        watch_films(read, params.films_mark, Path(output.selected).parent)
    ADDED.write(selected, Path(output.selected))
    FUNNEL.write(selection.funnel, Path(output.funnel))
    EXCLUDED.write(selection.excluded, Path(output.excluded))
    SET_ASIDE.write(check.set_aside, Path(output.set_aside))
    log.info("%s", selection.funnel.to_string(index=False))
