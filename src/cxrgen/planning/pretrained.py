"""What planning can tell of a pretrained network from its name, without loading torch."""

import subprocess
import sys
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path

from platformdirs import user_cache_path

from cxrgen.artifacts.atomic import write_text
from cxrgen.errors import CxrgenError
from cxrgen.models.backbone_names import (
    REPACKAGED,
    SMALL_BACKBONE,
    TRAINED_ON,
    is_transformers,
    timm_id,
    unknown_backbone,
)
from cxrgen.models.settings import BackboneSettings
from cxrgen.runtime.extras import require_extra
from cxrgen.sources.public import LAYOUTS

HUB_SECONDS = 5
_COLLECTIONS = {"iu": "IU X-Ray", "mimic": "MIMIC-CXR"}
_COLLECTIONS |= {reader: layout.title for reader, layout in LAYOUTS.items()}
_PRINT_TIMM_IDS = """
from timm.models import get_deprecated_models, list_models
print(*list_models(), *list_models(include_tags=True), *get_deprecated_models())
"""


def check_backbone(backbone: BackboneSettings, is_fetched: bool) -> None:
    name = backbone.name
    if is_transformers(name):
        require_extra("transformers", f"The backbone '{name}'")
        if not is_fetched:
            check_repository("backbone", name)
    elif repackaged := REPACKAGED.get(name):
        if backbone.pretrained and not backbone.weights and not is_fetched:
            check_repository("backbone", repackaged.repository, repackaged.file)
    elif name != SMALL_BACKBONE and not is_fetched:
        _check_timm(timm_id(name))


def check_repository(what: str, name: str, file: str = "config.json") -> None:
    """A hub that cannot be reached proves nothing, so the job that fetches is left to try."""
    import huggingface_hub as hub
    from huggingface_hub.errors import HfHubHTTPError, HFValidationError

    if (Path(name) / file).is_file():
        return
    try:
        if Path(name).is_dir():
            raise HFValidationError(name)
        if not isinstance(hub.try_to_load_from_cache(name, file), str):
            hub.get_hf_file_metadata(hub.hf_hub_url(name, file), timeout=HUB_SECONDS)
    except HFValidationError as error:
        raise CxrgenError(f"The {what} '{name}' is no folder with a {file}.") from error
    except HfHubHTTPError as error:
        if (status := error.response.status_code) in (401, 403, 404):
            raise CxrgenError(
                f"The {what} '{name}' is no folder, and the Hugging Face hub does not give its "
                f"{file} (status {status}). Check the name. If the model is gated, accept its "
                "terms on the hub and run `hf auth login`."
            ) from error
    except Exception:  # The hub's client raises many kinds of error when it is offline.
        return


def seen_before(backbone: BackboneSettings, reader: str) -> str | None:
    """A warning, if the backbone is known to have been trained on this reader's collection."""
    names = f"{backbone.name} {backbone.weights.name if backbone.weights else ''}".lower()
    if backbone.pretrained and any(reader in TRAINED_ON[key] for key in TRAINED_ON if key in names):
        return (
            f"Its backbone {backbone.name} was pretrained on {_COLLECTIONS[reader]}, so it may "
            "have seen these films, and its scores may be too high."
        )
    return None


def _check_timm(name: str) -> None:
    if (known := _timm_ids()) and name not in known:
        raise unknown_backbone(name, known)


@cache
def _timm_ids() -> list[str]:
    """Importing timm loads torch, so another process asks it, once for each of timm's versions.

    The list is empty if timm cannot be asked. The job that fetches the backbone then tells.
    """
    with suppress(OSError, ImportError, CxrgenError, subprocess.CalledProcessError):
        note = user_cache_path("cxrgen") / f"timm-{version('timm')}-ids.txt"
        if not note.is_file():
            command = [sys.executable, "-P", "-c", _PRINT_TIMM_IDS]
            write_text(subprocess.check_output(command, text=True, stderr=subprocess.PIPE), note)
        return note.read_text(encoding="utf-8").split()
    return []
