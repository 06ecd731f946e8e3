"""Fitting `grounded`: ridge regressions, in closed form, on the training split alone."""

from collections.abc import Iterator, Mapping
from itertools import compress
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from cxrgen.labels.findings.finding import Finding
from cxrgen.labels.findings.lexicon import lexicon
from cxrgen.labels.labeler import builtin_labeler
from cxrgen.labels.observations import OBSERVATIONS
from cxrgen.methods.grounded.calibration import (
    Calibrated,
    calibrate_details,
    calibrate_findings,
    calibrate_groups,
    calibrate_observations,
    f1_thresholds,
    rank_test,
)
from cxrgen.methods.grounded.heads import FeatureLayout, Head
from cxrgen.methods.grounded.model import (
    LIKELY,
    Grounded,
    GroundedDescription,
    Known,
    single_films,
)
from cxrgen.methods.grounded.settings import GroundedSettings
from cxrgen.methods.grounded.targets import Targets, all_details
from cxrgen.methods.grounded.tuning import Tuned
from cxrgen.methods.grounded.writing.mining import mine_phrasebook
from cxrgen.methods.grounded.writing.statements import Detail, statements
from cxrgen.methods.probes.directions import FilmReader, flatten, images_of, part_sizes
from cxrgen.methods.probes.probes import StreamedRidge, drawn_rows
from cxrgen.training.packed import PackedStudies

_STUDIES_AT_ONCE = 256
# Of a side or size. A frozen model's side does not come from its map, so to vouch for the map it
# must be much surer.
_LEAST_AUC, _LEAST_TUNED_AUC = 0.8, 0.65
# At the lower AUC, the peaks of its maps lay in radiologists' boxes less often than a fixed point.
_DIFFUSE = "opacity"


class Probes(NamedTuple):
    """The probes for one set of views. They cover every finding, even those they cannot see."""

    weights: Tensor
    observations: Calibrated
    findings: Calibrated
    details: Calibrated
    detail_aucs: dict[Detail, float]  # Each among the reports that give one of its kind.


class Fit(NamedTuple):
    model: Grounded
    targets: Targets
    probes: Probes  # Those that read both films.


def fit_grounded(
    settings: GroundedSettings,
    image_size: int,
    train: PackedStudies,
    seed: int,
    tuned: Tuned | None = None,
) -> Fit:
    """Fit the probes and the phrasebook. The caller loads the backbones' weights."""
    phrasebook, group_of = mine_phrasebook(
        list(train.table["findings"]), settings, list(train.table.get("patient_id", []))
    )
    reported, train = len(train), train.with_labels_only()
    targets, parts = Targets.of(train), part_sizes(settings)
    groups = functional.one_hot(torch.from_numpy(group_of)).float()
    with torch.device("meta"):
        reader = FilmReader(settings, image_size, parts)
    everyone, layout = list(range(len(train))), FeatureLayout(settings, parts)
    reader.standardise_by(flatten(images_of(train, rows)) for rows in _blocks(everyone))

    def directions(rows: list[int], columns: Tensor) -> Iterator[Tensor]:
        for block in _blocks(rows):
            images = images_of(train, block)
            vectors = reader.direction(flatten(images))
            # A copy of the frontal film says nothing of what a lateral one would show.
            vectors[single_films(images)] *= layout.frontal
            yield vectors[:, columns]

    basis, fitted = drawn_rows(train, settings, seed), []
    for columns in (torch.ones_like(layout.frontal), layout.frontal):
        others = None if basis == everyone else directions(everyone, columns)
        ridge = StreamedRidge(torch.cat(list(directions(basis, columns))), others)
        fitted.append(_fit_probes(ridge, targets, groups, settings, tuned))
        del ridge

    # A finding that most studies have is kept even if unseen, so that it is not denied.
    kept = fitted[0].findings.seen | fitted[1].findings.seen
    kept |= targets.findings[targets.sources == 0].nanmean(dim=0) > LIKELY
    names = list(compress(statements(), kept.tolist()))
    detailed = torch.tensor([detail.finding in names for detail in all_details()])
    detailed &= fitted[0].details.seen | fitted[1].details.seen
    details = list(compress(all_details(), detailed.tolist()))
    description = GroundedDescription(
        settings=settings,
        image_size=image_size,
        parts=parts,
        studies=reported,
        findings={name: _known(name) for name in names},
        details=details,
        groups=groups.shape[1],
        tuned=[*OBSERVATIONS, *statements()] if tuned else [],
        mapped=with_maps(
            {detail: max(p.detail_aucs[detail] for p in fitted) for detail in details}
        ),
    )
    model = Grounded(description, phrasebook, tuned.backbones if tuned else None)
    model.mean, model.spread = reader.mean, reader.spread
    for head, probes in zip((model.both_films, model.one_film), fitted, strict=True):
        _fill(head, probes, targets, groups.mean(dim=0), kept, detailed)
    return Fit(model, targets, fitted[0])


