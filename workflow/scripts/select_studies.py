"""Select a cohort's studies."""

from pathlib import Path
from typing import TYPE_CHECKING

from cxrgen.cohorts.schemas import EXCLUDED, FUNNEL, SELECTED
from cxrgen.cohorts.selection import select_studies
from cxrgen.cohorts.settings import SelectionSettings
from cxrgen.cohorts.split_file import read_given_split
from cxrgen.cohorts.task import Task
from cxrgen.images.bad_input import Limit, summarize
from cxrgen.images.film_check import FilmCheck, placement_notes, with_placed_films
from cxrgen.images.film_watch import watch_films
from cxrgen.images.schemas import FRONTAL, LATERAL, SET_ASIDE, VIEWS
from cxrgen.labels.observations import MESH_LABELS, OBSERVATION_LABELS
from cxrgen.labels.outside.collection_labels import has_reports
from cxrgen.labels.outside.imported_labels import studies_with_a_row
from cxrgen.runtime.job import job, optional_path
from cxrgen.sources.schemas import STUDIES

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0]) as log:
    studies, imported = STUDIES.read(Path(snakemake.input.studies)), None
    if (label_file := snakemake.params.label_file) and has_reports(studies):
        imported = studies_with_a_row(Path(label_file["path"]), studies, label_file["sections"])
    given = read_given_split(
        optional_path(snakemake.input.split_file), snakemake.params.split_origin
    )
    limit = Limit(**snakemake.params.limit)
    notes = STUDIES.notes(Path(snakemake.input.studies))
    if given:
        set_aside = SET_ASIDE.read(Path(snakemake.input.set_aside))["study_id"].dropna()
        known = {*studies["study_id"], *set_aside}
        notes += given.check_ids(known, limit if snakemake.params.limit_split_ids else None)
    views = VIEWS.read(Path(snakemake.input.views))
    check = FilmCheck(views, limit, snakemake.threads, keep_whole=given is not None)
    learns = snakemake.params.trains or has_reports(studies)  # Even scoring reads training reports.
    selection = select_studies(
        studies,
        views,
        OBSERVATION_LABELS.read(Path(snakemake.input.observations)),
        MESH_LABELS.read(Path(snakemake.input.mesh)),
        SelectionSettings(**snakemake.params.settings),
        given.splits if given else None,
        check.find_broken if check.needed else None,
        snakemake.wildcards["cohort"],
        imported,
        Task(**snakemake.params.task),
        snakemake.params.label_sections,
        check.find_misplaced,
        given.studies_of("train") if given and not learns else (),
    )
    placements = {study: check.placements[study] for study in selection.selected["study_id"]}
    selected = with_placed_films(selection.selected, placements)
    for study, placement in placements.items():
        for remark in placement.remarks():
            log.info("Study %s: %s.", study, remark)
    for note in placement_notes(placements.values()):
        log.warning("Warning: %s: %s", snakemake.wildcards["cohort"], note)
        notes.append(note)
    if (mark := snakemake.params.films_mark) is not None:
        read = [*selected[FRONTAL], *selected[LATERAL], *check.set_aside["file"]]
        watch_films(read, mark, Path(snakemake.output.selected).parent)
    SELECTED.write(selected, Path(snakemake.output.selected))
    notes += OBSERVATION_LABELS.notes(Path(snakemake.input.observations))
    FUNNEL.write(selection.funnel, Path(snakemake.output.funnel), notes)
    EXCLUDED.write(selection.excluded, Path(snakemake.output.excluded))
    SET_ASIDE.write(check.set_aside, Path(snakemake.output.set_aside))
    log.info("%d films were checked. Set aside: %s.", check.decoded, summarize(check.set_aside))
    log.info("%s", selection.funnel.to_string(index=False))
