"""A tuned model's card, which measures how many reports it has learnt by heart."""

from typing import TYPE_CHECKING

import pandas as pd

from cxrgen.text.tokens import r2gen_tokens
from cxrgen.training.packed import PackedStudies

if TYPE_CHECKING:
    from cxrgen.methods.tuned.stage import TuningStage

MIN_PATIENTS = 3  # A report that fewer patients share is rare.
TRAINING_FILMS = 64


def model_card(stage: "TuningStage", history: pd.DataFrame) -> str:
    settings, train = stage.model.tuned_as, stage.train
    how = f"A LoRA adapter of rank {settings.lora.rank} for" if settings.lora else "Tuned from"
    version = "commit" if isinstance(settings.model, str) else "digest"
    measured = history[history["metric"].str.startswith("val_")]
    named = measured["metric"].str[4:] + measured["value"].map(" {:.3f}".format)
    kept = measured[measured["kept"]]
    before, scores = (", ".join(named[rows]) for rows in (measured["epoch"] == 0, measured["kept"]))
    reward = getattr(stage.settings, "reward", None)

    rare = rare_reports(train.table)
    their_own = train.table[train.table["findings"].map(_words).isin(rare)]
    their_own = their_own.sample(min(len(their_own), TRAINING_FILMS), random_state=0)
    rows = []
    for title, split in (
        ("Validation studies", stage.val),
        ("Training studies whose report is rare", PackedStudies(their_own, train.arrays)),
    ):
        reports = list(map(_words, stage.reports(split)))
        copied = sum(report in rare for report in reports)
        rows.append(f"| {title} | {len(reports):,} | {len(set(reports)):,} | {copied:,} |")
    return "\n\n".join(
        [
            "# A tuned report generator",
            "A research model for chest X-ray reports. It is not for diagnosis.",
            f"{how} `{settings.model}` ({version} `{stage.model.base}`), whose licence applies to "
            f"it. It learnt from a training split of {len(train):,} studies"
            + (f", and was then reinforced with the reward `{reward}`." if reward else "."),
            f"Epoch {kept['epoch'].iloc[0]} of {history['epoch'].max()} was kept. On "
            f"{len(stage.val):,} validation studies it has: {scores}. "
            f"Before this stage it had: {before}.",
            "## Reports learnt by heart",
            f"A report is rare if fewer than {MIN_PATIENTS} training patients have it, whatever "
            f"its letter case and punctuation. There are {len(rare):,}.",
            "\n".join(
                [
                    "| given the films of | outputs | distinct | a rare report, word for word |",
                    "| --- | --- | --- | --- |",
                    *rows,
                ]
            ),
            "Parts of a report can be copied too, and other prompts can draw out more. Share these "
            "weights only with those who may read the training reports.\n",
        ]
    )


def rare_reports(train: pd.DataFrame) -> set[str]:
    patients = train["patient_id"].groupby(train["findings"].map(_words)).nunique()
    return set(patients.index[patients < MIN_PATIENTS])


def _words(report: str) -> str:
    return " ".join(token for token in r2gen_tokens(report) if token != ".")
