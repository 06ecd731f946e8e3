"""Reports that another program wrote, joined to the studies by id. Each file is one run."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

from pydantic import Field, field_serializer, field_validator

from cxrgen.errors import CxrgenError
from cxrgen.exports.join import Joined, reports_for
from cxrgen.exports.rows import ExportSettings
from cxrgen.exports.runs import run_files
from cxrgen.methods.interface import Inputs, Method, Model, Needs, Prediction, Studies
from cxrgen.settings_base import UserPath
from cxrgen.training.packed import PackedStudies


class ImportedSettings(ExportSettings):
    reports: Annotated[list[UserPath], Field(min_length=1)]

    @field_validator("reports", mode="before")
    @classmethod
    def _as_list(cls, reports: object) -> object:
        return [reports] if isinstance(reports, str | Path) else reports

    @field_validator("reports")
    @classmethod
    def _list_folders(cls, reports: list[Path]) -> list[Path]:
        return [file for path in reports for file in (run_files(path) if path.is_dir() else [path])]

    @field_validator("reports")
    @classmethod
    def _names_each_file_once(cls, reports: list[Path]) -> list[Path]:
        places = [path.resolve() for path in reports]
        for path, place in zip(reports, places, strict=True):
            if places.count(place) > 1:
                raise ValueError(f"{path} is given twice, and a file is one run. Give it once")
        return reports

    @field_serializer("reports")
    def _as_typed(self, reports: list[Path]) -> Path | list[Path]:
        return reports if len(reports) > 1 else reports[0]


class ImportedReports(Model):
    def __init__(self, settings: ImportedSettings, run: int) -> None:
        self._settings, self._run = settings, run

    def check(self, studies: Studies) -> list[str]:
        joined = self._join(self._run, studies)
        for earlier in range(self._run):
            if self._join(earlier, studies).reports == joined.reports:
                files = f"Files {earlier + 1} and {self._run + 1} of its list"
                return [*joined.warnings, f"{files} hold the same reports, so they are one run."]
        return joined.warnings

    def how_reports_were_read(self, studies: Studies) -> list[str]:
        return [self._join(self._run, studies).phrase]

    def generate(self, studies: Studies) -> Iterable[Prediction]:
        return map(Prediction, self._join(self._run, studies).reports)

    def _join(self, run: int, studies: Studies) -> Joined:
        return reports_for(self._settings.reports[run], self._settings, studies.table)


class Imported(Method[ImportedSettings]):
    Settings = ImportedSettings

    def needs(self, settings: ImportedSettings) -> Needs:
        files = [*settings.reports, *filter(None, [settings.order])]
        return Needs(files=files, learns=False, runs=len(settings.reports))

    def fit(
        self, settings: ImportedSettings, train: PackedStudies, val: PackedStudies, inputs: Inputs
    ) -> Model:
        files = settings.reports
        run = inputs.seed if len(files) > 1 else 0
        if run >= len(files):
            raise CxrgenError(
                f"`reports` lists {len(files)} files, so there is no seed {run}. They are the "
                f"seeds 0 to {len(files) - 1}."
            )
        return ImportedReports(settings, run)
