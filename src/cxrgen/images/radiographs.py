"""Image files as small grey arrays."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps, UnidentifiedImageError

from cxrgen.errors import CxrgenError
from cxrgen.images.correction import UNCHANGED, Correction
from cxrgen.images.file_formats import TOO_LARGE, check_size, is_dicom, usual_range, white_level
from cxrgen.images.screening.borders import film_box

FORMATS, DICOM = ("PNG", "JPEG"), "DICOM"
LOSSY_FORMATS = ("JPEG", "MPO")  # Pillow calls a JPEG that holds a preview an MPO.
# No JPEG is decoded smaller than this, so that every smaller array is made from the same picture.
LEAST_DECODED_SIDE = 256


class UnreadableRadiographError(CxrgenError):
    """Keeps the cause apart from the path, for stages that set the film aside and go on."""

    def __init__(self, path: Path, cause: str) -> None:
        super().__init__(path, cause)
        self.path, self.cause = path, cause

    def __str__(self) -> str:
        return f"{self.path} cannot be read as an image: {self.cause}. Replace or remove the file."


class Radiograph(NamedTuple):
    grey: Image.Image  # In 8 bits.
    original: Image.Image  # In its own colours, unless it is a DICOM file's or corrected.
    format: str
    reduced: bool = False  # Decoded at less than its own size.


def read_radiograph(path: Path, size: int, correction: Correction = UNCHANGED) -> NDArray[np.uint8]:
    """The film without bars or a border, squashed to [size, size]."""
    return squash(trimmed_radiograph(path, size, correction).grey, size)


def trimmed_radiograph(
    path: Path, size: int | None, correction: Correction = UNCHANGED
) -> Radiograph:
    """The film without bars or a border. `size` is as for `decode_radiograph`."""
    film = decode_radiograph(path, size)
    if correction != UNCHANGED:  # Correct first: the later steps round pixels by direction.
        grey = correction.apply(film.grey)
        film = film._replace(grey=grey, original=grey)
    box = film_box(np.asarray(film.grey), lossy=film.format in LOSSY_FORMATS)
    if box == (0, 0, *film.grey.size):
        return film
    if film.reduced:  # The bars' edges would fall between pixels.
        return trimmed_radiograph(path, None, correction)
    return film._replace(grey=film.grey.crop(box), original=film.original.crop(box))


def decode_radiograph(path: Path, size: int | None = None) -> Radiograph:
    """The whole picture. The content tells the format, not the name.

    Given the `size` that it will be squashed to, a JPEG is decoded at a half, a quarter or an
    eighth of its own if that is enough. Any other film comes at its own size.
    """
    try:
        if is_dicom(path):
            from cxrgen.images.dicom import read_dicom  # Only DICOM needs pydicom and GDCM.

            grey = read_dicom(path)
            return Radiograph(grey, grey, DICOM)
        with Image.open(path, formats=FORMATS) as image:
            check_size(*(whole := image.size))
            if size:
                side = max(size, LEAST_DECODED_SIDE)
                image.draft(None, (side, side))
            upright = ImageOps.exif_transpose(image)
            return Radiograph(_to_grey(upright), upright, str(image.format), image.size != whole)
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


def _to_grey(image: Image.Image) -> Image.Image:
    if image.mode.startswith("I"):
        return _reduce_depth(image)
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "black"), image.convert("RGBA"))
    return image.convert("L")


def _reduce_depth(image: Image.Image) -> Image.Image:
    pixels = np.asarray(image)
    white = white_level(usual_range(pixels)[1])
    scaled = pixels.clip(0, white) * np.float32(255 / white)
    return Image.fromarray(np.rint(scaled).astype(np.uint8))
