"""How a recalibrated model refers to its labelled table, since it holds nothing of any patient."""

import hashlib
import os
from pathlib import Path
from typing import Self

import pandas as pd
from pydantic import BaseModel

from cxrgen.artifacts.versioned import read_json, write_json
from cxrgen.sources.manifest import read_manifest
from cxrgen.sources.settings import ManifestLayout

RECALIBRATION_FILE = "recalibration.json"
FORMAT_VERSION = 1


class Recalibration(BaseModel):
    manifest: Path
    layout: ManifestLayout
    sha256: str

    @classmethod
    def of(cls, manifest: Path, layout: ManifestLayout) -> Self:
        sha256 = hashlib.sha256(manifest.read_bytes()).hexdigest()
        return cls(manifest=manifest.absolute(), layout=layout, sha256=sha256)

    @classmethod
    def read(cls, folder: Path) -> Self | None:
        if not (file := folder / RECALIBRATION_FILE).is_file():
            return None
        with read_json(file, FORMAT_VERSION, "Copy the whole folder again.") as (_, fields):
            return cls(**fields)

    def write(self, folder: Path) -> None:
        write_json(self.model_dump(mode="json"), FORMAT_VERSION, folder / RECALIBRATION_FILE)

    def studies(self) -> pd.DataFrame | None:
        """A row for each film outside the test split. None if the table is gone or has changed."""
        if not os.access(self.manifest, os.R_OK) or self != self.of(self.manifest, self.layout):
            return None
        films = read_manifest(self.manifest, for_training=True, layout=self.layout)
        return films.query("split != 'test'")
