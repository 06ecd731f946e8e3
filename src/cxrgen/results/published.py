"""Published figures, to stand beside ours, the settings behind them, and the papers' claims."""

from collections.abc import Mapping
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


def papers_claims(claims: Mapping[str, ClaimSettings]) -> list[str]:
    """The names of those claims that a paper makes, and neither cxrgen nor the user."""
    sources = {claim.source for claim in bundled_claims().values()} - {"cxrgen"}
    return [name for name, claim in claims.items() if claim.source in sources]


@cache
def _read() -> Any:
    return yaml.safe_load((bundle.RESOURCES / "published.yaml").read_bytes())
