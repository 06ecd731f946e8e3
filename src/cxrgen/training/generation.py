"""Greedy reports for a split, and the CIDEr that early stopping watches."""

from statistics import fmean

from cxrgen.models.folded_cell import fixed_weights
from cxrgen.models.system import Generator, WrittenReport
from cxrgen.text.cider import Cider
from cxrgen.text.tokens import r2gen_tokens
from cxrgen.training.loop import Measures
from cxrgen.training.studies import StudyTensors


@fixed_weights()
def write_reports(generator: Generator, studies: StudyTensors) -> list[WrittenReport]:
    return [
        report
        for rows in studies.in_order()
        for report in generator.write(
            studies.images(rows), studies.concepts[rows], studies.indications(rows)
        )
    ]


class ReportValidation:
    """Always on `r2gen` tokens: they need no Java, and a change of scoring retrains nothing."""

    def __init__(self, studies: StudyTensors) -> None:
        self.studies = studies
        self.references = [r2gen_tokens(text) for text in studies.table["findings"]]
        self.cider = Cider(self.references)

    def measure(self, generator: Generator) -> Measures:
        reports = [report.text for report in write_reports(generator, self.studies)]
        scores = map(self.cider.score, map(r2gen_tokens, reports), self.references)
        return {"cider": fmean(scores), "distinct": len(set(reports))}
