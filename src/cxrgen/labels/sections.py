"""The text of a study that is labelled, and how long it may be."""

from collections.abc import Callable, Iterable, Sequence

import pandas as pd

from cxrgen.errors import CxrgenError
from cxrgen.text.markup import clean_report

# The longest IU report has under 1,500 characters.
MAX_REPORT_CHARACTERS = 50_000


def check_lengths(texts: Iterable[str], place_of: Callable[[int], str]) -> None:
    """Call before any labelling. `place_of` tells the user where the text at an index is."""
    for index, text in enumerate(texts):
        if len(text) > MAX_REPORT_CHARACTERS:
            raise CxrgenError(
                f"{place_of(index)}: the report has {len(text):,} characters, and the limit is "
                f"{MAX_REPORT_CHARACTERS:,}. It may be several reports run together: split it."
            )


def labelled_sections(studies: pd.DataFrame, sections: Sequence[str]) -> Sequence[str]:
    """The `sections`, or the impression if the collection has nothing in them."""
    has_any = (studies[list(sections)] != "").any(axis=None)
    return ["impression"] if not has_any and "impression" in studies else sections


def join_sections(studies: pd.DataFrame, sections: Sequence[str]) -> list[str]:
    """Each section ends in a full stop, so that a negation cannot reach into the next."""
    reports = [
        " ".join(f"{text.strip().removesuffix('.')}." for text in map(clean_report, texts) if text)
        for texts in studies[list(labelled_sections(studies, sections))].itertuples(index=False)
    ]
    check_lengths(reports, lambda index: f"Study {studies['study_id'].iloc[index]}")
    return reports
