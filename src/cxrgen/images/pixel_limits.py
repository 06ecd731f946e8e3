"""How large a film may be, and which of its values is white."""

import numpy as np
from numpy.typing import NDArray

# Above a 35 x 43 cm film scanned at 50 micrometres (60 million), and below where Pillow warns.
MAX_PIXELS = 80_000_000
TOO_LARGE = f"it has more than {MAX_PIXELS:,} pixels, which is the limit"
# Without the odd depths, a film that is merely dim does not pass for a shallower one.
USUAL_DEPTHS = (8, 10, 12, 14, 16)
OUTLIER_SHARE = 0.01


def check_size(width: int, height: int) -> None:
    if width * height > MAX_PIXELS:
        raise ValueError(TOO_LARGE)


def usual_range(pixels: NDArray[np.integer]) -> tuple[int, int]:
    """The darkest and brightest value, but for stuck pixels and burnt-in letters."""
    outliers = int(pixels.size * OUTLIER_SHARE)
    ends = [outliers, pixels.size - 1 - outliers]
    darkest, brightest = np.partition(pixels, ends, axis=None)[ends]
    return int(darkest), int(brightest)


def white_level(brightest: int, stated_bits: int = 16) -> int:
    """Of the least depth that holds `brightest`: a 16-bit file often has fewer bits as they are."""
    needed = brightest.bit_length()
    depths = (bits for bits in (*USUAL_DEPTHS, stated_bits) if bits >= needed)
    return (1 << min(depths, default=needed)) - 1
