import os
import stat

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cxrgen.artifacts.atomic import atomic_path, write_text
from cxrgen.artifacts.table_formats import write_table
from cxrgen.errors import CxrgenError


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


def test_file_appears_only_when_it_is_whole(tmp_path):
    final = tmp_path / "new" / "a.txt"
    with atomic_path(final) as draft:
        draft.write_text("whole")
        assert not final.exists()
    assert final.read_text() == "whole"
    assert list(final.parent.iterdir()) == [final]


@pytest.mark.parametrize("fault", [OSError, KeyboardInterrupt])
def test_failed_write_keeps_the_old_file_and_leaves_no_draft(tmp_path, fault):
    final = tmp_path / "a.txt"
    final.write_text("old")

    def write():
        with atomic_path(final) as draft:
            draft.write_text("half")
            raise fault

    with pytest.raises(fault):
        write()
    assert final.read_text() == "old"
    assert list(tmp_path.iterdir()) == [final]


def test_folder_is_replaced_and_not_merged(tmp_path):
    for name in ("old", "new"):
        with atomic_path(tmp_path / "model") as draft:
            draft.mkdir()
            (draft / name).touch()
    assert [path.name for path in (tmp_path / "model").iterdir()] == ["new"]


@given(st.integers(0, 0o777).map(lambda bits: bits | 0o400))
def test_rewritten_file_keeps_its_mode_and_not_its_date(tmp_path_factory, bits):
    (final := tmp_path_factory.mktemp("mode") / "a.txt").write_text("old")
    os.utime(final, (1, 1))
    final.chmod(bits)
    with atomic_path(final) as draft:
        draft.write_text("new")
        assert mode(draft.parent) & 0o077 == 0
    assert (final.read_text(), mode(final)) == ("new", bits)
    assert final.stat().st_mtime > 1


@pytest.mark.parametrize("suffix", ["csv", "csv.gz", "tsv", "xlsx", "parquet", "json", "jsonl"])
def test_private_table_stays_private(tmp_path, suffix):
    (final := tmp_path / f"a.{suffix}").touch(0o600)
    write_table(pd.DataFrame({"a": [1]}), final)
    assert mode(final) == 0o600


def test_new_file_has_the_usual_mode(tmp_path):
    write_text("new", tmp_path / "a")
    (tmp_path / "b").touch()
    assert mode(tmp_path / "a") == mode(tmp_path / "b")


def test_replaced_folder_and_its_files_keep_their_modes(tmp_path):
    (final := tmp_path / "model").mkdir(0o700)
    (final / "weights").touch(0o600)
    with atomic_path(final) as draft:
        draft.mkdir()
        (draft / "weights").write_text("new")
    assert (mode(final), mode(final / "weights")) == (0o700, 0o600)


@pytest.mark.skipif(os.geteuid() != 0, reason="Only root can give a file to any group")
@pytest.mark.parametrize("may_choose", [True, False])
def test_groups_rights_never_pass_to_another_group(tmp_path, monkeypatch, may_choose):
    def refuse(*_):
        raise PermissionError

    (final := tmp_path / "a").touch(0o640)
    os.chown(final, -1, 4321)
    if not may_choose:
        monkeypatch.setattr(os, "chown", refuse)
    write_text("new", final)
    assert (final.stat().st_gid, mode(final)) == ((4321, 0o640) if may_choose else (0, 0o600))


@pytest.mark.parametrize("exists", [True, False])
def test_file_is_written_through_a_link(tmp_path, exists):
    (link := tmp_path / "link").symlink_to("vault/kept")
    if exists:
        (tmp_path / "vault").mkdir()
        link.touch(0o600)
    write_text("new", link)
    assert (link.is_symlink(), (tmp_path / "vault/kept").read_text()) == (True, "new")
    assert not exists or mode(link) == 0o600


def test_folder_behind_a_link_is_not_deleted(tmp_path):
    write_text("mine", tmp_path / "elsewhere/notes")
    (tmp_path / "link").symlink_to("elsewhere")
    with atomic_path(tmp_path / "link") as draft:
        draft.mkdir()
    assert (tmp_path / "elsewhere/notes").read_text() == "mine"


def test_pipe_is_not_replaced(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    (tmp_path / "link").symlink_to("pipe")
    with pytest.raises(CxrgenError, match="link is not a regular file"):
        write_text("new", tmp_path / "link")
    assert (tmp_path / "pipe").is_fifo()
