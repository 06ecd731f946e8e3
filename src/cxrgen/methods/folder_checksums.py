"""What ties a model folder's weights and tables to one fit. Another's may have the same shapes."""

import hashlib
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from safetensors import SafetensorError, safe_open

from cxrgen.artifacts.arrays import CHECKSUM_KEY
from cxrgen.errors import CxrgenError
from cxrgen.store.entries import Entry, published_id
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
