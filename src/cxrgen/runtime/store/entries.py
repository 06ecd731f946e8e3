"""The store: a folder for each finished training, whose `provenance.json` says how it was made."""

import hashlib
import json
import os
import shutil
import uuid
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, BinaryIO, Self

from filelock import FileLock

from cxrgen.artifacts.atomic import atomic_path, remove_drafts
from cxrgen.artifacts.versioned import read_json, write_json
from cxrgen.errors import CxrgenError
from cxrgen.runtime.digests import digest
from cxrgen.runtime.store.migrations import entry_from_1

# Jobs and commands run in the working folder.
STORE = Path("results") / "store"
BACKBONES = STORE.with_name("backbones")
# A frozen backbone's weights, in a model's folder. All such files of one network are hard links.
BACKBONE_FILE = "backbone-{}.safetensors"
# In a safetensors header. The format checks only lengths, so a cut and padded copy would load.
CHECKSUM_KEY = "cxrgen.crc32"
PROVENANCE_FILE = "provenance.json"
FORMAT_VERSION = 3
DECODING_FILE = "decoding.json"
CARD_FILE = "README.md"
# These lie in a published folder, but are no part of what is stored. Earlier releases stored some.
SIDE_FILES = (DECODING_FILE, "film_summary.parquet", "cohort.json", "seen.parquet")
# Set by `cxrgen run --keep-models`.
KEEP_VARIABLE = "CXRGEN_KEEP_MODELS"


@dataclass
class Entry:
    """None stands for what is not known, of a result that was made before there was a store."""

    stage: str  # The rule.
    made_for: str  # The folder that it was first published as.
    seed: int
    settings: dict[str, Any] | None
    inputs: dict[str, str] | None  # A digest of each one's content.
    code: dict[str, Any] | None  # What trained it, even if it is later kept for other code.
    versions: dict[str, str] | None
    keys: list[str]  # The jobs that it answers.
    retired: bool = False
    id: str = field(default_factory=lambda: uuid.uuid4().hex[:12])
    date: str = field(default_factory=lambda: datetime.now(UTC).isoformat())
    files: dict[str, str] = field(default_factory=dict)  # A checksum of each.
    found_for: dict[str, str] = field(default_factory=dict)  # When each folder last took it back.
    written_as: int = FORMAT_VERSION  # The format that it was first written in.
    computed_with: dict[str, str] | None = None  # The device and the precision.

    @property
    def folder(self) -> Path:
        return STORE / self.id

    @property
    def stored_files(self) -> dict[str, str]:
        """`files`, without the side files that an earlier release listed there."""
        return {name: checksum for name, checksum in self.files.items() if name not in SIDE_FILES}

    @classmethod
    def read(cls, folder: Path) -> Self:
        path = folder / PROVENANCE_FILE
        with read_json(path, FORMAT_VERSION, "Delete its folder.") as (version, fields):
            fields.setdefault("written_as", version)
            return cls(**(entry_from_1(fields) if version == 1 else fields))

    def write(self, folder: Path) -> None:
        write_json(asdict(self), FORMAT_VERSION, folder / PROVENANCE_FILE)

    def seal(self, draft: Path) -> None:
        """Make the files in `draft` last through a power cut, and record them."""
        self.date, self.files = datetime.now(UTC).isoformat(), _checksums(draft)
        self.write(draft)
        self._share_backbones(draft)
        for path in draft.iterdir():
            with path.open("rb") as file:
                os.fsync(file.fileno())

    def is_whole_in(self, folder: Path) -> bool:
        return self.stored_files.items() <= _checksums(folder).items()

    def publish_again(self, folder: Path) -> None:
        """Note it too, so that `prune` knows what the folder held if a rerun deletes it."""
        self.found_for[str(folder)] = datetime.now(UTC).isoformat()
        self.write(self.folder)
        self.publish(folder)

    def publish(self, folder: Path) -> None:
        """By copy, so that an edit spares the kept model. Only frozen backbones are linked."""
        if not self.is_whole_in(self.folder):
            self._share_backbones(self.folder)  # A damaged one may have been fetched again.
        if _checksums(self.folder) != self.stored_files:
            raise CxrgenError(
                f"{self.folder} has been changed or damaged since it was trained. Restore it, or "
                f"run `cxrgen store prune {self.id} --yes` to have it trained again. If only "
                "a frozen backbone's file is damaged, run with `--forcerun fetch_backbone`."
            )
        remove_drafts(folder)
        with atomic_path(folder) as draft:
            copy_files(self.folder, draft, [*self.stored_files, PROVENANCE_FILE])

    def _share_backbones(self, folder: Path) -> None:
        """Make each frozen backbone a read-only link to a whole file with the same weights."""
        for file in filter(is_backbone, (folder / name for name in self.files)):
            link = file.with_name(f".{uuid.uuid4().hex}")
            for twin in [*STORE.glob(f"*/{file.name}"), *BACKBONES.glob("*.safetensors")]:
                with suppress(OSError, ValueError):  # It is damaged, gone, or cannot be linked.
                    if weights_digest(twin) == self.files[file.name]:
                        os.link(twin, link)
                        with suppress(OSError):  # The first release's files were private.
                            shutil.copymode(file, link)
                        link.replace(file)
                        break
            link.unlink(missing_ok=True)
            with suppress(OSError):  # Only its owner can.
                file.chmod(file.stat().st_mode & ~0o222)


