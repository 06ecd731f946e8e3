"""Tag a source's studies with MTI, sending only what it has not answered before."""

import json
import logging
import os
import re
import unicodedata
from collections.abc import Iterator, Mapping
from pathlib import Path

import pandas as pd
import requests

from cxrgen.artifacts.versioned import check_version, write_json
from cxrgen.errors import CxrgenError
from cxrgen.labels.mesh.mti_client import MtiClient
from cxrgen.labels.sections import join_sections
from cxrgen.labels.settings import (
    LOCAL_MESH_METHODS,
    MTI_KEY_VARIABLE,
    MeshSettings,
    refuse_private_reader,
)
from cxrgen.runtime.digests import digest

logger = logging.getLogger(__name__)

CACHE_VERSION = 1
# MIMIC-CXR's mask, the mask of MIMIC's other notes, and the banner above its reports.
_MIMIC_TEXT = re.compile(r"___|\[\*\*|FINAL\s+REPORT")
_MIMIC_STUDY_ID = re.compile(r"(?:CXR|s)?5\d{7}")
_TEXT_COLUMNS = ["findings", "impression", "indication", "comparison"]


class MtiCache:
    """MTI's answers so far, so that an interrupted run goes on. It holds no report text.

    Each batch has a file, in a folder for the service and its options.
    """

    def __init__(self, root: Path, url: str, options: str) -> None:
        self._folder = root / digest([url, options])
        self._headings: dict[str, list[str]] = {}
        for path in sorted(self._folder.glob("*.json")):
            try:
                entries = dict(json.loads(path.read_bytes()))
                # Earlier releases wrote the same entries with no version.
                check_version(path, entries.pop("format_version", 1), CACHE_VERSION)
                self._headings.update(entries)
            except (OSError, TypeError, ValueError) as error:
                raise CxrgenError(
                    f"{path} is damaged ({error}). Delete it, and its reports are sent again."
                ) from error

    def get(self, line: str) -> list[str] | None:
        return self._headings.get(digest(line))

    def add(self, headings_by_line: Mapping[str, list[str]]) -> None:
        entries = {digest(line): headings for line, headings in headings_by_line.items()}
        if entries:
            write_json(entries, CACHE_VERSION, self._folder / f"{digest(entries)}.json")
            self._headings.update(entries)


def tag_with_mti(
    studies: pd.DataFrame, settings: MeshSettings, reader: str, cache_folder: Path
) -> list[list[str]]:
    require_public(studies, reader)
    lines = [as_mti_line(text) for text in join_sections(studies, settings.sections)]
    cache = MtiCache(cache_folder, str(settings.mti_url), settings.mti_options)
    pending = [line for line in dict.fromkeys(lines) if line and cache.get(line) is None]
    logger.info("%d different reports to send to MTI.", len(pending))
    for count, line in enumerate(_send(pending, settings, cache), 1):
        study_id = studies["study_id"].iloc[lines.index(line)]
        if count > settings.mti_max_failures:
            raise CxrgenError(
                f"MTI failed twice on the report of {study_id}. Run again to go on from the "
                f"answers so far, or set mesh.mti_max_failures to {count} or more to leave such "
                "reports without terms."
            )
        logger.warning("Warning: MTI failed twice on the report of %s. It has no terms.", study_id)
    return [cache.get(line) or [] for line in lines]


def require_public(studies: pd.DataFrame, reader: str) -> None:
    """Refuse the whole source if one study looks like MIMIC-CXR, since most have no mark."""
    try:
        refuse_private_reader(reader)
    except ValueError as error:
        raise CxrgenError(str(error)) from error
    for study_id, *texts in studies[["study_id", *_TEXT_COLUMNS]].itertuples(index=False):
        mark = _MIMIC_TEXT.search(" ".join(texts))
        if mark or _MIMIC_STUDY_ID.fullmatch(study_id):
            raise CxrgenError(
                f"Study {study_id} looks like MIMIC-CXR, by its {repr(mark[0]) if mark else 'id'}. "
                "PhysioNet's terms forbid sending that text to an online service, so nothing was "
                f"sent to MTI. {LOCAL_MESH_METHODS}"
            )


def as_mti_line(text: str) -> str:
    """The text in ASCII, with no bar or line break to end the item. Empty if it has no word."""
    letters = (c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))
    plain = "".join(c if " " < c <= "~" and c != "|" else " " for c in letters)
    return " ".join(plain.split()) if any(map(str.isalpha, plain)) else ""


def _send(lines: list[str], settings: MeshSettings, cache: MtiCache) -> Iterator[str]:
    """Fill the cache batch by batch, and yield the lines on which MTI fails."""
    if not lines:
        return
    with requests.Session() as session:
        client = MtiClient(settings, _api_key(), session)

        def unanswered(batch: list[str]) -> list[str]:
            answers = zip(batch, client.index(batch), strict=True)
            cache.add({line: headings for line, headings in answers if headings is not None})
            return [line for line in batch if cache.get(line) is None]

        for start in range(0, len(lines), settings.mti_batch_size):
            batch = lines[start : start + settings.mti_batch_size]
            # Only when a report is sent alone can a failure be told from a lack of terms.
            for line in unanswered(batch):
                yield from unanswered([line])
            logger.info("MTI has answered %d of %d.", start + len(batch), len(lines))


def _api_key() -> str:
    key = os.environ.get(MTI_KEY_VARIABLE, "").strip()
    if not key:
        raise CxrgenError(
            f"mesh.method `mti` needs the API key of your UTS profile. Put it in the environment "
            f"variable {MTI_KEY_VARIABLE}, or choose another method."
        )
    return key
