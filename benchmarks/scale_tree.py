"""A made-up tree in MIMIC-CXR-JPG's layout, with its proportions. Few reports are alike."""

import io
import random
import re
import textwrap
import zipfile
from itertools import accumulate
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image

PATIENTS_PER_STUDY = 65_379 / 227_835
FILM_SIZE = 64
WITH_FINDINGS, NORMAL = 0.66, 0.45
VIEWS = {("PA", "LATERAL"): 38, ("AP",): 42, ("AP", "LL"): 8, ("PA", "LL", "LL"): 8, ("",): 4}

SLOTS = {
    "side": "left|right",
    "zone": "upper lobe|lower lobe|lung base|mid lung|apex|perihilar region",
    "grade": "mild|moderate|slight|marked|minimal|severe",
    "seen": "is seen|is present|is noted|is visible|is shown|can be made out",
    "since": "since ___|compared with the film of ___|from the day before|on this study|as before",
    "size": "|".join(str(tenths / 10) for tenths in range(4, 60)),
    "finding": "atelectasis|consolidation|patchy opacity|scarring|opacity, which may be pneumonia,",
    "device": "An endotracheal tube|A central venous catheter|A nasogastric tube|A chest tube",
}
NORMAL_SENTENCES = (
    "The lungs are well expanded and clear, {since}.",
    "No focal consolidation {seen} in the {side} {zone} or elsewhere.",
    "No pleural effusion or pneumothorax {seen} on either side.",
    "The heart is normal in size {since}, and the mediastinum is not widened.",
    "No pulmonary edema {seen}, and the hila are unremarkable.",
    "No displaced fracture {seen} among the {side} ribs.",
    "The trachea is midline and the aorta measures {size} cm.",
    "No free air {seen} below the {side} hemidiaphragm.",
)
ABNORMAL_SENTENCES = (
    "In the {side} {zone}, {grade} {finding} {seen} {since}.",
    "A {grade} {side} pleural effusion {seen}, larger {since}.",
    "There is {grade} cardiomegaly, with {grade} pulmonary edema {since}.",
    "{device} ends {size} cm from where it lay, {since}.",
    "A nodule of {size} cm {seen} in the {side} {zone}.",
    "A {grade} {side} pneumothorax cannot be excluded {since}.",
    "An old fracture of a {side} rib {seen}, with {grade} pleural thickening.",
)
_CHOICES = {slot: words.split("|") for slot, words in SLOTS.items()}


def write_tree(root: Path, studies: int, seed: int = 0) -> None:
    rng, film = random.Random(seed), _film()
    patients = [10_000_000 + 150 * n for n in range(round(studies * PATIENTS_PER_STUDY))]
    # Each has a study, and a few have very many.
    weights = list(accumulate(rng.lognormvariate(0, 1.2) for _ in patients))
    patients += rng.choices(patients, cum_weights=weights, k=studies - len(patients))
    root.mkdir(parents=True)
    rows = []
    with zipfile.ZipFile(root / "mimic-cxr-reports.zip", "w", zipfile.ZIP_DEFLATED) as zipped:
        for study, patient in enumerate(patients, start=50_000_000):
            folder = f"files/p{str(patient)[:2]}/p{patient}/s{study}"
            zipped.writestr(f"{folder}.txt", _report(rng))
            (root / folder).mkdir(parents=True)
            for view in rng.choices(list(VIEWS), list(VIEWS.values()))[0]:
                name = "-".join(f"{rng.getrandbits(32):08x}" for _ in range(5))
                (root / folder / f"{name}.jpg").write_bytes(film)
                rows.append((name, patient, study, view))
    table = pd.DataFrame(rows, columns=["dicom_id", "subject_id", "study_id", "ViewPosition"])
    # As wide as the real table.
    table = table.assign(**{f"Other{n}": "CHEST (PA AND LAT)" for n in range(8)})
    table.to_csv(root / "mimic-cxr-2.0.0-metadata.csv.gz", index=False)


def _film() -> bytes:
    pixels = np.random.default_rng(0).integers(0, 256, (FILM_SIZE, FILM_SIZE), dtype=np.uint8)
    Image.fromarray(pixels).save(file := io.BytesIO(), "JPEG")
    return file.getvalue()


def _report(rng: random.Random) -> str:
    abnormal = [] if rng.random() < NORMAL else rng.sample(ABNORMAL_SENTENCES, rng.randint(1, 4))
    sentences = abnormal + rng.sample(NORMAL_SENTENCES, max(1, rng.randint(3, 7) - len(abnormal)))
    text = re.sub(r"{(\w+)}", lambda slot: rng.choice(_CHOICES[slot[1]]), " ".join(sentences))
    sections = [
        "EXAMINATION:  CHEST",
        "INDICATION:  ___ with a cough and some fever, after an operation on ___.",
        "COMPARISON:  ___",
        *(
            ["FINDINGS:", text, "IMPRESSION:  As above."]
            if rng.random() < WITH_FINDINGS
            else [f"IMPRESSION:  {text}"]
        ),
    ]
    filled = (
        textwrap.fill(each, 79, initial_indent=" ", subsequent_indent=" ") for each in sections
    )
    return f"{'FINAL REPORT':>45}\n" + "\n \n".join(filled) + "\n"
