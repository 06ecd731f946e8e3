"""Which systems stand together in a comparison, and which tables and figures a cohort gets."""

from cxrgen.planning.config.load import invalid
from cxrgen.planning.config.tree import Cohort
from cxrgen.planning.variants import Systems, add_grid, add_sweep
from cxrgen.results.published import bundled_claims

# The systems that a paper compares. A cohort that lists the last of a family compares the members
# that it lists. Any other cohort trains the whole family when asked for its table or figure.
FAMILIES = {
    "ablation": ("no-arl", "arl-fd", "arl-ad", "full-arl"),
    "hrgr": (
        *("cnn-rnn", "lrcn", "adaatt", "att2in", "coatt"),
        *("hrgr-generation", "hrgr-retrieval", "hrg", "hrgr-agent"),
    ),
}
GROUPS = (*FAMILIES, "sweep", "grid")
# These tables can be made on the validation split too.
SCORED_TABLES = (
    *("summary", "language", "clinical", "groups", "errors"),
    *("observations", "comparisons", "probabilities", "mlc"),
    *("hrgr", "abnormalities", "backbones", "sweep", "claims"),
)


class Lineup:
    def __init__(self, name: str, cohort: Cohort, configured: Systems) -> None:
        self.cohort, self.configured = cohort, configured
        self.sweep, self.grid = add_sweep(configured, cohort), add_grid(configured, cohort)
        floors = self._usable_floors(name)
        baseline = filter(None, [cohort.scoring.baseline])
        self.listed = list(dict.fromkeys([*cohort.systems, *baseline, *floors]))
        self.floors = [n for n in self.listed if n in floors or configured[n].method.is_floor]
        self.trained = [n for n in self.listed if n not in self.floors]
        self.claims = {  # The claims about listed systems, each against its listed rivals.
            title: claim.against(rivals)
            for title, claim in (bundled_claims() | cohort.claims).items()
            if claim and claim.system in self.listed
            if (rivals := [rival for rival in claim.beats if rival in self.listed])
        }

    def _usable_floors(self, name: str) -> list[str]:
        """The floors that the cohort can supply. A listed system that it cannot is an error."""
        cohort, configured, faults = self.cohort, self.configured, {}
        for title, system in configured.items():
            if system.method.is_floor and system.needs.context and not cohort.context:
                faults[title] = f"reads the indication. Set cohorts.{name}.context to [indication]"
            elif system.needs.learns and not cohort.split.train:
                faults[title] = (
                    "needs a training split, and this cohort is all test. "
                    "List imported, saved, vlm or served systems."
                )
        for floor in cohort.floors:
            if configured[floor].needs.learns and not configured[floor].method.is_floor:
                raise invalid([f"cohorts.{name}.floors: '{floor}' is trained, so it is no floor"])
        for title in cohort.systems:
            if title in faults:
                raise invalid([f"cohorts.{name}.systems: '{title}' {faults[title]}"])
        return [floor for floor in cohort.floors if floor not in faults]

    def task_facts(self) -> dict[str, str]:
        """What a heading says of the task. It is nothing for findings from the films alone."""
        target, facts = self.cohort.target, dict[str, str]()
        if target != "findings":
            facts["target"] = "findings and impression" if target == "both" else target
        if self.cohort.context:
            chains = {name: self.configured[name].chain for name in self.listed}
            readers = [name for name in chains if any(link.needs.context for link in chains[name])]
            facts["indication read by"] = ", ".join(readers) or "no system"
            # These were made elsewhere, from a file or a folder that does not say.
            outside = [name for name in self.unfitted if self.configured[name].needs.files]
            if unknown := [name for name in outside if name not in readers]:
                facts["perhaps also by"] = ", ".join(unknown)
        return facts

    def members(self, group: str) -> list[str]:
        """A group's systems, without the floors. The group "" is the cohort's own list."""
        if family := FAMILIES.get(group):
            return [n for n in family if n in self.listed or family[-1] not in self.listed]
        variants = {"sweep": self.sweep.values(), "grid": self.grid}
        return list(variants[group]) if group else self.trained

    def systems(self, group: str) -> list[str]:
        return [*self.members(group), *self.floors]

    def seeds(self, system: str) -> list[int]:
        """The seeds of a system's runs. Several runs that it brings are numbered from 0."""
        runs = self.configured[system].needs.runs
        return list(range(runs)) if runs and runs > 1 else self.cohort.seeds[:runs]

    @property
    def unfitted(self) -> list[str]:
        """The listed systems that learn nothing here."""
        return [name for name in self.listed if not self.configured[name].needs.learns]

    def scored_with(self, group: str) -> str:
        """The group whose scores to read. It is "" if the cohort lists all of the members."""
        return "" if set(self.members(group)) <= set(self.listed) else group

    def baselines(self, group: str) -> dict[str, list[str]]:
        """What each system is tested against: the baseline, its base, `against`, floors, claims."""
        members = self.members(group)

        def of(name: str) -> list[str]:
            base, named = self.configured[name].needs.base or "", self.configured[name].against
            rivals = (self.cohort.scoring.baseline or "", base, *named)
            return list(dict.fromkeys(n for n in rivals if n in members and n != name))

        rivals = {name: [*of(name), *self.floors] for name in members}
        if (baseline := self.cohort.scoring.baseline) in rivals:  # One order serves for both.
            rivals[baseline] = list(self.floors)
        for claim in () if group else self.claims.values():
            for rival in claim.beats:
                if claim.system not in rivals.get(rival, []):
                    rivals[claim.system] = [*dict.fromkeys([*rivals.get(claim.system, []), rival])]
        return rivals

    def having(self, need: str) -> list[str]:
        """The listed systems that have this one of the Needs, or whose base has."""
        return [name for name in self.trained if getattr(self.configured[name].origin.needs, need)]

    def drawn_in(self, figure: str) -> list[str]:
        return [name for name in self.trained if figure in self.configured[name].method.figures]

    @property
    def networks(self) -> list[str]:
        """The listed systems that are an encoder and a decoder, with no language model."""
        named = [name for name in self.trained if self.configured[name].origin.setting("decoder")]
        return [name for name in named if name not in self.having("language_model")]

    def leads(self, family: str) -> bool:
        return FAMILIES[family][-1] in self.listed

    def tables(self) -> list[str]:
        """The tables of the default target, in the order in which the page shows them."""
        wanted = {
            "summary": True,
            "clinical": True,
            "language": True,
            "claims": bool(self.claims),
            "groups": bool(self.cohort.scoring.by),
            "errors": True,
            "comparisons": True,
            "observations": True,
            "probabilities": True,
            "hrgr": self.leads("hrgr"),
            "abnormalities": self.leads("hrgr"),
            "templates": bool(self.having("templates")),
            "sweep": "sweep" in self.cohort.extras,
            "backbones": "grid" in self.cohort.extras,
            "mlc": bool(self.having("mlc")),
            "complexity": bool(self.networks),
            "funnel": True,
            "labels": True,
        }
        return [name for name, is_wanted in wanted.items() if is_wanted]

    def figures(self) -> list[str]:
        ablation = ["discriminators", "training", "ablation"] if self.leads("ablation") else []
        sweep = ["sweep"] if "sweep" in self.cohort.extras else []
        others = [figure for n in self.trained for figure in self.configured[n].method.figures]
        others += ["rewards"] if self.rewarded() else []
        return [*ablation, *sweep, *dict.fromkeys(others), "examples"]

    def rewarded(self) -> list[str]:
        """The systems whose histories say how well their reward follows clinical F1."""
        adversarial = [name for name in self.trained if self.configured[name].needs.discriminators]
        return [*self.drawn_in("rewards"), *adversarial]

    def ablation_stages(self) -> list[str]:
        """The systems of Figure 6. The one that ARL starts from is first, listed or not."""
        base = self.configured[FAMILIES["ablation"][-1]].needs.base
        return list(dict.fromkeys(filter(None, [base, *self.members("ablation")])))

    def illustrated(self) -> list[str]:
        """The systems of Figure 9: the paper's two, else the cohort's first two."""
        paper = [name for name in ("no-arl", "full-arl") if name in self.listed]
        return list(dict.fromkeys([*paper, *self.listed]))[:2]
