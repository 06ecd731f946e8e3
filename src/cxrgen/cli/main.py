"""The `cxrgen` command. Each subcommand imports what it needs only when it runs."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from cxrgen.errors import CxrgenError

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)


@app.callback()
def main() -> None:
    """From chest X-ray collections to trained report generators and their scores."""


@contextmanager
def readable_errors() -> Iterator[None]:
    try:
        yield
    except CxrgenError as error:
        typer.echo(f"Error: {error}", err=True)
        raise typer.Exit(1) from error


@app.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})
def run(
    context: typer.Context,
    preset: Annotated[
        str | None, typer.Option(metavar="NAME", help="A bundled preset. Without one: the demo.")
    ] = None,
    configfile: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", help="More settings. Can be repeated.")
    ] = None,
    assignments: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="a.b=VALUE", help="One setting, in YAML. Can be repeated."),
    ] = None,
) -> None:
    """Run the workflow in this folder. Targets and other arguments go to Snakemake.

    Each overlays the last: the defaults, the preset, ./config.yaml, --configfile, --set.
    """
    from cxrgen.cli.run import run_workflow

    with readable_errors():
        run_workflow(preset, configfile or [], assignments or [], context.args)
