"""A DICOM film as a viewer would show it: 8 bits, air dark, head up."""

import io
import pickle
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from cxrgen.images.correction import UNCHANGED, Correction
from cxrgen.images.file_formats import (
    DICOM_MARK,
    DICOM_PREAMBLE,
    check_size,
    usual_range,
    white_level,
)


@contextmanager
def _importing_gdcm() -> Iterator[None]:
    """GDCM takes any folder named `dl` on the import path for Python 2's module, and fails."""
    users_module = sys.modules.get("dl")
    sys.modules["dl"] = None  # type: ignore[assignment]
    try:
        yield
    finally:
        del sys.modules["dl"]
        if users_module:
            sys.modules["dl"] = users_module


with _importing_gdcm():
    from pydicom import Dataset, dcmread, uid
    from pydicom.encaps import get_frame
    from pydicom.pixels.processing import apply_modality_lut, apply_windowing

GREY = ("MONOCHROME1", "MONOCHROME2")
# pydicom turns the YBR kinds into RGB.
COLOUR = ("RGB", "YBR_FULL", "YBR_FULL_422", "YBR_ICT", "YBR_RCT")
# Each decoder is named, so that a film's values do not depend on which plug-ins are installed.
DECODERS = {
    **dict.fromkeys(uid.UncompressedTransferSyntaxes, ""),
    uid.RLELossless: "pydicom",
    **dict.fromkeys((uid.JPEGBaseline8Bit, uid.JPEGExtended12Bit), "pillow"),
    **dict.fromkeys((uid.JPEG2000Lossless, uid.JPEG2000), "pillow"),
    **dict.fromkeys((uid.JPEGLossless, uid.JPEGLosslessSV1, *uid.JPEGLSTransferSyntaxes), "gdcm"),
    **dict.fromkeys((uid.HTJ2KLossless, uid.HTJ2KLosslessRPCL, uid.HTJ2K), "pylibjpeg"),
}
DISPLAY_TAGS = ("RescaleSlope", "RescaleIntercept", "WindowCenter", "WindowWidth", "VOILUTFunction")
# The patient's left and right, head and feet, and front (anterior) and back (posterior).
OPPOSITES = dict(zip("LRHFAP", "RLFHPA", strict=True))
# The second byte of the marker that starts a JPEG's frame tells its kind.
_JPEG_SYNTAXES = {
    0xC0: uid.JPEGBaseline8Bit,
    0xC1: uid.JPEGExtended12Bit,
    0xC3: uid.JPEGLossless,
    0xF7: uid.JPEGLSNearLossless,
}
_JPEG, _JPEG_2000 = b"\xff\xd8", (b"\xff\x4f\xff\x51", b"\x00\x00\x00\x0cjP")
_GDCM_PROGRAM = """
import sys
sys.modules["dl"] = None
import numpy, pickle
dataset = pickle.load(sys.stdin.buffer)
dataset.pixel_array_options(decoding_plugin="gdcm")
numpy.save(sys.argv[1], dataset.pixel_array)
"""


def read_dicom(path: Path) -> Image.Image:
    """Raises ValueError with the cause."""
    try:
        dataset = open_dicom(path)
        _check_header(dataset)
        pixels = _decode(dataset)
        if pixels.shape[:2] != (dataset.Rows, dataset.Columns):
            raise ValueError("it holds more pixels than its header says")
        if dataset.PhotometricInterpretation in COLOUR:
            film = Image.fromarray(pixels).convert("L")
        else:
            # Each value is worked out once and looked up, which spares a film's worth of floats.
            darkest = int(pixels.min())
            shades = _shades(np.arange(darkest, int(pixels.max()) + 1), pixels, dataset)
            film = Image.fromarray(shades[pixels.astype(np.int32) - darkest])
        return _stated_correction(dataset).apply(film)
    except Exception as error:  # A damaged file can raise nearly any kind in pydicom.
        raise ValueError(" ".join(str(error).split()) or type(error).__name__) from error


def open_dicom(path: Path, *, header_only: bool = False) -> Dataset:
    """Also opens files without a preamble or a transfer syntax, as older scanners write them."""
    with path.open("rb") as file:
        starts_at_mark = file.read(len(DICOM_MARK)) == DICOM_MARK
    source = io.BytesIO(bytes(DICOM_PREAMBLE) + path.read_bytes()) if starts_at_mark else path
    dataset = dcmread(source, defer_size="256 KB", stop_before_pixels=header_only, force=True)
    if "PixelData" in dataset and not dataset.file_meta.get("TransferSyntaxUID"):
        dataset.file_meta.TransferSyntaxUID = _syntax_of_pixels(dataset)
    return dataset


