"""What the cards of several methods share. A card is a model folder's README.md."""

import pandas as pd

from cxrgen.text.markdown import markdown_table
from cxrgen.training.packed import PackedStudies


def sources_of(train: PackedStudies) -> list[str]:
    """The paragraphs that name the added sources. A cohort without any has none."""
    everyone = train.with_labels_only()
    if len(everyone) == len(train) and not train.sources.any():
        return []
    names = everyone.table["source"].map("`{}`".format, na_action="ignore")
    reported = pd.Series(everyone.has_report).groupby(names.fillna("The cohort's own"), sort=False)
    rows = [[name, f"{has.sum():,}", f"{(~has).sum():,}"] for name, has in reported]
    return [
        "These are its sources. Studies with labels alone are not counted above, and taught it "
        "only to read the film.",
        markdown_table(["source", "studies with a report", "with labels alone"], rows),
    ]
