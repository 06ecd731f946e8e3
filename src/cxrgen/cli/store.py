"""`cxrgen store`. Each command imports what it needs only when it runs."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from cxrgen.runtime.store.upkeep import Item

store_app = typer.Typer(
    no_args_is_help=True, help="The trained models and caches that this folder keeps."
)


@store_app.command("list")
def list_store() -> None:
    """List every finished or unfinished training."""
    from cxrgen.runtime.store.upkeep import items

    typer.echo(_as_table(items()))


@store_app.command("space")
def show_space() -> None:
    """Show what takes space under results/. A file with several hard links counts once."""
    from cxrgen.runtime.store.upkeep import space

    parts = [(str(path), files, size) for path, files, size in space()]
    parts.append(("in all", sum(part[1] for part in parts), sum(part[2] for part in parts)))
    typer.echo(f"{'size':>7}  {'files':>7}  folder")
    for name, files, size in parts:
        typer.echo(f"{_size(size):>7}  {files:>7}  {name}")


@store_app.command()
def prune(
    ids: Annotated[
        list[str] | None, typer.Argument(metavar="[ID ...]", help="Without any: the unused.")
    ] = None,
    unfinished: Annotated[
        bool, typer.Option("--unfinished", help="What stopped jobs would go on from, too.")
    ] = False,
    yes: Annotated[bool, typer.Option("--yes", help="Delete them, not just list them.")] = False,
) -> None:
    """Free the space of the models, cached files and backbones that no result uses."""
    from cxrgen.runtime.store.upkeep import freed_by, is_run_alive, prunable, remove, unused_files

    items, files = prunable(ids or [], unfinished), {} if ids else unused_files(unfinished)
    if items:
        typer.echo(_as_table(items))
    for path, reason in files.items():
        typer.echo(f"{_size(freed_by([path])):>7}  {path}: {reason}")
    if not ids and is_run_alive():
        typer.echo("A run may be going on in this folder, so shards and backbones are spared.")
    paths = [*(item.folder for item in items), *files]
    size = _size(freed_by(paths))
    if not paths:
        typer.echo("Nothing to prune.")
    elif not yes:
        typer.echo(f"Nothing was deleted. --yes deletes these, and frees {size}.")
    else:
        for path in paths:
            remove(path)
        typer.echo(f"Deleted these, and freed {size}.")


@store_app.command()
def retrain(
    folders: Annotated[
        list[Path], typer.Argument(metavar="FOLDER ...", help="Under models/ or stages/.")
    ],
) -> None:
    """Have the next run train these anew. What they hold now stays in the store."""
    from cxrgen.runtime.store.upkeep import retire

    retire(folders)
    typer.echo("The next run will train them anew.")


def _as_table(items: Iterable["Item"]) -> str:
    rows = [("id", "state", "date (UTC)", "size", "made for")]
    for item in items:
        entry, date = item.entry, item.entry.date[:16].replace("T", " ")
        rows.append((entry.id, item.state, date, _size(item.size), entry.made_for))
    return "\n".join("{:<12}  {:<10}  {:<16}  {:>7}  {}".format(*row) for row in rows)


def _size(count: int) -> str:
    from tqdm import tqdm

    return str(tqdm.format_sizeof(count, "B"))
