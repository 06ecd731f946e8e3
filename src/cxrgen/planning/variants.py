"""The systems that the lambda sweep and the backbone grid add to a cohort."""

from itertools import product

from cxrgen.models.settings import BackboneSettings
from cxrgen.planning.config.systems import ConfiguredSystem
from cxrgen.planning.config.tree import Cohort
from cxrgen.planning.paths import backbone_key

# The systems that they vary.
SWEPT, GRIDDED = "full-arl", "no-arl"

Systems = dict[str, ConfiguredSystem]


def add_sweep(systems: Systems, cohort: Cohort) -> dict[float, str]:
    """Add a system for each lambda, and return their names."""
    return {
        weight: _share_or_add(
            systems, f"arl-lambda-{weight:g}", systems[SWEPT].varied(fluency_weight=weight)
        )
        for weight in cohort.lambda_sweep
    }


def add_grid(systems: Systems, cohort: Cohort) -> dict[str, tuple[BackboneSettings, ...]]:
    """Add a system for each pair of backbones, and return the pairs: MLC, then generator."""
    grid = {}
    for pair in product(cohort.backbone_grid, repeat=2):
        branches = {
            branch: settings.model_copy(update={"backbone": backbone})
            for branch, backbone in zip(("mlc", "generator"), pair, strict=True)
            if (settings := systems[GRIDDED].setting(branch))
        }
        name = ".".join([GRIDDED, *map(backbone_key, pair)])
        grid[_share_or_add(systems, name, systems[GRIDDED].varied(**branches))] = pair
    return grid


def _share_or_add(systems: Systems, name: str, system: ConfiguredSystem) -> str:
    """A system that is trained in the same way already is not trained again."""
    name = next((known for known, other in systems.items() if other == system), name)
    systems.setdefault(name, system)
    return name
