"""Parts from a user's own files. A file's table is read without running it, so without torch."""

import ast
from collections.abc import Container, Iterable, Mapping
from pathlib import Path
from typing import Literal

from pydantic import Field, TypeAdapter, ValidationError

from cxrgen.errors import CxrgenError
from cxrgen.plugins.part import Part, PartKind
from cxrgen.runtime.code import code_digest
from cxrgen.settings_base import Settings

TABLE = "PARTS"
_EXAMPLE = f'{TABLE} = {{"decoder": {{"mine": {{"class": "MyDecoder"}}}}}}'

_EncodingField = Literal["observations", "mesh", "regions"]
_Need = Literal["mlc", "templates", "vocabulary", "discriminators", "labeler"]


class _Line(Settings):
    class_name: str = Field(alias="class")
    needs: tuple[_EncodingField | _Need, ...] = ()
    gives: tuple[_EncodingField, ...] = ()
    settings: dict[str, bool | int | float | str] = Field(default={})


def read_plugins(
    files: Iterable[Path], built_in: Mapping[PartKind, Container[str]]
) -> dict[tuple[PartKind, str], Part]:
    """By kind and name. `built_in` has the names that are taken."""
    found: dict[tuple[PartKind, str], Part] = {}
    for file in dict.fromkeys(files):
        for (kind, name), part in _read_plugin(file).items():
            if (kind, name) in found or name in built_in.get(kind, ()):
                owner = found[kind, name].file if (kind, name) in found else "cxrgen"
                raise CxrgenError(f"plugins: {file} and {owner} both have the {kind} '{name}'.")
            found[kind, name] = part
    return found


def _read_plugin(file: Path) -> dict[tuple[PartKind, str], Part]:
    try:
        statements = ast.parse(file.read_bytes(), file).body
    except (OSError, SyntaxError, ValueError) as error:
        raise CxrgenError(f"plugins: {file} cannot be read as Python: {error}") from error
    classes = {node.name for node in statements if isinstance(node, ast.ClassDef)}
    parts = {}
    for kind, lines in _read_table(file, statements).items():
        for name, line in lines.items():
            if line.class_name not in classes:
                raise CxrgenError(f"plugins: {file} defines no class '{line.class_name}'.")
            parts[kind, name] = Part(
                f":{line.class_name}",
                line.needs,
                line.gives,
                file=file,
                code=code_digest(file),
                settings=line.settings,
            )
    return parts


def _read_table(file: Path, statements: list[ast.stmt]) -> dict[PartKind, dict[str, _Line]]:
    for node in reversed(statements):
        match node:
            case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(
                ast.Name(name), _, ast.expr() as value
            ) if name == TABLE:
                break
    else:
        raise CxrgenError(f"plugins: {file} has no table of its parts, such as {_EXAMPLE}")
    try:
        adapter = TypeAdapter(dict[PartKind, dict[str, _Line]])
        return adapter.validate_python(ast.literal_eval(value))
    except ValidationError as error:
        fault = error.errors()[0]
        place = ".".join(map(str, [TABLE, *fault["loc"]]))
        raise CxrgenError(f"plugins: {file}: {place}: {fault['msg']}") from error
    except (ValueError, TypeError) as error:
        raise CxrgenError(
            f"plugins: {file}: {TABLE} is read without running the file, so it must hold plain "
            f"values, such as {_EXAMPLE}"
        ) from error
