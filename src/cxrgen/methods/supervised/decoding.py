"""How a network's folder decodes. It lies beside the stored files, so a change retrains nothing."""

import json
from pathlib import Path

from cxrgen.artifacts.atomic import write_text
from cxrgen.artifacts.versioned import check_version
from cxrgen.errors import CxrgenError
from cxrgen.models.settings import Decoding
from cxrgen.runtime.store.entries import DECODING_FILE

FORMAT_VERSION = 1


def write_decoding(decoding: Decoding, folder: Path) -> None:
    fields = {"format_version": FORMAT_VERSION, **decoding.model_dump()}
    write_text(json.dumps(fields, indent=2), folder / DECODING_FILE)


def read_decoding(folder: Path) -> Decoding:
    """A folder without the file decodes greedily."""
    if not (path := folder / DECODING_FILE).is_file():
        return Decoding()
    try:
        fields = json.loads(path.read_text(encoding="utf-8"))
        check_version(path, fields.pop("format_version"), FORMAT_VERSION)
        return Decoding(**fields)
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise CxrgenError(f"{path} cannot be read: {error}") from error