def finished_entries() -> list[Entry]:
    """The oldest first."""
    folders = (path.parent for path in STORE.glob(f"{'[0-9a-f]' * 12}/{PROVENANCE_FILE}"))
    return sorted(map(Entry.read, folders), key=lambda entry: entry.date)


def published_id(folder: Path) -> str | None:
    return Entry.read(folder).id if (folder / PROVENANCE_FILE).is_file() else None


def unfinished_folder(key: str) -> Path:
    return STORE / "unfinished" / key


def training_lock(key: str) -> FileLock:
    """The system releases it when its holder is killed."""
    return FileLock(STORE / "locks" / key)


def copy_files(source: Path, target: Path, names: Iterable[str] | None = None) -> None:
    """Copy the named files, or else all that are visible, into a new folder."""
    target.mkdir()
    for name in [path.name for path in visible_files(source)] if names is None else names:
        with suppress(OSError):  # A file system without hard links gets a copy.
            if is_backbone(source / name):
                os.link(source / name, target / name)
                continue
        shutil.copyfile(source / name, target / name)


def is_backbone(file: Path) -> bool:
    return file.match(BACKBONE_FILE.format("[0-9a-f]" * 16))


def weights_digest(path: Path) -> str:
    """Of a .safetensors file, whose header lists its metadata in any order."""
    with path.open("rb") as file:
        return digest([_header(file), hashlib.file_digest(file, "sha256").hexdigest()])


def stated_checksum(path: Path) -> str | None:
    """The checksum of its tensors that `save_weights` put in a file's header."""
    with suppress(ValueError, KeyError, TypeError), path.open("rb") as file:
        return str(_header(file)["__metadata__"][CHECKSUM_KEY])
    return None


def _header(file: BinaryIO) -> Any:
    length = int.from_bytes(file.read(8), "little")
    return json.loads(file.read(min(length, os.fstat(file.fileno()).st_size)))


def visible_files(folder: Path) -> Iterator[Path]:
    """Snakemake keeps a hidden file in each folder that is an output."""
    return (path for path in sorted(folder.iterdir()) if not path.name.startswith("."))


def _checksums(folder: Path) -> dict[str, str]:
    checksums = {}
    for path in visible_files(folder):
        if is_backbone(path):  # Its bytes depend on which twin it is linked to.
            with suppress(ValueError):  # A damaged header counts as a missing file.
                checksums[path.name] = weights_digest(path)
        elif path.name not in (PROVENANCE_FILE, *SIDE_FILES) and path.is_file():
            with path.open("rb") as file:
                checksums[path.name] = hashlib.file_digest(file, "sha256").hexdigest()
    return checksums
