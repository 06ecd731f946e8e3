"""A split's generated reports, in the form in which they are scored."""

import pandas as pd

from cxrgen.metrics.schemas import GENERATED, RETRIEVED
from cxrgen.training.generation import Writer, write_reports
from cxrgen.training.studies import Studies


def report_table(writer: Writer, studies: Studies) -> pd.DataFrame:
    """In the columns of the REPORTS artifact."""
    reports = write_reports(writer, studies)
    return pd.DataFrame(
        {
            "study_id": studies.table["study_id"],
            "reference": studies.table["findings"],
            "generated": [report.text for report in reports],
            "sentences": [report.sentences for report in reports],
            "origins": [
                [RETRIEVED if retrieved else GENERATED for retrieved in report.retrieved]
                for report in reports
            ],
        }
    )