def _syntax_of_pixels(dataset: Dataset) -> uid.UID:
    if not dataset["PixelData"].is_undefined_length:  # Only compressed pixels have no length.
        is_little_endian = dataset.original_encoding[1]
        return uid.ExplicitVRLittleEndian if is_little_endian else uid.ExplicitVRBigEndian
    frame = get_frame(dataset.PixelData, 0, number_of_frames=1)
    if frame.startswith(_JPEG_2000):
        return uid.JPEG2000
    if not frame.startswith(_JPEG):
        return uid.RLELossless
    marker = len(_JPEG)
    while frame[marker + 1 : marker + 2] and frame[marker + 1] not in _JPEG_SYNTAXES:
        marker += 2 + int.from_bytes(frame[marker + 2 : marker + 4])
    if marker + 1 >= len(frame):
        raise ValueError("it names no transfer syntax, and its kind of JPEG is not supported")
    return _JPEG_SYNTAXES[frame[marker + 1]]


def _check_header(dataset: Dataset) -> None:
    if "PixelData" not in dataset:
        raise ValueError("this DICOM file holds no picture, or is cut short")
    check_size(dataset.Columns, dataset.Rows)
    if (frames := int(dataset.get("NumberOfFrames") or 1)) > 1:
        raise ValueError(f"it holds {frames} frames, and a film is one")
    kind, bits = dataset.PhotometricInterpretation, dataset.BitsStored
    is_grey = kind in GREY and dataset.SamplesPerPixel == 1 and bits <= 16
    if not is_grey and (kind not in COLOUR or dataset.BitsAllocated != 8):
        raise ValueError(f"{bits}-bit {kind} is neither grey of up to 16 bits nor 8-bit RGB")
    syntax = dataset.file_meta.TransferSyntaxUID
    if syntax not in DECODERS or (syntax == uid.JPEGExtended12Bit and bits > 8):
        raise ValueError(f"{bits}-bit {syntax.name} is not a supported compression")


def _stated_correction(dataset: Dataset) -> Correction:
    """Puts the feet down, and the patient's left on the right. A lateral may face either way."""
    # The directions of the rows and of the columns. An oblique one starts with its main letter.
    directions = re.findall(
        r"\b([LRHFAP])[LRHFAP]*\b", str(dataset.get("PatientOrientation")).upper()
    )
    if len(directions) == 2:
        right, down = directions
        for turns in range(4):
            if down == "F" and right not in "HF":
                return Correction(turns, mirror=right == "R")
            right, down = down, OPPOSITES[right]
    return UNCHANGED


def _decode(dataset: Dataset) -> NDArray[np.integer]:
    decoder = DECODERS[dataset.file_meta.TransferSyntaxUID]
    if decoder == "gdcm":
        return _decode_in_subprocess(dataset)
    dataset.pixel_array_options(decoding_plugin=decoder)
    return dataset.pixel_array


def _decode_in_subprocess(dataset: Dataset) -> NDArray[np.integer]:
    """GDCM aborts on damaged pixels, which must not end the run."""
    with tempfile.TemporaryDirectory() as folder:
        saved = Path(folder) / "pixels.npy"
        child = subprocess.run(
            [sys.executable, "-P", "-c", _GDCM_PROGRAM, saved],
            input=pickle.dumps(dataset),
            capture_output=True,
        )
        # GDCM only prints a warning for a stream that ends early, and makes up the rest.
        if child.returncode or b"premature end" in child.stderr.lower():
            raise ValueError("its compressed pixels are damaged")
        pixels: NDArray[np.integer] = np.load(saved)
    return pixels


