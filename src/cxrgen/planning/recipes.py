"""A system's entry joined with a cohort's settings, and the systems that a sweep or grid adds."""

import re
from dataclasses import dataclass, replace
from itertools import product

from cxrgen.config.tree import Cohort, Config, GeneratorSettings
from cxrgen.models.settings import BackboneSettings
from cxrgen.plugins.part import Part
from cxrgen.provenance.digests import digest
from cxrgen.systems.settings import Entry, MaskedSystem, ReinforcedSystem
from cxrgen.training.settings import ReinforcementSchedule

# The systems that the sweep and the grid vary.
SWEPT, GRIDDED = "full-arl", "no-arl"


def backbone_key(backbone: BackboneSettings) -> str:
    """Branches and cohorts with the same backbone share its files."""
    name = re.sub(r"[^\w.-]", "_", backbone.name)
    return f"{name}-{digest(backbone.model_dump(mode='json'))[:8]}"


@dataclass(frozen=True)
class Recipe:
    entry: Entry
    mlc_backbone: BackboneSettings
    generator: GeneratorSettings
    reinforcement: ReinforcementSchedule
    base: "Recipe | None" = None

    @property
    def origin(self) -> "Recipe":
        """The system at the start of the chain of bases, which has the encoder and decoder."""
        return self.base.origin if self.base else self

    @property
    def parts(self) -> list[Part]:
        return self.entry.parts + (self.base.parts if self.base else [])


class Recipes(dict[str, Recipe]):
    """Every system that a cohort can build, by name."""

    def __init__(self, config: Config, cohort: Cohort) -> None:
        super().__init__()
        for name in config.systems:
            self._resolve(name, config, cohort)
        self.sweep = {weight: self._with_lambda(weight) for weight in cohort.lambda_sweep}
        self.grid = {
            self._with_backbones(mlc, cnn): (mlc, cnn)
            for mlc, cnn in product(cohort.backbone_grid, repeat=2)
        }

    def _resolve(self, name: str, config: Config, cohort: Cohort) -> Recipe:
        if name not in self:
            entry, base = config.systems[name], None
            if isinstance(entry, ReinforcedSystem | MaskedSystem):
                base = self._resolve(entry.base, config, cohort)
            own = cohort.overrides.get(name)
            self[name] = Recipe(
                entry.model_copy(update={"against": []}),
                cohort.mlc.backbone,
                base.generator if base else (own and own.generator) or cohort.generator,
                (own and own.reinforcement) or cohort.reinforcement,
                base,
            )
        return self[name]

    def _with_lambda(self, weight: float) -> str:
        entry = self[SWEPT].entry.model_copy(update={"fluency_weight": weight})
        return self._share_or_add(f"arl-lambda-{weight:g}", replace(self[SWEPT], entry=entry))

    def _with_backbones(self, mlc: BackboneSettings, cnn: BackboneSettings) -> str:
        generator = self[GRIDDED].generator.model_copy(update={"backbone": cnn})
        recipe = replace(self[GRIDDED], mlc_backbone=mlc, generator=generator)
        return self._share_or_add(f"{GRIDDED}.{backbone_key(mlc)}.{backbone_key(cnn)}", recipe)

    def _share_or_add(self, name: str, recipe: Recipe) -> str:
        """A system that is trained in the same way already is not trained again."""
        name = next((known for known, other in self.items() if other == recipe), name)
        self[name] = recipe
        return name
