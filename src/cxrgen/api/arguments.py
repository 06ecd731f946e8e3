"""Checks of a caller's options and outputs. They come first, so that a mistake costs no wait."""

import os
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from cxrgen.errors import CxrgenError
from cxrgen.labels.settings import LabelerSettings

FilePath = str | os.PathLike[str]
S = TypeVar("S", bound=BaseModel)


def validated(settings: type[S], **options: object) -> S:
    try:
        return settings(**options)
    except ValidationError as error:
        # Our validators say what is wrong. Pydantic's messages do not name the option.
        faults = (
            fault["msg"].removeprefix("Value error, ")
            if fault["type"] == "value_error"
            else f"{fault['loc'][0]}: {fault['msg']}"
            for fault in error.errors()
        )
        raise CxrgenError(f"{'; '.join(faults)}.") from error


def require_paths(*given: object) -> None:
    for value in given:
        if not isinstance(value, str | os.PathLike | None):
            raise CxrgenError(
                f"Films and manifests are given by their paths, and not as {type(value).__name__}. "
                "cxrgen.Predictor takes films that are read already."
            )


def labeler_settings(method: str, checkpoint: FilePath | None) -> LabelerSettings:
    if method not in ("builtin", "chexbert"):
        raise CxrgenError(f"--labeler is builtin or chexbert, not '{method}'.")
    if checkpoint and method != "chexbert":
        raise CxrgenError("--checkpoint is CheXbert's. Give --labeler chexbert with it.")
    return validated(LabelerSettings, method=method, checkpoint=checkpoint or None)


def check_outputs(outputs: Sequence[tuple[Path, str]], inputs: Sequence[FilePath]) -> None:
    """Each output file comes with the option that named it."""
    places = [Path(os.path.realpath(path)) for path, _ in outputs]
    for (path, option), place in zip(outputs, places, strict=True):
        exists = os.path.exists(place)  # noqa: PTH110
        folder = next(filter(os.path.exists, place.parents))
        if exists and not place.is_file():
            fault = "is not a regular file"
        elif not _takes_files(folder):
            fault = f"cannot be written, as {folder} is not a folder open to you"
        elif exists and any(map(place.samefile, filter(os.path.exists, inputs))):
            fault = f"is {'an' if inputs[1:] else 'the'} input, which would be lost"
        elif sum(other.is_relative_to(place) for other in places) > 1:
            rivals = (
                o for (_, o), p in zip(outputs, places, strict=True) if p.is_relative_to(place)
            )
            fault = f"is needed by {next((other for other in rivals if other != option), option)}"
        else:
            continue
        raise CxrgenError(f"{path} {fault}. Choose another {option}.")


def _takes_files(folder: Path) -> bool:
    try:
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        return False
    return True


@contextmanager
def writing(path: Path, option: str) -> Iterator[None]:
    """Turns a failed write into a message. `option` is the one that named `path`."""
    try:
        yield
    except OSError as error:
        raise CxrgenError(
            f"{path} cannot be written: {error.strerror}. Choose another {option}."
        ) from error
