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


def code_digest(script: Path, modules: Iterable[str] = (), root: Path = SOURCE_ROOT) -> str:
    """Of `script`, of `modules` that it loads by name, and of the cxrgen modules they import."""
    script_digest, imported = _scan(script)
    digests = {"script": script_digest}
    pending = {*imported, *modules}
    while pending:
        module = pending.pop()
        path = root / f"{module.replace('.', '/')}.py"
        if module.startswith("cxrgen.") and module not in digests and path.is_file():
            digests[module], imported = _scan(path)
            pending |= imported
    return digest(digests)


@cache
def _scan(path: Path) -> tuple[str, frozenset[str]]:
    """A file's digest, and every dotted name that might be a module which it imports."""
    tree = ast.parse(path.read_bytes())
    imported: set[str] = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            imported.update(alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module:
            imported.update([node.module, *(f"{node.module}.{name.name}" for name in node.names)])
        elif isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef):
            node.body = node.body if ast.get_docstring(node) is None else node.body[1:]
    return digest(ast.dump(tree)), frozenset(imported)
