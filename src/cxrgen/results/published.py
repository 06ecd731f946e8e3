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
    """A paper's settings, in the shape of a cohort's, with its source's under `labels`."""
    return dict(_read()["settings"][paper])


def assumed_settings(paper: str) -> tuple[str, ...]:
    """Prefixes of the names of the settings that the paper does not state."""
    return tuple(_read()["assumed"][paper])


@cache
def bundled_claims() -> dict[str, ClaimSettings]:
    entries = yaml.safe_load((bundle.RESOURCES / "claims.yaml").read_bytes())
    return {name: ClaimSettings(**entry) for name, entry in entries.items()}


@cache
def _read() -> Any:
    return yaml.safe_load((bundle.RESOURCES / "published.yaml").read_bytes())