def with_maps(aucs: Mapping[Detail, float]) -> list[str]:
    """The findings whose side the model can tell, which a map with a fixed peak could not do."""
    sure = [d for d, auc in aucs.items() if d.finding != _DIFFUSE or auc >= _LEAST_AUC]
    left, right = ({d.finding for d in sure if d.value == side} for side in ("left", "right"))
    names = left & right
    observations = {lexicon().findings[name].observation for name in names}
    return [*sorted(names), *(name for name in OBSERVATIONS if name in observations)]


def _blocks(rows: list[int]) -> list[list[int]]:
    return [
        rows[start : start + _STUDIES_AT_ONCE] for start in range(0, len(rows), _STUDIES_AT_ONCE)
    ]


def _fit_probes(
    ridge: StreamedRidge,
    targets: Targets,
    groups: Tensor,
    settings: GroundedSettings,
    tuned: Tuned | None,
) -> Probes:
    """`groups` has a row for each study with a report, and those come first."""

    def of_reports(values: Tensor) -> Tensor:
        unknown = len(targets.findings) - len(groups)
        return functional.pad(values[: len(groups)], (0, 0, 0, unknown), value=torch.nan)

    # A side or size is learnt against the other studies that give one, and the rest count as 0.
    contrasts = of_reports((targets.details - targets.details.nanmean(dim=0)).nan_to_num())
    wanted = [targets.observations, targets.findings, contrasts]
    weights, held_out = ridge.solve(torch.cat(wanted, dim=1), settings.finding_ridge)
    if tuned:
        blend = tuned.blend(settings.tuning.weight) * held_out.std(dim=0)
        weights, held_out = torch.cat([weights, blend]), held_out + tuned.held_out @ blend
    scores = held_out.split([part.shape[1] for part in wanted], dim=1)
    calibrated = (
        calibrate_observations(
            scores[0], targets.observations, targets.sources, settings.shared_weight
        ),
        calibrate_findings(scores[1], targets.findings, targets.sources, settings.shared_weight),
        calibrate_details(scores[2], targets.details, _LEAST_TUNED_AUC if tuned else _LEAST_AUC),
    )
    mixed = weights @ torch.block_diag(*(part.mixing for part in calibrated))
    wording, held_out = ridge.solve(of_reports(groups), settings.wording_ridge)
    wording *= calibrate_groups(held_out[: len(groups)], groups)
    wording = functional.pad(wording, (0, 0, 0, len(mixed) - len(wording)))
    columns = zip(all_details(), scores[2].T, targets.details.T, strict=True)
    aucs = {detail: rank_test(score, true)[0] for detail, score, true in columns}
    return Probes(torch.cat([mixed, wording], dim=1), *calibrated, aucs)


def _fill(
    head: Head, probes: Probes, targets: Targets, shares: Tensor, kept: Tensor, detailed: Tensor
) -> None:
    """Copy into `head` the probes of the `kept` findings and the `detailed` sides and sizes."""
    always = [torch.ones(size, dtype=torch.bool) for size in (len(OBSERVATIONS), len(shares))]
    columns = torch.cat([always[0], kept, detailed, always[1]])
    head.set_weights(probes.weights[:, columns])
    parts = probes.observations, probes.findings, probes.details
    head.intercepts = torch.cat([*(part.intercepts for part in parts), shares.log()])[columns]
    # The thresholds are for the cohort's own source, on which the model is tested.
    own = (targets.sources == 0) & ~targets.findings.isnan().any(dim=1)
    head.thresholds = torch.cat(
        [
            f1_thresholds(probes.observations.probabilities[own], targets.observations[own]),
            f1_thresholds(probes.findings.probabilities[own], targets.findings[own])[kept],
        ]
    )
    head.seen, head.ceilings = probes.findings.seen[kept], probes.findings.ceilings[kept]


def _known(name: str) -> Known:
    statement = statements()[name]
    found = {
        mention.observation for mention in builtin_labeler().explain(statement.of(Finding(name)))
    }
    observations = [observation for observation in OBSERVATIONS if observation in found]
    gravity = lexicon().findings[name].gravity
    return Known(statement=statement, gravity=gravity, observations=observations)
