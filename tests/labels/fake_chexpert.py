"""A stand-in with the CheXpert labeler's files: fake_chexpert.py IN OUT [FAULT]."""

import csv
import sys
from pathlib import Path

COLUMNS = (
    "No Finding,Enlarged Cardiomediastinum,Cardiomegaly,Lung Lesion,Lung Opacity,Edema,"
    "Consolidation,Pneumonia,Atelectasis,Pneumothorax,Pleural Effusion,Pleural Other,Fracture,"
    "Support Devices"
)


def label(report, name, fault):
    if name.lower() not in report.lower() or fault == "blind":
        return ""
    return "0.0" if f"no {name.lower()}" in report.lower() and fault != "no-parser" else "1.0"


def main(source, target, fault=""):
    with Path(source).open(encoding="utf-8", newline="") as file:
        reports = [report for (report,) in csv.reader(file)]
    if fault == "crash" or {"", "None", "NA"} & set(reports):
        sys.exit("the parser model was not found")
    if fault == "silent":
        return
    reports = {"short": reports[1:], "reversed": reports[::-1]}.get(fault, reports)
    names = COLUMNS.split(",")[: -1 if fault == "narrow" else None]
    with Path(target).open("w", encoding="utf-8", newline="") as file:
        rows = ([report, *(label(report, name, fault) for name in names)] for report in reports)
        csv.writer(file).writerows([["Reports", *names], *rows])
    with Path("sent.log").open("a") as log:
        print(len(reports), file=log)


if __name__ == "__main__":
    main(*sys.argv[1:])
