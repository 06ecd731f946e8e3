"""Unpack tar and zip archives, all or nothing."""

import gzip
import lzma
import shutil
import tarfile
import zipfile
import zlib
from pathlib import Path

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
_ZIP_MAGIC = b"PK"
_COMPRESSION_MAGIC = (b"\x1f\x8b", b"BZh", b"\xfd7zXZ")
_CHUNK_BYTES = 1 << 20


def unpack(archive: Path, folder: Path) -> None:
    """Replace `folder` with the content of `archive`, whose kind is told by content, not name."""
    try:
        head = read_head(archive)
        if is_web_page(head):
            raise CxrgenError(
                f"{archive} is an HTML page, not an archive. The server probably sent an error or "
                "maintenance page. Download it again later."
            )
        with atomic_path(folder) as draft:
            draft.mkdir()
            if head.startswith(_ZIP_MAGIC):
                _unpack_zip(archive, draft)
            elif head.startswith(_COMPRESSION_MAGIC) or tarfile.is_tarfile(archive):
                _unpack_tar(archive, draft)
            else:
                raise CxrgenError(
                    f"{archive} is neither a tar nor a zip archive. Give one of those, or a folder."
                )
    except _DAMAGE as error:
        raise CxrgenError(
            f"{archive} is truncated or damaged ({str(error).splitlines()[0].rstrip(':')}). "
            "Download it again."
        ) from error
    # zipfile raises RuntimeError for passwords and for compression methods that it lacks.
    except (OSError, RuntimeError) as error:
        raise CxrgenError(
            f"{archive} cannot be unpacked into {folder}: {error}. Check the file and the free "
            "disk space, or unpack it yourself and give the folder."
        ) from error


def read_head(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(1024)


def is_web_page(head: bytes) -> bool:
    text = head.removeprefix(b"\xef\xbb\xbf").lstrip().lower()
    return text.startswith(b"<") and any(tag in text for tag in (b"html", b"<head", b"<body"))


def _unpack_tar(archive: Path, folder: Path) -> None:
    with tarfile.open(archive) as tar:
        for member in tar:
            if not member.isdir():
                _copy_member(archive, tar, member, folder)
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


def _copy_member(
    archive: Path, tar: tarfile.TarFile, member: tarfile.TarInfo, folder: Path
) -> None:
    """Write a plain file, for a link too. Debian 12's Python lacks tarfile's extraction filters."""
    name = Path(member.name)
    try:
        content = tar.extractfile(member)
    except KeyError:  # A link to something that is not in the archive.
        content = None
    if content is None or ".." in name.parts:
        raise _unsafe_member(archive, member.name)
    target = folder / name.relative_to(name.anchor)
    target.parent.mkdir(parents=True, exist_ok=True)
    with target.open("wb") as file:
        shutil.copyfileobj(content, file)


def _unpack_zip(archive: Path, folder: Path) -> None:
    with zipfile.ZipFile(archive) as zipped:
        # zipfile would quietly drop the "..", and could then overwrite another member.
        for name in zipped.namelist():
            if ".." in Path(name).parts:
                raise _unsafe_member(archive, name)
        zipped.extractall(folder)


def _unsafe_member(archive: Path, name: str) -> CxrgenError:
    return CxrgenError(
        f"{archive} has the member {name!r}, which is no plain file or leads outside the archive's "
        "folder. Nothing was unpacked. Get the archive again from its publisher."
    )
