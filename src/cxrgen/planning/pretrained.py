"""What planning can tell of a pretrained network from its name, without loading torch."""

import re
from difflib import get_close_matches
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from cxrgen.errors import CxrgenError
from cxrgen.models.networks.names import REPACKAGED, TRAINED_ON, is_transformers, timm_id
from cxrgen.models.settings import SMALL_BACKBONE, BackboneSettings
from cxrgen.runtime.extras import require_extra

HUB_SECONDS = 5
_COLLECTIONS = {"iu": "IU X-Ray", "mimic": "MIMIC-CXR"}
_REGISTERED = re.compile(r"^@register_model\s+def (\w+)", re.MULTILINE)
_QUOTED = re.compile(r"""["'](\w+(?:\.[\w.-]+)?)["']\s*[:,]""")


def check_backbone(backbone: BackboneSettings, is_fetched: bool) -> None:
    name = backbone.name
    if is_transformers(name):
        require_extra("transformers", f"The backbone '{name}'")
        if not is_fetched:
            check_repository("backbone", name)
    elif own := REPACKAGED.get(name):
        if backbone.pretrained and not backbone.weights and not is_fetched:
            check_repository("backbone", own.repository, own.file)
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
    except Exception:  # The hub's client has its own kinds for being offline.
        return


def seen_before(backbone: BackboneSettings, reader: str) -> str | None:
    """A warning, if the backbone is known to have been trained on this reader's collection."""
    names = f"{backbone.name} {backbone.weights.name if backbone.weights else ''}".lower()
    if backbone.pretrained and any(reader in TRAINED_ON[own] for own in TRAINED_ON if own in names):
        return (
            f"Its backbone {backbone.name} was pretrained on {_COLLECTIONS[reader]}, so it may "
            "have seen these films, and its scores may be too high."
        )
    return None


def _check_timm(name: str) -> None:
    networks, quoted = _timm_names()
    if name in networks or name in quoted or not networks:
        return
    network = name.partition(".")[0]
    # A few networks have their tags put together in code, and then any tag passes.
    any_tag = network in networks and not any(own.startswith(f"{network}.") for own in quoted)
    if not any_tag:
        tagged = {own for own in quoted if own.partition(".")[0] in networks}
        close = get_close_matches(name, networks | tagged)
        advice = f" Did you mean {' or '.join(close)}?" if close else ""
        raise CxrgenError(
            f"The backbone '{name}' is neither '{SMALL_BACKBONE}', a timm id, nor a model on the "
            f"Hugging Face hub, which is written as owner/name.{advice}"
        )


@cache
def _timm_names() -> tuple[set[str], set[str]]:
    """Its networks, and the quoted words among which are their tags and former names.

    They are read from its source, because importing timm loads torch.
    """
    spec = find_spec("timm")
    files = Path(spec.origin).parent.glob("models/*.py") if spec and spec.origin else ()
    source = "\n".join(file.read_text(encoding="utf-8") for file in files)
    return set(_REGISTERED.findall(source)), set(_QUOTED.findall(source))
