"""The model folder, which holds all that a system needs and works when copied alone."""

import hashlib
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from cxrgen.artifacts.atomic import atomic_path
from cxrgen.artifacts.versioned import read_json, write_json
from cxrgen.errors import CxrgenError
from cxrgen.methods.interface import Description, Model
from cxrgen.methods.table import METHODS
from cxrgen.models.backbone_names import is_transformers
from cxrgen.plugins.part import Part, PartKind
from cxrgen.runtime.device import PRECISION_KEY, built_in_precision, cpu_precision, pop_precision
from cxrgen.runtime.store.entries import Entry, is_backbone, published_id, stated_checksum
from cxrgen.training.history import HISTORY_FILE


def checksums_of(folder: Path) -> dict[str, str]:
    """The same for two fits that come out the same, so the history's times are left out."""
    return {file.name: _checksum(file) for file in sorted(folder.iterdir()) if _is_fitted(file)}


def check_one_fit(folder: Path, checksums: Mapping[str, str] | None) -> None:
    """A folder of format 1 has no `checksums`, but its provenance.json may stand in."""
    checksum = _checksum
    if checksums is None:
        checksums, checksum = {}, _sha256
        with suppress(CxrgenError):  # A model loads without its provenance.
            checksums = Entry.read(folder).files if published_id(folder) else {}
    for file in filter(_is_fitted, sorted(folder.iterdir())):
        if file.name in checksums and checksum(file) != checksums[file.name]:
            raise CxrgenError(
                f"{file} is damaged or belongs to another model: the rest of its folder was saved "
                "with another. Copy the whole folder again."
            )


def _is_fitted(file: Path) -> bool:
    is_data = file.suffix in (".safetensors", ".parquet") and file.name != HISTORY_FILE
    # The checksum of a model's weights covers their frozen backbones.
    return is_data and file.is_file() and not is_backbone(file)


def _checksum(file: Path) -> str:
    """`load_weights` has checked the stated one against the tensors."""
    return (file.suffix == ".safetensors" and stated_checksum(file)) or _sha256(file)


def _sha256(file: Path) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def with_hub_descriptions(description: Any) -> Any:
    """A model's description, with `hub` filled in wherever it has such a backbone's settings."""
    if isinstance(description, list):
        return list(map(with_hub_descriptions, description))
    if not isinstance(description, dict):
        return description
    is_backbone = {"name", "pretrained", "frozen", "stages", "grid"} <= description.keys()
    if is_backbone and is_transformers(description["name"]) and "hub" not in description:
        from cxrgen.models.hub_network import describe

        return description | {"hub": describe(description["name"]).model_dump(mode="json")}
    return {key: with_hub_descriptions(value) for key, value in description.items()}


FORMAT_VERSION = 3
DESCRIPTION_FILE = "model.json"
_CHECKSUMS = "fit_checksums"
# Version 1 told the method by the one key of its description.
_METHOD_BY_KEY = {"architecture": "supervised", "floor": "floor", "grounded": "grounded"}


def save_model(
    model: Model, method: str, folder: Path, plugin: tuple[Part, bytes] | None = None
) -> None:
    """`plugin` is a plug-in's method, with the source that fitted the model."""
    header: Description = {"method": method, PRECISION_KEY: model.cpu_precision or cpu_precision()}
    with atomic_path(folder) as draft:
        draft.mkdir()
        if plugin:
            header["method_class"] = plugin[0].location
            plugin_file(draft, "method").write_bytes(plugin[1])
        description = with_hub_descriptions(model.save(draft))
        header[_CHECKSUMS] = checksums_of(draft)
        if taken := description.keys() & {*header, "format_version", "method_class"}:
            raise CxrgenError(f"{type(model).__name__}.save cannot use the key '{min(taken)}'.")
        write_json(header | description, FORMAT_VERSION, draft / DESCRIPTION_FILE)


def load_model(folder: Path, trust_code: bool = False) -> Model:
    """Any release's, of any method, on the CPU. A plug-in's runs the Python files in its folder."""
    way_out = f"{folder} is not a whole model folder. Copy it again."
    with read_json(folder / DESCRIPTION_FILE, FORMAT_VERSION, way_out) as (version, description):
        checksums = description.pop(_CHECKSUMS, None)
        precision = pop_precision(description)
        if version == 1:
            (key,) = description
            description["method"] = _METHOD_BY_KEY[key]
        part = _method(folder, description, trust_code)
        with built_in_precision(precision):
            model: Model = part.load()().load(folder, description, trust_code)
        object.__setattr__(model, PRECISION_KEY, precision)  # A plug-in's model may be frozen.
        check_one_fit(folder, checksums)  # Last, since loading can tell more of a damaged file.
    return model


def override(model: Model, folder: Path, **settings: object) -> None:
    """Replace the settings of a loaded model that need no new fit. None leaves one as it is."""
    for name, value in settings.items():
        if value is not None:
            if name not in model.adjustable:
                raise CxrgenError(f"Only `grounded` takes `{name}`. {folder} holds another system.")
            setattr(model, name, value)


def plugin_file(folder: Path, kind: PartKind) -> Path:
    return folder / f"{kind}.py"


def trusted_file(folder: Path, kind: PartKind, trusted: bool) -> Path:
    file = plugin_file(folder, kind)
    if not file.is_file():
        raise CxrgenError(f"{folder} is not a whole model folder: {file.name} is missing.")
    if not trusted:
        raise CxrgenError(
            f"{file} is a plug-in's Python code, which loading this model would run. If you trust "
            "it, pass --trust-code, or trust_code=True in Python, or set the system's trust_code."
        )
    return file


def _method(folder: Path, description: Description, trust_code: bool) -> Part:
    name = description.pop("method")
    if location := description.pop("method_class", None):
        return Part(location, file=trusted_file(folder, "method", trust_code))
    if name not in METHODS:
        raise CxrgenError(f"{folder} is of the method {name!r}, which is unknown. Upgrade cxrgen.")
    return METHODS[name]
