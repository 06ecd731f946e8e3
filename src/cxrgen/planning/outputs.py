"""The files behind each named target, and what the page and the joined tables are made of."""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from cxrgen import bundle
from cxrgen.metrics.hrgr import ABNORMALITY_SCORES
from cxrgen.planning.config.load import read_overlay
from cxrgen.planning.config.tree import CohortDefaults
from cxrgen.planning.lineup import SCORED_TABLES, Lineup
from cxrgen.planning.paths import (
    FOLD_SAMPLES,
    JOINED,
    PAGE,
    REPORTS,
    SHEET,
    STUDIES_PAGE,
    backbone_key,
    figure_files,
    fill,
    scored_table_files,
    table_files,
)
from cxrgen.planning.plan import MaybePath, Plan, Wildcards, dump
from cxrgen.planning.supply import Supply
from cxrgen.planning.variants import SWEPT
from cxrgen.runtime.code import code_digest
from cxrgen.runtime.digests import content_digest
from cxrgen.training.history import HISTORY_FILE

# Targets called after the papers.
PAPER_TARGETS = {
    "table1": table_files("labels"),
    "table2": table_files("complexity"),
    "table3": table_files("language"),
    "table4": table_files("observations"),
    "table5": table_files("backbones"),
    "figure5": figure_files("discriminators"),
    "figure6": figure_files("training"),
    "figure7": figure_files("ablation"),
    "figure8": figure_files("sweep") + table_files("sweep"),
    "figure9": figure_files("examples"),
    "hrgr_metrics": table_files("hrgr"),
    "hrgr_abnormalities": table_files("abnormalities"),
    "hrgr_templates": table_files("templates"),
    "claims": table_files("claims"),
    "hit_sheet": [SHEET],
    "page": [PAGE, STUDIES_PAGE],
}


def named_targets(plan: Plan) -> dict[str, list[Path]]:
    return {name: _of_run(plan, files) for name, files in PAPER_TARGETS.items()}


def data_target(plan: Plan) -> list[Path]:
    return _of_run(plan, table_files("funnel") + table_files("labels"))


def validation_target(plan: Plan) -> list[Path]:
    return [
        fill(file, cohort=cohort, evaluation="validation/")
        for cohort in plan.config.run
        if plan.config.cohorts[cohort].split.val
        for name in plan.lineups[cohort].tables()
        if name in SCORED_TABLES
        for file in scored_table_files(name)
    ]


def default_target(plan: Plan) -> list[Path]:
    files = [JOINED] if plan.config.joined else []
    for cohort in plan.config.run:
        lineup = plan.lineups[cohort]
        wanted = [PAGE, STUDIES_PAGE]
        wanted += [file for name in lineup.tables() for file in table_files(name)]
        wanted += [file for name in lineup.figures() for file in figure_files(name)]
        if set(lineup.cohort.human_evaluation.systems) <= set(lineup.listed):
            wanted.append(SHEET)
        files += [fill(file, cohort=cohort) for file in wanted]
    return files


def made_by(function: str) -> dict[str, str]:
    """The params that name a rule's function in `results`, as `module:name`, and track its code."""
    location = f"cxrgen.results.{function}"
    script = "write_figure.py" if ":plot_" in function else "write_tables.py"
    return {"function": location, "code": code_digest(bundle.SCRIPTS / script, [location])}


def page_inputs(plan: Plan, job: Wildcards) -> dict[str, list[Path]]:
    lineup = plan.lineup(job)
    return {
        "tables": [_stored_table(job.cohort, name) for name in lineup.tables()],
        "figures": [fill(figure_files(name)[0], cohort=job.cohort) for name in lineup.figures()],
    }


def page_settings(plan: Plan, job: Wildcards) -> dict[str, Any]:
    """The settings that the page shows. It gets passed on, so folders and addresses are cut."""
    source, lineup = plan.source(job), plan.lineup(job)
    unshown: Any = dict.fromkeys(["threads", "overrides", *_unread_sections(lineup)], True)
    cohort = lineup.cohort.model_dump(exclude=unshown | {"scoring": {"labeler": {"command"}}})
    bundled = read_overlay(bundle.ROOT / "config.yaml")["cohort_defaults"]
    changed = _changed(cohort, CohortDefaults(**bundled).model_dump())
    systems = {}
    for name in lineup.listed:
        system = lineup.configured[name]
        given = system.settings.model_dump(include=set(system.set_by_entry) - {"url"})
        systems[name] = {"method": system.method_name, **given}
    labels = {"observations": source.observations.method, "mesh": source.mesh.method}
    shown = {"source": {"reader": source.reader, **labels}, "cohort": cohort, "systems": systems}
    shown["changed"] = changed
    text = json.dumps(shown, default=lambda v: v.name if isinstance(v, Path) else str(v))
    return dict(json.loads(text))


