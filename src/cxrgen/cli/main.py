"""The `cxrgen` command. Each subcommand imports what it needs only when it runs."""

import atexit
import gc
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

import cxrgen
from cxrgen import bundle
from cxrgen.cli import reports
from cxrgen.cli.store import store_app
from cxrgen.errors import CxrgenError


class Commands(TyperGroup):
    def invoke(self, ctx: Any) -> Any:
        atexit.register(gc.freeze)  # Python's last collection of garbage can take a second.
        try:
            return super().invoke(ctx)
        except CxrgenError as error:
            typer.echo(f"Error: {error}", err=True)
            raise typer.Exit(1) from error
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

    typer.echo(list_settings(word, preset, configfile or [], assignments or []))


for command in (reports.check, reports.label, reports.score, reports.predict, reports.recalibrate):
    app.command()(command)
