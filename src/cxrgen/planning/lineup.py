"""Which systems stand together in a comparison, and which tables and figures a cohort gets."""

from cxrgen.config.tree import Cohort, Config
from cxrgen.planning.recipes import Recipes
from cxrgen.systems.parts import MLC, TEMPLATES
from cxrgen.systems.settings import FloorSystem, GroundedSystem

# A paper's own comparisons. The last system leads: a cohort that lists it compares the members
# that it lists, and any other cohort trains the whole family when asked for its table or figure.
FAMILIES = {
    "ablation": ("no-arl", "arl-fd", "arl-ad", "full-arl"),
    "hrgr": (
        *("cnn-rnn", "lrcn", "adaatt", "att2in", "coatt"),
        *("hrgr-generation", "hrgr-retrieval", "hrg", "hrgr-agent"),
    ),
}
GROUPS = (*FAMILIES, "sweep", "grid")
# Those that can be made on the validation split too.
SCORED_TABLES = (
    *("language", "clinical", "observations", "comparisons", "mlc"),
    *("hrgr", "abnormalities", "backbones", "sweep"),
)


class Lineup:
    def __init__(self, config: Config, cohort: Cohort) -> None:
        self.config, self.cohort = config, cohort
        self.recipes = Recipes(config, cohort)
        self.listed = list(dict.fromkeys([*cohort.systems, *cohort.floors]))
        self.floors = [n for n in self.listed if isinstance(self.recipes[n].entry, FloorSystem)]
        self.trained = [name for name in self.listed if name not in self.floors]
        self.grounded = [
            name for name in self.trained if isinstance(self.recipes[name].entry, GroundedSystem)
        ]
        self.networks = [name for name in self.trained if name not in self.grounded]

    def members(self, group: str) -> list[str]:
        """Without the floors. The empty group is the cohort's own list."""
        if family := FAMILIES.get(group):
            return [n for n in family if n in self.listed or family[-1] not in self.listed]
        variants = {"sweep": self.recipes.sweep.values(), "grid": self.recipes.grid}
        return list(variants[group]) if group else self.trained

    def systems(self, group: str) -> list[str]:
        return [*self.members(group), *self.floors]

    def scored_with(self, group: str) -> str:
        """The group whose scores serve: the cohort's own, if they hold all of this one's."""
        return "" if set(self.members(group)) <= set(self.listed) else group

    def baselines(self, group: str) -> dict[str, list[str]]:
        """What each system is tested against: its base, its `against`, and every floor."""
        members = self.members(group)

        def of(name: str) -> list[str]:
            base = getattr(self.recipes[name].entry, "base", "")
            named = self.config.systems[name].against if name in self.config.systems else []
            return list(dict.fromkeys(n for n in (base, *named) if n in members and n != name))

        return {name: [*of(name), *self.floors] for name in members}

    def having(self, need: str) -> list[str]:
        """The listed systems whose encoder or decoder has this need."""
        return [name for name in self.trained if self.recipes[name].origin.entry.needs(need)]

    def leads(self, family: str) -> bool:
        return FAMILIES[family][-1] in self.listed

    def tables(self) -> list[str]:
        """Those of the default target and the page, in the page's order."""
        wanted = {
            "language": True,
            "clinical": True,
            "comparisons": True,
            "observations": True,
            "hrgr": self.leads("hrgr"),
            "abnormalities": self.leads("hrgr"),
            "templates": bool(self.having(TEMPLATES)),
            "sweep": "sweep" in self.cohort.extras,
            "backbones": "grid" in self.cohort.extras,
            "mlc": bool(self.having(MLC)),
            "complexity": bool(self.networks),
            "funnel": True,
            "labels": True,
        }
        return [name for name, is_wanted in wanted.items() if is_wanted]

    def figures(self) -> list[str]:
        ablation = ["discriminators", "training", "ablation"] if self.leads("ablation") else []
        sweep = ["sweep"] if "sweep" in self.cohort.extras else []
        return [*ablation, *sweep, *(["strictness"] if self.grounded else []), "examples"]

    def ablation_stages(self) -> list[str]:
        """The systems of Figure 6. The one that ARL starts from is first, listed or not."""
        base = getattr(self.recipes[FAMILIES["ablation"][-1]].entry, "base", None)
        return list(dict.fromkeys(filter(None, [base, *self.members("ablation")])))

    def illustrated(self) -> list[str]:
        """The systems of Figure 9: the paper's two, else the cohort's first two."""
        paper = [name for name in ("no-arl", "full-arl") if name in self.listed]
        return list(dict.fromkeys([*paper, *self.listed]))[:2]
