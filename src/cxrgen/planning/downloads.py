"""What a run needs from the network."""

from pathlib import Path
from types import SimpleNamespace
from typing import get_args

from pydantic import HttpUrl

from cxrgen.planning.paths import SOURCE, fill
from cxrgen.planning.plan import Archive, Plan
from cxrgen.planning.supply import backbones_of, language_model_folder, weights_file


def fetch_target(plan: Plan) -> list[Path]:
    files = [
        file
        for cohort in plan.config.run
        for file in _of_source(plan, plan.config.cohorts[cohort].source) + _networks(plan, cohort)
    ]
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


def _networks(plan: Plan, cohort: str) -> list[Path]:
    lineup = plan.lineups[cohort]
    names = [name for group in ("", *lineup.cohort.extras) for name in lineup.systems(group)]
    needs = [own.needs for name in names for own in lineup.configured[name].chain]
    files = [weights_file(each) for own in needs for each in backbones_of(own) if each.pretrained]
    return files + [
        language_model_folder(own.language_model) for own in needs if own.language_model
    ]
