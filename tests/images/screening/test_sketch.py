import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from cxrgen.images.screening.recognizer import POSES
from cxrgen.images.screening.sketch import SIDE, posed, sketch


@given(st.integers(0, 2**32 - 1), st.integers(2, SIDE), st.sampled_from(POSES))
def test_a_posed_sketch_is_the_sketch_of_the_posed_picture(seed, detail, pose):
    pixels = np.random.default_rng(seed).integers(0, 256, (detail, detail), np.uint8)
    picture = Image.fromarray(pixels).resize((SIDE, SIDE))
    moved = posed(sketch(np.asarray(picture)), pose.turns, pose.invert)
    # A square root magnifies the rounding of an edge that runs exactly in one of the directions.
    np.testing.assert_allclose(moved, sketch(np.asarray(pose.apply(picture))), atol=5e-3)
