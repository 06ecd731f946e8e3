"""Telling a DICOM file by its first bytes, which needs no pydicom."""

from pathlib import Path

DICOM_PREAMBLE, DICOM_MARK = 128, b"DICM"
# Without a preamble, a file starts at the mark, or at an element of group 2 or, in either byte
# order, of group 8.
_BARE_STARTS = (DICOM_MARK, b"\x02\x00", b"\x08\x00", b"\x00\x08")


def is_dicom(path: Path) -> bool:
    with path.open("rb") as file:
        start = file.read(DICOM_PREAMBLE + len(DICOM_MARK))
    return start[DICOM_PREAMBLE:] == DICOM_MARK or start.startswith(_BARE_STARTS)
