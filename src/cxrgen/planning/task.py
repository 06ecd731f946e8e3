"""Which of a cohort's systems read the indication, for its floors and its tables' headings."""

from collections.abc import Mapping, Sequence

from cxrgen.planning.config.load import invalid
from cxrgen.planning.config.systems import ConfiguredSystem
from cxrgen.planning.config.tree import Cohort

Systems = Mapping[str, ConfiguredSystem]


def usable_floors(name: str, cohort: Cohort, configured: Systems) -> list[str]:
    """A floor that reads only the indication joins only the cohorts that give it."""
    if cohort.context:
        return cohort.floors
    idle = [
        n for n, system in configured.items() if system.method.is_floor and system.needs.context
    ]
    for floor in filter(idle.__contains__, cohort.systems):
        fault = f"'{floor}' reads the indication. Set cohorts.{name}.context to [indication]"
        raise invalid([f"cohorts.{name}.systems: {fault}"])
    return [floor for floor in cohort.floors if floor not in idle]


def task_facts(cohort: Cohort, listed: Sequence[str], configured: Systems) -> dict[str, str]:
    """What a heading says of the task. It is nothing for findings from the films alone."""
    facts: dict[str, str] = {}
    if cohort.target != "findings":
        facts["target"] = "findings and impression" if cohort.target == "both" else cohort.target
    if cohort.context:
        readers = [n for n in listed if any(link.needs.context for link in configured[n].chain)]
        facts["indication read by"] = ", ".join(readers) or "no system"
        # These were made elsewhere, from a file or a folder that does not say.
        outside = [
            n for n in listed if configured[n].needs.files and not configured[n].needs.learns
        ]
        if unknown := [name for name in outside if name not in readers]:
            facts["perhaps also by"] = ", ".join(unknown)
    return facts
