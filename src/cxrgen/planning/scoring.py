"""What the scoring rule asks of the settings: its metrics, and what they read."""

from cxrgen import bundle
from cxrgen.errors import CxrgenError
from cxrgen.metrics.hrgr import ABNORMALITY_SCORES
from cxrgen.metrics.metric import Score
from cxrgen.metrics.registry import METRICS, choose_metrics
from cxrgen.planning.config.tree import Cohort, Config
from cxrgen.plugins.part import Part
from cxrgen.plugins.reader import read_plugins
from cxrgen.runtime.digests import meaning_digest


def check_metrics(config: Config) -> None:
    """Stop at a wrong name or setting of a metric or claim, before anything is trained."""
    for name, cohort in config.cohorts.items():
        try:
            metrics = choose_metrics(cohort.scoring.chosen_metrics, _offered(config))
            _check_claims(cohort, [s for metric, _ in metrics.values() for s in metric.scores])
        except CxrgenError as error:
            raise CxrgenError(f"cohorts.{name}: {error}") from error


def _check_claims(cohort: Cohort, scores: list[Score]) -> None:
    tested = [*(score.name for score in scores if not score.count), *ABNORMALITY_SCORES]
    for name, claim in cohort.claims.items():
        for score in claim.scores if claim else ():
            if score not in tested:
                known = ", ".join(tested)
                raise CxrgenError(f"claims.{name}.scores: '{score}' is not one of {known}.")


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
