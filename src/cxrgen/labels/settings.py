"""Settings of labelling."""

from typing import Annotated, Literal

from pydantic import Field

from cxrgen.settings_base import Settings, UserPath

Sections = Annotated[list[Literal["findings", "impression"]], Field(min_length=1)]


class LabelerSettings(Settings):
    """A labeler that can read any text, and so can score generated reports."""

    method: Literal["builtin"] = "builtin"
    rules: UserPath | None = None


class ObservationSettings(LabelerSettings):
    """Where a source's training labels come from."""

    sections: Sections = Field(default=["findings"])


class MeshSettings(Settings):
    method: Literal["builtin"] = "builtin"
    sections: Sections = Field(default=["findings"])
    lexicon: UserPath | None = None
    rules: UserPath | None = None
    count_denied: bool = False
