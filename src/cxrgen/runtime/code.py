"""A digest of the code that a script runs, found without importing it.

Snakemake judges a script by its modification time and ignores what it imports. This digest
follows imports through the package, and ignores comments, docstrings and layout.
"""

import ast
import hashlib
import json
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

from platformdirs import user_cache_path

from cxrgen.runtime.digests import content_digest, digest

SOURCE_ROOT = Path(__file__).resolve().parents[2]
# A job names the lines of these tables that it uses, so a new line reruns nothing.
_TABLES = {"cxrgen/models/parts.py": "PARTS", "cxrgen/methods/table.py": "METHODS"}
_OWN_DIGEST = content_digest(Path(__file__), Path(__file__).with_name("digests.py"))


class _Scan(NamedTuple):
    digest: str
    imported: list[str]  # Every dotted name that might be a module.
    imported_at_top: list[str]


def code_digest(script: Path, parts: Iterable[str] = (), root: Path = SOURCE_ROOT) -> str:
    return digest(code_digests(script, parts, root))


def code_digests(
    script: Path, parts: Iterable[str] = (), root: Path = SOURCE_ROOT
) -> dict[str, str]:
    """Of `script`, of the `module:Class` that it loads by name, and of each module they import."""
    parts = sorted(set(parts))
    script_digest, imported, _ = _scan(script)
    digests = {"script": digest([script_digest, parts])}
    pending = {*imported, *(part.partition(":")[0] for part in parts)}
    while pending:
        module = pending.pop()
        if module not in digests and (path := _locate(module, root)):
            digests[module], imported, _ = _scan(path)
            pending.update(imported)
    return dict(sorted(digests.items()))


@cache
def _locate(module: str, root: Path) -> Path | None:
    path = root / f"{module.replace('.', '/')}.py"
    return path if module.startswith("cxrgen.") and path.is_file() else None


def imported_at_start(script: Path) -> set[str]:
    """The dotted names that `script` imports, through the package, before any function runs."""
    found, pending = set[str](), set(_scan(script).imported_at_top)
    while pending:
        found.add(name := pending.pop())
        if path := _locate(name, SOURCE_ROOT):
            pending |= set(_scan(path).imported_at_top) - found
    return found


@cache
def _scan(path: Path) -> _Scan:
    """Parsing the package takes a second at each start, so each result is kept by content."""
    source = path.read_bytes()
    tables = [table for file, table in _TABLES.items() if path.match(file)]
    key = hashlib.sha256(repr([_OWN_DIGEST, tables]).encode() + source).hexdigest()
    note = user_cache_path("cxrgen") / "code" / f"{key}.json"
    with suppress(OSError, ValueError, TypeError):  # It is missing, or half written.
        return _Scan(*json.loads(note.read_bytes()))
    tree = ast.parse(source, path)
    tree.body = [node for node in tree.body if not any(_assigns(node, own) for own in tables)]
    imported, at_top = set[str](), set[str]()
    _outline([node for node in tree.body if isinstance(node, ast.Import | ast.ImportFrom)], at_top)
    scan = _Scan(digest(_outline(tree, imported)), sorted(imported), sorted(at_top))
    with suppress(OSError):
        note.parent.mkdir(parents=True, exist_ok=True)
        note.write_text(json.dumps(scan), encoding="utf-8")
    return scan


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
