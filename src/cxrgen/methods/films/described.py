"""A model folder describes each transformers backbone, so that it loads with no network."""

from typing import Any

from cxrgen.models.networks.names import is_transformers


def with_hub_descriptions(description: Any) -> Any:
    """A model's description, with `hub` filled in wherever it has such a backbone's settings."""
    if isinstance(description, list):
        return list(map(with_hub_descriptions, description))
    if not isinstance(description, dict):
        return description
    is_backbone = {"name", "pretrained", "frozen", "stages", "grid"} <= description.keys()
    if is_backbone and is_transformers(description["name"]) and "hub" not in description:
        from cxrgen.models.networks.hub import describe

        return description | {"hub": describe(description["name"]).model_dump(mode="json")}
    return {key: with_hub_descriptions(own) for key, own in description.items()}
