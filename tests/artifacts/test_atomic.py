import pytest

from cxrgen.artifacts.atomic import atomic_path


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
