"""Settings of labelling."""

import shlex
from typing import Annotated, ClassVar, Literal, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    HttpUrl,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    field_validator,
    model_validator,
)

from cxrgen.settings_base import Settings, UserPath

MTI_KEY_VARIABLE = "UTS_API_KEY"
# A list of what may be sent, so that a new reader is private until it is added here.
MTI_READERS = ("iu", "phantom")
LOCAL_MESH_METHODS = "Set mesh.method to builtin, or to mti-files with the output of a local MTI."


def refuse_private_reader(reader: str) -> None:
    if reader not in MTI_READERS:
        raise ValueError(
            "mesh.method `mti` sends reports to NLM, so it serves only the public collections "
            f"({', '.join(MTI_READERS)}), not '{reader}'. PhysioNet's terms forbid sending "
            f"MIMIC-CXR to an online service. {LOCAL_MESH_METHODS}"
        )


def _join_arguments(command: object) -> object:
    return shlex.join(map(str, command)) if isinstance(command, list) else command


def _check_command(command: str) -> str:
    arguments = " ".join(shlex.split(command))
    if "{input}" not in arguments or "{output}" not in arguments:
        raise ValueError(
            "it must name its two files, as in "
            "`python label.py --reports_path {input} --output_path {output}`"
        )
    return command


def _check_encrypted(url: HttpUrl) -> HttpUrl:
    if url.scheme != "https" and url.host not in ("127.0.0.1", "[::1]", "localhost"):
        raise ValueError("use https, since the key or a ticket is sent there")
    return url


Sections = Annotated[list[Literal["findings", "impression"]], Field(min_length=1)]
Command = Annotated[str, BeforeValidator(_join_arguments), AfterValidator(_check_command)]
ServiceUrl = Annotated[HttpUrl, AfterValidator(_check_encrypted)]


class MethodSettings(Settings):
    """A choice of `method`, with the settings of all the methods to choose from."""

    # The settings that each method reads, and the one that it cannot do without.
    READS: ClassVar[dict[str, tuple[str, ...]]]
    NEEDS: ClassVar[dict[str, str]]

    method: str

    @model_validator(mode="after")
    def _check_method(self) -> Self:
        needed = self.NEEDS.get(self.method)
        if needed and getattr(self, needed) is None:
            raise ValueError(f"method `{self.method}` needs the setting `{needed}`")
        # A file that is named and then ignored would pass for the source of the labels.
        for name in self.unread:
            if type(self).model_fields[name].default is None and getattr(self, name) is not None:
                owner = next(method for method, names in self.READS.items() if name in names)
                raise ValueError(
                    f"`{name}` is set, but method `{self.method}` does not read it. "
                    f"Set `method: {owner}`, or `{name}: null`"
                )
        return self

    @property
    def unread(self) -> list[str]:
        """The settings that only other methods read, so that a change to them reruns nothing."""
        read = ("method", *self.READS[self.method])
        return [name for name in type(self).model_fields if name not in read]


class _LabelerOptions(MethodSettings):
    rules: UserPath | None = None
    command: Command | None = None
    command_folder: UserPath | None = None
    checkpoint: UserPath | None = None
    bert_folder: UserPath | None = None


class LabelerSettings(_LabelerOptions):
    """A labeler that can read any text, and so can score generated reports."""

    READS: ClassVar = {
        "builtin": ("rules",),
        "command": ("command", "command_folder"),
        "chexbert": ("checkpoint", "bert_folder"),
    }
    NEEDS: ClassVar = {"command": "command"}

    method: Literal["builtin", "command", "chexbert"] = "builtin"

    @property
    def name(self) -> str:
        """The labeler's name in tables, with that of the user's rules or weights."""
        custom = self.rules or self.checkpoint
        return f"{self.method} ({custom.name})" if custom else self.method

    @field_validator("method", mode="before")
    @classmethod
    def _refuse_file(cls, method: object) -> object:
        if method in ("file", "official"):
            raise ValueError(
                "a label file cannot score, since it has no labels for generated reports, and "
                "references must go through the same labeler. Use builtin, command or chexbert "
                "here, and the file in the source's `observations`"
            )
        return method


class ObservationSettings(_LabelerOptions):
    """Where a source's training labels come from."""

    READS: ClassVar = {
        "builtin": ("sections", "rules"),
        "command": ("sections", "command", "command_folder"),
        "chexbert": ("sections", "checkpoint", "bert_folder"),
        "file": ("sections", "file"),
        "official": (),  # The plan turns it into `file`, once it has found the table.
    }
    NEEDS: ClassVar = {"command": "command", "file": "file"}

    method: Literal["builtin", "command", "chexbert", "file", "official"] = "builtin"
    sections: Sections = Field(default=["findings"])
    file: UserPath | None = None


class MeshSettings(MethodSettings):
    READS: ClassVar = {
        "builtin": ("sections", "lexicon", "rules", "count_denied"),
        "mti": (
            "sections",
            "mti_email",
            "mti_url",
            "mti_login_url",
            "mti_options",
            "mti_batch_size",
            "mti_timeout",
            "mti_retries",
            "mti_max_failures",
        ),
        "mti-files": ("mti_files",),
        "xml": ("xml_terms",),
    }
    NEEDS: ClassVar = {"mti": "mti_email", "mti-files": "mti_files"}

    method: Literal["builtin", "mti", "mti-files", "xml"] = "builtin"
    sections: Sections = Field(default=["findings"])
    lexicon: UserPath | None = None
    rules: UserPath | None = None
    count_denied: bool = False
    xml_terms: Literal["major", "automatic"] = "major"
    mti_files: UserPath | None = None
    mti_email: Annotated[str, Field(pattern=r"^[^@\s]+@[^@\s]+$")] | None = None
    mti_url: ServiceUrl = HttpUrl(
        "https://ii.nlm.nih.gov/cgi-bin/II/UTS_Required/API_batchValidationII.pl"
    )
    mti_login_url: ServiceUrl = HttpUrl("https://utslogin.nlm.nih.gov/cas/v1")
    mti_options: str = "-opt1L_DCMS"
    mti_batch_size: PositiveInt = 40
    mti_timeout: PositiveFloat = 900
    mti_retries: NonNegativeInt = 5
    mti_max_failures: NonNegativeInt = 0
