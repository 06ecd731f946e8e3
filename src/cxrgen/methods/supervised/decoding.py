"""How a network's folder decodes. It lies beside the stored files, so a change retrains nothing."""

from pathlib import Path

from cxrgen.artifacts.versioned import read_json, write_json
from cxrgen.models.settings import Decoding
from cxrgen.runtime.store.entries import DECODING_FILE

FORMAT_VERSION = 1


def write_decoding(decoding: Decoding, folder: Path) -> None:
    write_json(decoding.model_dump(), FORMAT_VERSION, folder / DECODING_FILE)


def read_decoding(folder: Path) -> Decoding:
    """A folder without the file decodes greedily."""
    if not (path := folder / DECODING_FILE).is_file():
        return Decoding()
    with read_json(path, FORMAT_VERSION, "Without it, the model decodes greedily.") as (_, fields):
        return Decoding(**fields)
