"""Opening a DICOM file, which older scanners and archives write without its preamble or syntax."""

import io
from pathlib import Path

from cxrgen.images.file_formats import DICOM_MARK, DICOM_PREAMBLE
from cxrgen.images.gdcm_guard import importing_gdcm

with importing_gdcm():
    from pydicom import Dataset, dcmread, uid
    from pydicom.encaps import get_frame

# By the second byte of the marker that starts a JPEG's frame.
_JPEG_SYNTAXES = {
    0xC0: uid.JPEGBaseline8Bit,
    0xC1: uid.JPEGExtended12Bit,
    0xC3: uid.JPEGLossless,
    0xF7: uid.JPEGLSNearLossless,
}
_JPEG, _JPEG_2000 = b"\xff\xd8", (b"\xff\x4f\xff\x51", b"\x00\x00\x00\x0cjP")


def open_dicom(path: Path, *, header_only: bool = False) -> Dataset:
    """Unless `header_only`, it has a transfer syntax. A damaged file can raise nearly anything."""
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
