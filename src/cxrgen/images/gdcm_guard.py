"""Keeps two faults of python-gdcm, which decodes lossless JPEG and JPEG-LS, from ending a run."""

import pickle
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from pydicom import Dataset

DECODE = """
import sys
sys.modules["dl"] = None
import numpy, pickle
dataset = pickle.load(sys.stdin.buffer)
dataset.pixel_array_options(decoding_plugin="gdcm")
numpy.save(sys.argv[1], dataset.pixel_array)
"""


@contextmanager
def importing_gdcm() -> Iterator[None]:
    """GDCM takes any folder named `dl` on the import path for Python 2's module, and fails."""
    users_own = sys.modules.get("dl")
    sys.modules["dl"] = None  # type: ignore[assignment]
    try:
        yield
    finally:
        del sys.modules["dl"]
        if users_own:
            sys.modules["dl"] = users_own


def decode_apart(dataset: "Dataset") -> NDArray[np.integer]:
    """The stored pixels, decoded in a process of their own: damaged ones make GDCM abort."""
    with tempfile.TemporaryDirectory() as folder:
        saved = Path(folder) / "pixels.npy"
        child = subprocess.run(
            [sys.executable, "-P", "-c", DECODE, saved],
            input=pickle.dumps(dataset),
            capture_output=True,
        )
        # GDCM only prints a warning for a stream that ends early, and makes up the rest.
        if child.returncode or b"premature end" in child.stderr.lower():
            raise ValueError("its compressed pixels are damaged")
        pixels: NDArray[np.integer] = np.load(saved)
    return pixels
