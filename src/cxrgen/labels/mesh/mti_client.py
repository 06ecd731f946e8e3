"""A client of NLM's batch Web API for MTI. It has met only a mock of the service.

No message here quotes the server or an exception of `requests`: they could hold the key, or a
URL with a ticket.
"""

import logging
import re
from collections.abc import Sequence
from contextlib import suppress
from http import HTTPStatus
from typing import Any
from urllib.parse import urljoin, urlsplit

import requests
from urllib3.exceptions import InvalidHeader, MaxRetryError
from urllib3.util import Retry

from cxrgen.errors import CxrgenError
from cxrgen.labels.mesh.mti_output import MtiFormatError, parse_mti_output
from cxrgen.labels.settings import MTI_KEY_VARIABLE, MeshSettings

logger = logging.getLogger(__name__)

BACKOFF_FACTOR = 5.0
# MTI writes nothing for a text without terms. This one ends each batch, to show that the answer
# is whole.
CANARY = "Pneumothorax and pleural effusion."
# Eight digits, and above every PubMed id: MTI may look up the citation with an item's id.
_FIRST_ID = 90_000_000
_GRANTING_TICKET = re.compile(r"""action=["'][^"']*/(TGT-[^"'/]+)["']""")
_PASSING_STATUSES = (HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.TOO_MANY_REQUESTS)
_WAY_OUT = (
    "NLM stopped maintaining MTI at the end of 2024, so it may be gone. Run again to go on from "
    "the answers so far, or choose another mesh.method."
)


class _PassingError(Exception):
    """A fault that another attempt may not meet."""

    def __init__(self, cause: str, response: requests.Response | None = None) -> None:
        super().__init__(cause)
        self.response = response


class MtiClient:
    def __init__(self, settings: MeshSettings, api_key: str, session: requests.Session) -> None:
        self._settings = settings
        self._api_key = api_key
        self._session = session
        self._url = str(settings.mti_url)
        self._login_url = str(settings.mti_login_url).rstrip("/")
        self._granting_ticket: str | None = None

    def index(self, lines: Sequence[str]) -> list[list[str] | None]:
        """The headings of each line of ASCII text; None where MTI may have failed on it."""
        # Not mounted on the session, since a repeated request would bear a spent ticket.
        retry = Retry(total=self._settings.mti_retries, backoff_factor=BACKOFF_FACTOR)
        while True:
            try:
                return self._attempt(lines)
            except _PassingError as fault:
                try:
                    retry = retry.increment()
                except MaxRetryError:
                    raise CxrgenError(
                        f"MTI at {self._url} failed on attempt {len(retry.history) + 1}, the last: "
                        f"{fault}. {_WAY_OUT}"
                    ) from None
                logger.warning("MTI failed: %s. Trying again.", fault)
                self._granting_ticket = None  # It may have expired.
                with suppress(InvalidHeader):
                    retry.sleep(None if fault.response is None else fault.response.raw)

    def _attempt(self, lines: Sequence[str]) -> list[list[str] | None]:
        items = {str(_FIRST_ID + number): line for number, line in enumerate([*lines, CANARY])}
        try:
            output = parse_mti_output(self._submit(items))
        except MtiFormatError as error:
            raise _PassingError(f"the answer is not MTI output ({error})") from None
        *ids, canary = items
        if not output.headings.keys() <= items.keys():
            raise _PassingError("the answer has ids that were not sent")
        if canary not in output.headings:
            raise _PassingError("the answer is empty or cut short")
        silence: list[str] | None = None if output.failed_items else []
        return [sorted(output.headings[i]) if i in output.headings else silence for i in ids]

    def _submit(self, items: dict[str, str]) -> str:
        options = f"{self._settings.mti_options} -E"
        upload = "".join(f"{item}|{line}\n" for item, line in items.items())
        request = {
            "params": {"ticket": self._service_ticket()},
            "data": {
                "Email_Address": self._settings.mti_email,
                "Batch_Command": f"MTI {options}",
                "COMMAND_ARGS": options,
                "RUN_PROG": "GENERIC_V",
                "SKR_API": "true",
                "SingLinePMID": "true",
                "SilentEmail": "true",
            },
            "files": {"UpLoad_File": ("reports.txt", upload, "text/plain")},
        }
        response = self._post("the service", self._url, **request)
        if response.status_code == HTTPStatus.FOUND:
            target = urljoin(self._url, response.headers.get("Location", ""))
            if urlsplit(target)[:2] != urlsplit(self._url)[:2]:
                raise _PassingError("the service redirected to another host, which gets no report")
            response = self._post("the service", target, **request)
        if response.status_code != HTTPStatus.OK:
            raise _PassingError(f"the service answered with status {response.status_code}")
        return response.content.decode(errors="replace")

    def _service_ticket(self) -> str:
        self._granting_ticket = self._granting_ticket or self._log_in()
        url = f"{self._login_url}/tickets/{self._granting_ticket}"
        response = self._post("the login", url, data={"service": self._url})
        if response.status_code != HTTPStatus.OK or not response.text.startswith("ST-"):
            raise _PassingError(f"the login gave no service ticket (status {response.status_code})")
        return response.text.strip()

    def _log_in(self) -> str:
        url = f"{self._login_url}/api-key"
        response = self._post("the login", url, data={"apikey": self._api_key})
        if response.status_code >= HTTPStatus.BAD_REQUEST:
            raise CxrgenError(
                f"{url} refused the login (status {response.status_code}). Check that "
                f"{MTI_KEY_VARIABLE} holds the API key of your UTS profile, that you have "
                "accepted the UMLS licence, and that mesh.mti_login_url is right."
            )
        ticket = _GRANTING_TICKET.search(response.text)
        if ticket is None:
            raise _PassingError(f"the login gave no ticket (status {response.status_code})")
        return ticket[1]

    def _post(self, party: str, url: str, **request: Any) -> requests.Response:
        timeout = self._settings.mti_timeout
        try:
            response = self._session.post(url, timeout=timeout, allow_redirects=False, **request)
        except requests.Timeout:
            raise _PassingError(f"{party} did not answer within {timeout:g} s") from None
        except requests.RequestException as error:
            raise _PassingError(
                f"the connection to {party} failed ({type(error).__name__})"
            ) from None
        status = response.status_code
        if status >= HTTPStatus.INTERNAL_SERVER_ERROR or status in _PASSING_STATUSES:
            raise _PassingError(f"{party} answered with status {status}", response)
        return response
