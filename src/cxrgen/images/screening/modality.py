"""What a DICOM file's header says that it is, if that is no radiograph."""

from pathlib import Path

from cxrgen.images.gdcm_guard import importing_gdcm

with importing_gdcm():
    from pydicom import dcmread

# Scanned and converted films come under many codes, so only these count against a file.
OTHER_MODALITIES = {
    "CT": "a CT slice",
    "MR": "an MR slice",
    "PT": "a PET slice",
    "NM": "a nuclear medicine scan",
    "US": "an ultrasound scan",
    "MG": "a mammogram",
}


def other_modality(path: Path) -> str | None:
    """Of a file whose pixels have been read, and whose header is therefore whole."""
    header = dcmread(path, stop_before_pixels=True, specific_tags=["Modality"])
    return OTHER_MODALITIES.get(str(header.get("Modality", "")).strip().upper())
