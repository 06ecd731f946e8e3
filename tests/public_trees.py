"""Made-up trees in the layouts of three public collections. Study N is of patient N // 2."""

import json

import numpy as np
import pandas as pd
from mimic_trees import FINDINGS
from PIL import Image

NIH_LABELS = ("No Finding", "Cardiomegaly|Effusion", "Pneumothorax", "Hernia")


def write_film(path, *seed):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(np.random.default_rng(seed).integers(256, size=(32, 32), dtype=np.uint8)).save(
        path
    )


def nih_name(number):
    return f"{number // 2:08}_{number % 2:03}"


def write_nih(root, films=40, tested=8):
    """The last films are in the test list."""
    names = [f"{nih_name(number)}.png" for number in range(films)]
    rows = [
        "Image Index,Finding Labels,Follow-up #,Patient ID,Patient Age,Patient Gender,"
        "View Position,OriginalImage[Width,Height],OriginalImagePixelSpacing[x,y],"
    ]
    for number, name in enumerate(names):
        write_film(root / f"images_{number % 3:03}/images" / name, 1, number)
        labels, view = NIH_LABELS[number % 4], ("PA", "AP")[number % 2]
        rows.append(f"{name},{labels},{number % 2},{number // 2},50,F,{view},32,32,0.1,0.1,")
    (root / "Data_Entry_2017.csv").write_text("\n".join(rows))
    (root / "train_val_list.txt").write_text("\n".join(names[:-tested]))
    (root / "test_list.txt").write_text("\r\n".join(names[-tested:]) + "\r\n\r\n")
    return root


def write_chexpert_plus(root, studies=40, tested=8):
    """Every fourth study has only an impression."""
    rows = []
    for number in range(studies):
        split, patient = (
            "train" if number < studies - tested else "valid",
            f"patient{number // 2:05}",
        )
        for film, view in enumerate(("frontal", "lateral"), start=1):
            name = f"{split}/{patient}/study{number % 2 + 1}/view{film}_{view}"
            write_film(root / f"PNG/{name}.png", 2, number, film)
            rows.append(
                {
                    "path_to_image": f"{name}.jpg",
                    "frontal_lateral": view.title(),
                    "ap_pa": "AP" if film == 1 else None,
                    "deid_patient_id": patient,
                    "report": "NARRATIVE: all of it",
                    "section_clinical_history": "\nCough.\n",
                    "section_history": None,
                    "section_findings": f"\n \n{FINDINGS[number % 2]}\n"
                    if number % 4 < 3
                    else None,
                    "section_impression": "\n1. NOTHING NEW.\n",
                    "sex": "Male",
                    "split": split,
                }
            )
    pd.DataFrame(rows).to_csv(root / "df_chexpert_plus_240401.csv", index=False)
    return root


def write_rexgradient(root, positions=("POSTERO_ANTERIOR", "LL")):
    (root / "metadata").mkdir(parents=True)
    for split, numbers in {"train": range(8), "valid": range(8, 12), "test": range(12, 16)}.items():
        studies = {}
        for number in numbers:
            folder = f"deid_png/GR{number // 2}/A{number}/studies/1.{number}/series/2.1/instances"
            paths = [f"{folder}/1.2.{number}.{film}.png" for film in range(len(positions))]
            for film, path in enumerate(paths):
                write_film(root / path, 3, number, film)
            studies[f"pGR{number // 2}_aA{number}_s1.{number}"] = {
                "PatientID": f"GR{number // 2}",
                "PatientSex": "F",
                "Indication": float("nan"),
                "Findings": FINDINGS[number % 2],
                "Impression": "Nothing new.",
                "ImagePath": [f"../{path}" for path in paths],
                "ImageViewPosition": list(positions),
            }
        (root / f"metadata/{split}_metadata_view_position.json").write_text(json.dumps(studies))
    return root
