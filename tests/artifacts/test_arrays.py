import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cxrgen.artifacts.arrays import map_array, write_array


@given(
    cuts=st.sets(st.integers(1, 9)),
    dtype=st.sampled_from([np.uint8, np.float32]),
    order=st.sampled_from("CF"),
)
def test_blocks_join_into_the_array_that_numpy_reads(tmp_path_factory, cuts, dtype, order):
    path = tmp_path_factory.getbasetemp() / "blocks.npy"
    whole = np.arange(60).reshape(10, 2, 3).astype(dtype)
    write_array((block.copy(order) for block in np.split(whole, sorted(cuts))), 10, path)
    np.testing.assert_array_equal(np.load(path), whole, strict=True)


def test_array_is_mapped_from_disk_and_cannot_be_changed(tmp_path):
    write_array([np.ones((2, 3))], 2, tmp_path / "a.npy")
    mapped = map_array(tmp_path / "a.npy")
    assert isinstance(mapped, np.memmap)
    with pytest.raises(ValueError, match="read-only"):
        mapped[0] = 0
