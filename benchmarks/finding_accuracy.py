"""The finding reader against IU X-Ray's coders: each finding, its side and its size.

python benchmarks/finding_accuracy.py NLMCXR_reports.tgz [--half even]

The lexicon is written on the odd-numbered reports. Score the even ones only once it is final.
"""

import argparse
import re
import time
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
from labeler_reports import read_reports

from cxrgen.labels.findings.finding import SIZES
from cxrgen.labels.findings.lexicon import lexicon
from cxrgen.labels.findings.reader import read_findings
from cxrgen.labels.labeler import Labeler
from cxrgen.labels.observations import binarize
from cxrgen.labels.sections import join_sections
from cxrgen.metrics.scorer import Scorer

COMMONEST = 25
PAIRS = 2000
# The coders' terms for each finding. Findings joined by "+" are one to the coders.
CODES = {
    "consolidation": r"consolidation",
    "pneumonia": r"pneumonia",
    "opacity": r"(opacity|airspace disease|infiltrate|density(?=/lung))(?!.*/(round|interstitial))",
    "atelectasis": r"pulmonary atelectasis|volume loss",
    "edema": r"pulmonary edema",
    "vascular_congestion": r"pulmonary congestion",
    "heart_failure": r"heart failure",
    "interstitial_pattern": (
        r"(markings|opacity|infiltrate|thickening|lung|density)/.*interstitial"
        r"|lung diseases, interstitial"
    ),
    "fibrosis": r"(pulmonary )?fibrosis",
    "scarring": r"cicatrix",
    "nodule": r"nodule|(opacity|density)/lung.*/round",
    "mass": r"mass/lung",
    "granuloma": r"(calcified )?granuloma|calcinosis/lung(?!.*/(hilum|lymph))",
    "low_volumes": r"lung/.*hypoinflation",
    "crowding": r"markings/.*bronchovascular",
    "hyperinflation": r"lung/.*hyperdistention|diaphragm/.*flattened",
    "emphysema": (
        r"(pulmonary |bullous )?emphysema|pulmonary disease, chronic obstructive|blister"
        r"|lung, hyperlucent"
    ),
    "pneumothorax": r"(hydro|hemo)?pneumothorax",
    "effusion": r"pleural effusion|hemothorax|(hydro|hemo)pneumothorax",
    "blunted_angle": r"(costophrenic angle|sulcus|pleura)/.*blunted",
    "pleural_thickening": r"thickening/pleura",
    "cardiomegaly": r"cardiomegaly|(cardiac shadow|heart atria)/.*(enlarged|borderline|prominent)",
    "wide_mediastinum": r"mediastinum/(?!lymph).*(prominent|enlarged)|mass/mediastinum",
    "hilar_enlargement": r"(lung/hilum|.*lymph nodes).*/(prominent|enlarged)",
    "calcified_nodes": r"calcinosis/.*(lymph nodes|hilum|mediastinum)",
    "tortuous_aorta": r"aorta.*/tortuous",
    "aortic_calcification": r"atherosclerosis|calcinosis/(aorta|blood vessels)",
    "mediastinal_shift": r"shift",
    "hiatal_hernia": r"hernia",
    "elevated_diaphragm": r"diaphragm/.*elevated|diaphragmatic eventration",
    "fracture+old_fracture": r"fractures, bone(?!.*vertebrae)|deformity/(ribs|clavicle|humerus)",
    "vertebral_compression": r"(fractures, bone|deformity)/.*(vertebrae|spine)",
    "degenerative_change": r".*/degenerative|osteophyte|spondylosis|arthritis|hyperostosis",
    "scoliosis": r"scoliosis",
    "kyphosis": r"kyphosis",
    "osteopenia": r"bone diseases, metabolic|osteoporosis",
    "central_line": r"catheters, indwelling",
    "endotracheal_tube+tracheostomy+enteric_tube+chest_tube": r"tube, inserted",
    "pacemaker+valve_prosthesis+other_device+bone_hardware": (
        r"implanted medical device|stents|spinal fusion|breast implants"
    ),
    "surgical_clips": r"surgical instruments|sutures",
    "foreign_body": r"foreign bodies",
}
SIDES = {"left": {"left"}, "right": {"right"}, "bilateral": {"left", "right"}}
CODED_SIZES = {"small": 0, "mild": 0, "borderline": 0, "moderate": 1, "large": 2, "severe": 2}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("reports", type=Path)
    parser.add_argument("--half", choices=["odd", "even"], default="odd")
    arguments = parser.parse_args()

    reports = coded_reports(arguments.reports, arguments.half)
    start = time.process_time()
    counts = count_agreement(reports)
    seconds = time.process_time() - start
    total = counts.sum()
    print(counts.round(3).to_string())
    print(f"\n{len(reports)} {arguments.half}-numbered reports, in {seconds:.1f} CPU-seconds")
    print(f"Mean F1 of the {COMMONEST} commonest: {counts['F1'][:COMMONEST].mean():.3f}")
    print(f"Mean F1 of all {len(counts)}: {counts['F1'].mean():.3f}")
    for detail in ("side", "size"):
        right, coded = total[f"{detail} right"], total[f"{detail} coded"]
        print(f"The {detail} is right in {right:.0f} of {coded:.0f}: {right / coded:.3f}")
    print(f"\nKendall's tau with the number of headings in which {PAIRS} random pairs differ")
    print(grading(reports).round(2).to_string())


