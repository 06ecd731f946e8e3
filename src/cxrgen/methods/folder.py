"""The model folder, which holds all that a system needs and works when copied alone."""

import hashlib
import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from safetensors import SafetensorError, safe_open

from cxrgen.artifacts.arrays import CHECKSUM_KEY
from cxrgen.artifacts.atomic import atomic_path, write_text
from cxrgen.artifacts.versioned import check_version
from cxrgen.errors import CxrgenError
from cxrgen.methods.interface import Description, Model
from cxrgen.methods.table import METHODS
from cxrgen.models.networks.names import is_transformers
from cxrgen.plugins.part import Part, PartKind
from cxrgen.runtime.store.entries import Entry, published_id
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
    return is_data and file.is_file()


def _checksum(file: Path) -> str:
    if file.suffix == ".safetensors":  # `load_weights` has checked it against the tensors.
        with suppress(SafetensorError), safe_open(file, "numpy") as weights:
            if stated := (weights.metadata() or {}).get(CHECKSUM_KEY):
                return str(stated)
    return _sha256(file)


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
        from cxrgen.models.networks.hub import describe

        return description | {"hub": describe(description["name"]).model_dump(mode="json")}
    return {key: with_hub_descriptions(own) for key, own in description.items()}


FORMAT_VERSION = 3
DESCRIPTION_FILE = "model.json"
_CHECKSUMS = "fit_checksums"
# Version 1 told the method by the one key of its description.
_METHOD_BY_KEY = {"architecture": "supervised", "floor": "floor", "grounded": "grounded"}


def save_model(
    model: Model, method: str, folder: Path, plugin: tuple[Part, bytes] | None = None
) -> None:
    """`plugin` is a plug-in's method, with the source that fitted the model."""
    own: Description = {"format_version": FORMAT_VERSION, "method": method}
    with atomic_path(folder) as draft:
        draft.mkdir()
        if plugin:
            own["method_class"] = plugin[0].location
            plugin_file(draft, "method").write_bytes(plugin[1])
        description = with_hub_descriptions(model.save(draft))
        own[_CHECKSUMS] = checksums_of(draft)
        if taken := description.keys() & {*own, "method_class"}:
            raise CxrgenError(f"{type(model).__name__}.save cannot use the key '{min(taken)}'.")
        write_text(json.dumps(own | description, indent=2), draft / DESCRIPTION_FILE)


def load_model(folder: Path, trust_code: bool = False) -> Model:
    """Any release's, of any method, on the CPU. A plug-in's runs the Python files in its folder."""
    with _described(folder):
        description = json.loads((folder / DESCRIPTION_FILE).read_text(encoding="utf-8"))
        version = description.pop("format_version")
        check_version(folder / DESCRIPTION_FILE, version, FORMAT_VERSION)
        checksums = description.pop(_CHECKSUMS, None)
        if version == 1:
            (key,) = description
            description["method"] = _METHOD_BY_KEY[key]
        part = _method(folder, description, trust_code)
        model: Model = part.load()().load(folder, description, trust_code)
        check_one_fit(folder, checksums)  # Last, since loading can tell more of a damaged file.
    return model


def override(model: Model, folder: Path, **settings: object) -> None:
    """Replaces the settings of a loaded `grounded` that need no refit. None leaves one as it is."""
    for name, value in settings.items():
        if value is not None:
            if not hasattr(model, name):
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


@contextmanager
def _described(folder: Path) -> Iterator[None]:
    """A fault in making sense of the description is reported as the folder's."""
    try:
        yield
    except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
        raise CxrgenError(
            f"{folder} is not a whole model folder: {DESCRIPTION_FILE}: {error}"
        ) from error
