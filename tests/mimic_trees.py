"""Made-up trees in MIMIC-CXR's layout. Study N is of patient N // 2, and normal if N is even."""

import shutil
import textwrap

import pandas as pd
from PIL import Image

from cxrgen.labels.observations import OBSERVATIONS

FINDINGS = (
    "Both lungs look clear from top to bottom. No pleural effusion shows on either of the two "
    "films. The heart is of normal size.",
    "The heart is enlarged, more so than on ___. The left lung has a patchy opacity near its "
    "base. No pneumothorax shows.",
)
SPLITS = ("train", "train", "validate", "test")


def study_id(number):
    return str(50_000_000 + number)


def patient_id(number):
    return str(10_000_000 + number // 2)


def report_path(root, number):
    return root / f"files/p10/p{patient_id(number)}/s{study_id(number)}.txt"


def film_path(root, number, view, kind=".jpg"):
    """`view` is 0 for the frontal film and 1 for the lateral, whose id comes first."""
    name = "-".join([f"{number:08x}", *[f"{9 - view:08x}"] * 4])
    return report_path(root, number).with_suffix("") / f"{name}{kind}"


def wrap(*paragraphs):
    filled = (
        textwrap.fill(text, 79, initial_indent=" ", subsequent_indent=" ") for text in paragraphs
    )
    return f"{'FINAL REPORT':>45}\n" + "\n \n".join(filled) + "\n"


def write_tree(root, studies=4, suffix=".csv.gz"):
    """The JPG project, with the reports beside the films. The official labels call all edema."""
    films = []
    for number in range(studies):
        film_path(root, number, 0).parent.mkdir(parents=True)
        sections = ("INDICATION: ___ with a cough.", f"FINDINGS: {FINDINGS[number % 2]}")
        report_path(root, number).write_text(wrap(*sections, "IMPRESSION: As above."))
        for view, position in enumerate(("PA", "LL")):
            path = film_path(root, number, view)
            Image.linear_gradient("L").resize((16, 16)).rotate(90 * view).save(path)
            split = SPLITS[number // 2 % len(SPLITS)]
            films.append((path.stem, patient_id(number), study_id(number), position, "", split))
    ids, views = (
        ["dicom_id", "subject_id", "study_id"],
        ["ViewPosition", "ViewCodeSequence_CodeMeaning"],
    )
    table = pd.DataFrame(films, columns=[*ids, *views, "split"])
    labels = dict.fromkeys(sorted(OBSERVATIONS)) | {"Edema": 1.0}
    tables = {
        "metadata": table[ids + views],
        "split": table[[*ids, "split"]],
        "chexpert": table[ids[1:]].drop_duplicates().assign(**labels),
    }
    for kind, content in tables.items():
        content.to_csv(root / f"mimic-cxr-2.0.0-{kind}{suffix}", index=False)
    return root


def zip_reports(root, folder):
    """Move the reports out of the tree, into `folder`/mimic-cxr-reports.zip."""
    for path in list(root.rglob("*.txt")):
        moved = folder / "unzipped" / path.relative_to(root)
        moved.parent.mkdir(parents=True, exist_ok=True)
        path.rename(moved)
    shutil.make_archive(folder / "mimic-cxr-reports", "zip", folder / "unzipped")
    return folder / "mimic-cxr-reports.zip"
