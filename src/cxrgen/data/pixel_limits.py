"""How large a film may be, and which of its values is white."""

# Above a 35 x 43 cm film scanned at 50 micrometres (60 million), and below where Pillow warns.
MAX_PIXELS = 80_000_000
TOO_LARGE = f"it has more than {MAX_PIXELS:,} pixels, which is the limit"


def check_size(width: int, height: int) -> None:
    if width * height > MAX_PIXELS:
        raise ValueError(TOO_LARGE)


def white_level(brightest: int) -> int:
    """By the bits in use: detectors give 10 to 15, which a 16-bit file often holds as they are."""
    return (1 << max(brightest.bit_length(), 8)) - 1
