"""The methods that a system can name. It imports none of them until asked."""

from collections.abc import Mapping
from typing import Any

from pydantic import TypeAdapter

from cxrgen.methods.interface import Method
from cxrgen.plugins.part import Part

METHODS: dict[str, Part] = {
    "supervised": Part("cxrgen.methods.supervised.method:Supervised"),
    "reinforced": Part("cxrgen.methods.reinforced.method:Reinforced"),
    "supervised-plus": Part("cxrgen.methods.plus.method:SupervisedPlus"),
    "reinforced-plus": Part("cxrgen.methods.plus.method:ReinforcedPlus"),
    "masked": Part("cxrgen.methods.masked:Masked"),
    "floor": Part("cxrgen.methods.floors.method:Floors"),
    "grounded": Part("cxrgen.methods.grounded.method:GroundedMethod"),
    "imported": Part("cxrgen.methods.imported:Imported"),
    "saved": Part("cxrgen.methods.saved:Saved"),
    "vlm": Part("cxrgen.methods.prompted.vlm:Vlm"),
    "tuned-vlm": Part("cxrgen.methods.tuned.method:TunedVlm"),
    "reinforced-vlm": Part("cxrgen.methods.tuned.method:ReinforcedVlm"),
    "served": Part("cxrgen.methods.prompted.served:Served"),
}


def method_of(system: Mapping[str, Any]) -> tuple[Part, Method[Any], Any]:
    """From a rule's `system` parameter: the method's line, the method, and its settings."""
    plugin = system["plugin"]
    part = TypeAdapter(Part).validate_python(plugin) if plugin else METHODS[system["method"]]
    method: Method[Any] = part.load()()
    return part, method, method.Settings.model_validate(system["settings"])
