"""The `cxrgen` command. Each subcommand imports what it needs only when it runs."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated, Any, Literal

import typer
from typer.core import TyperGroup

import cxrgen
from cxrgen import bundle
from cxrgen.cli.store import store_app
from cxrgen.errors import CxrgenError


class Commands(TyperGroup):
    def invoke(self, ctx: Any) -> Any:
        try:
            return super().invoke(ctx)
        except ModuleNotFoundError as error:
            if find_spec("torch"):
                raise
            typer.echo(
                f"Error: this needs {error.name}, which the light install lacks. For all of "
                "cxrgen, install it again without --no-deps: in a checkout, `pip install .`.",
                err=True,
            )
            raise typer.Exit(1) from error


app = typer.Typer(
    cls=Commands, no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False
)
app.add_typer(store_app, name="store")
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


def show_version(asked: bool) -> None:
    if asked:
        typer.echo(f"cxrgen {cxrgen.__version__}")
        raise typer.Exit


@app.callback()
def main(
    version: Annotated[
        bool, typer.Option("--version", callback=show_version, help="Print the version.")
    ] = False,
) -> None:
    """From chest X-ray collections to trained report generators and their scores."""


@contextmanager
def readable_errors() -> Iterator[None]:
    try:
        yield
    except CxrgenError as error:
        typer.echo(f"Error: {error}", err=True)
        raise typer.Exit(1) from error


_PRESETS = ", ".join(path.stem for path in sorted((bundle.ROOT / "presets").glob("*.yaml")))
PresetOption = Annotated[
    str | None, typer.Option(metavar="NAME", help=f"One of {_PRESETS}. Without one: the demo.")
]
FilesOption = Annotated[
    list[Path] | None, typer.Option(metavar="FILE", help="More settings. Can be repeated.")
]
AssignmentsOption = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="a.b=VALUE", help="One setting, in YAML. Can be repeated."),
]
_RUN_EPILOG = """Targets. Without one, it trains and scores every system, and writes the page.

fetch: only the downloads.

data: select and split the studies, and train nothing.

validation: score on the validation split, and leave the test split alone.

page, claims, table1 to table5, figure5 to figure9, hrgr_metrics, hrgr_abnormalities, \
hrgr_templates, hit_sheet, paper: that output. A file under results/ is a target too.

Other options go to Snakemake. The most useful:

--cores N: use at most N cores. The default is all.

--dry-run: list the jobs, each with its reason, and run none.

--keep-going: after a failure, finish the jobs that do not depend on it.
"""


@app.command(
    context_settings={"allow_extra_args": True, "ignore_unknown_options": True},
    options_metavar="[OPTIONS] [TARGET ...]",
    epilog=_RUN_EPILOG,
)
def run(
    context: typer.Context,
    preset: PresetOption = None,
    configfile: FilesOption = None,
    assignments: AssignmentsOption = None,
    slurm: Annotated[bool, typer.Option("--slurm", help="Submit the jobs to Slurm.")] = False,
    keep_models: Annotated[
        bool,
        typer.Option("--keep-models", help="Accept the trained models for changed code, and stop."),
    ] = False,
    verbose: Annotated[
        int,
        typer.Option(
            "--verbose",
            count=True,
            metavar="",
            show_default=False,
            help="Show Snakemake's own output. Twice: its debugging too.",
        ),
    ] = 0,
) -> None:
    """Run the workflow in this folder, and write to results/.

    Each overlays the last: the defaults, the preset, ./config.yaml, --configfile, --set.
    """
    from cxrgen.cli.run import run_workflow

    with readable_errors():
        layers = preset, configfile or [], assignments or []
        raise typer.Exit(run_workflow(*layers, context.args, slurm, keep_models, verbose))


@app.command()
def settings(
    word: Annotated[
        str, typer.Argument(help="Only those with it in their name or meaning.", show_default=False)
    ] = "",
    preset: PresetOption = None,
    configfile: FilesOption = None,
    assignments: AssignmentsOption = None,
) -> None:
    """List the settings that a run here would have, with their meanings."""
    from cxrgen.cli.settings import list_settings

    with readable_errors():
        typer.echo(list_settings(word, preset, configfile or [], assignments or []))


@app.command()
def check(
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
    from cxrgen.cli.check import check_manifest, manifest_layout

    with readable_errors():
        layout = manifest_layout(columns or [], encoding, parse_sections)
        if not check_manifest(manifest, layout, for_training=not for_predict, decode=not quick):
            raise typer.Exit(1)


@app.command()
def label(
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
    from cxrgen.cli.label import label_file

    with readable_errors():
        label_file(
            table,
            output,
            column=column,
            explain=explain,
            findings=findings,
            rules=rules,
            lexicon=lexicon,
            count_denied=count_denied,
            method=labeler,
            checkpoint=checkpoint,
            encoding=encoding,
        )


@app.command()
def score(
    files: Annotated[
        list[Path],
        typer.Argument(metavar="FILE...", help="A model's reports: CSV, Excel, JSON or Parquet."),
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
) -> None:
    """Score any model's reports, with 95% intervals, a floor and paired tests."""
    import gc
    import json

    gc.set_threshold(100_000)  # The rules and n-grams are many objects, which all live to the end.
    from cxrgen.api.score import score_files
    from cxrgen.cli.score_text import as_text

    with readable_errors():
        scored = score_files(
            files,
            references,
            per_study=per_study,
            output=output,
            tokens=tokens,
            split=split,
            id_column=id_column,
            report_column=report_column,
            reference_column=reference_column,
            order=order,
            repeats=repeats,
            metrics=metrics or [],
            only=only or [],
            skip=skip or [],
            plugins=plugins or [],
            labeler=labeler,
            checkpoint=checkpoint,
            uncertain=uncertain,
            encoding=encoding,
        )
    typer.echo(
        json.dumps(scored.as_dict(), indent=2, allow_nan=False) if as_json else as_text(scored)
    )
    for warning in dict.fromkeys(each for name in scored.files for each in scored.warnings(name)):
        typer.echo(f"Warning: {warning}", err=True)
    if written := [str(path) for path in (per_study, output and output / "index.html") if path]:
        typer.echo(f"Wrote {' and '.join(written)}.", err=True)
    if output:
        typer.echo(f"{output / 'studies.html'} has the studies, which are patient data.", err=True)


@app.command()
def predict(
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
    from cxrgen.cli.check import manifest_layout
    from cxrgen.cli.predict import run_prediction

    with readable_errors():
        run_prediction(
            model,
            files or [],
            frontal=frontal,
            lateral=lateral,
            output=output,
            as_json=as_json,
            trust_code=trust_code,
            strictness=strictness,
            denials=denials,
            layout=manifest_layout(columns or [], encoding),
            force=force,
            evidence=evidence,
            indication=indication,
        )
