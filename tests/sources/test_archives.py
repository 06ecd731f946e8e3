import io
import random
import tarfile
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cxrgen.errors import CxrgenError
from cxrgen.sources.archives import unpack

MEMBERS = {"inner/1.xml": b"<html/>", "film.png": random.Random(0).randbytes(3000)}
KINDS = ["", "gz", "bz2", "xz", "zip"]


def packed(kind, members=MEMBERS):
    buffer = io.BytesIO()
    if kind == "zip":
        with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as zipped:
            for name, content in members.items():
                zipped.writestr(name, content)
    else:
        with tarfile.open(fileobj=buffer, mode=f"w:{kind}") as tar:
            for name, content in members.items():
                member = tarfile.TarInfo(name)
                if isinstance(content, str):
                    member.type, member.linkname, content = tarfile.SYMTYPE, content, b""
                member.size = len(content)
                tar.addfile(member, io.BytesIO(content))
    return buffer.getvalue()


def unpacked(content, folder):
    (folder / "archive").write_bytes(content)
    unpack(folder / "archive", folder / "out")
    return files(folder / "out")


def files(folder):
    return {p.relative_to(folder).as_posix(): p.read_bytes() for p in folder.rglob("*.*")}


@pytest.mark.parametrize("kind", KINDS)
def test_archive_replaces_the_folder(tmp_path, kind):
    unpacked(packed(kind, {"old.txt": b"old"}), tmp_path)
    assert unpacked(packed(kind), tmp_path) == MEMBERS


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"\n<!DOCTYPE html><title>Back soon</title>", "is an HTML page"),
        (b"", "neither a tar nor a zip"),
        (b"uid,filename\n" * 100, "neither a tar nor a zip"),
        (packed("")[:1024], "truncated"),
        (packed("")[:1100], "truncated"),
        (packed("gz")[:-4], "truncated"),
        (packed("gz")[:-8] + bytes(8), "damaged"),
        *((packed(kind)[:2000], "truncated") for kind in KINDS),
        (packed("gz", {"a.txt": b"", "../../escaped.txt": b""}), "'../../escaped.txt'.*outside"),
        (packed("zip", {"a.txt": b"", "../../escaped.txt": b""}), "'../../escaped.txt'.*outside"),
        (packed("gz", {"link": "../..", "link/escaped.txt": b""}), "'link'.*outside"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_archive_is_named_and_changes_nothing(tmp_path, content, cause):
    unpacked(packed("gz"), tmp_path)
    with pytest.raises(CxrgenError, match=f"archive .*{cause}"):
        unpacked(content, tmp_path)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["archive", "out"]
    assert files(tmp_path / "out") == MEMBERS


@pytest.mark.parametrize("kind", ["gz", "zip"])
def test_absolute_member_lands_inside_the_folder(tmp_path, kind):
    outside = tmp_path / "outside.txt"
    assert list(unpacked(packed(kind, {str(outside): b"x"}), tmp_path).values()) == [b"x"]
    assert not outside.exists()


def test_link_within_the_archive_becomes_a_copy(tmp_path):
    content = packed("gz", {"link.txt": "film.txt", "film.txt": b"x"})
    assert unpacked(content, tmp_path) == {"link.txt": b"x", "film.txt": b"x"}
    assert not (tmp_path / "out/link.txt").is_symlink()


def test_missing_archive_is_named(tmp_path):
    with pytest.raises(CxrgenError, match=r"absent\.tgz.*No such file"):
        unpack(tmp_path / "absent.tgz", tmp_path / "out")


@given(st.sampled_from(KINDS), st.integers(0, 6000))
def test_cut_archive_never_passes_for_a_smaller_one(tmp_path_factory, kind, length):
    folder = tmp_path_factory.mktemp("cut")
    try:
        found = unpacked(packed(kind)[:length], folder)
    except CxrgenError:
        assert not (folder / "out").exists()
    else:
        assert found == MEMBERS
