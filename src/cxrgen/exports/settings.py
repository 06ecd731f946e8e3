"""Settings of a file of reports that another program wrote."""

from typing import Literal, Self

from pydantic import model_validator

from cxrgen.artifacts.text_files import UTF8, Encoding
from cxrgen.settings_base import Settings, UserPath


class ReportFile(Settings):
    reports: UserPath
    id_column: str | None = None  # Without these two, the usual names are looked for.
    report_column: str | None = None
    order: UserPath | None = None  # A file that lists the ids of the reports, in their order.
    repeats: Literal["refuse", "first"] = "refuse"  # For an id with reports that differ.
    encoding: Encoding = UTF8

    @model_validator(mode="after")
    def _has_one_source_of_ids(self) -> Self:
        if self.id_column and self.order:
            raise ValueError("id_column and order both say whose the reports are. Keep one")
        return self
