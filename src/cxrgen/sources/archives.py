"""A collection's files, in a folder or in a tar or zip archive."""

import gzip
import lzma
import os
import re
import shutil
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import IO

from cxrgen.artifacts.atomic import atomic_path
from cxrgen.errors import CxrgenError

_DAMAGE = (
    tarfile.TarError,
    zipfile.BadZipFile,
    gzip.BadGzipFile,
    zlib.error,
    lzma.LZMAError,
    EOFError,
)
# zipfile raises RuntimeError for passwords and for compression methods that it lacks.
READ_ERRORS = (*_DAMAGE, OSError, RuntimeError)
_ZIP_MAGIC = b"PK"
_COMPRESSION_MAGIC = (b"\x1f\x8b", b"BZh", b"\xfd7zXZ")
_CHUNK_BYTES = 1 << 20
_HIDDEN = re.compile(r"\..*")

Opener = Callable[[], IO[bytes]]
Members = Iterator[tuple[str, Opener]]  # The name of each file, and a function that opens it.


def walk_files(
    folder: Path, suffixes: tuple[str, ...], skip: re.Pattern[str] = _HIDDEN
) -> Iterator[str]:
    """The paths at any depth, in no order. Folders whose name matches `skip` are not entered.

    Hidden files and folders are what macOS and notebooks leave behind, never data.
    """
    if not folder.is_dir():
        raise CxrgenError(f"{folder} is not a folder. Check the source's paths.")
    for parent, folders, names in os.walk(folder, followlinks=True):
        folders[:] = [name for name in folders if name[0] != "." and not skip.fullmatch(name)]
        for name in names:
            if name.lower().endswith(suffixes) and name[0] != ".":
                yield f"{parent}/{name}"  # A Path costs too much for a million of them.


def find_files(folder: Path, suffixes: tuple[str, ...]) -> list[Path]:
    return sorted(map(Path, walk_files(folder, suffixes)))


def unpack(archive: Path, folder: Path) -> None:
    """Replace `folder` with the content of `archive`, all or nothing."""
    with open_archive(archive) as members, atomic_path(folder) as draft:
        draft.mkdir()
        # Members are copied by hand, since Debian 12's Python lacks tarfile's extraction filters.
        for name, open_file in members:
            if ".." in Path(name).parts:
                raise _unsafe_member(archive, name)
            target = draft / name.lstrip("/")
            target.parent.mkdir(parents=True, exist_ok=True)
            with open_file() as content, target.open("wb") as file:
                shutil.copyfileobj(content, file)


def read_head(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(1024)


def is_web_page(head: bytes) -> bool:
    text = head.removeprefix(b"\xef\xbb\xbf").lstrip().lower()
    return text.startswith(b"<") and any(tag in text for tag in (b"html", b"<head", b"<body"))


@contextmanager
def open_archive(archive: Path) -> Iterator[Members]:
    """The files of an archive, whose kind is told by content. Read each before taking the next."""
    try:
        head = read_head(archive)
        if is_web_page(head):
            raise CxrgenError(
                f"{archive} is an HTML page, not an archive. The server probably sent an error or "
                "maintenance page. Download it again later."
            )
        if head.startswith(_ZIP_MAGIC):
            with zipfile.ZipFile(archive) as zipped:
                names = (name for name in zipped.namelist() if not name.endswith("/"))
                yield ((name, partial(zipped.open, name)) for name in names)
        elif head.startswith(_COMPRESSION_MAGIC) or tarfile.is_tarfile(archive):
            with tarfile.open(archive) as tar:
                yield _tar_members(archive, tar)
        else:
            raise CxrgenError(
                f"{archive} is neither a tar nor a zip archive. Give one of those, or a folder."
            )
    except _DAMAGE as error:
        raise CxrgenError(
            f"{archive} is truncated or damaged ({str(error).splitlines()[0].rstrip(':')}). "
            "Download it again."
        ) from error
    except READ_ERRORS as error:
        raise CxrgenError(
            f"{archive} cannot be unpacked: {error}. Check the file and the free disk space, or "
            "unpack it yourself and give the folder."
        ) from error


def _tar_members(archive: Path, tar: tarfile.TarFile) -> Members:
    def open_member(member: tarfile.TarInfo) -> IO[bytes]:
        """A link is read as the file that it leads to, so that no link is ever unpacked."""
        with suppress(KeyError):  # The link leads to something that is not in the archive.
            if content := tar.extractfile(member):
                return content
        raise _unsafe_member(archive, member.name)

    yield from ((member.name, partial(open_member, member)) for member in tar if not member.isdir())
    # tarfile takes a cut or damaged header for the end. A whole archive ends in zeros, and
    # reading them all also makes the decompressor verify its checksum.
    assert tar.fileobj is not None
    tar.fileobj.seek(tar.offset)
    padding = 0
    while chunk := tar.fileobj.read(_CHUNK_BYTES):
        if any(chunk):
            raise tarfile.ReadError("a member's header is invalid")
        padding += len(chunk)
    if padding < tarfile.BLOCKSIZE:
        raise tarfile.ReadError("the end marker is missing")


def _unsafe_member(archive: Path, name: str) -> CxrgenError:
    return CxrgenError(
        f"{archive} has the member {name!r}, which is no plain file or leads outside the archive's "
        "folder. Nothing was unpacked. Get the archive again from its publisher."
    )
