"""Phantom studies in memory, as a method is fitted on them."""

import numpy as np
import pandas as pd

from cxrgen.labels.observations import OBSERVATIONS
from cxrgen.sources.phantom.films import draw_frontal, draw_lateral, made_faint, sample_anatomy
from cxrgen.sources.phantom.findings import (
    PREVALENCE,
    RARE_PREVALENCE,
    sample_findings,
    write_report,
)
from cxrgen.training.packed import PackedStudies


def packed_phantoms(count, seed, hard=False):
    rng, rows, films = np.random.default_rng(seed), [], []
    for row in range(count):
        findings = sample_findings(rng, RARE_PREVALENCE if hard else PREVALENCE)
        anatomy = sample_anatomy(findings, rng)
        anatomy = made_faint(anatomy, findings, rng) if hard else anatomy
        films.append([draw(findings, anatomy, 64, rng) for draw in (draw_frontal, draw_lateral)])
        present = findings.observations or [OBSERVATIONS[0]]
        text = " ".join(write_report(findings, rng).sentences)
        rows.append({"findings": text, "image_row": row, **{o: o in present for o in OBSERVATIONS}})
    return PackedStudies(pd.DataFrame(rows), [np.array(films)])
