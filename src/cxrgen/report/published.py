"""Published figures, to stand beside ours."""

from typing import Any

import yaml

from cxrgen import bundle


def published(reader: str) -> dict[str, Any]:
    """What the papers report on this reader's collection. Nothing, for phantoms."""
    figures = yaml.safe_load((bundle.RESOURCES / "published.yaml").read_bytes())
    return dict(figures.get(reader, {}))
