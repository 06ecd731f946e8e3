"""A digest of the code that a script runs, found without importing it.

Snakemake judges a script by its modification time and ignores what it imports. This digest follows
names from one top-level definition to the next. So an edit counts only for the jobs that use the
edited function, class or constant, and moving one to another file counts for none.

A statement that runs at import counts for all who use its file. The arguments of a log call or of
a `raise` do not count, and must do no work that matters. Nor does code that is reached only by a
computed name, so a method lists such classes in `Needs.parts`.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from cxrgen.runtime.definitions import ON_IMPORT, read_source
from cxrgen.runtime.digests import digest

SOURCE_ROOT = Path(__file__).resolve().parents[2]
# A job names the lines of the two tables that it uses, so a new line reruns nothing.
_OUTSIDE_EVERY_DIGEST = (
    "cxrgen.runtime",
    "cxrgen.methods.table.METHODS",
    "cxrgen.models.parts.PARTS",
)
# Training runs these too, but they only carry, store or describe what is learnt.
_OUTSIDE_KEYS = (
    *_OUTSIDE_EVERY_DIGEST,
    "cxrgen.artifacts",
    "cxrgen.cohorts.schemas",
    "cxrgen.errors",
    "cxrgen.methods.folder",
    "cxrgen.methods.grounded.validation._card",
    "cxrgen.methods.interface",
    "cxrgen.methods.side_files",
    "cxrgen.methods.table",
    "cxrgen.methods.tuned.card",
    "cxrgen.plugins",
    "cxrgen.training.checkpoints",
    "cxrgen.training.reward_correlation.reward_correlation",
    "cxrgen.training.stored",
    # A key names the kinds of backbone that it uses, and holds its line of this table as a setting.
    "cxrgen.models.backbones.SmallNetwork",
    "cxrgen.models.hub_network.HubNetwork",
    "cxrgen.models.backbone_names.REPACKAGED",
)
_SCRIPT = "script"


class _Place(NamedTuple):
    module: str
    file: Path
    name: str


class KeyCode(NamedTuple):
    digest: str
    modules: dict[str, str]  # A digest of what is used of each, for a person to compare.


def code_digest(script: Path, parts: Iterable[str] = (), root: Path = SOURCE_ROOT) -> str:
    """Of all of `script`, of each `module:Name` that it loads by name, and of what they use."""
    return _follow(script, frozenset(parts), root, for_key=False).digest


def definition_digest(*locations: str) -> str:
    """Of each `module:Name`, and of what it uses."""
    return _follow(None, frozenset(locations), SOURCE_ROOT, for_key=False).digest


def key_code(script: Path | None, parts: Iterable[str] = (), root: Path = SOURCE_ROOT) -> KeyCode:
    """As `code_digest`, but only of the code that can decide a stage's weights."""
    return _follow(script, frozenset(parts), root, for_key=True)


def home_of(name: str, module: str) -> str:
    """`module` if it still has `name`, and otherwise the one module that defines it now."""
    dotted = f"{module}.{name}"
    if _find(dotted, SOURCE_ROOT) not in ([], [dotted]):
        return module
    files = (SOURCE_ROOT / "cxrgen").glob("[!_]*/**/*.py")
    homes = [file for file in files if name in read_source(file).definitions]
    if len(homes) != 1:
        return module
    return ".".join(homes[0].relative_to(SOURCE_ROOT).with_suffix("").parts)


@cache
def _follow(script: Path | None, parts: frozenset[str], root: Path, for_key: bool) -> KeyCode:
    named = {part.replace(":", ".") for part in parts}
    unless_named = _OUTSIDE_KEYS if for_key else _OUTSIDE_EVERY_DIGEST
    outside = tuple(name for name in unless_named if name not in named)
    pending = {found for name in named for found in _find(name, root)}
    if script:
        pending |= {_Place(_SCRIPT, script, name) for name in read_source(script).definitions}
    reached: dict[_Place, str] = {}
    # The store calls `save` and `load`. Any other method waits until its name is used.
    called, waiting = {"save", "load"}, set[_Place]()
    while pending:
        place = pending.pop()
        if isinstance(place, _Place) and place not in reached and not _is_in(place, outside):
            reached[place], used = _link(place, root, outside)
            definitions = read_source(place.file).definitions
            called.update(definitions[place.name].attributes)
            members = (name for name in definitions if name.startswith(f"{place.name}."))
            waiting.update(place._replace(name=name) for name in members)
            pending |= {*used, place._replace(name=ON_IMPORT)}
        if not pending:
            due = {method for method in waiting if not for_key or _is_called(method, called)}
            pending, waiting = set(due), waiting - due
    by_module = defaultdict(set)
    for place, linked in reached.items():
        by_module[place.module].add(linked)
    names = sorted(part.rpartition(":")[2] for part in parts)
    names += read_source(script).order if script else []
    modules = {module: digest(sorted(by_module[module])) for module in sorted(by_module)}
    return KeyCode(digest([names, sorted(set(reached.values()))]), modules)


@cache
def _link(place: _Place, root: Path, outside: tuple[str, ...]) -> tuple[str, set[_Place]]:
    """A digest of a definition and of what its names stand for, and the definitions among those."""
    definition = read_source(place.file).definitions[place.name]
    meanings, used = set(), set()
    for name in definition.uses:
        for found in _look_up(place.module, place.file, name, root):
            if isinstance(found, str):
                meanings.add((name, found))
            elif not _is_in(found, outside):
                meanings.add((name, read_source(found.file).definitions[found.name].digest))
                used.add(found)
    return digest([place.name, definition.digest, sorted(meanings)]), used


def _look_up(module: str, file: Path, dotted: str, root: Path) -> Iterator[_Place | str]:
    """What a name in a file stands for: definitions in the package, or a library's dotted name."""
    name, dot, attributes = dotted.partition(".")
    source = read_source(file)
    if name in source.definitions:
        yield _Place(module, file, name)
    for target in source.imports.get(name, ()):
        yield from _find(target + dot + attributes, root)


@cache
def _find(dotted: str, root: Path) -> list[_Place | str]:
    module, file, rest = _split(dotted, root)
    if not file:
        return [dotted]
    if not rest:
        return [_Place(module, file, name) for name in read_source(file).definitions]
    return list(_look_up(module, file, rest, root))


def _split(dotted: str, root: Path) -> tuple[str, Path | None, str]:
    """The package's module that a dotted name begins with, its file, and the rest of the name."""
    words = dotted.split(".")
    for end in range(2, len(words) + 1) if words[0] == "cxrgen" else ():
        if (file := root.joinpath(*words[:end]).with_suffix(".py")).is_file():
            return ".".join(words[:end]), file, ".".join(words[end:])
    return "", None, dotted


def _is_in(place: _Place, names: tuple[str, ...]) -> bool:
    return f"{place.module}.{place.name}.".startswith(tuple(f"{name}." for name in names))


def _is_called(method: _Place, called: set[str]) -> bool:
    name = method.name.partition(".")[2]
    return name in called or name.startswith("__")
