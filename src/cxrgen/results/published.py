"""Published figures, to stand beside ours, the settings behind them, and the papers' claims."""

from functools import cache
from typing import Any

import yaml

from cxrgen import bundle
from cxrgen.results.settings import ClaimSettings


def published(reader: str) -> dict[str, Any]:
    """What the papers report on this reader's collection. Nothing, for phantoms."""
    return dict(_read()["figures"].get(reader, {}))


def paper_settings(paper: str) -> dict[str, Any]:
    """In the shape of a cohort's settings, with `labels` for those of its source."""
    return dict(_read()["settings"][paper])


def assumed_settings(paper: str) -> tuple[str, ...]:
    """How the names start of those that the paper does not state."""
    return tuple(_read()["assumed"][paper])


@cache
def bundled_claims() -> dict[str, ClaimSettings]:
    entries = yaml.safe_load((bundle.RESOURCES / "claims.yaml").read_bytes())
    return {name: ClaimSettings(**entry) for name, entry in entries.items()}


@cache
def _read() -> Any:
    return yaml.safe_load((bundle.RESOURCES / "published.yaml").read_bytes())
