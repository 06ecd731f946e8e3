"""The commands that need no workflow: `check`, `label`, `score`, `predict` and `recalibrate`.

Each hands its options to the function in `cxrgen.api` that has keywords of the same names.
"""

import gc
import json
import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

import cxrgen
from cxrgen.errors import CxrgenError

NOTICE = "cxrgen is a research tool. Its reports are not for diagnosis."

# The rules, sentences and n-grams are many objects that all live to the end, so garbage is looked
# for only after this many more.
_LONG_LIVED = 100_000

LabelerOption = Annotated[
    Literal["builtin", "chexbert"], typer.Option(help="What labels the 14 observations.")
]
CheckpointOption = Annotated[
    Path | None, typer.Option(metavar="FILE", help="CheXbert's weights. Without it: the hub's.")
]
EncodingOption = Annotated[
    str, typer.Option(metavar="NAME", help="Of a text table, such as cp1252 or utf-16.")
]
ColumnsOption = Annotated[
    list[str] | None,
    typer.Option("--column", metavar="NAME=HEADING", help="A manifest's own. Can be repeated."),
]


def _options(context: typer.Context, *not_passed: str) -> dict[str, Any]:
    """The command's parameters as keywords, with `--column NAME=HEADING` as a mapping."""
    options = {name: value for name, value in context.params.items() if value is not None}
    if pairs := options.pop("columns", None):
        if bare := [pair for pair in pairs if "=" not in pair]:
            raise CxrgenError(
                f"--column takes NAME=HEADING, such as study_id=Accession, not {bare[0]}."
            )
        parts = (pair.partition("=") for pair in pairs)
        options["columns"] = {name: heading or None for name, _, heading in parts}
    return {name: value for name, value in options.items() if name not in not_passed}


def _warn(messages: Iterable[str]) -> None:
    for message in messages:
        typer.echo(f"Warning: {message}", err=True)


def check(
    context: typer.Context,
    manifest: Annotated[Path, typer.Argument(help="A table with a row for each film.")],
    columns: ColumnsOption = None,
    encoding: EncodingOption = "utf-8",
    parse_sections: Annotated[
        bool, typer.Option(help="Split whole reports into their sections.")
    ] = True,
    for_predict: Annotated[
        bool, typer.Option("--for-predict", help="Only the columns that `predict` reads.")
    ] = False,
    quick: Annotated[bool, typer.Option("--quick", help="Find the films, but open none.")] = False,
) -> None:
    """List every problem of a manifest and its films, by row."""
    checked = cxrgen.check(**_options(context))
    typer.echo(checked["text"])
    if not checked["usable"]:
        raise typer.Exit(1)


def label(
    context: typer.Context,
    table: Annotated[Path, typer.Argument(metavar="TABLE", help="A table with a report a row.")],
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="TABLE", help="The table to write.")
    ],
    column: Annotated[
        str | None, typer.Option(metavar="NAME", help="The reports' column. Without it: report.")
    ] = None,
    explain: Annotated[
        bool, typer.Option("--explain", help="Add the sentence and cue behind each label.")
    ] = False,
    findings: Annotated[
        bool, typer.Option("--findings", help="Add each finding, with its side and size.")
    ] = False,
    rules: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="Your own labeler rules.")
    ] = None,
    lexicon: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Your own MeSH lexicon.")
    ] = None,
    count_denied: Annotated[
        bool, typer.Option("--count-denied", help="Give denied diseases their MeSH term too.")
    ] = False,
    labeler: LabelerOption = "builtin",
    checkpoint: CheckpointOption = None,
    encoding: EncodingOption = "utf-8",
) -> None:
    """Add the 14 CheXpert observations and the MeSH terms to a table of reports.

    Labels are 1 (positive), 0 (negative), -1 (uncertain) or empty (not mentioned).
    """
    gc.set_threshold(_LONG_LIVED)
    from cxrgen.api.label import label_file

    _warn(label_file(**_options(context)))


