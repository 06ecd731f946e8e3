"""Reports that another program wrote, joined to the studies by id. Each file is one run."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Annotated

from pydantic import Field, field_serializer, field_validator

from cxrgen.errors import CxrgenError
from cxrgen.exports.join import reports_for
from cxrgen.exports.settings import ReportFile
from cxrgen.methods.interface import Inputs, Method, Model, Needs, Prediction, Studies
from cxrgen.settings_base import UserPath
from cxrgen.training.packed import PackedStudies


class ImportedSettings(ReportFile):
    reports: Annotated[list[UserPath], Field(min_length=1)]  # type: ignore[assignment]

    @field_validator("reports", mode="before")
    @classmethod
    def _as_list(cls, reports: object) -> object:
        return [reports] if isinstance(reports, str | Path) else reports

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

    @property
    def files(self) -> list[ReportFile]:
        return [ReportFile.model_validate(dict(self) | {"reports": path}) for path in self.reports]


class ImportedReports(Model):
    def __init__(self, file: ReportFile, earlier: Sequence[ReportFile] = ()) -> None:
        self.file, self.earlier = file, earlier

    def check(self, studies: Studies) -> list[str]:
        joined = reports_for(self.file, studies.table)
        for place, other in enumerate(self.earlier):
            if reports_for(other, studies.table).reports == joined.reports:
                files = f"Files {place + 1} and {len(self.earlier) + 1} of its list"
                return [*joined.warnings, f"{files} hold the same reports, so they are one run."]
        return joined.warnings

    def readings(self, studies: Studies) -> list[str]:
        return [reports_for(self.file, studies.table).reading.phrase]

    def generate(self, studies: Studies) -> Iterable[Prediction]:
        return map(Prediction, reports_for(self.file, studies.table).reports)


class Imported(Method[ImportedSettings]):
    Settings = ImportedSettings

    def needs(self, settings: ImportedSettings) -> Needs:
        files = [*settings.reports, *filter(None, [settings.order])]
        return Needs(files=files, learns=False, runs=len(settings.reports))

    def fit(
        self, settings: ImportedSettings, train: PackedStudies, val: PackedStudies, inputs: Inputs
    ) -> Model:
        files = settings.files
        run = inputs.seed if len(files) > 1 else 0
        if run >= len(files):
            raise CxrgenError(
                f"`reports` lists {len(files)} files, so there is no seed {run}. They are the "
                f"seeds 0 to {len(files) - 1}."
            )
        return ImportedReports(files[run], files[:run])
