"""Human evaluation (Li et al. 2018): a blinded sheet, and Hit from the sheets that come back."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from string import ascii_uppercase

import numpy as np
import pandas as pd

from cxrgen.artifacts.table_formats import read_table
from cxrgen.errors import CxrgenError
from cxrgen.metrics.resampling import FEWEST_PATIENTS, Floats, bootstrap_weights
from cxrgen.metrics.schemas import SHEET_KEY
from cxrgen.runtime.digests import digest

NO_MATCH = "NONE"


def draw_sheet(
    reports: Mapping[str, pd.DataFrame], studies: int, seed: int
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The sheet and its key. Studies are in random order, and so are each row's systems."""
    random = np.random.default_rng(seed)
    by_study = {system: table.set_index("study_id") for system, table in reports.items()}
    references = next(iter(by_study.values()))["reference"]
    sheet, key = [], list[tuple[str, ...]]()
    for study in random.permutation(references.index.to_numpy())[:studies]:
        texts = {system: str(table["generated"][study]) for system, table in by_study.items()}
        shown = dict(zip(ascii_uppercase, random.permutation([*texts.values()]), strict=False))
        # The id is a digest of the texts, so that a sheet about other reports is refused.
        item = f"item-{digest([study, shown])[:10]}"
        sheet.append({"item": item, "reference": references[study], **shown, "best": ""})
        # Two systems that wrote the same report share its columns, and so its votes.
        key += [
            (item, study, column, system)
            for column, text in shown.items()
            for system, written in texts.items()
            if written == text
        ]
    return pd.DataFrame(sheet), pd.DataFrame(key, columns=list(SHEET_KEY.columns))


def hit_rates(sheets: Sequence[Path], key: pd.DataFrame, resamples: int) -> dict[str, Floats]:
    """For each system, the share of answers that chose its report. Items are resampled."""
    answers = pd.concat([_read_answers(path, key) for path in sheets], ignore_index=True)
    asked = answers.groupby("item").size()
    votes = answers.merge(key).groupby(["item", "system"]).size().to_dict()
    weights = bootstrap_weights(len(asked), resamples if len(asked) >= FEWEST_PATIENTS else 0, 0)
    return {
        system: (weights @ np.array([votes.get((item, system), 0) for item in asked.index]))
        / (weights @ asked.to_numpy())
        for system in key["system"].unique()
    }


def _read_answers(path: Path, key: pd.DataFrame) -> pd.DataFrame:
    sheet = read_table(path, ["item", "best"])
    answers = pd.DataFrame(
        {
            "item": sheet["item"].str.strip().str.lower(),
            "column": sheet["best"].str.strip().str.upper(),
        }
    )
    answers = answers[answers["column"] != ""]
    columns = [*sorted(key["column"].unique()), NO_MATCH]
    if answers.empty:
        raise CxrgenError(f"{path} has no answer in `best`. Fill it in, or do not list it.")
    for item in answers["item"][~answers["item"].isin(key["item"])]:
        raise CxrgenError(
            f"{path}: '{item}' is not on the current sheet. The reports or the human_evaluation "
            "settings have changed since that sheet was drawn: go back to them, or use a new sheet."
        )
    for item in answers["item"][answers["item"].duplicated()]:
        raise CxrgenError(f"{path} answers {item} twice. Give each rater a file of their own.")
    for item, column in answers[~answers["column"].isin(columns)].itertuples(index=False):
        raise CxrgenError(f"{path}: `best` is '{column}' for {item}. Use {', '.join(columns)}.")
    return answers
