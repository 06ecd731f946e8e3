"""What a run needs from the network."""

from collections.abc import Iterable
from pathlib import Path
from types import SimpleNamespace
from typing import get_args

from pydantic import HttpUrl

from cxrgen.models.settings import BackboneSettings
from cxrgen.planning.paths import SOURCE, fill
from cxrgen.planning.plan import Archive, Plan
from cxrgen.planning.supply import backbones_of, language_model_folder, weights_file


def fetch_target(plan: Plan) -> list[Path]:
    files = []
    for cohort in plan.config.run:
        backbones, language_models = networks_of(plan, [cohort])
        files += _of_source(plan, plan.config.cohorts[cohort].source)
        files += [weights_file(backbone) for backbone in backbones if backbone.pretrained]
        files += map(language_model_folder, language_models)
    return list(dict.fromkeys(files))


def asks_mti(plan: Plan) -> bool:
    return any(source.mesh.method == "mti" for source in plan.config.sources.values())


def _of_source(plan: Plan, name: str) -> list[Path]:
    source = plan.config.sources[name]
    job = SimpleNamespace(source=name)
    files = [
        plan.archive(job, part)
        for part in get_args(Archive)
        if isinstance(getattr(source, part, None), HttpUrl)
    ]
    if source.mesh.method == "mti":
        files.append(fill(SOURCE / "mesh.parquet", source=name))
    return files


def networks_of(plan: Plan, cohorts: Iterable[str]) -> tuple[list[BackboneSettings], list[str]]:
    """The backbones and the language models that these cohorts' systems start from."""
    needs = [
        system.needs
        for lineup in (plan.lineups[cohort] for cohort in cohorts)
        for group in ("", *lineup.cohort.extras)
        for name in lineup.systems(group)
        for system in lineup.configured[name].chain
    ]
    backbones = dict.fromkeys(backbone for need in needs for backbone in backbones_of(need))
    language_models = dict.fromkeys(need.language_model for need in needs if need.language_model)
    return list(backbones), list(language_models)
