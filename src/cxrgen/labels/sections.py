"""The text of a study that is labelled."""

from collections.abc import Sequence

import pandas as pd

from cxrgen.labels.length_limit import check_lengths
from cxrgen.text.markup import clean_report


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
