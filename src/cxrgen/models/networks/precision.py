"""Whether this CPU computes in bf16. Planning asks without torch."""

from functools import cache
from pathlib import Path
from typing import Any

_CPU_INFO = Path("/proc/cpuinfo")
_BF16_FLAGS = {"avx512_bf16", "amx_bf16"}


@cache
def cpu_has_bf16() -> bool:
    """Without the instructions, bf16 is many times slower than fp32."""
    return _CPU_INFO.is_file() and not _BF16_FLAGS.isdisjoint(_CPU_INFO.read_text().split())


def with_cpu_precision(settings: Any, wanted: object) -> Any:
    """Plain settings, in which each backbone records what a cohort's `cpu_precision` means here."""
    if wanted != "auto" or not cpu_has_bf16():
        return settings
    if isinstance(settings, list):
        return [with_cpu_precision(own, wanted) for own in settings]
    if not isinstance(settings, dict):
        return settings
    filled = dict(settings)
    for key, own in settings.items():
        if str(key).endswith("backbone") and isinstance(own, dict):
            filled[key] = {"cpu_precision": "bf16"} | own
        elif str(key).endswith(("backbones", "backbone_grid")) and isinstance(own, list):
            filled[key] = [with_cpu_precision({"backbone": one}, wanted)["backbone"] for one in own]
        else:
            filled[key] = with_cpu_precision(own, wanted)
    return filled
