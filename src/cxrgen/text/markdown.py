"""Rows as a Markdown table, for result tables, model cards and the manual."""

from collections.abc import Sequence


def markdown_table(headings: Sequence[str], rows: Sequence[Sequence[object]]) -> str:
    """The caller escapes any cell that holds a user's text."""
    lines = [headings, ["---"] * len(headings), *rows]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)
