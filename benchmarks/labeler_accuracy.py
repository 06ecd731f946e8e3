"""The built-in labeler against IU X-Ray's coders, and against the original CheXpert labeler.

python benchmarks/labeler_accuracy.py NLMCXR_reports.tgz [--original LABELS.csv] [--half even]

Rules are written on the odd-numbered reports. Score the even ones only once the rules are final.
LABELS.csv is the original's output on the findings, with the report's number in a column `uid`.

The reference is `MeSH/major`, the coders' terms for findings plus impression. Reports without
findings or marked "No Indexing" are left out.
"""

import argparse
import re
from collections.abc import Sequence
from pathlib import Path

import pandas as pd
from labeler_reports import read_reports
from sklearn.metrics import f1_score

from cxrgen.labels.labeler import Labeler
from cxrgen.labels.observations import OBSERVATIONS, POSITIVE, UNCERTAIN
from cxrgen.labels.sections import join_sections

CODES = {
    "Cardiomegaly": r"cardiomegaly|cardiac shadow/.*(enlarged|borderline)",
    "Edema": r"pulmonary edema",
    "Consolidation": r"consolidation",
    "Pneumonia": r"pneumonia",
    "Atelectasis": r"pulmonary atelectasis",
    "Pneumothorax": r"(hydro|hemo)?pneumothorax",
    "Pleural Effusion": r"pleural effusion",
    "Fracture": r"fractures, bone",
}
NOT_MENTIONED = 9
PRESENT = (POSITIVE, UNCERTAIN)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("reports", type=Path)
    parser.add_argument("--original", type=Path)
    parser.add_argument("--half", choices=["odd", "even"], default="odd")
    arguments = parser.parse_args()

    reports = read_reports(arguments.reports)
    reports = reports[(reports.index % 2 == (arguments.half == "odd")) & (reports.findings != "")]
    labeler = Labeler()
    labels = {
        name: labeler.label_all(join_sections(reports, sections)).set_axis(reports.index)
        for name, sections in (
            ("findings", ["findings"]),
            ("with impression", ["findings", "impression"]),
        )
    }
    if arguments.original:
        labels["original"] = pd.read_csv(arguments.original, index_col="uid").astype(
            dict.fromkeys(OBSERVATIONS, "Int8")
        )
        # So that every column is scored on the same reports.
        reports = reports[reports.index.isin(labels["original"].index)]
        if reports.empty:
            parser.error(f"{arguments.original} has no {arguments.half}-numbered report")

    coded = coded_observations(reports)
    scores = pd.DataFrame({name: f1(coded, table) for name, table in labels.items()})
    scores.loc["mean"] = scores.mean()
    print(f"F1 against the coders, {len(coded)} {arguments.half}-numbered reports")
    print(scores.round(3).assign(coded=coded.sum().astype("Int64")).to_string())
    certain = {name: f1(coded, table, [POSITIVE]).mean() for name, table in labels.items()}
    print("\nFor comparison only, the mean with uncertain as absent")
    print(pd.Series(certain).round(3).to_string())
    if arguments.original:
        ours, original = (labels[name].loc[reports.index] for name in ("findings", "original"))
        print(f"\nAgreement with the original, {len(reports)} findings")
        print(agreement(ours, original).to_string())


def coded_observations(reports: pd.DataFrame) -> pd.DataFrame:
    codes = reports["codes"][reports["codes"].map(lambda codes: "No Indexing" not in codes)]
    return pd.DataFrame(
        {
            name: [any(re.match(pattern, code, re.I) for code in report) for report in codes]
            for name, pattern in CODES.items()
        },
        index=codes.index,
    )


def is_present(labels: pd.DataFrame, values: Sequence[int] = PRESENT) -> pd.DataFrame:
    return labels[list(OBSERVATIONS)].isin(values).astype(bool)


def f1(coded: pd.DataFrame, labels: pd.DataFrame, values: Sequence[int] = PRESENT) -> pd.Series:
    found = is_present(labels, values).loc[coded.index]
    return pd.Series({name: f1_score(coded[name], found[name]) for name in coded})


def agreement(ours: pd.DataFrame, original: pd.DataFrame) -> pd.DataFrame:
    same_value = ours.fillna(NOT_MENTIONED) == original[list(OBSERVATIONS)].fillna(NOT_MENTIONED)
    here, there = is_present(ours), is_present(original)
    return pd.DataFrame(
        {
            "same value": same_value.mean().astype(float).round(3),
            "same presence": (here == there).mean().round(3),
            "both": (here & there).sum(),
            "only built-in": (here & ~there).sum(),
            "only original": (~here & there).sum(),
        }
    )


if __name__ == "__main__":
    main()
