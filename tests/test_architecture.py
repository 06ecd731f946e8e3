"""Who may import whom. Found by reading the source, so imports inside functions count too."""

import ast
import re
from functools import cache

import pytest
from workflows import cxrgen

from cxrgen import bundle
from cxrgen.methods.table import METHODS
from cxrgen.models.parts import PARTS
from cxrgen.runtime.code import key_code

SOURCE = bundle.ROOT / "src"
SCRIPTS = sorted((bundle.ROOT / "workflow/scripts").glob("*.py"))
MODULES = {
    ".".join(path.relative_to(SOURCE).with_suffix("").parts): path
    for path in SOURCE.glob("cxrgen/**/*.py")
}
# A package imports only from rows above its own. The first row is the single modules at the top.
ROWS = [
    {"__init__", "bundle", "errors", "settings_base"},
    {"artifacts"},
    {"runtime"},
    {"plugins"},
    {"text"},
    {"labels"},
    {"images"},
    {"sources"},
    {"exports"},
    {"cohorts"},
    {"metrics"},
    {"models"},
    {"training"},
    {"methods"},
    {"results"},
    {"planning"},
    {"api"},
    {"cli"},
]
TRAINING_SCRIPTS = ["train_mlc", "train_discriminators", "fit_model"]


@cache
def imports(path):
    names = set()
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            names |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{path}: code digests do not follow relative imports"
            names |= {node.module, *(f"{node.module}.{alias.name}" for alias in node.names)}
    return names


def reach(names):
    """These modules, and all that they import through the package."""
    found, pending = set(), set(names)
    while pending:
        found.add(name := pending.pop())
        pending |= imports(MODULES[name]) - found if name in MODULES else set()
    return found


def libraries(names):
    return {name.split(".")[0] for name in reach(names)}


def test_packages_import_only_from_their_own_row_and_those_above():
    row = {package: number for number, packages in enumerate(ROWS) for package in packages}
    assert {module.split(".")[1] for module in MODULES} == set(row)
    upward = [
        (module, name)
        for module, path in MODULES.items()
        for name in imports(path) & MODULES.keys()
        if row[name.split(".")[1]] > row[module.split(".")[1]]
    ]
    assert upward == []


def test_planning_every_system_imports_no_torch(tmp_path):
    result = cxrgen(tmp_path, "run", "--preset", "demo-full", "-n", PYTHONVERBOSE="1")
    imported = set(re.findall(r"^import '([\w.]+)'", result.stdout, re.MULTILINE))
    assert result.returncode == 0
    assert "cxrgen.methods.grounded.method" in imported
    assert "torch" not in imported


def test_no_settings_module_imports_torch():
    names = [name for name in MODULES if name.endswith(".settings")]
    assert "cxrgen.models.settings" in names
    assert "torch" not in libraries(names)


def test_scripts_never_import_planning():
    assert SCRIPTS
    importers = [
        script.name
        for script in SCRIPTS
        if any(name.startswith("cxrgen.planning") for name in reach(imports(script)))
    ]
    assert importers == []


def training_code(without=()):
    """The scripts' imports, and the methods that learn with the parts that they can load."""
    names = {name for name in MODULES if name.split(".")[1] in ("training", "models")}
    others = {"imported", "saved", "vlm", "served", *without}
    lines = [METHODS[name] for name in METHODS.keys() - others]
    names |= {line.location.partition(":")[0] for line in (*lines, *PARTS["reward"].values())}
    for script in TRAINING_SCRIPTS:
        names |= imports(bundle.ROOT / f"workflow/scripts/{script}.py") & MODULES.keys()
    return names


def test_training_needs_nothing_that_a_bare_gpu_node_lacks():
    assert "torch" in libraries(training_code())
    assert not libraries(training_code()) & {"snakemake", "gensim", "pycocoevalcap", "pydicom"}


def test_training_imports_no_metric_so_that_editing_one_retrains_nothing():
    """`reinforced-vlm` learns from a metric, and shares its file with `tuned-vlm`."""
    trained = reach(training_code(without=["tuned-vlm", "reinforced-vlm"]))
    trained |= key_code(None, [METHODS["tuned-vlm"].location]).modules.keys()
    assert "cxrgen.text.cider" in trained
    assert [name for name in trained if name.startswith("cxrgen.metrics")] == []


def test_one_module_alone_imports_snakemake():
    importers = [
        name
        for name, path in MODULES.items()
        if any(imported.startswith("snakemake") for imported in imports(path))
    ]
    assert importers == ["cxrgen.runtime.store.snakemake_internals"]


@pytest.mark.parametrize("layer", ["artifacts", "images", "sources", "cohorts", "metrics"])
def test_models_read_no_files_and_score_nothing(layer):
    models = [path for name, path in MODULES.items() if name.startswith("cxrgen.models.")]
    names = {name for path in models for name in imports(path)}
    assert not any(name.startswith(f"cxrgen.{layer}") for name in names)


def test_init_files_below_the_top_are_empty():
    assert [path for path in SOURCE.glob("cxrgen/*/**/__init__.py") if path.read_text()] == []