def coded_reports(archive: Path, half: str) -> pd.DataFrame:
    reports = read_reports(archive)
    reports = reports[reports.index % 2 == (half == "odd")]
    reports = reports[reports.codes.map(lambda codes: "No Indexing" not in codes)]
    return reports.assign(text=list(join_sections(reports, ["findings", "impression"])))


def count_agreement(reports: pd.DataFrame) -> pd.DataFrame:
    """A row for each finding, the commonest first."""
    readings = list(map(read_findings, reports.text))
    counts = pd.DataFrame({name: tally(name, reports.codes, readings) for name in CODES}).T
    counts = counts.fillna(0).astype(int).sort_values("coded", ascending=False, kind="stable")
    counts["F1"] = 2 * counts["both"] / (counts["coded"] + counts["read"])
    return counts


def grading(reports: pd.DataFrame) -> pd.Series:
    """Whether each score falls as errors grow in number. This is no radiologist's rating."""
    reports = reports[reports.text.str.strip() != ""]
    a, b = (
        reports.iloc[rows] for rows in np.random.default_rng(0).choice(len(reports), (2, PAIRS))
    )
    headings = (
        [{code.split("/")[0] for code in codes} - {"normal"} for codes in side.codes]
        for side in (a, b)
    )
    errors = pd.Series([len(ours ^ theirs) for ours, theirs in zip(*headings, strict=True)])
    labels = (binarize(Labeler().label_all(side.text)) for side in (a, b))
    with Scorer("r2gen", resamples=1, meteor=False) as scorer:
        scores = scorer.measure(list(a.text), list(b.text), *labels).per_study()
    return (
        scores[["finding_f1", "f1_example", "cider"]].round(9).corrwith(-errors, method="kendall")
    )


def tally(name: str, all_codes: pd.Series, readings: list) -> Counter:
    """Hedged findings count. A side or size that was coded but not read counts as wrong."""
    names = name.split("+")
    has = frozenset.intersection(*(lexicon().findings[name].has for name in names))
    counts = Counter(coded=0, read=0, both=0)
    for codes, reading in zip(all_codes, readings, strict=True):
        coded = [code.lower() for code in codes if re.match(CODES[name], code, re.I)]
        read = [finding for finding in reading.findings if finding.name in names]
        counts.update(coded=bool(coded), read=bool(read), both=bool(coded and read))
        terms = {term.strip() for code in coded for term in code.split("/")} if read else set()
        if "side" in has and (sides := sides_of(terms)):
            is_right = sides == sides_of({finding.side for finding in read})
            counts.update({"side coded": 1, "side right": int(is_right)})
        if "size" in has and (sizes := [CODED_SIZES[term] for term in terms & CODED_SIZES.keys()]):
            stated = [SIZES.index(finding.size) for finding in read if finding.size]
            counts.update(
                {"size coded": 1, "size right": int(max(sizes) == max(stated, default=-1))}
            )
    return counts


def sides_of(terms: set) -> set[str]:
    return {side for term in terms for side in SIDES.get(term, ())}


if __name__ == "__main__":
    main()
