"""`--labeler` and `--checkpoint`, which `cxrgen label` and `cxrgen score` share."""

from pathlib import Path

from cxrgen.errors import CxrgenError
from cxrgen.labels.settings import LabelerSettings


def labeler_settings(method: str, checkpoint: Path | None) -> LabelerSettings:
    if method not in ("builtin", "chexbert"):
        raise CxrgenError(f"--labeler is builtin or chexbert, not '{method}'.")
    if checkpoint and method != "chexbert":
        raise CxrgenError("--checkpoint is CheXbert's. Give --labeler chexbert with it.")
    return LabelerSettings.model_validate({"method": method, "checkpoint": checkpoint})
