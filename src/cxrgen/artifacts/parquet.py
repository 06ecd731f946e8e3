"""Parquet artifacts, each stamped with its kind and format version."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from cxrgen.artifacts.atomic import atomic_path
from cxrgen.errors import CxrgenError

KIND_KEY = b"cxrgen.kind"
VERSION_KEY = b"cxrgen.format_version"


@dataclass(frozen=True)
class Artifact:
    """One kind of table. A change to released columns needs a new version and a migration."""

    kind: str
    columns: Mapping[str, pa.DataType]
    version: int = 1

    def write(self, frame: pd.DataFrame, path: Path) -> None:
        """Write this artifact's columns of `frame`; any others are left out."""
        arrays = {
            name: pa.array(frame[name] if len(frame) else [], kind, from_pandas=True)
            for name, kind in self.columns.items()
        }
        stamp = {KIND_KEY: self.kind, VERSION_KEY: str(self.version)}
        with atomic_path(path) as draft:
            pq.write_table(pa.table(arrays, metadata=stamp), draft, write_page_checksum=True)

    def read(self, path: Path) -> pd.DataFrame:
        try:
            table = pq.read_table(path, page_checksum_verification=True)
            table.validate(full=True)
            stamp = table.schema.metadata or {}
            types = {field.name: field.type for field in table.schema}
            version = int(stamp.get(VERSION_KEY, 0))
        except (OSError, ValueError, pa.ArrowException) as error:
            raise CxrgenError(f"{path} cannot be read as Parquet: {error}") from error
        if stamp.get(KIND_KEY) != self.kind.encode():
            raise CxrgenError(f"{path} is not a cxrgen '{self.kind}' table. Make it again.")
        check_version(path, version, self.version)
        if lacking := [name for name, kind in self.columns.items() if types.get(name) != kind]:
            raise CxrgenError(f"{path}: its column {lacking[0]!r} is damaged. Make it again.")
        frame: pd.DataFrame = table.to_pandas()
        return frame


def check_version(path: Path, found: int, supported: int) -> None:
    if found > supported:
        raise CxrgenError(
            f"{path} has format version {found}, and this cxrgen reads up to {supported}. "
            "Upgrade cxrgen."
        )
