import os
import shutil

import pytest

from cxrgen.runtime.digests import (
    SMALL_FILE_BYTES,
    content_digest,
    digest,
    file_state,
    listing_digest,
)


@pytest.fixture
def file(tmp_path):
    path = tmp_path / "folder" / "inner" / "a.yaml"
    path.parent.mkdir(parents=True)
    path.write_text("one")
    return path


@pytest.mark.parametrize(("size", "same"), [(3, True), (SMALL_FILE_BYTES, False)])
def test_state_of_a_file_follows_an_earlier_time_only_if_it_is_large(file, size, same):
    def state(letter, time):
        file.write_text(letter * size)
        os.utime(file, (time, time))
        return file_state(file)

    assert state("a", 2000.25) == state("a", 2000) != state("b", 1000)
    assert (state("a", 2000) == state("a", 1000)) == same


def test_digest_ignores_the_order_of_keys_but_not_of_lists():
    assert digest({"a": 1, "b": [1, 2]}) == digest({"b": [1, 2], "a": 1})
    assert digest({"a": 1, "b": [1, 2]}) != digest({"a": 1, "b": [2, 1]})


def test_content_digest_sees_an_edit_but_not_a_move_or_a_touch(file, tmp_path):
    before = content_digest(tmp_path / "folder")
    os.utime(file, (1, 1))
    assert content_digest(shutil.copytree(tmp_path / "folder", tmp_path / "moved")) == before
    file.write_text("two")
    assert content_digest(tmp_path / "folder") != before


@pytest.mark.parametrize(
    "change",
    [
        lambda file: os.utime(file, (1, 1)),
        lambda file: file.rename(file.with_name("b.yaml")),
        lambda file: file.unlink(),
    ],
    ids=["touched", "renamed", "removed"],
)
def test_listing_digest_sees_a_change_deep_in_a_folder(file, tmp_path, change):
    before = listing_digest(tmp_path)
    assert listing_digest(tmp_path) == before
    change(file)
    assert listing_digest(tmp_path) != before
