"""The view that a DICOM file's header states. No pixel is read."""

from cxrgen.images.gdcm_guard import importing_gdcm

with importing_gdcm():
    from pydicom import dcmread


def stated_views(path: str) -> tuple[str, str]:
    """Its view position, and the meaning of its view code. Raises ValueError with the cause."""
    try:
        tags = ["ViewPosition", "ViewCodeSequence"]
        header = dcmread(path, stop_before_pixels=True, specific_tags=tags)
        codes = header.get("ViewCodeSequence")
        meaning = codes[0].get("CodeMeaning") if codes else None
        return str(header.get("ViewPosition") or ""), str(meaning or "")
    except Exception as error:  # A damaged file can raise nearly any kind in pydicom.
        raise ValueError("its DICOM header cannot be read") from error
