"""A digest of the code that a script runs, found without importing it.

Snakemake judges a script by its modification time and ignores what it imports. This digest
follows imports through the package, and ignores comments, docstrings and layout.
"""

import ast
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from cxrgen.provenance.digests import digest

SOURCE_ROOT = Path(__file__).resolve().parents[2]
# A job names the lines of these tables that it uses, so a new line reruns nothing.
_TABLES = {"cxrgen/models/parts.py": "PARTS", "cxrgen/methods/table.py": "METHODS"}


def code_digest(script: Path, parts: Iterable[str] = (), root: Path = SOURCE_ROOT) -> str:
    return digest(code_digests(script, parts, root))


def code_digests(
    script: Path, parts: Iterable[str] = (), root: Path = SOURCE_ROOT
) -> dict[str, str]:
    """Of `script`, of the `module:Class` that it loads by name, and of each module they import."""
    parts = sorted(set(parts))
    script_digest, imported = _scan(script)
    digests = {"script": digest([script_digest, parts])}
    pending = {*imported, *(part.partition(":")[0] for part in parts)}
    while pending:
        module = pending.pop()
        if module not in digests and (path := _locate(module, root)):
            digests[module], imported = _scan(path)
            pending |= imported
    return dict(sorted(digests.items()))


@cache
def _locate(module: str, root: Path) -> Path | None:
    path = root / f"{module.replace('.', '/')}.py"
    return path if module.startswith("cxrgen.") and path.is_file() else None


@cache
def _scan(path: Path) -> tuple[str, frozenset[str]]:
    """A file's digest, and every dotted name that might be a module which it imports."""
    tree = ast.parse(path.read_bytes(), path)
    for file, table in _TABLES.items():
        if path.match(file):
            tree.body = [node for node in tree.body if not _assigns(node, table)]
    imported: set[str] = set()
    return digest(_outline(tree, imported)), frozenset(imported)


def _assigns(node: ast.stmt, name: str) -> bool:
    return isinstance(node, ast.AnnAssign) and getattr(node.target, "id", None) == name


def _outline(node: object, imported: set[str]) -> object:
    """As `ast.dump`, but without the empty fields, which differ from one Python to the next."""
    if isinstance(node, list):
        return [_outline(child, imported) for child in node if not _is_prose(child)]
    if not isinstance(node, ast.AST):
        return repr(node)
    if isinstance(node, ast.Import):
        imported.update(alias.name for alias in node.names)
    elif isinstance(node, ast.ImportFrom) and node.module:
        imported.update([node.module, *(f"{node.module}.{name.name}" for name in node.names)])
    fields = ((name, _outline(value, imported)) for name, value in ast.iter_fields(node))
    return [type(node).__name__, {name: own for name, own in fields if own not in ("None", [])}]


def _is_prose(node: object) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