def score(
    context: typer.Context,
    files: Annotated[
        list[Path],
        typer.Argument(
            metavar="FILE...",
            help="A model's reports: CSV, Excel, JSON or Parquet, or a folder of its runs.",
        ),
    ],
    references: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Without it: the first file's column `reference`."),
    ] = None,
    per_study: Annotated[
        Path | None, typer.Option(metavar="TABLE", help="Write each row's own scores.")
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FOLDER", help="Write the tables and the page."),
    ] = None,
    tokens: Annotated[
        Literal["coco", "r2gen", "r2gen-original"],
        typer.Option(
            help="The tokeniser. r2gen keeps full stops; r2gen-original is as R2Gen scores."
        ),
    ] = "coco",
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON, not tables.")] = False,
    split: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Of the references; or all, or named (by the reports)."),
    ] = None,
    id_column: Annotated[str | None, typer.Option(metavar="NAME", help="In each FILE.")] = None,
    report_column: Annotated[str | None, typer.Option(metavar="NAME", help="In each FILE.")] = None,
    reference_column: Annotated[
        str | None, typer.Option(metavar="NAME", help="In the references.")
    ] = None,
    order: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The reports' ids, in their order.")
    ] = None,
    repeats: Annotated[
        Literal["refuse", "first"], typer.Option(help="For an id with reports that differ.")
    ] = "refuse",
    metrics: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME,...", help="Beyond the default ones; or NAME.SETTING=VALUE."),
    ] = None,
    only: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME,...", help="Just these metrics, such as bleu,rouge_l,cider."),
    ] = None,
    skip: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME,...", help="Leave these metrics out. meteor is the slowest."),
    ] = None,
    plugins: Annotated[
        list[Path] | None, typer.Option("--plugin", metavar="FILE", help="Metrics of your own.")
    ] = None,
    labeler: LabelerOption = "builtin",
    checkpoint: CheckpointOption = None,
    uncertain: Annotated[
        Literal["positive", "negative"], typer.Option(help="What an uncertain observation is.")
    ] = "positive",
    encoding: EncodingOption = "utf-8",
    baseline: Annotated[
        str | None, typer.Option(metavar="NAME", help="The system to test the others against.")
    ] = None,
    primary: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME,...", help="Scores to test. Default: finding_f1_pooled,f1_macro,cider."
        ),
    ] = None,
    by: Annotated[
        list[str] | None,
        typer.Option(
            metavar="COLUMN",
            help="Score by a column of the references. normal: normal against abnormal.",
        ),
    ] = None,
    latex: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write one table for a paper.")
    ] = None,
    latex_metrics: Annotated[
        list[str] | None, typer.Option(metavar="NAME,...", help="That table's scores.")
    ] = None,
    caption: Annotated[str | None, typer.Option(metavar="TEXT", help="Its caption.")] = None,
    label: Annotated[str | None, typer.Option(metavar="NAME", help="Its LaTeX label.")] = None,
) -> None:
    """Score any model's reports, with 95% intervals, a floor and paired tests."""
    gc.set_threshold(_LONG_LIVED)
    from cxrgen.api.score import score_reports
    from cxrgen.results.scored_text import as_text

    scored = score_reports(files, **_options(context, "files", "as_json"))
    typer.echo(
        json.dumps(scored.as_dict(), indent=2, allow_nan=False) if as_json else as_text(scored)
    )
    _warn(dict.fromkeys(warning for name in scored.files for warning in scored.warnings(name)))
    if written := [
        str(path) for path in (per_study, latex, output and output / "index.html") if path
    ]:
        typer.echo(f"Wrote {' and '.join(written)}.", err=True)
    if output:
        typer.echo(f"{output / 'studies.html'} has the studies, which are patient data.", err=True)


def predict(
    context: typer.Context,
    model: Annotated[
        Path, typer.Argument(metavar="MODEL_FOLDER", help="Such as models/full-arl/seed0.")
    ],
    files: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="IMAGE [IMAGE]",
            help="A study's films (PNG, JPEG or DICOM) in either order, or a manifest of studies.",
        ),
    ] = None,
    frontal: Annotated[
        Path | None, typer.Option(metavar="IMAGE", help="The film that you know to be frontal.")
    ] = None,
    lateral: Annotated[
        Path | None, typer.Option(metavar="IMAGE", help="The film that you know to be lateral.")
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="TABLE", help="For a manifest: a row a study."),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON, not text.")] = False,
    trust_code: Annotated[
        bool, typer.Option("--trust-code", help="Run the plug-in code in the model folder.")
    ] = False,
    strictness: Annotated[
        float | None,
        typer.Option(metavar="NUMBER", help="For grounded: higher states fewer, surer findings."),
    ] = None,
    denials: Annotated[
        Literal["seen", "benchmark"] | None,
        typer.Option(help="For grounded: benchmark denies even what it cannot see."),
    ] = None,
    columns: ColumnsOption = None,
    encoding: EncodingOption = "utf-8",
    force: Annotated[
        bool, typer.Option("--force", help="Report on films that would be refused.")
    ] = False,
    evidence: Annotated[
        Path | None,
        typer.Option(metavar="FOLDER", help="For grounded: draw where it sees each finding."),
    ] = None,
    indication: Annotated[
        str, typer.Option(metavar="TEXT", help="For a model that was trained to read one.")
    ] = "",
) -> None:
    """Write the report for a study's films. A research tool: not for diagnosis."""
    from PIL import Image

    from cxrgen.api.predict import is_manifest
    from cxrgen.results.predictions import as_text

    # A film that is too large is refused with a message of its own.
    warnings.simplefilter("ignore", Image.DecompressionBombWarning)
    if any(map(is_manifest, files or [])) and (as_json or not output):
        raise CxrgenError("Give a manifest with --output TABLE, and without --json.")
    try:
        found = cxrgen.predict(
            model, *files or [], **_options(context, "model", "files", "as_json")
        )
    except BaseException as stop:
        for note in getattr(stop, "__notes__", ()):  # It says where the rows so far were saved.
            typer.echo(note, err=True)
        raise
    if output:
        failed, warned = ((found[name] != "").sum() for name in ("error", "warning"))
        counts = f"Studies: {len(found)}, with an error: {failed}, with a warning: {warned}"
        typer.echo(f"Wrote {output}. {counts}.", err=True)
    else:
        typer.echo(json.dumps(found, indent=2) if as_json else as_text(found))
        _warn(found["warnings"])
    typer.echo(NOTICE, err=True)


def recalibrate(
    context: typer.Context,
    model: Annotated[Path, typer.Argument(metavar="MODEL_FOLDER", help="A grounded model.")],
    manifest: Annotated[Path, typer.Argument(help="The hospital's films, with labels or reports.")],
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FOLDER", help="For the recalibrated copy.")
    ],
    columns: ColumnsOption = None,
    encoding: EncodingOption = "utf-8",
) -> None:
    """Move a model's probabilities to another hospital's rates, without refitting it."""
    from cxrgen.api.recalibrate import as_text

    table = cxrgen.recalibrate(**_options(context))
    typer.echo(as_text(table))
    if left_out := table.attrs["left_out"]:
        study, reason = next(iter(left_out.items()))
        _warn([f"Studies left out: {len(left_out)}, such as {study} ({reason})."])
    typer.echo(f"Wrote {output}. The figures after are cross-validated by patient.", err=True)
