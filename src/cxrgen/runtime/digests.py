"""Short digests of settings and files. As rule parameters, they make Snakemake see a change."""

import hashlib
import json
from contextlib import suppress
from functools import cache
from pathlib import Path

import yaml

from cxrgen.artifacts.yaml_text import parse_yaml

SMALL_FILE_BYTES = 1_000_000  # Up to which Snakemake, too, compares contents.


def digest(value: object) -> str:
    """Of anything that JSON can hold."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]


def content_digest(*paths: Path) -> str:
    """Of small files, or of all files in folders. Where they lie does not matter."""
    return digest(
        [hashlib.sha256(file.read_bytes()).hexdigest() for path in paths for file in files_in(path)]
    )


def listing_digest(folder: Path) -> str:
    """Of the names, sizes and times in a folder too large to read on every run."""
    listing = ((str(file.relative_to(folder)), file.stat()) for file in files_in(folder))
    return digest([(name, status.st_size, status.st_mtime_ns) for name, status in listing])


def file_state(file: Path) -> str:
    """A small file's content, or a large one's size and time, in the seconds that copies keep."""
    status = file.stat()
    if status.st_size < SMALL_FILE_BYTES:
        return content_digest(file)
    return digest([status.st_size, int(status.st_mtime)])


def files_in(path: Path) -> list[Path]:
    return sorted(file for file in path.rglob("*") if file.is_file()) if path.is_dir() else [path]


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
