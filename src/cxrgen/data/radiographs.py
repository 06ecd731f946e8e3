"""Image files as small grey arrays."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps, UnidentifiedImageError

from cxrgen.errors import CxrgenError

FORMATS = ("PNG", "JPEG")


class UnreadableRadiographError(CxrgenError):
    """Keeps the cause apart from the path, for stages that set the film aside and go on."""

    def __init__(self, path: Path, cause: str) -> None:
        super().__init__(path, cause)
        self.path, self.cause = path, cause

    def __str__(self) -> str:
        return f"{self.path} cannot be read as an image: {self.cause}. Replace or remove the file."


def read_radiograph(path: Path, size: int) -> NDArray[np.uint8]:
    """The whole film, squashed to [size, size]."""
    try:
        with Image.open(path, formats=FORMATS) as image:
            grey = _to_grey(ImageOps.exif_transpose(image))
    except UnidentifiedImageError as error:
        raise UnreadableRadiographError(path, "it is neither PNG nor JPEG") from error
    # Pillow reports some damaged PNG chunks as SyntaxError or ValueError.
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError) as error:
        cause = getattr(error, "strerror", None) or str(error).rstrip(".")
        raise UnreadableRadiographError(path, cause) from error
    return np.array(grey.resize((size, size), Image.Resampling.BILINEAR), dtype=np.uint8)


def _to_grey(image: Image.Image) -> Image.Image:
    if image.mode.startswith("I"):
        return _reduce_depth(image)
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "black"), image.convert("RGBA"))
    return image.convert("L")


def _reduce_depth(image: Image.Image) -> Image.Image:
    """Scale by the bits in use: detectors give 10 to 15, which a 16-bit PNG often holds as is."""
    pixels = np.asarray(image)
    white = 2 ** max(int(pixels.max()).bit_length(), 8) - 1
    return Image.fromarray(np.rint(pixels * np.float32(255 / white)).astype(np.uint8))
