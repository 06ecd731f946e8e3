"""A class that is known by name, cxrgen's or a plug-in's. It is imported only when asked for."""

import ast
import sys
from dataclasses import dataclass, field
from pathlib import Path
from pkgutil import resolve_name
from types import ModuleType
from typing import Any, Literal

from cxrgen.runtime.code import home_of
from cxrgen.runtime.digests import content_digest

PartKind = Literal["encoder", "decoder", "reward", "method", "metric"]


@dataclass(frozen=True)
class Part:
    location: str  # module:Class
    needs: tuple[str, ...] = ()
    gives: tuple[str, ...] = ()  # An encoder's fields of the Encoding, beside `visual`.
    options: tuple[str, ...] = ()  # The settings of a system's entry that a reward reads.
    file: Path | None = None  # A plug-in's, which stands for the module.
    code: str = ""  # That file's digest. As a rule's parameter, it makes an edit retrain.
    # The settings that a plug-in's encoder, decoder or reward declares, with their values.
    settings: dict[str, Any] = field(default_factory=dict)

    def load(self) -> Any:
        module = _run_file(self.file) if self.file else ""
        return resolve_name(module + self.location)


def _run_file(file: Path) -> str:
    """Import a file under a name of its content, so that two versions of it can be loaded."""
    name = f"cxrgen_plugin_{content_digest(file)}"
    if name not in sys.modules:
        # Not by importlib, which would write bytecode into a model folder and then trust it.
        module = sys.modules[name] = ModuleType(name)
        module.__file__ = str(file)
        try:
            tree = ast.parse(file.read_bytes(), file)
            if file.with_name("model.json").is_file():
                tree = _MovedImports().visit(tree)
            exec(compile(tree, file, "exec"), vars(module))
        except BaseException:
            del sys.modules[name]
            raise
    return name


class _MovedImports(ast.NodeTransformer):
    """Migrates the plug-in in a model folder, which may import from an earlier release's paths."""

    def visit_ImportFrom(self, node: ast.ImportFrom) -> list[ast.ImportFrom]:
        module = node.module or ""
        if not module.startswith("cxrgen."):
            return [node]
        moved = (ast.ImportFrom(home_of(alias.name, module), [alias], 0) for alias in node.names)
        return [ast.copy_location(statement, node) for statement in moved]
