"""Image files as small grey arrays."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps, UnidentifiedImageError

from cxrgen.errors import CxrgenError
from cxrgen.images.pixel_limits import TOO_LARGE, check_size, usual_range, white_level

FORMATS = ("PNG", "JPEG")
DICOM_PREAMBLE, DICOM_MARK = 128, b"DICM"
# No JPEG is decoded smaller than this, so that every smaller array is made from the same picture.
LEAST_DECODED_SIDE = 256


class UnreadableRadiographError(CxrgenError):
    """Keeps the cause apart from the path, for stages that set the film aside and go on."""

    def __init__(self, path: Path, cause: str) -> None:
        super().__init__(path, cause)
        self.path, self.cause = path, cause

    def __str__(self) -> str:
        return f"{self.path} cannot be read as an image: {self.cause}. Replace or remove the file."


def read_radiograph(path: Path, size: int) -> NDArray[np.uint8]:
    """The whole film, squashed to [size, size]."""
    return squash(decode_radiograph(path, size), size)


def decode_radiograph(path: Path, size: int | None = None) -> Image.Image:
    """The film in 8-bit grey. The content tells the format, not the name.

    Given the `size` that it will be squashed to, a JPEG is decoded at a half, a quarter or an
    eighth of its own if that is enough. Any other film comes at its own size.
    """
    try:
        if _is_dicom(path):
            from cxrgen.images.dicom import read_dicom  # Only DICOM needs pydicom and GDCM.

            return read_dicom(path)
        with Image.open(path, formats=FORMATS) as image:
            check_size(*image.size)
            if size:
                side = max(size, LEAST_DECODED_SIDE)
                image.draft(None, (side, side))
            return _to_grey(ImageOps.exif_transpose(image))
    except UnidentifiedImageError as error:
        raise UnreadableRadiographError(path, "it is neither PNG nor JPEG nor DICOM") from error
    except Image.DecompressionBombError as error:
        raise UnreadableRadiographError(path, TOO_LARGE) from error
    # Pillow reports some damaged PNG chunks as SyntaxError or ValueError.
    except (OSError, SyntaxError, ValueError) as error:
        cause = getattr(error, "strerror", None) or str(error).rstrip(".")
        raise UnreadableRadiographError(path, cause) from error


def squash(film: Image.Image, size: int) -> NDArray[np.uint8]:
    return np.array(film.resize((size, size), Image.Resampling.BILINEAR), dtype=np.uint8)


def _is_dicom(path: Path) -> bool:
    with path.open("rb") as file:
        file.seek(DICOM_PREAMBLE)
        return file.read(len(DICOM_MARK)) == DICOM_MARK


def _to_grey(image: Image.Image) -> Image.Image:
    if image.mode.startswith("I"):
        return _reduce_depth(image)
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "black"), image.convert("RGBA"))
    return image.convert("L")


def _reduce_depth(image: Image.Image) -> Image.Image:
    pixels = np.asarray(image)
    white = white_level(usual_range(pixels)[1])
    return Image.fromarray(
        np.rint(pixels.clip(0, white) * np.float32(255 / white)).astype(np.uint8)
    )
