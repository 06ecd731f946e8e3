"""Checks that the texts which were taken for the references are the references."""

from collections.abc import Sequence
from pathlib import Path

from cxrgen.errors import CxrgenError
from cxrgen.exports.columns import GENERATED, REFERENCE, are_copies
from cxrgen.exports.headings import Role, section_of, words_of
from cxrgen.exports.reader import Rows


def references_beside(rows: Rows, column: str | None) -> Rows:
    """Where a file holds both texts, at least one heading must say whose its text is."""
    columns, output, side = rows.text_columns, rows.text_column, REFERENCE.named(column)
    lacking = columns.not_found(side, "Give --references FILE, or name")
    if not column and not set(columns.having(Role.REFERENCE, Role.LABEL, Role.REPORT)) - {output}:
        raise lacking
    if (name := columns.reference(side, output, is_beside=True)) == output:
        raise lacking
    truth = rows.of(name, is_named=bool(column))
    is_output = rows.text_named or columns.roles[output] == Role.OUTPUT
    # `findings` is the twin of `generated_findings`, whereas `answer` may be cut from `response`.
    shorter, longer = sorted((set(words_of(name)), set(words_of(output))), key=len)
    is_copy = not shorter < longer and are_copies(rows.texts, truth.texts)
    if is_copy and not is_output:
        raise columns.not_found(GENERATED)
    if not column:
        is_prompt = len(truth.texts) > 1 and len(set(truth.texts)) == 1
        is_doubtful = columns.roles[name] == Role.REPORT and (is_copy or is_prompt or not is_output)
        if is_doubtful or len({section_of(name), section_of(output)} - {None}) > 1:
            raise lacking
    rows.check_is_output(truth.texts)
    return truth


def check_is_reference(truth: Rows, rows: Rows, references: Sequence[str | None]) -> None:
    """The references' file may be one of outputs, with its references under an unusual heading."""
    columns, name = truth.text_columns, truth.text_column
    is_sure = truth.text_named or truth.path == rows.path or columns.roles[name] == Role.REFERENCE
    if is_sure or not are_copies(rows.texts, references):
        return
    others = [n for n in columns.rivals(name, Role.UNKNOWN) if n not in truth.id_columns]
    if others := columns.could_be_references(others, name):
        raise columns.ambiguous(
            REFERENCE, [name, *others], f", as {name!r} repeats {rows.path.name}"
        )


def check_same_order(rows: Rows, references: Sequence[str | None], path: Path) -> None:
    """A file that was joined by order may hold the same references in other rows."""
    if rows.order and (held := _held_references(rows)) and not are_copies(held, references):
        known = {_letters(text) for text in references if text}
        if 2 * sum(_letters(text) in known for text in held) > len(held):
            raise CxrgenError(
                f"{rows.path} shares no ids with {path}, and its own references show that it is "
                "in another order. Score it without --references, or give it ids."
            )


def check_same_references(rows: Rows, references: Sequence[str | None], path: Path) -> None:
    for row, (held, reference) in enumerate(zip(_held_references(rows), references, strict=False)):
        if held and reference and _letters(held) != _letters(reference):
            raise CxrgenError(
                f"{rows.place(row)}: its reference is not the one in {path}. "
                "Put the files in one order or give them ids, or choose with --references."
            )


def _held_references(rows: Rows) -> list[str]:
    """Those that a file of reports holds itself, if their heading leaves no doubt."""
    columns = rows.text_columns
    names = [name for name in columns.having(Role.REFERENCE, Role.LABEL) if name in columns.prose]
    return columns.reports(names[0]) if len(names) == 1 and names != [rows.text_column] else []


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold())).encode("ascii", "ignore").decode()
