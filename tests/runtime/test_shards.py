import multiprocessing
import resource
import shutil
import signal

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cxrgen.errors import CxrgenError
from cxrgen.runtime.shards import Shard, array_digest
from cxrgen.runtime.store.inputs import input_digest

WIDTH = 20


def key(number):
    return f"{number:016x}"


def add(cache, numbers):
    Shard(cache, "test").add({key(number): np.full(WIDTH, number, np.int32) for number in numbers})


def lacking(shard, numbers):
    """Those that it lacks, once the others are shown to be right."""
    rows = np.empty((len(numbers), WIDTH), np.int32)
    lost = [numbers[place] for place in shard.fill(list(map(key, numbers)), rows)]
    assert all((row == n).all() for n, row in zip(numbers, rows, strict=True) if n not in lost)
    return lost


def test_reader_finds_what_another_job_adds_later(tmp_path):
    shard = Shard(tmp_path, "test")
    assert lacking(shard, [1, 2]) == [1, 2]
    add(tmp_path, [2])
    assert lacking(shard, [1, 2]) == [1]
    add(tmp_path, [1])
    assert lacking(shard, [1, 2]) == []


def test_row_is_stored_once_under_any_number_of_keys(tmp_path):
    for keys in ([1, 2], [3]):
        Shard(tmp_path, "test").add({key(number): np.zeros(WIDTH, np.int32) for number in keys})
    assert Shard(tmp_path, "test").holds(map(key, [1, 2, 3]))
    assert next(tmp_path.rglob("*.rows")).stat().st_size == 4 * WIDTH


@given(st.sampled_from(["rows", "keys"]), st.sampled_from(["cut", "flip", "delete"]), st.data())
def test_any_damage_only_loses_rows_and_adding_them_mends_it(tmp_path_factory, kind, harm, data):
    cache, numbers = tmp_path_factory.mktemp("cache"), [1, 2, 3]
    add(cache, numbers)
    file = next(cache.rglob(f"*.{kind}"))
    content = bytearray(file.read_bytes())
    place = data.draw(st.integers(0, len(content) - 1))
    content[place] ^= 0xFF
    file.write_bytes(content[:place] if harm == "cut" else content)
    if harm == "delete":
        file.unlink()
    lost = lacking(Shard(cache, "test"), numbers)
    assert len(lost) == 1 if harm == "flip" else lost
    add(cache, lost)
    assert lacking(Shard(cache, "test"), numbers) == []


def test_reader_is_not_misled_by_a_cache_that_is_deleted_and_filled_in_another_order(tmp_path):
    add(tmp_path / "cache", [1, 2])
    shard = Shard(tmp_path / "cache", "test")
    assert lacking(shard, [1, 2]) == []
    shutil.rmtree(tmp_path / "cache")
    add(tmp_path / "cache", [3, 2, 1])
    assert lacking(shard, [1, 2]) == lacking(shard, [1, 2, 3]) == []


def add_one_by_one(cache, numbers):
    for number in numbers:
        add(cache, [number])


def test_parallel_jobs_and_a_killed_one_share_two_files(tmp_path):
    shares = [range(10**4, 10**9), range(60), range(30, 90), range(89, -1, -1)]
    start = multiprocessing.get_context("fork").Process
    endless, *jobs = (start(target=add_one_by_one, args=(tmp_path, share)) for share in shares)
    for job in (endless, *jobs):
        job.start()
    jobs[0].join()
    endless.kill()
    for job in (endless, *jobs):
        job.join()
    assert lacking(Shard(tmp_path, "test"), range(90)) == []
    assert sorted(file.name for file in tmp_path.glob("*/*")) == ["test.keys", "test.rows"]


def test_full_disk_is_named_and_loses_no_earlier_row(tmp_path):
    add(tmp_path, [1])
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    handler = signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (6 * WIDTH, limits[1]))
    try:
        with pytest.raises(CxrgenError, match=r"test\.rows could not be written"):
            add(tmp_path, [2])
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        signal.signal(signal.SIGXFSZ, handler)
    assert lacking(Shard(tmp_path, "test"), [1, 2]) == [2]
    add(tmp_path, [2])
    assert lacking(Shard(tmp_path, "test"), [1, 2]) == []


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("dtype", ["uint8", "float32"])
def test_blocks_have_the_digest_of_the_array_that_numpy_writes(tmp_path, monkeypatch, dtype, order):
    monkeypatch.chdir(tmp_path)
    whole = np.arange(60).reshape(10, 2, 3).astype(dtype)
    np.save("whole.npy", whole)
    blocks = (block.copy(order) for block in np.split(whole, [1, 7]))
    assert array_digest(blocks, whole.shape, dtype) == input_digest(tmp_path / "whole.npy")
