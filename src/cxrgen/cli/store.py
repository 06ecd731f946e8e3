"""`cxrgen store`. Each command imports what it needs only when it runs."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from cxrgen.runtime.store.upkeep import Item

store_app = typer.Typer(no_args_is_help=True, help="The trained models that this folder keeps.")


@store_app.command("list")
def list_store() -> None:
    """List every finished or unfinished training."""
    from cxrgen.runtime.store.upkeep import items

    typer.echo(_as_table(items()))


@store_app.command()
def prune(
    ids: Annotated[
        list[str] | None, typer.Argument(metavar="[ID ...]", help="Without any: the unused.")
    ] = None,
    unfinished: Annotated[
        bool, typer.Option("--unfinished", help="The checkpoints of stopped jobs too.")
    ] = False,
    yes: Annotated[bool, typer.Option("--yes", help="Delete them, not just list them.")] = False,
) -> None:
    """Free the space of models that the results no longer use."""
    from cxrgen.runtime.store.upkeep import prunable, remove

    items = prunable(ids or [], unfinished)
    if not items:
        typer.echo("Nothing to prune.")
        return
    typer.echo(_as_table(items))
    size = _size(sum(item.size for item in items))
    if not yes:
        typer.echo(f"Nothing was deleted. --yes deletes these, and frees {size}.")
        return
    for item in items:
        remove(item)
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
