"""A split's generated reports, in the form in which they are scored."""

from collections.abc import Sequence

import pandas as pd

from cxrgen.metrics.schemas import GENERATED, RETRIEVED
from cxrgen.systems.system import WrittenReport
from cxrgen.training.generation import Writer, write_reports
from cxrgen.training.studies import Studies


def report_table(writer: Writer, studies: Studies) -> pd.DataFrame:
    return table_of(write_reports(writer, studies), studies)


def table_of(reports: Sequence[WrittenReport], studies: Studies) -> pd.DataFrame:
    """In the columns of the REPORTS artifact."""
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
