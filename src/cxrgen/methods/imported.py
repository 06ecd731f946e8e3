"""Reports that another program wrote, joined to the studies by id."""

from collections.abc import Iterable

from cxrgen.methods.interface import Inputs, Method, Model, Needs, Prediction, Studies
from cxrgen.sources.peers.join import reports_for
from cxrgen.sources.peers.settings import ReportFile
from cxrgen.training.packed import PackedStudies


class ImportedReports(Model):
    def __init__(self, file: ReportFile) -> None:
        self.file = file

    def check(self, studies: Studies) -> list[str]:
        return reports_for(self.file, studies.table).warnings

    def generate(self, studies: Studies) -> Iterable[Prediction]:
        return map(Prediction, reports_for(self.file, studies.table).reports)


class Imported(Method[ReportFile]):
    Settings = ReportFile

    def needs(self, settings: ReportFile) -> Needs:
        return Needs(files=[*filter(None, (settings.reports, settings.order))], learns=False)

    def fit(
        self, settings: ReportFile, train: PackedStudies, val: PackedStudies, inputs: Inputs
    ) -> Model:
        return ImportedReports(settings)
