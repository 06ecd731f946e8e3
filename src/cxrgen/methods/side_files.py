"""The files that are put beside a stored model. They are no part of its key or of the store."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from cxrgen.methods.film_summary import SUMMARY, SUMMARY_FILE, summarize_films
from cxrgen.methods.supervised.decoding import write_decoding
from cxrgen.methods.training_cohort import CohortReference
from cxrgen.models.settings import Decoding


def write_side_files(
    folder: Path, inputs: Mapping[str, Sequence[Path]], decoding: Mapping[str, Any] | None
) -> None:
    """Note the model's cohort, what its training films look like, and how it decodes."""
    (samples,), films = inputs["samples"], next(iter(inputs["films"]), None)
    CohortReference.of(samples, inputs["images"], films).write(folder)
    SUMMARY.write(summarize_films(samples, films), folder / SUMMARY_FILE)
    if decoding:
        write_decoding(Decoding(**decoding), folder)
