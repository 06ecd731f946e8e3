"""Writes that either finish or leave nothing under the final name."""

import errno
import glob
import os
import shutil
import stat
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from cxrgen.errors import CxrgenError

_DRAFT_SUFFIX = ".partial"
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


@contextmanager
def atomic_path(final: Path) -> Iterator[Path]:
    """Yield a path to create, as a file or a folder, and rename it to `final` on success.

    The draft lies in a folder that only its owner can enter, and takes the permissions of what it
    replaces before it leaves that folder.
    """
    target = _behind_link(final)
    if target.exists() and not (target.is_file() or target.is_dir()):
        raise CxrgenError(f"{final} is not a regular file, and would be lost. Choose another name.")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(_DRAFT_SUFFIX, f".{target.name}.", target.parent) as stage:
            draft = Path(stage) / final.name
            yield draft
            for written in (*draft.rglob("*"), draft):
                copy_permissions(target / written.relative_to(draft), written)
            if draft.is_dir() and target.is_dir():
                target.rename(draft.with_name(f"{final.name}.old"))
            draft.replace(target)
    except OSError as error:
        if error.errno not in _NO_ROOM:
            raise
        raise unwritable(final, os.strerror(error.errno)) from error


def copy_permissions(old: Path, new: Path) -> None:
    """Give `new` the owner, group, mode and access list of `old`, if there is one of its kind."""
    if not old.exists():
        return
    before, written = old.stat(), new.lstat()
    if stat.S_IFMT(before.st_mode) != stat.S_IFMT(written.st_mode):
        return
    with suppress(OSError):  # A user may choose among their groups, and only root the owner.
        os.chown(new, -1, before.st_gid)
        os.chown(new, before.st_uid, -1)
    with suppress(PermissionError):  # Some file systems have one mode for all files.
        shutil.copystat(old, new)
        os.utime(new, ns=(written.st_atime_ns, written.st_mtime_ns))
        if new.stat().st_gid != before.st_gid:  # The group's rights were meant for other people.
            new.chmod(before.st_mode & ~stat.S_IRWXG)


def unwritable(path: Path, cause: object) -> CxrgenError:
    return CxrgenError(
        f"{path} could not be written: {cause}. Check the free disk space, and run again."
    )


def write_text(text: str, path: Path) -> None:
    with atomic_path(path) as draft:
        draft.write_text(text, encoding="utf-8")


def remove_drafts(final: Path) -> None:
    """Delete the drafts that killed writes left. No process may be writing `final` now."""
    target = _behind_link(final)
    for staging in target.parent.glob(f".{glob.escape(target.name)}.{'?' * 8}{_DRAFT_SUFFIX}"):
        shutil.rmtree(staging)


def _behind_link(path: Path) -> Path:
    """Follow a link to a file, but not to a folder, whose whole content would be replaced."""
    return Path(os.path.realpath(path)) if path.is_symlink() and not path.is_dir() else path
