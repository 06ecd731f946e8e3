"""A digest of the files of rules and phrases that changes with what they say."""

from contextlib import suppress
from functools import cache
from pathlib import Path

import yaml

from cxrgen.artifacts.yaml_text import parse_yaml
from cxrgen.provenance.digests import content_digest, digest, files_in


def meaning_digest(*paths: Path) -> str:
    """As `content_digest`, but the comments and layout of a YAML file do not count."""
    return digest([_meaning(file) for path in paths for file in files_in(path)])


def _meaning(file: Path) -> str:
    if file.suffix in (".yaml", ".yml"):
        with suppress(yaml.YAMLError, ValueError):  # The job that reads it says what is wrong.
            return _parsed(file.read_bytes())
    return content_digest(file)


@cache
def _parsed(text: bytes) -> str:
    return repr(parse_yaml(text))
