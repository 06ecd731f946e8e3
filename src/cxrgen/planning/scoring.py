"""What the scoring rule asks of the settings: its metrics, and what they read."""

from pathlib import Path

from cxrgen import bundle
from cxrgen.artifacts.text_files import UTF8
from cxrgen.errors import CxrgenError
from cxrgen.labels.observations import NORMAL
from cxrgen.metrics.hrgr import ABNORMALITY_SCORES
from cxrgen.metrics.metric import Score
from cxrgen.metrics.registry import METRICS, check_score_names, choose_metrics
from cxrgen.planning.config.tree import Cohort, Config, ManifestSource
from cxrgen.planning.sources import manifest_file
from cxrgen.plugins.part import Part
from cxrgen.plugins.reader import read_plugins
from cxrgen.runtime.digests import meaning_digest


def check_metrics(config: Config) -> None:
    """Stop at a wrong name or setting of a metric or claim, before anything is trained."""
    for name, cohort in config.cohorts.items():
        try:
            metrics = choose_metrics(cohort.scoring.chosen_metrics, _offered(config))
            scores = [score for metric, _ in metrics.values() for score in metric.scores]
            _check_claims(cohort, scores)
            check_score_names(cohort.scoring.primary, scores, "scoring.primary")
            check_score_names(cohort.latex.metrics, scores, "latex.metrics")
            if name in config.run:
                _check_columns(config, cohort)
        except CxrgenError as error:
            raise CxrgenError(f"cohorts.{name}: {error}") from error


def _check_claims(cohort: Cohort, scores: list[Score]) -> None:
    tested = [*(score.name for score in scores if not score.count), *ABNORMALITY_SCORES]
    for name, claim in cohort.claims.items():
        for score in claim.scores if claim else ():
            if score not in tested:
                known = ", ".join(tested)
                raise CxrgenError(f"claims.{name}.scores: '{score}' is not one of {known}.")


def groups_file(config: Config, cohort: Cohort) -> Path | None:
    """The table that has the columns of `scoring.by`: `by_file`, or else the source's manifest."""
    if not cohort.scoring.by:
        return None
    return cohort.scoring.by_file or manifest_file(config, cohort.source)


def groups_encoding(config: Config, cohort: Cohort) -> str:
    source = config.sources[cohort.source]
    return (
        source.encoding
        if isinstance(source, ManifestSource) and not cohort.scoring.by_file
        else UTF8
    )


def _check_columns(config: Config, cohort: Cohort) -> None:
    columns = [column for column in cohort.scoring.by if column.lower() != NORMAL]
    if table := groups_file(config, cohort):
        if columns and table.is_file():
            from cxrgen.exports.groups import check_columns  # Most runs need no reader of tables.

            check_columns(table, groups_encoding(config, cohort), columns)
    elif columns:
        raise CxrgenError(
            f"scoring.by: the source has no column '{columns[0]}'. Set scoring.by_file to a table "
            "with that column and the studies' ids."
        )


def plugged_metrics(config: Config, cohort: Cohort) -> dict[str, dict[str, str]]:
    """The cohort's plug-in metrics, as plain values. An edit changes `code`, and scores again."""
    offered = _offered(config)
    chosen = choose_metrics(cohort.scoring.chosen_metrics, offered)
    return {
        name: {"location": part.location, "file": str(part.file), "code": part.code}
        for name, part in offered.items()
        if name in chosen
    }


def resources_digest(config: Config, cohort: Cohort) -> str:
    metrics = choose_metrics(cohort.scoring.chosen_metrics, _offered(config))
    names = {name for metric, _ in metrics.values() for name in metric.resources}
    return meaning_digest(*(bundle.RESOURCES / name for name in sorted(names)))


def _offered(config: Config) -> dict[str, Part]:
    parts = read_plugins(config.plugins, {"metric": METRICS})
    return {name: part for (kind, name), part in parts.items() if kind == "metric"}
