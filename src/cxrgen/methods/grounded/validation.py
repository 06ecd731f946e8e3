"""How a fitted model does on the validation split: its strictness curve and its model card."""

from collections.abc import Sequence
from itertools import compress, pairwise

import pandas as pd
import torch
from torch import Tensor

from cxrgen.methods.card import sources_of
from cxrgen.methods.grounded.calibration import rank_test, ranks_by_source
from cxrgen.methods.grounded.fit import Fit
from cxrgen.methods.grounded.model import Grounded, Seen
from cxrgen.methods.grounded.settings import STRICTNESSES
from cxrgen.methods.grounded.targets import Targets
from cxrgen.methods.grounded.writing.denials import not_assessed
from cxrgen.methods.grounded.writing.statements import statements
from cxrgen.methods.grounded.writing.wording import FINDINGS
from cxrgen.methods.probes.directions import images_of
from cxrgen.methods.probes.probes import labels_of
from cxrgen.text.markdown import markdown_table
from cxrgen.training.packed import PackedStudies

_BINS = (0, 0.1, 0.25, 0.5, 0.75, 1)
_DENIALS = {
    "seen": "Its reports deny only what it can see, so their silence rules none of these out.",
    "benchmark": "**Its reports deny them all the same,** as the training reports do, since it "
    "was fitted with `denials: benchmark`. `cxrgen predict --denials seen` leaves that out.",
}
_TUNED = (
    "It also has {0.folds} copies of the last backbone, tuned for {0.epochs} epochs. Each left out "
    "a part of the patients, on which its scores were calibrated. Tuned weights can remember films."
)
_LIMITS = """\
- A research tool. It is no medical device, and must not be used for diagnosis or care.
- It misses most findings. A denial means only that no probability passed its threshold.
- Its labels were read from reports by rules. It has learnt what radiologists chose to mention.
- It knows only its training collections. Elsewhere its probabilities are not calibrated.
- It sees no earlier film and no history, and so says nothing of change.
- A backbone's own training data may overlap a collection that you test on.
- The terms of the training collection and of each backbone may restrict sharing this folder."""


def validate(
    fit: Fit, train: PackedStudies, val: PackedStudies, films: PackedStudies | None = None
) -> None:
    """Gives the model its `curve` and `card`. A tuned model needs `val` as `films` too."""
    model, targets = fit.model, Targets.of(val)
    seen = [
        study.without_evidence()
        for rows in val.batches()
        for study in model.see(images_of(val, rows), films.images(rows)[0] if films else None)
    ]
    true, rows = targets.observations[:, 1:].bool(), []
    for strictness in sorted({*STRICTNESSES, model.strictness}):
        decided = (model.decide(study, strictness) for study in seen)
        said = [[name for finding in found for name in finding.observations] for found in decided]
        stated = _marked(said, FINDINGS)
        counts = {"true": true, "stated": stated, "right": true & stated}
        rows.append(
            {"strictness": strictness, "chosen": strictness == model.strictness}
            | {"studies": len(true), **{name: int(marks.sum()) for name, marks in counts.items()}}
        )
    model.curve = pd.DataFrame(rows)
    model.card = _card(fit, train, targets, seen)


def _marked(rows: Sequence[Sequence[str]], names: Sequence[str]) -> Tensor:
    return torch.tensor([[name in row for name in names] for row in rows]).view(-1, len(names))


