"""Checked downloads of archives."""

import hashlib
from pathlib import Path

import requests
from tqdm import tqdm

from cxrgen.artifacts.atomic import atomic_path
from cxrgen.errors import CxrgenError
from cxrgen.runtime.http import AttemptError, PatientRetry, is_passing, with_retries
from cxrgen.sources.archives import is_web_page, read_head
from cxrgen.sources.settings import OPEN_I

# NLM publishes no checksums. These are the ones that several unrelated projects record.
OFFICIAL_CHECKSUMS: dict[str, str] = {
    f"{OPEN_I}/NLMCXR_reports.tgz": (
        "8fb6de7eec73d8c3665067ad4bb003ccd57f971ae316d2642e1627ac7268667a"
    ),
    f"{OPEN_I}/NLMCXR_png.tgz": "baf3abfe19ba5d58efe69002aed1e71aa2e6d5efb3238db9adcac210ad44bdf2",
}

TIMEOUT_SECONDS = 60.0
FIRST_PAUSE_SECONDS = 2.0
_CHUNK_BYTES = 1 << 16
_WAY_OUT = "Try again later, or download it yourself and put its path in place of the URL."


def download(url: str, target: Path, sha256: str | None, retries: int = 3) -> None:
    """Fetch `url`. After a fault that may pass, try `retries` more times, with growing pauses."""
    retry = PatientRetry(retries, backoff_factor=FIRST_PAUSE_SECONDS)
    with atomic_path(target) as draft:
        try:
            with_retries(lambda: _attempt(url, draft), retry, f"{url} failed:")
        except AttemptError as fault:
            raise CxrgenError(
                f"{url} could not be downloaded (attempt {fault.attempt}): {fault}. {_WAY_OUT}"
            ) from fault
        if is_web_page(read_head(draft)):
            raise CxrgenError(
                f"{url} sent an HTML page in place of the archive. The server may be under "
                f"maintenance, or want a login. {_WAY_OUT}"
            )
        if sha256 is not None:
            _verify(url, draft, sha256)


def _attempt(url: str, draft: Path) -> None:
    try:
        _fetch(url, draft)
    except requests.RequestException as error:
        is_refused = isinstance(error, requests.HTTPError) and not is_passing(
            error.response.status_code
        )
        if is_refused or isinstance(error, ValueError):  # A malformed URL is a ValueError.
            raise AttemptError(str(error), retries=0) from error
        raise AttemptError(str(error), error.response) from error
    except OSError as error:
        raise CxrgenError(
            f"{url} could not be saved: {error}. Check the free disk space."
        ) from error


def _fetch(url: str, draft: Path) -> None:
    # Some servers call a .tgz "gzip-encoded" if allowed to; unzipped, it would fail its checksum.
    headers = {"Accept-Encoding": "identity"}
    with requests.get(url, headers=headers, stream=True, timeout=TIMEOUT_SECONDS) as response:
        response.raise_for_status()
        length = response.headers.get("Content-Length", "")
        total = int(length) if length.isdecimal() else None
        with (
            draft.open("wb") as file,
            tqdm(desc=draft.name, total=total, unit="B", unit_scale=True, mininterval=1) as bar,
        ):
            for chunk in response.iter_content(_CHUNK_BYTES):
                bar.update(file.write(chunk))


def _verify(url: str, draft: Path, sha256: str) -> None:
    with draft.open("rb") as file:
        found = hashlib.file_digest(file, "sha256").hexdigest()
    if found != sha256.lower():
        raise CxrgenError(
            f"{url} has the SHA-256 checksum {found}, not {sha256}. The file was damaged on the "
            f"way, or its publisher changed it. {_WAY_OUT}"
        )
