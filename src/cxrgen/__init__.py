"""From chest X-ray collections to trained report generators and the tables that compare them."""

from pkgutil import resolve_name
from typing import Any

# Each is imported when it is first used, so that `import cxrgen` stays quick.
_PUBLIC = {
    "label": "cxrgen.api.label:label",
    "score": "cxrgen.api.score:score",
    "reward": "cxrgen.api.reward:reward",
    "predict": "cxrgen.api.predict:predict",
    "recalibrate": "cxrgen.api.recalibrate:recalibrate",
    "check": "cxrgen.api.check:check",
    "Predictor": "cxrgen.methods.predictor:Predictor",
    "read_study": "cxrgen.images.study_films:read_study",
}


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return resolve_name("importlib.metadata:version")(__name__)
    if name not in _PUBLIC:
        raise AttributeError(f"module 'cxrgen' has no attribute {name!r}")
    return resolve_name(_PUBLIC[name])


def __dir__() -> list[str]:
    return sorted({*globals(), *_PUBLIC})
