"""Settings and rule files in YAML, read as they were typed.

YAML 1.1 reads 010 as 8, 48:00:00 as 172800, 1.10 as 1.1 and `no` as false, before it is known
whether a setting wants a number or a name. Such values stay text here, and validation converts
those that should be numbers or truth values. Keys are always text.
"""

import re
from collections.abc import Sequence
from typing import Any

import yaml

# These sections go to another program, with no validation that could convert their text.
_PASSED_ON = {"request", "processor"}
_TAG = "tag:yaml.org,2002:"
_INTEGER = re.compile(r"0|-?[1-9][0-9]*")
_SCIENTIFIC = re.compile(r"-?[0-9]\.[0-9]+e[-+][0-9]+")
_DECIMAL = re.compile(r"[-+]?((0|[1-9][0-9]*)(\.[0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]+)?")


def parse_yaml(text: bytes | str, section: Sequence[str] = ()) -> Any:
    """`section` holds the keys that the text stands under. A fault raises a `yaml.YAMLError`."""
    root = yaml.compose(text, yaml.CSafeLoader)
    if root is None:
        return None
    _retag(root, tuple(section), set())
    return yaml.constructor.SafeConstructor().construct_document(root)


def dump_yaml(settings: Any) -> str:
    """Text is quoted, so that `parse_yaml` and Snakemake both read back what was written."""
    return yaml.dump(settings, Dumper=_Dumper, sort_keys=False)


class _Dumper(yaml.SafeDumper):
    def represent_str(self, data: str) -> yaml.ScalarNode:
        return self.represent_scalar(f"{_TAG}str", data, style='"')


_Dumper.add_representer(str, _Dumper.represent_str)


def _retag(node: yaml.Node, section: tuple[str, ...], visited: set[yaml.Node]) -> None:
    if node in visited:  # An alias leads to its anchor's node again.
        return
    visited.add(node)
    if isinstance(node, yaml.MappingNode):
        lines: dict[str, int] = {}
        for key, value in node.value:
            name, line = str(key.value), key.start_mark.line + 1
            if isinstance(key, yaml.ScalarNode) and key.tag != f"{_TAG}merge":
                if name in lines:
                    raise yaml.YAMLError(
                        f"'{'.'.join([*section, name])}' is given twice, on line {lines[name]} "
                        f"and on line {line}. Put both under one key, or delete one."
                    )
                lines[name], key.tag = line, f"{_TAG}str"
            _retag(value, (*section, name), visited)
    elif isinstance(node, yaml.SequenceNode):
        for item in node.value:
            _retag(item, section, visited)
    elif isinstance(node, yaml.ScalarNode) and not node.style and not _is_tagged(node):
        node.tag = _TAG + _kind(node, is_passed_on=not _PASSED_ON.isdisjoint(section))


def _is_tagged(node: yaml.ScalarNode) -> bool:
    """Whether a tag such as !!str has overruled what YAML would have taken it for."""
    implied = yaml.resolver.Resolver().resolve(yaml.ScalarNode, node.value, (True, False))  # type: ignore[no-untyped-call]
    return bool(node.tag != implied)


def _kind(node: yaml.ScalarNode, is_passed_on: bool) -> str:
    text, kind = node.value, node.tag.removeprefix(_TAG)
    if kind == "null" or (kind == "bool" and (is_passed_on or text.lower() in ("true", "false"))):
        return str(kind)
    if _INTEGER.fullmatch(text):
        return "int"
    if _DECIMAL.fullmatch(text) and (
        is_passed_on or str(float(text)) == text or _SCIENTIFIC.fullmatch(text)
    ):
        return "float"
    return "str"
