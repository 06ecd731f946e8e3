"""Format versions, and the JSON files that are stamped with one."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from cxrgen.artifacts.atomic import write_text
from cxrgen.errors import CxrgenError


def check_version(path: Path, found: int, supported: int) -> None:
    if found > supported:
        raise CxrgenError(
            f"{path} has format version {found}, and this cxrgen reads up to {supported}. "
            "Upgrade cxrgen."
        )


def write_json(fields: Mapping[str, Any], version: int, path: Path) -> None:
    write_text(json.dumps({"format_version": version, **fields}, indent=2), path)


@contextmanager
def read_json(path: Path, supported: int, way_out: str) -> Iterator[tuple[int, dict[str, Any]]]:
    """Give the version and the other fields. If the block cannot use them, the file is blamed."""
    try:
        fields = json.loads(path.read_bytes())
        check_version(path, version := fields.pop("format_version"), supported)
        yield version, fields
    except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
        raise CxrgenError(f"{path} cannot be read: {error}. {way_out}") from error
