"""The files that are put beside a stored model. They are no part of its key or of the store."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from cxrgen.artifacts.versioned import read_json, write_json
from cxrgen.methods.film_summary import SUMMARY, SUMMARY_FILE, summarize_films
from cxrgen.methods.training_cohort import CohortReference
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


def write_side_files(
    folder: Path, inputs: Mapping[str, Sequence[Path]], decoding: Mapping[str, Any] | None
) -> None:
    """Note the model's cohort, what its training films look like, and how it decodes."""
    (samples,), films = inputs["samples"], next(iter(inputs["films"]), None)
    CohortReference.of(samples, inputs["images"], films).write(folder)
    SUMMARY.write(summarize_films(samples, films), folder / SUMMARY_FILE)
    if decoding:
        write_decoding(Decoding(**decoding), folder)
