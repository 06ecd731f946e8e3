"""Parquet artifacts, each stamped with its kind and format version."""

import json
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from cxrgen.artifacts.atomic import atomic_path
from cxrgen.artifacts.versioned import check_version
from cxrgen.errors import CxrgenError

KIND_KEY = b"cxrgen.kind"
VERSION_KEY = b"cxrgen.format_version"
NOTES_KEY = b"cxrgen.notes"
READINGS_KEY = b"cxrgen.readings"

Migration = Callable[[pa.Table], pa.Table]


def add_blank(columns: Mapping[str, pa.DataType]) -> Migration:
    """A migration that adds these columns, with every value missing."""

    def migrate(table: pa.Table) -> pa.Table:
        for name, kind in columns.items():
            table = table.append_column(name, pa.nulls(len(table), kind))
        return table

    return migrate


@dataclass(frozen=True)
class Artifact:
    """One kind of table. A change to released columns needs a further migration."""

    kind: str
    columns: Mapping[str, pa.DataType]
    migrations: Sequence[Migration] = ()  # From version 1 to 2, from 2 to 3, and so on.
    optional: Collection[str] = ()  # Columns that are written blank if a frame lacks them.
    # Columns whose empty strings are stored as missing, so that unused ones change no model's key.
    empty_as_blank: Collection[str] = ()

    @property
    def version(self) -> int:
        return 1 + len(self.migrations)

    def write(
        self,
        frame: pd.DataFrame,
        path: Path,
        notes: Sequence[str] = (),
        readings: Sequence[str] = (),
    ) -> None:
        """Write this artifact's columns of `frame`; any others are left out."""
        arrays = {
            name: pa.nulls(len(frame), kind)
            if frame.empty or (name in self.optional and name not in frame)
            else pa.array(frame[name], kind, from_pandas=True)
            for name, kind in self.columns.items()
        }
        for name in self.empty_as_blank:
            arrays[name] = pc.if_else(pc.equal(arrays[name], ""), None, arrays[name])
        stamp = {KIND_KEY: self.kind, VERSION_KEY: str(self.version)}
        stamp |= {NOTES_KEY: json.dumps(notes)} if notes else {}
        stamp |= {READINGS_KEY: json.dumps(readings)} if readings else {}
        with atomic_path(path) as draft:
            pq.write_table(pa.table(arrays, metadata=stamp), draft, write_page_checksum=True)

    def read(self, path: Path) -> pd.DataFrame:
        """The table, migrated to the current version. The file is left as it is."""
        table = self._read(path)
        for name in self.empty_as_blank:
            place = table.column_names.index(name)
            table = table.set_column(place, name, table[name].fill_null(""))
        frame: pd.DataFrame = table.to_pandas()
        return frame

    def notes(self, path: Path) -> list[str]:
        """The warnings that were stored with the table."""
        return list(json.loads(self._read(path).schema.metadata.get(NOTES_KEY, "[]")))

    def readings(self, path: Path) -> list[str]:
        """The stored account of how the rows were read from a user's file."""
        return list(json.loads(self._read(path).schema.metadata.get(READINGS_KEY, "[]")))

    def _read(self, path: Path) -> pa.Table:
        try:
            table = pq.read_table(path, page_checksum_verification=True)
            table.validate(full=True)
            stamp = table.schema.metadata or {}
            version = int(stamp.get(VERSION_KEY, 0))
        except (OSError, ValueError, pa.ArrowException) as error:
            raise CxrgenError(f"{path} cannot be read as Parquet: {error}") from error
        if stamp.get(KIND_KEY) != self.kind.encode() or version < 1:
            raise CxrgenError(f"{path} is not a cxrgen '{self.kind}' table. Make it again.")
        check_version(path, version, self.version)
        for migrate in self.migrations[version - 1 :]:
            table = migrate(table)
        types = {field.name: field.type for field in table.schema}
        if lacking := [name for name, kind in self.columns.items() if types.get(name) != kind]:
            raise CxrgenError(f"{path}: its column {lacking[0]!r} is damaged. Make it again.")
        return table.select(list(self.columns)).replace_schema_metadata(stamp)
