"""What all film formats share: telling DICOM from the others, the size limit, the white level."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

DICOM_PREAMBLE, DICOM_MARK = 128, b"DICM"
# Without a preamble, a file starts at the mark, or at an element of group 2 or, in either byte
# order, of group 8.
_BARE_STARTS = (DICOM_MARK, b"\x02\x00", b"\x08\x00", b"\x00\x08")

# This admits a 35 x 43 cm film scanned at 50 micrometres, and is below where Pillow warns.
MAX_PIXELS = 80_000_000
TOO_LARGE = f"it has more than {MAX_PIXELS:,} pixels, which is the limit"
# Without the odd depths, a film that is merely dim does not pass for a shallower one.
USUAL_DEPTHS = (8, 10, 12, 14, 16)
OUTLIER_SHARE = 0.01


def is_dicom(path: Path) -> bool:
    with path.open("rb") as file:
        start = file.read(DICOM_PREAMBLE + len(DICOM_MARK))
    return start[DICOM_PREAMBLE:] == DICOM_MARK or start.startswith(_BARE_STARTS)


def check_size(width: int, height: int) -> None:
    if width * height > MAX_PIXELS:
        raise ValueError(TOO_LARGE)


def usual_range(pixels: NDArray[np.integer]) -> tuple[int, int]:
    """The darkest and brightest value, ignoring stuck pixels and burnt-in letters."""
    outliers = int(pixels.size * OUTLIER_SHARE)
    ends = [outliers, pixels.size - 1 - outliers]
    darkest, brightest = np.partition(pixels, ends, axis=None)[ends]
    return int(darkest), int(brightest)


def white_level(brightest: int, stated_bits: int = 16) -> int:
    """White at the least depth that holds `brightest`, since 16-bit files often use fewer bits."""
    needed = brightest.bit_length()
    depths = (bits for bits in (*USUAL_DEPTHS, stated_bits) if bits >= needed)
    return (1 << min(depths, default=needed)) - 1
