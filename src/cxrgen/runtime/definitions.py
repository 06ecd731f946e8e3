"""A Python file as its top-level definitions: what each one does, and which names it uses.

The file is parsed and never run. What cannot change a result is left out: comments, docstrings,
layout, the annotations of functions, log calls and the wording of errors.
"""

import ast
import builtins
import hashlib
import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from platformdirs import user_cache_path

from cxrgen.runtime.digests import content_digest, digest

# The name under which a file has its statements that define nothing. They run at every import.
ON_IMPORT = ""
_LOGGERS = ("logger", "log", "logging", "warnings")
_LOG_CALLS = ("debug", "info", "warning", "warn", "error", "exception")
# These carry only a message. Another error may carry data, such as why a film is set aside.
_PLAIN_ERRORS = {"CxrgenError", *(name for name in dir(builtins) if name.endswith("Error"))}
_PARSER_DIGEST = content_digest(Path(__file__), Path(__file__).with_name("digests.py"))


class Definition(NamedTuple):
    digest: str
    uses: list[str]  # The dotted names in it that begin with one that its file defines or imports.
    attributes: list[str]


class SourceFile(NamedTuple):
    # A method of a `Model` is a definition of its own, called `Class.method`.
    definitions: dict[str, Definition]
    imports: dict[str, list[str]]  # What each imported name stands for, wherever it is imported.
    order: list[str]  # The name that each top-level statement defines.


@cache
def read_source(path: Path) -> SourceFile:
    """Parsing the package takes seconds at each start, so each result is cached by content."""
    source = path.read_bytes()
    key = hashlib.sha256(_PARSER_DIGEST.encode() + source).hexdigest()
    note = user_cache_path("cxrgen") / "code" / f"{key}.json"
    with suppress(OSError, ValueError, TypeError):  # The note is missing, or half written.
        stored, *others = json.loads(note.read_bytes())
        return SourceFile({name: Definition(*stored[name]) for name in stored}, *others)
    parsed = _parse(ast.parse(source, path))
    with suppress(OSError):
        note.parent.mkdir(parents=True, exist_ok=True)
        note.write_text(json.dumps(parsed), encoding="utf-8")
    return parsed


def _parse(tree: ast.Module) -> SourceFile:
    imports = defaultdict(list)
    for node in ast.walk(tree):
        for name, target in _imported(node):
            imports[name].append(target)
    statements, order = defaultdict(list), []
    for statement in _WithoutWords().visit(tree).body:
        for name, node in _defined(statement):
            statements[name].append(node)
            order.append(name)
    # Any name may come from `import *`, so all of that module counts.
    starred = ["*"] if "*" in imports else []
    statements.setdefault(ON_IMPORT, [])
    known = {*statements, *imports}
    definitions = {}
    for name, nodes in statements.items():
        inner = [child for node in nodes for child in ast.walk(node)]
        uses = {used for used in _dotted_names(inner) if used.partition(".")[0] in known}
        attributes = {node.attr for node in inner if isinstance(node, ast.Attribute)}
        definitions[name] = Definition(
            digest(_outline(nodes)), [*sorted(uses), *starred], sorted(attributes)
        )
    return SourceFile(definitions, dict(imports), order)


def _imported(node: ast.AST) -> Iterator[tuple[str, str]]:
    """Each name that a statement imports, with the dotted name that it stands for."""
    if isinstance(node, ast.Import):
        for alias in node.names:
            package = alias.name.partition(".")[0]
            yield (alias.asname, alias.name) if alias.asname else (package, package)
    elif isinstance(node, ast.ImportFrom):
        for alias in node.names:
            yield alias.asname or alias.name, f"{node.module}.{alias.name}".removesuffix(".*")


def _defined(statement: ast.stmt) -> Iterator[tuple[str, ast.AST]]:
    match statement:
        case ast.ClassDef(name, [ast.Name("Model")]):
            # Most of a model's methods only generate, so a key takes only those that it needs.
            methods = [node for node in statement.body if isinstance(node, ast.FunctionDef)]
            yield from ((f"{name}.{method.name}", method) for method in methods)
            statement.body = [node for node in statement.body if node not in methods]
            yield name, statement
        case (
            ast.ClassDef(name)
            | ast.FunctionDef(name)
            | ast.Assign([ast.Name(name)])
            | ast.AnnAssign(ast.Name(name))
        ):
            yield name, statement
        case ast.Assign([ast.Tuple(names)]) if all(isinstance(node, ast.Name) for node in names):
            yield from ((ast.unparse(node), statement) for node in names)
        case ast.If(ast.Name("TYPE_CHECKING"), [], []):
            pass
        case _:
            yield ON_IMPORT, statement


def _dotted_names(nodes: Sequence[ast.AST]) -> Iterator[str]:
    """Only the longest of each chain: `paths.COHORT`, and not `paths` too."""
    inside_a_chain = {node.value for node in nodes if isinstance(node, ast.Attribute)}
    for node in set(nodes) - inside_a_chain:
        attributes: list[str] = []
        while isinstance(node, ast.Attribute):
            attributes, node = [node.attr, *attributes], node.value
        if isinstance(node, ast.Name):
            yield ".".join([node.id, *attributes])


def _outline(node: object) -> object:
    """As `ast.dump`, but without the empty fields, which differ from one Python to the next."""
    if isinstance(node, list):
        return list(map(_outline, node))
    if not isinstance(node, ast.AST):
        return repr(node)
    fields = {name: _outline(value) for name, value in ast.iter_fields(node)}
    filled = {name: field for name, field in fields.items() if field not in ("None", [])}
    return [type(node).__name__, filled]


class _WithoutWords(ast.NodeTransformer):
    """Drops what is written for people, and the imports, which count where they are used."""

    def visit(self, node: ast.AST) -> Any:
        match node:
            case ast.Import() | ast.ImportFrom() | ast.Expr(ast.Constant()):
                return None
            case ast.Expr(ast.Call(ast.Attribute(ast.Name(owner), call))):
                if owner in _LOGGERS and call in _LOG_CALLS:
                    return None
            case ast.Raise(ast.Call(ast.Name(name)) as helper) if name.islower():
                helper.args = []
            case ast.Call(ast.Name(name)) if name in _PLAIN_ERRORS:
                node.args = []
            case ast.Call(ast.Name("tqdm")):
                node.keywords = [pair for pair in node.keywords if pair.arg == "iterable"]
            case ast.Assert():
                node.msg = None
            case ast.arg():
                node.annotation = None
        self.generic_visit(node)
        if isinstance(node, ast.FunctionDef):
            node.returns = None
            _blank_unread_text(node)
        return node


def _blank_unread_text(function: ast.FunctionDef) -> None:
    """A local text that nothing reads, once the messages are gone, was part of a message."""
    nodes = list(ast.walk(function))
    if any(isinstance(node, ast.ClassDef | ast.Global | ast.Nonlocal) for node in nodes):
        return  # Its assignments may be read elsewhere.
    read = {node.id for node in nodes if isinstance(node, ast.Name) and type(node.ctx) is ast.Load}
    for node in nodes:
        match node:
            case ast.Assign([ast.Name(name)], value) | ast.AugAssign(ast.Name(name), _, value):
                if name not in read and _is_text(value):
                    node.value = ast.Constant("")


def _is_text(node: ast.expr) -> bool:
    match node:
        case ast.IfExp(_, first, second) | ast.BinOp(first, _, second):
            return _is_text(first) and _is_text(second)
        case ast.JoinedStr() | ast.Constant(str()):
            return True
    return False
