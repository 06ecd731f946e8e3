"""What the editions of IU X-Ray call their files, and one key for all of a film's names."""

import re

IMAGE_SUFFIXES = (".png", ".jpg", ".jpeg", ".dcm")
KAGGLE_REPORTS, KAGGLE_VIEWS = "indiana_reports.csv", "indiana_projections.csv"

_FOLDERS = re.compile(r"^.*[/\\]")
_SUFFIXES = re.compile(r"(?:\.(?:dcm|png|jpe?g))+$")
# The Kaggle and DICOM editions drop "CXR", and one "1_" from study 1's "CXR1_1_IM-".
_OFFICIAL_PREFIX = re.compile(r"^(?:cxr)?(?:1_(?=1_im-))?(?=\d+_im-|\d+_\d+_im-)")


def image_key(name: str) -> str:
    """The same for an image id, its file name or path, and its Kaggle name, in any letter case."""
    stem = _SUFFIXES.sub("", _FOLDERS.sub("", name.strip().lower()))
    return _OFFICIAL_PREFIX.sub("", stem)
