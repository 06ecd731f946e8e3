"""A user's text file, in the encoding that they name. None is ever guessed."""

import gzip
import json
import re
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator

from cxrgen.errors import CxrgenError

UTF8 = "utf-8"
_SPACE = re.compile(r"\s*")


def check_encoding(name: str) -> str:
    try:
        "a".encode(name)
    except (LookupError, ValueError) as error:
        raise ValueError(
            f"'{name}' is not an encoding. Give one such as utf-8, cp1252, latin-1 or utf-16"
        ) from error
    return name


Encoding = Annotated[str, AfterValidator(check_encoding)]


def read_lines(path: Path, encoding: str = UTF8) -> list[str]:
    """The lines of a plain or gzipped file, without a byte-order mark."""
    open_file = gzip.open if path.suffix.lower() == ".gz" else open
    try:
        with open_file(path, "rt", encoding=check_encoding(encoding)) as file:
            lines = file.readlines()
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise CxrgenError(f"{path} is not a whole gzip file. Download it again.") from error
    except UnicodeError as error:
        raise CxrgenError(
            f"{path} is not {encoding.upper()} text. Save it as 'CSV UTF-8'. For a manifest or a "
            "file of reports, you can instead name its encoding, such as cp1252 or utf-16, with "
            "--encoding or the setting `encoding`."
        ) from error
    except ValueError as error:
        raise CxrgenError(f"{path} cannot be read: {error}.") from error
    except OSError as error:
        raise CxrgenError(f"{path} cannot be read: {error.strerror}. Check the path.") from error
    return [*(first.removeprefix("\ufeff") for first in lines[:1]), *lines[1:]]


def read_json_documents(
    path: Path, encoding: str = UTF8, objects: Callable[[list[tuple[str, Any]]], Any] = dict
) -> Iterator[Any]:
    """The one document of a JSON file, or all those of JSON Lines, whatever the suffix."""
    text = "".join(read_lines(path, encoding))
    decoder, end = json.JSONDecoder(object_pairs_hook=objects), 0
    try:
        while (space := _SPACE.match(text, end)) and space.end() < len(text):
            value, end = decoder.raw_decode(text, space.end())
            yield value
    except (ValueError, RecursionError) as error:
        raise CxrgenError(
            f"{path} is not whole JSON or JSON Lines: {error}. Write it again."
        ) from error