def _shades(
    stored: NDArray[np.int64], pixels: NDArray[np.integer], dataset: Dataset
) -> NDArray[np.uint8]:
    """The grey that each stored value, from the least of `pixels` upwards, is shown as."""
    for tag in DISPLAY_TAGS:  # Scanners leave them empty, which pydicom takes for a value.
        if tag in dataset and dataset[tag].is_empty:
            del dataset[tag]
    is_padding = _is_padding(stored, dataset)
    if is_padding.any():  # It is no part of the picture, and must not set the picture's range.
        pixels = pixels[~is_padding[pixels.astype(np.int32) - stored[0]]]
        if not pixels.size:
            return np.zeros(len(stored), np.uint8)

    is_signed = dataset.PixelRepresentation == 1
    if modality := _table_item(dataset, "ModalityLUTSequence"):
        values, is_signed = _look_up(stored, modality, dataset, is_signed)[0], False
    else:
        values = apply_modality_lut(stored, dataset)
        lowest = -is_signed * 2 ** (dataset.BitsStored - 1)
        ends = np.array([lowest, lowest + 2**dataset.BitsStored - 1])
        is_signed = bool(apply_modality_lut(ends, dataset).min() < 0)

    if voi := _table_item(dataset, "VOILUTSequence"):
        shown, table = _look_up(values, voi, dataset, is_signed)
        in_use = int(table.min()), int(table.max())
        brightness = _by_bits_in_use(shown, in_use, voi.LUTDescriptor[2])
    elif _has_window(dataset):
        black, white = apply_windowing(np.array([-np.inf, np.inf]), dataset)
        brightness = (apply_windowing(values, dataset) - black) / (white - black)
    elif modality:
        brightness = _by_bits_in_use(
            values,
            usual_range(values[pixels.astype(np.int32) - stored[0]]),
            modality.LUTDescriptor[2],
        )
    else:  # Without a window, only the direction of a rescale shows.
        brightness = _by_bits_in_use(stored, usual_range(pixels), dataset.BitsStored)
        brightness = 1 - brightness if values[-1] < values[0] else brightness
    # A file that asks for inversion in both ways means it only once.
    shape = dataset.get("PresentationLUTShape")
    if dataset.PhotometricInterpretation == "MONOCHROME1" or shape == "INVERSE":
        brightness = 1 - brightness
    brightness[is_padding] = 0
    return np.rint(255 * brightness).astype(np.uint8)


def _is_padding(stored: NDArray[np.int64], dataset: Dataset) -> NDArray[np.bool_]:
    """One value, or a range of them, marks what lies outside the exposed field."""
    if (value := dataset.get("PixelPaddingValue")) is None:
        return np.zeros(len(stored), bool)
    limit = dataset.get("PixelPaddingRangeLimit")
    # These values have the pixels' sign, whichever type the scanner wrote them as.
    ends = np.array([value, value if limit is None else limit])
    ends = ends.astype(np.int16 if dataset.PixelRepresentation else np.uint16)
    return (int(ends.min()) <= stored) & (stored <= int(ends.max()))


def _has_window(dataset: Dataset) -> bool:
    """A width of 0 is how some scanners say that there is none."""
    return "WindowCenter" in dataset and bool(np.ravel(dataset.get("WindowWidth", 0))[0] > 0)


def _table_item(dataset: Dataset, sequence: str) -> Dataset | None:
    item = next(iter(dataset.get(sequence) or ()), None)
    return item if item and item.get("LUTData") and item.get("LUTDescriptor") else None


def _look_up(
    values: NDArray[np.number], item: Dataset, dataset: Dataset, is_signed: bool
) -> tuple[NDArray[np.integer], NDArray[np.integer]]:
    """Apply a lookup table, and return its entries too. pydicom fails on entries of 8 bits."""
    count, first, bits = item.LUTDescriptor
    count = count or 2**16
    if is_signed and first >= 2**15:  # The first value has the sign of what is looked up.
        first -= 2**16
    if isinstance(item.LUTData, bytes):
        order = "<" if dataset.file_meta.TransferSyntaxUID.is_little_endian else ">"
        words = np.frombuffer(item.LUTData, f"{order}u2").astype("<u2")
    else:
        words = np.array(item.LUTData, ndmin=1).astype("<u2")
    # Entries of 8 bits come two to a word or, from some scanners, one.
    table = (words.view(np.uint8) if bits == 8 and len(words) < count else words)[:count]
    if len(table) < count:
        raise ValueError("its lookup table is shorter than its header says")
    rows = (np.rint(values.astype(float)) - first).clip(0, count - 1).astype(int)
    return table[rows], table


def _by_bits_in_use(
    values: NDArray[np.integer], in_use: tuple[int, int], stated_bits: int
) -> NDArray[np.floating]:
    low, high = in_use
    white = white_level(high if low >= 0 else 2 * max(high, -low - 1), stated_bits)
    zero = 0 if low >= 0 else (white + 1) // 2
    brightness: NDArray[np.floating] = (values.astype(float) + zero) / white
    return brightness.clip(0, 1)
