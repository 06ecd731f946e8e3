"""From chest X-ray collections to trained report generators and the tables that compare them."""

from pkgutil import resolve_name
from typing import Any

# Each is imported when it is first used, so that `import cxrgen` stays quick.
_PUBLIC = {
    "score": "cxrgen.cli.score:score",
}


def __getattr__(name: str) -> Any:
    if name not in _PUBLIC:
        raise AttributeError(f"module 'cxrgen' has no attribute {name!r}")
    return resolve_name(_PUBLIC[name])
