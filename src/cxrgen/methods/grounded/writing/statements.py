"""Our own sentence for each finding, and the normal sentences that cannot stand beside it."""

import re
from collections.abc import Collection
from functools import cache
from typing import Literal, NamedTuple

from pydantic import RootModel

from cxrgen.bundle import RESOURCES
from cxrgen.labels.engine.rule_files import read_rule_file
from cxrgen.labels.findings.finding import Finding
from cxrgen.labels.findings.lexicon import DEVICES, lexicon
from cxrgen.labels.findings.reader import read_findings
from cxrgen.methods.grounded.writing.wording import topics
from cxrgen.settings_base import Settings

STATEMENTS_FILE = "statements.yaml"
_GRADES = {"small": "mild", "moderate": "moderate", "large": "severe"}
_CHRONIC = ("minor", "incidental")
_NOT_ACUTE = re.compile(r"\b(acute|active)\b", re.I)
_WHOLE_CHEST = re.compile(r"cardio ?pulmonary|chest|intrathoracic", re.I)


class Detail(NamedTuple):
    """A side or size of a finding, such as the side `left` of an effusion."""

    finding: str
    axis: Literal["side", "size"]
    value: str


class Statement(Settings):
    """resources/statements.yaml explains the fields."""

    noun: str
    plural: str | None = None
    sentence: str | None = None
    hedge: str | None = None
    clashes: str | None = None

    def of(self, finding: Finding) -> str:
        noun = re.sub("^an? ", "", self.noun)
        is_counted, is_plural = noun != self.noun, finding.side == "bilateral" and self.plural
        size = finding.size if is_counted else _GRADES.get(finding.size or "")
        phrase = " ".join(filter(None, [size, finding.side, self.plural if is_plural else noun]))
        if phrase == noun and (fixed := self.hedge if finding.hedged else self.sentence):
            return fixed
        if finding.hedged:
            return f"Possible {phrase}."
        if phrase == noun:
            return f"There is {self.noun}."
        return f"There {'are' if is_plural else 'is a' if is_counted else 'is'} {phrase}."


@cache
def statements() -> dict[str, Statement]:
    """Each finding's statement, by name, in the lexicon's order."""
    return read_rule_file(RESOURCES / STATEMENTS_FILE, RootModel[dict[str, Statement]]).root


def summed_up(names: Collection[str]) -> str:
    """One sentence for possible findings that a report has no room to name. It says where."""
    findings = lexicon().findings
    regions = dict.fromkeys(findings[name].region for name in findings if name in names)
    if DEVICES in regions:
        return "Further findings cannot be excluded."
    *others, last = (part for region in regions for part in region.split(" and "))
    places = f"{', '.join(others)} and {last}" if others else last
    return f"Further findings in the {places} cannot be excluded."


def ruled_out(sentence: str, observations: Collection[str]) -> frozenset[str]:
    """The `observations` that a normal sentence denies, and the findings that clash with it."""
    denied, definitions = read_findings(sentence).denied, lexicon().findings
    about = topics(sentence)
    is_verdict = not about or (bool(_WHOLE_CHEST.search(sentence)) and about != {"bones"})
    spares_chronic = bool(_NOT_ACUTE.search(sentence))

    def clashes(name: str, statement: Statement) -> bool:
        definition = definitions[name]
        is_chronic = definition.gravity in _CHRONIC
        in_lungs = spares_chronic and "lungs" in about and definition.region in ("lungs", "pleura")
        return (
            name in denied
            or definition.observation in observations
            or bool(statement.clashes and re.search(statement.clashes, sentence, re.I))
            or ((is_verdict or in_lungs) and not (spares_chronic and is_chronic))
        )

    findings = [name for name, statement in statements().items() if clashes(name, statement)]
    return frozenset([*observations, *findings])