def _unread_sections(lineup: Lineup) -> list[str]:
    """The cohort's settings of stages that none of its systems has."""
    names = [name for group in ("", *lineup.cohort.extras) for name in lineup.systems(group)]
    links = [link for name in names for link in lineup.configured[name].chain]
    needs, methods = [link.needs for link in links], {link.method_name for link in links}
    by_name = ("generator", "decoding", "reinforcement")
    is_read = {
        **{name: any(link.setting(name) for link in links) for name in by_name},
        "mlc": any(need.mlc for need in needs),
        "discriminators": any(need.discriminators for need in needs),
        "templates": any(need.templates for need in needs),
        "word2vec": any(need.word_vectors for need in needs),
        "vocabulary": any(need.word_vectors or need.vocabulary for need in needs),
        "grounded": bool(methods & {"grounded", "supervised-plus"}),
        "nearest_backbone": any(link.setting("floor") == "nearest" for link in links),
        "lambda_sweep": "sweep" in lineup.cohort.extras,
        "backbone_grid": "grid" in lineup.cohort.extras,
        "human_evaluation": lineup.leads("hrgr"),
    }
    return [name for name in is_read if not is_read[name]]


def _changed(ours: Mapping[str, Any], defaults: Mapping[str, Any]) -> dict[str, Any]:
    """The settings that differ from their defaults, by their dotted names."""
    changed: dict[str, Any] = {}
    for name, value in ours.items():
        if isinstance(value, Mapping) and isinstance(default := defaults.get(name), Mapping):
            changed |= {f"{name}.{key}": inner for key, inner in _changed(value, default).items()}
        elif value != defaults.get(name):
            changed[name] = value
    return changed


def example_concepts(supply: Supply, job: Wildcards) -> MaybePath:
    return supply.concepts(job)[0] if supply.plan.lineup(job).having("mlc") else []


def strictness_system(plan: Plan, job: Wildcards) -> str:
    return [*plan.lineup(job).drawn_in("strictness"), "grounded"][0]


def discriminator_history(supply: Supply, job: Wildcards) -> Path:
    plan = supply.plan
    system, seed = plan.lineup(job).configured[SWEPT], plan.cohort(job).seeds[0]
    return supply.discriminators_of(job, system, plan.folds(job)[0], seed) / HISTORY_FILE


def counted_systems(plan: Plan, job: Wildcards) -> dict[str, dict[str, Any]]:
    """The settings of each network whose size Table 2 gives."""
    systems = plan.lineup(job).configured
    return {
        name: {
            "settings": dump(systems[name].origin.settings),
            "discriminators": bool(systems[name].needs.discriminators),
        }
        for name in plan.lineup(job).networks
    }


def network_scales(plan: Plan, job: Wildcards) -> dict[str, dict[str, str]]:
    """The size and the backbone of each network, in the words of the claims' summary."""
    lineup, scales = plan.lineup(job), {}
    for name in lineup.networks:
        generator = lineup.configured[name].origin.setting("generator")
        state = "frozen" if generator.backbone.frozen else "trained"
        scales[name] = {
            "size": str(generator.size),
            "backbone": f"a {state} {Path(generator.backbone.name).name}",
        }
    return scales


def grid_backbones(plan: Plan, job: Wildcards) -> dict[str, list[str]]:
    """What Table 5 calls each system's two backbones. Namesakes are told apart by their key."""
    names = [backbone.name for backbone in plan.cohort(job).backbone_grid]
    return {
        system: [net.name if names.count(net.name) == 1 else backbone_key(net) for net in pair]
        for system, pair in plan.lineup(job).grid.items()
    }


def sweep_weights(plan: Plan, job: Wildcards) -> dict[str, float]:
    return {system: weight for weight, system in plan.lineup(job).sweep.items()}


def abnormality_inputs(plan: Plan, job: Wildcards) -> dict[str, MaybePath]:
    """The further inputs of the table of claims, if a claim is on abnormality terms."""
    scores = {score for claim in plan.lineup(job).claims.values() for score in claim.scores}
    if scores.isdisjoint(ABNORMALITY_SCORES):
        return {"samples": [], "reports": []}
    return {"samples": plan.of_folds(job, FOLD_SAMPLES)[0], "reports": plan.of_runs(job, REPORTS)}


def joined_inputs(plan: Plan) -> list[Path]:
    """The tables of the cohorts in `run`. Other cohorts' are used if they exist, and not made."""
    running = [cohort for cohort in _joined(plan) if cohort in plan.config.run]
    return [_stored_table(c, name) for c in running for name in plan.lineups[c].tables()]


def joined_tables(plan: Plan) -> dict[str, dict[str, str | None]]:
    """By table and cohort, the file to read, or None for one that is missing."""
    tables: dict[str, dict[str, str | None]] = {}
    for cohort in _joined(plan):
        for name in plan.lineups[cohort].tables():
            file = _stored_table(cohort, name)
            made = cohort in plan.config.run or file.is_file()
            tables.setdefault(name, {})[cohort] = str(file) if made else None
    return tables


def joined_digest(plan: Plan) -> str:
    """A digest of the tables that are joined without being inputs of the rule."""
    tables = joined_tables(plan).values()
    files = {Path(file) for by_cohort in tables for file in by_cohort.values() if file}
    return content_digest(*sorted(files - set(joined_inputs(plan))))


def _joined(plan: Plan) -> list[str]:
    return plan.config.joined or plan.config.run


def _stored_table(cohort: str, name: str) -> Path:
    return fill(table_files(name)[0].with_suffix(".json"), cohort=cohort)


def _of_run(plan: Plan, patterns: Iterable[Path]) -> list[Path]:
    return [fill(pattern, cohort=cohort) for pattern in patterns for cohort in plan.config.run]
