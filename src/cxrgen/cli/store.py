"""`cxrgen store`: what it prints."""

from collections.abc import Iterable, Sequence

from tqdm import tqdm

from cxrgen.runtime.store.upkeep import Item, prunable, remove


def as_table(items: Iterable[Item]) -> str:
    rows = [("id", "state", "date (UTC)", "size", "made for")]
    for item in items:
        entry, date = item.entry, item.entry.date[:16].replace("T", " ")
        rows.append((entry.id, item.state, date, _size(item.size), entry.made_for))
    return "\n".join("{:<12}  {:<10}  {:<16}  {:>7}  {}".format(*row) for row in rows)


def prune_store(ids: Sequence[str], unfinished: bool, delete: bool) -> str:
    items = prunable(ids, unfinished)
    if not items:
        return "Nothing to prune."
    table, size = as_table(items), _size(sum(item.size for item in items))
    if not delete:
        return f"{table}\nNothing was deleted. --yes deletes these, and frees {size}."
    for item in items:
        remove(item)
    return f"{table}\nDeleted these, and freed {size}."


def _size(count: int) -> str:
    return str(tqdm.format_sizeof(count, "B"))
