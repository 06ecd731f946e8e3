"""A plain line on each system, score, table and figure, from resources/page/explanations.yaml."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

import yaml

from cxrgen import bundle
from cxrgen.results.patient_data import LONGEST_SETTING


@dataclass(frozen=True)
class Explanation:
    text: str
    settings: str  # Those of the system's own that the text does not give.


@cache
def explanations() -> Any:
    return yaml.safe_load((bundle.RESOURCES / "page" / "explanations.yaml").read_bytes())


def explain_system(entry: Mapping[str, Any]) -> Explanation:
    """By its method and settings, since its name is the user's to choose."""
    method = entry["method"]
    lines = explanations()["methods"].get(method, {"any": explanations()["other method"]})
    text, said = lines["any"], {"method", "base"} if "{base}" in lines["any"] else {"method"}
    for setting, value in entry.items():
        if isinstance(value, str) and value in lines.get("by", {}).get(setting, {}):
            text = lines["by"][setting][value]
            said.add(setting)
    settings = [
        f"{name}: {value}"
        for name, value in entry.items()
        if name not in said and isinstance(value, str | int | float)
        if len(str(value)) <= LONGEST_SETTING
    ]
    return Explanation(
        text.format(method=method, base=entry.get("base", "Its base")), "; ".join(settings)
    )
