"""What a DICOM header says of a film: its view, its patient, and any reason to refuse it."""

import re
import unicodedata
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from cxrgen.images.file_formats import is_dicom
from cxrgen.images.view_names import read_view

# Scanned and converted films come under many codes, so only these count against a file.
OTHER_MODALITIES = {
    "CT": "a CT slice",
    "MR": "an MR slice",
    "PT": "a PET slice",
    "NM": "a nuclear medicine scan",
    "US": "an ultrasound scan",
    "MG": "a mammogram",
}
# Hospitals fill BodyPartExamined with free text as often as with the standard's terms.
_CHEST = re.compile(
    r"CHEST|TH?ORA[XKC]|LUNG|P[UO]LMO|PULMA|POUMON|HEART|CARDI|MEDIAST|PECHO|POITRINE|PEITO|BORST"
    r"|BRUSTKORB|KLATKA|HRUDNIK|GOGUS|AKCIGER|KEUHKO|MELLKAS|ГРУДН|胸|肺"
    r"|\b(?:CXR|CHST|THX|THOR|TX|RIBS?|ОГК)\b"
)
_SPINE = re.compile(r"SPINE|RACHI|COL[UO][MN]NA?|WIRBEL|VERTEBR|LUMB|椎")
_UNSAID = re.compile(r"|N ?A|NONE|NULL|DEFAULT|GENERAL|UN(?:SPECIFIED|DEFINED)|ANONYM\w*|REMOVED")


class DicomHeader(NamedTuple):
    refusal: str = ""
    patient: str = ""


def read_header(path: Path) -> DicomHeader:
    """The header is empty for other formats and damaged files. Decoding reports the damage."""
    try:
        if not is_dicom(path):
            return DicomHeader()
        from cxrgen.images.dicom import open_dicom  # Only DICOM needs pydicom.

        header = open_dicom(path, header_only=True)
        modality, part, patient = (
            str(header.get(tag) or "").strip()
            for tag in ("Modality", "BodyPartExamined", "PatientID")
        )
    except ImportError:
        raise
    except Exception:  # A damaged file can raise nearly any kind in pydicom.
        return DicomHeader()
    if kind := OTHER_MODALITIES.get(modality.upper()):
        refusal = f"its DICOM header says that it is {kind}, not a chest radiograph"
        return DicomHeader(refusal, patient)
    if _is_other_part(part):
        return DicomHeader(f"its DICOM BodyPartExamined is {part[:32]!r}, not the chest", patient)
    return DicomHeader(patient=patient)


def mixed_patients(films: Iterable[Path]) -> str:
    """Why these films are not one study, or the empty string. The ids stay out of messages."""
    by_patient = {read_header(path).patient: path.name for path in sorted(films, reverse=True)}
    names = sorted(name for patient, name in by_patient.items() if patient)
    return f"{' and '.join(names)} have different DICOM PatientIDs" if len(names) > 1 else ""


def _is_other_part(written: str) -> bool:
    letters = (c for c in unicodedata.normalize("NFKD", written) if not unicodedata.combining(c))
    part = re.sub(r"[\W\d_]+", " ", "".join(letters)).strip().upper()
    # A view's name, such as PORTABLE, names no part.
    if "CHEST" in part or _UNSAID.fullmatch(part) or read_view(part) is not None:
        return False
    return not _CHEST.search(part) or bool(_SPINE.search(part))


def stated_view(path: Path) -> str | None:
    """The view position, or else the view code's meaning. None if the header cannot be read."""
    from cxrgen.images.dicom import open_dicom

    try:
        if not is_dicom(path):
            return None
        header = open_dicom(path, header_only=True)
        codes = header.get("ViewCodeSequence")
        meaning = codes[0].get("CodeMeaning") if codes else None
        return str(header.get("ViewPosition") or meaning or "")
    except Exception:  # A damaged file can raise nearly any kind in pydicom.
        return None
