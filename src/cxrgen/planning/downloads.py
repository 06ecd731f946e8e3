"""What a run needs from the network."""

from pathlib import Path
from types import SimpleNamespace
from typing import get_args

from pydantic import HttpUrl

from cxrgen.planning.paths import BACKBONE, SOURCE, fill
from cxrgen.planning.plan import Part, Plan
from cxrgen.planning.recipes import backbone_key


def fetch_target(plan: Plan) -> list[Path]:
    files = [
        file
        for cohort in plan.config.run
        for file in _of_source(plan, plan.config.cohorts[cohort].source) + _backbones(plan, cohort)
    ]
    return list(dict.fromkeys(files))


def asks_mti(plan: Plan) -> bool:
    return any(source.mesh.method == "mti" for source in plan.config.sources.values())


def _of_source(plan: Plan, name: str) -> list[Path]:
    source = plan.config.sources[name]
    job = SimpleNamespace(source=name)
    files = [
        plan.archive(job, part)
        for part in get_args(Part)
        if isinstance(getattr(source, part, None), HttpUrl)
    ]
    if source.mesh.method == "mti":
        files.append(fill(SOURCE / "mesh.parquet", source=name))
    return files


def _backbones(plan: Plan, cohort: str) -> list[Path]:
    lineup = plan.lineups[cohort]
    groups = ["", *lineup.cohort.extras]
    jobs = [
        SimpleNamespace(cohort=cohort, system=system)
        for group in groups
        for system in lineup.systems(group)
        if system not in lineup.grounded
    ]
    used = [each for job in jobs for each in (plan.backbone(job), plan.mlc_backbone(job))]
    if lineup.grounded:
        used += [backbone for backbone, _ in lineup.cohort.grounded.readers]
    return [
        fill(BACKBONE, backbone=backbone_key(backbone))
        for backbone in used
        if backbone and backbone.pretrained
    ]
