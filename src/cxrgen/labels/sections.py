"""The text of a study that is labelled."""

from collections.abc import Sequence

import pandas as pd


def join_sections(studies: pd.DataFrame, sections: Sequence[str]) -> list[str]:
    """Each section ends in a full stop, so that a negation cannot reach into the next."""
    return [
        " ".join(f"{text.strip().removesuffix('.')}." for text in texts if text.strip())
        for texts in studies[list(sections)].itertuples(index=False)
    ]
