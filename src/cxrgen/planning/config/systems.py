"""Each system's method and settings in a cohort: its entry over the cohort's defaults."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from pydantic import BaseModel, TypeAdapter, ValidationError, create_model

from cxrgen.errors import CxrgenError
from cxrgen.methods.interface import Method, Needs
from cxrgen.methods.table import METHODS
from cxrgen.models.parts import PARTS
from cxrgen.planning.config.load import describe, inherit, invalid, validate
from cxrgen.planning.config.tree import Config, require_known
from cxrgen.plugins.part import Part, PartKind
from cxrgen.plugins.reader import read_plugins

Plugins = Mapping[tuple[PartKind, str], Part]
# An entry without `method` has that of the first of these keys that it holds, or is supervised.
_IMPLIED = {"floor": "floor", "keep": "masked", "base": "reinforced"}


@dataclass(frozen=True)
class ConfiguredSystem:
    """A method with its settings. Two systems that are equal are trained in the same way."""

    method_name: str
    line: Part  # The method's line in cxrgen's table, or in a plug-in's.
    settings: BaseModel
    base: "ConfiguredSystem | None"
    method: Method[Any] = field(compare=False)
    against: list[str] = field(compare=False)
    set_by_entry: frozenset[str] = field(compare=False)  # The settings that it does not inherit.

    @cached_property
    def needs(self) -> Needs:
        return self.method.needs(self.settings)

    @property
    def chain(self) -> list["ConfiguredSystem"]:
        """Itself, its base, that one's base, and so on."""
        return [self, *(self.base.chain if self.base else [])]

    @property
    def origin(self) -> "ConfiguredSystem":
        return self.chain[-1]

    @property
    def locations(self) -> list[str]:
        """The `module:Class` of all that fitting it or generating with it loads by name."""
        return [part.location for link in self.chain for part in (link.line, *link.needs.parts)]

    def setting(self, name: str) -> Any:
        """None if its method has no such setting."""
        return getattr(self.settings, name, None)

    def varied(self, **settings: object) -> "ConfiguredSystem":
        return replace(self, settings=self.settings.model_copy(update=settings), against=[])

    def as_parameter(self) -> dict[str, Any]:
        """What `methods.table.method_of` reads."""
        plugin = self.line.file and TypeAdapter(Part).dump_python(self.line, mode="json")
        settings = self.settings.model_dump(mode="json")
        return {"method": self.method_name, "plugin": plugin, "settings": settings}


def configure_systems(config: Config) -> dict[str, dict[str, ConfiguredSystem]]:
    """By cohort and name."""
    plugins = read_plugins(config.plugins, {**PARTS, "method": METHODS})
    return {name: _CohortSystems(config, name, plugins).systems for name in config.cohorts}


class _CohortSystems:
    def __init__(self, config: Config, name: str, plugins: Plugins) -> None:
        self._entries, self._name, self._plugins = config.systems, name, plugins
        self._cohort = config.cohorts[name].model_dump()
        self.systems: dict[str, ConfiguredSystem] = {}
        for system in config.systems:
            self._configure(system, ())

    def _configure(self, name: str, waiting: tuple[str, ...]) -> ConfiguredSystem:
        if name in self.systems:
            return self.systems[name]
        system, base = self._validate(name), None
        try:
            require_known(f"systems.{name}.against", system.against, list(self._entries))
            if (named := system.needs.base) is not None:
                require_known(f"systems.{name}.base", [named], list(self._entries))
                if named not in (name, *waiting):
                    base = self._configure(named, (name, *waiting))
                if not base or not system.method.accepts_base([link.needs for link in base.chain]):
                    raise ValueError(
                        f"systems.{name}.base: '{named}' cannot be the base of a "
                        f"{system.method_name} system"
                    )
        except ValueError as error:
            raise invalid([str(error)]) from error
        self.systems[name] = replace(system, base=base)
        return self.systems[name]

    def _validate(self, name: str) -> ConfiguredSystem:
        override = self._cohort["overrides"].get(name, {})
        entry = inherit(self._entries[name], override)

        def section(*keys: object) -> str:
            overridden = keys[0] in override if keys else override
            return f"cohorts.{self._name}.overrides.{name}" if overridden else f"systems.{name}"

        try:
            against = validate(_Header, entry).against
            implied = next((_IMPLIED[key] for key in _IMPLIED if key in entry), "supervised")
            method_name = entry.pop("method", implied)
            line, method = self._method(method_name)
            entry.pop("against", None)
            keys, entry = frozenset(entry), self._with_plugged(entry)
            # A plug-in's Settings may ignore a typo. Those that allow extra keys check them.
            unknown = [key for key in entry if key not in method.Settings.model_fields]
            if unknown and method.Settings.model_config.get("extra") != "allow":
                raise invalid(f"{section(key)}.{key}: there is no such setting" for key in unknown)
            filled = inherit(method.defaults(self._cohort, entry), entry)
            settings = validate(method.Settings, filled)
        except ValidationError as error:
            faults = (describe(fault, section(*fault["loc"])) for fault in error.errors())
            raise invalid(faults) from error
        except ValueError as error:
            raise invalid([f"{section()}: {error}"]) from error
        return ConfiguredSystem(method_name, line, settings, None, method, against, keys)

    def _method(self, name: str) -> tuple[Part, Method[Any]]:
        lines = METHODS | {
            title: part for (kind, title), part in self._plugins.items() if kind == "method"
        }
        require_known("method", [name], list(lines))
        try:
            method = lines[name].load()()
            if not isinstance(method, Method) or not issubclass(method.Settings, BaseModel):
                raise TypeError("it must be a Method whose Settings is a pydantic model")
        except Exception as error:
            if not lines[name].file:
                raise
            raise CxrgenError(
                f"plugins: {lines[name].file}: the method '{name}' cannot be loaded: {error!r}"
            ) from error
        return lines[name], method

    def _with_plugged(self, entry: dict[str, Any]) -> dict[str, Any]:
        """Add the parts that it names from `plugins`, each with the settings that it declares."""
        plugged, declared = {}, set()
        for (kind, name), part in self._plugins.items():
            if kind in PARTS and entry.get(kind) == name:
                fields: Any = {key: (type(value), value) for key, value in part.settings.items()}
                values = validate(create_model(name, **fields), entry).model_dump()
                plugged[kind] = replace(part, settings=values)
                declared |= set(values)
        others = {key: value for key, value in entry.items() if key not in declared}
        return others | ({"plugged": plugged} if plugged else {})


class _Header(BaseModel):
    """What any system's entry can hold beside its method's settings."""

    method: str = ""
    against: list[str] = []
