"""Where the Snakefile, presets and resources are: inside a wheel, or at the top of a checkout."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
_IN_WHEEL = _PACKAGE / "bundled"

ROOT = _IN_WHEEL if _IN_WHEEL.is_dir() else _PACKAGE.parents[1]
RESOURCES = ROOT / "resources"
SCRIPTS = ROOT / "workflow" / "scripts"
