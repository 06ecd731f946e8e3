"""What each part of `grounded` earns on the validation split, as a Markdown table.

python benchmarks/grounded_ablation.py results/cohorts/iu-r2gen

It reads the features that the workflow has cached.

Measured on the 296 validation studies of `iu-r2gen`, with `r2gen` tokens and no limit on hedges,
which lowers the F1 scores a little. No variant contradicts itself. A dash stands for a figure that
docs/grounded.md has.

variant                  BLEU-4  CIDEr  macro F1  finding F1  definite precision  definite recall
As it is                 -       -      -         .662        .700                .031
The benchmark's denials  -       -      -         .662        .700                .031
The assertive style      -       -      -         .617        .230                .111
Strictness 0.6           -       -      -         .623        .700                .031
Strictness 2             -       -      -         .657        .583                .015
Thumbnails               -       -      -         .623        .500                .009
No finding stated        .156    .365   .039      .639                            .000
No edits                 .126    .284   .214      .662        .700                .031
Without ConvNeXt         .153    .345   .220      .665        .810                .037
One group of wording     .144    .321   .214      .662        .700                .031

Other features, which this script does not try, gave no clear gain. Over the 2,365 training and
validation studies, each predicted from the others, the findings' mean AUC is .773. It is .776 with
features for each lung or with mirrored differences, .774 with the grid averaged away, .773 with
ConvNeXt on both films, and .770 with the frontal film alone.
"""

import sys
from pathlib import Path

from cxrgen.labels.labeler import Labeler
from cxrgen.labels.observations import binarize
from cxrgen.methods.grounded.fit import fit_grounded
from cxrgen.methods.grounded.model import Grounded
from cxrgen.methods.grounded.settings import GroundedSettings
from cxrgen.methods.probes.directions import images_of
from cxrgen.metrics.scorer import Scorer
from cxrgen.planning.paths import backbone_key
from cxrgen.training.packed import PackedStudies

# FITS need a new fit. USES only decide or write in another way.
FITS = {
    "As it is": {},
    "Without ConvNeXt": {"frontal_backbones": []},
    "Thumbnails in place of both": {"backbones": [], "frontal_backbones": []},
    "One group of wording": {"wording_groups": 1},
}
USES = {
    "The benchmark's denials": {"denials": "benchmark"},
    "The assertive style": {"style": "assertive"},
    "Strictness 0.6": {"strictness": 0.6},
    "Strictness 2": {"strictness": 2},
    "No finding stated": {"strictness": 1000},
    "No edits": {"max_edits": 0},
}
METRICS = (
    *("bleu_4", "cider", "f1_macro", "finding_f1"),
    *("definite_precision", "definite_recall", "contradictions"),
)


def feature_files(cohort: Path, settings: GroundedSettings) -> list[Path]:
    return [
        cohort
        / "images/features"
        / ("frontal" if views == 1 else "")
        / f"{backbone_key(backbone)}.index"
        for backbone, views in settings.readers
    ] or [cohort / "images/films.index"]


def with_settings(model: Grounded, changes: dict[str, object]) -> Grounded:
    settings = model.description.settings.model_copy(update=changes)
    other = Grounded(
        model.description.model_copy(update={"settings": settings}), model.phrasebook, model.tuned
    )
    other.load_state_dict(model.state_dict())
    return other


def print_row(name: str, model: Grounded, val: PackedStudies) -> None:
    seen = (study for rows in val.batches() for study in model.see(images_of(val, rows)))
    texts = list(val.table["findings"]), [model.write(study).report for study in seen]
    labels = (binarize(Labeler().label_all(side)) for side in texts)
    scores = Scorer("r2gen", resamples=1, meteor=False).measure(*texts, *labels).estimates
    cells = [f"{scores[metric][0]:.3f}" for metric in METRICS]
    print(f"| {name} | {' | '.join(cells)} |", flush=True)


def main(cohort: Path) -> None:
    print(f"| variant | {' | '.join(METRICS)} |")
    for name, changes in FITS.items():
        settings = GroundedSettings(**changes)
        files = feature_files(cohort, settings)
        train, val = (
            PackedStudies.read(cohort / "samples.parquet", s, files) for s in ("train", "val")
        )
        model = fit_grounded(settings, 224, train, seed=0).model
        print_row(name, model, val)
        for use, later in USES.items() if not changes else ():
            print_row(use, with_settings(model, later), val)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
