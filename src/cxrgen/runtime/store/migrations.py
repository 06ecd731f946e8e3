"""What an earlier release wrote in `provenance.json`, as this one would have."""

from collections.abc import Callable
from typing import Any

Fields = dict[str, Any]


def _supervised(old: Fields) -> Fields:
    network = dict(old["architecture"])
    network["generator"] = network["generator"] | {"training": old["schedule"]}
    return dict(network.pop("parts") | network)


# Version 1 had a rule for each kind of system: its method, and its settings in today's shape.
_RULES: dict[str, tuple[str, Callable[[Fields], Fields]]] = {
    "train_generator": ("supervised", _supervised),
    "reinforce": ("reinforced", lambda old: old["entry"] | {"reinforcement": old["schedule"]}),
    "keep_retrieved": ("masked", lambda _: {"keep": "retrieved"}),
    "fit_floor": ("floor", lambda old: old["floor"]),
    "fit_grounded": ("grounded", lambda old: old["settings"] | {"image_size": old["image_size"]}),
}


def entry_from_1(fields: Fields) -> Fields:
    if fields["stage"] not in _RULES:
        return fields
    method, reshape = _RULES[fields["stage"]]
    settings, inputs = fields["settings"], fields["inputs"]
    if settings is not None:
        settings = {"system": {"method": method, "settings": reshape(settings)}}
    if inputs is not None:
        inputs = {"backbones" if name == "backbone" else name: inputs[name] for name in inputs}
    return fields | {"stage": "fit_model", "settings": settings, "inputs": inputs}
