"""Every default score of reports that never look at a film, beside a real system's.

python benchmarks/cheap_tricks.py results/cohorts/iu-r2gen/reports/grounded/seed0.parquet
"""

import argparse
from pathlib import Path
from statistics import fmean

import pandas as pd

import cxrgen
from cxrgen.metrics.metric import YARDSTICKS
from cxrgen.metrics.registry import DEFAULT_SCORES
from cxrgen.text.constant_report import NORMAL_REPORT

# One for each observation but No Finding.
FINDINGS = [
    *("widened mediastinum", "cardiomegaly", "nodule", "opacity", "edema", "consolidation"),
    *("pneumonia", "atelectasis", "pneumothorax", "pleural effusion", "pleural thickening"),
    *("rib fracture", "central line"),
]
TRICKS = {
    "silence": "",
    '"Normal."': "Normal.",
    "one normal report": NORMAL_REPORT,
    "that, twice": f"{NORMAL_REPORT} {NORMAL_REPORT}",
    "common findings": "Degenerative changes of the spine. Calcified granuloma. Opacity.",
    "one of them": "Degenerative changes of the spine.",
    "hedges everything": " ".join(f"Possible {name}." for name in FINDINGS),
    "states everything": " ".join(f"There is {name}." for name in FINDINGS),
    "states and denies everything": " ".join(f"There is {name}. No {name}." for name in FINDINGS),
}
REAL, REWARD = "the system", "reward"


def trick_scores(references: list[str], reports: list[str], **options: object) -> pd.DataFrame:
    """A row for each score and for the reward, and a column for each trick and for REAL."""
    written = {REAL: reports} | {name: [text] * len(reports) for name, text in TRICKS.items()}
    ids = [f"study{number}" for number in range(len(references))]
    by_id = [dict(zip(ids, texts, strict=True)) for texts in (references, *written.values())]
    systems = cxrgen.score(*by_id[1:], references=by_id[0], tokens="r2gen", **options)["systems"]
    table = pd.DataFrame(dict(zip(written, systems.values(), strict=True)))
    shown = [
        name
        for name, score in DEFAULT_SCORES.items()
        if not score.count and not name.endswith(YARDSTICKS) and score.table != "probabilities"
    ]
    table = table.loc[shown].astype(float)
    rewards = (
        cxrgen.reward()(completions=texts, reference=references) for texts in written.values()
    )
    table.loc[REWARD] = [fmean(value for value in row if value is not None) for row in rewards]
    return table


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("reports", type=Path, help="A system's, with `reference` and `generated`.")
    given = pd.read_parquet(parser.parse_args().reports)
    table = trick_scores(list(given["reference"]), list(given["generated"])).round(3)
    print(f"| score | {' | '.join(table)} |\n|{'---|' * (1 + table.shape[1])}")
    for name, row in table.iterrows():
        sign = 1 if name == REWARD else DEFAULT_SCORES[name].sign
        cells = [
            "" if pd.isna(value) else f"**{value:.3f}**" if is_better else f"{value:.3f}"
            for value, is_better in zip(row, sign * row > sign * row[REAL], strict=True)
        ]
        print(f"| `{name}` | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
