"""The view that a DICOM file's header states. No pixel is read."""

from pathlib import Path

from cxrgen.images.dicom_files import open_dicom
from cxrgen.images.file_formats import is_dicom


def stated_views(path: str) -> tuple[str, str]:
    """Its view position, and the meaning of its view code. Raises ValueError with the cause."""
    try:
        if not is_dicom(Path(path)):
            raise ValueError("it is no DICOM file")
        header = open_dicom(Path(path), header_only=True)
        codes = header.get("ViewCodeSequence")
        meaning = codes[0].get("CodeMeaning") if codes else None
        return str(header.get("ViewPosition") or ""), str(meaning or "")
    except Exception as error:  # A damaged file can raise nearly any kind in pydicom.
        raise ValueError("its DICOM header cannot be read") from error