def _card(fit: Fit, train: PackedStudies, val: Targets, seen: Sequence[Seen]) -> str:
    description, settings = fit.model.description, fit.model.settings
    backbones = ", ".join(f"`{backbone.name}`" for backbone, _ in settings.readers) or "thumbnails"
    patients, normal = train.table["patient_id"].nunique(), labels_of(train)[:, 0].mean()
    mapped = filter(fit.model.has_map, description.findings)
    return "\n\n".join(
        [
            "# A `grounded` model of cxrgen",
            "It writes a report for chest radiographs: `cxrgen predict THIS_FOLDER FILMS`.",
            "## Data",
            f"It was fitted on {len(train):,} studies of {patients:,} patients, of which "
            f"{normal:.0%} are labelled No Finding. It reads films "
            f"of {description.image_size} pixels through {backbones}. Of their reports the "
            f"folder holds {len(fit.model.phrasebook.denies):,} normal sentences, runs of those, "
            f"and phrases, each shared by at least {settings.min_reports} patients. It holds no "
            "study's features.",
            *([_TUNED.format(settings.tuning)] if description.tuned else []),
            *sources_of(train),
            "## Scores",
            f"On the {len(seen):,} validation studies, with the style `{settings.style}` at "
            f"strictness {settings.strictness:g}. A finding is right if the reference has it.",
            _scores(fit, val, seen),
            "## What it can see",
            "Each training study is predicted from the others. From both films, no other finding "
            "is ranked better than by chance, and the `calibrated` style never states one.",
            _sight(fit),
            "Its evidence has a map only for a finding whose side it can tell well enough. "
            f"Those are: {', '.join(mapped).replace('_', ' ') or 'none'}.",
            "## What is not assessed",
            _not_assessed(fit.model),
            "## Calibration",
            "Over all its findings, on the validation studies.",
            _calibration(val.of_findings(list(description.findings)), seen),
            "## Limits",
            _LIMITS + "\n",
        ]
    )


def _scores(fit: Fit, val: Targets, seen: Sequence[Seen]) -> str:
    model, rows = fit.model, []
    is_calibrated = model.settings.style == "calibrated"
    names = list(statements() if is_calibrated else FINDINGS)
    true = (val.findings if is_calibrated else val.observations[:, 1:]).bool()
    decided = [model.decide(study, model.strictness) for study in seen]
    for label, hedged in (("Stated", False), ("Hedged", True)):
        said = _marked([[f.name for f in found if f.hedged == hedged] for found in decided], names)
        right = (said & true).sum()
        rows.append(
            [label, int(said.sum()), _number(right / said.sum()), _number(right / true.sum())]
        )
    return markdown_table(
        ["findings", "number", "share that is right", "share of the references'"], rows
    )


def _sight(fit: Fit) -> str:
    findings, rows = fit.probes.findings, []
    ranks = ranks_by_source(findings.probabilities, fit.targets.sources)
    for column, name in enumerate(statements()):
        if findings.seen[column]:
            true = fit.targets.findings[:, column]
            auc, _ = rank_test(ranks[:, column], true)
            rows.append(
                [name.replace("_", " "), int(true.nansum()), _number(auc), _details(fit, name)]
            )
    return markdown_table(["finding", "training studies", "AUC", "can also give (AUC)"], rows)


def _details(fit: Fit, finding: str) -> str:
    """The sides and sizes that the model can give, each ranked among the reports that give one."""
    aucs = compress(fit.probes.detail_aucs.items(), fit.probes.details.seen.tolist())
    return ", ".join(f"{d.value} ({_number(auc)})" for d, auc in aucs if d.finding == finding)


def _not_assessed(model: Grounded) -> str:
    both, frontal = (
        ", ".join(not_assessed(model.visible(head), ())).replace("_", " ") or "none"
        for head in (model.both_films, model.one_film)
    )
    alone = (
        "The same holds for a frontal film alone."
        if frontal == both
        else f"From a frontal film alone: {frontal}."
    )
    return (
        f"The grave findings that it cannot see are: {both}. {alone} Each prediction lists them "
        f"under `not_assessed`. {_DENIALS[model.denials]}"
    )


def _calibration(true: Tensor, seen: Sequence[Seen]) -> str:
    predicted, rows = torch.stack([study.probabilities.findings for study in seen]), []
    for low, high in pairwise(_BINS):
        within = (predicted > low) & (predicted <= high)
        means = (_number(values[within].mean()) for values in (predicted, true))
        rows.append([f"{low:g} to {high:g}", int(within.sum()), *means])
    return markdown_table(["probability", "number", "its mean", "share in the reference"], rows)


def _number(value: float | Tensor) -> str:
    return "" if value != value else f"{value:.2f}"
