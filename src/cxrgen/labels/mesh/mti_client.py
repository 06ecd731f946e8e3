"""A client of NLM's batch Web API for MTI. It has been tested only against a mock.

No message here quotes the server or an exception of `requests`: they could hold the key, or a
URL with a ticket.
"""

import re
from collections.abc import Sequence
from http import HTTPStatus
from typing import Any
from urllib.parse import urljoin, urlsplit

import requests
from urllib3.util import Retry

from cxrgen.errors import CxrgenError
from cxrgen.labels.mesh.mti_files import MtiFormatError, parse_mti_output
from cxrgen.labels.settings import MTI_KEY_VARIABLE, MeshSettings
from cxrgen.runtime.http import AttemptError, is_passing, with_retries

BACKOFF_FACTOR = 5.0
# MTI writes nothing for a text without terms. This one ends each batch, to show that the answer
# is whole.
CANARY = "Pneumothorax and pleural effusion."
# Eight digits, and above every PubMed id: MTI may look up the citation with an item's id.
_FIRST_ID = 90_000_000
_GRANTING_TICKET = re.compile(r"""action=["'][^"']*/(TGT-[^"'/]+)["']""")
_WAY_OUT = (
    "NLM stopped maintaining MTI at the end of 2024, so it may be gone. Run again to go on from "
    "the answers so far, or choose another mesh.method."
)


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
        retry = Retry(self._settings.mti_retries, backoff_factor=BACKOFF_FACTOR)
        try:
            return with_retries(lambda: self._attempt(lines), retry, "MTI failed:")
        except AttemptError as fault:
            raise CxrgenError(
                f"MTI at {self._url} failed on attempt {fault.attempt}, the last: {fault}. "
                f"{_WAY_OUT}"
            ) from None

    def _attempt(self, lines: Sequence[str]) -> list[list[str] | None]:
        items = {str(_FIRST_ID + number): line for number, line in enumerate([*lines, CANARY])}
        # The login is kept only after a success, since a failure may mean that it has expired.
        login, self._granting_ticket = self._granting_ticket or self._log_in(), None
        try:
            output = parse_mti_output(self._submit(items, self._service_ticket(login)))
        except MtiFormatError as error:
            raise AttemptError(f"the answer is not MTI output ({error})") from None
        *ids, canary = items
        if not output.headings.keys() <= items.keys():
            raise AttemptError("the answer has ids that were not sent")
        if canary not in output.headings:
            raise AttemptError("the answer is empty or cut short")
        self._granting_ticket = login
        silence: list[str] | None = None if output.failed_items else []
        return [sorted(output.headings[i]) if i in output.headings else silence for i in ids]

    def _submit(self, items: dict[str, str], ticket: str) -> str:
        options = f"{self._settings.mti_options} -E"
        upload = "".join(f"{item}|{line}\n" for item, line in items.items())
        request = {
            "params": {"ticket": ticket},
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
                raise AttemptError("the service redirected to another host, which gets no report")
            response = self._post("the service", target, **request)
        if response.status_code != HTTPStatus.OK:
            raise AttemptError(f"the service answered with status {response.status_code}")
        return response.content.decode(errors="replace")

    def _service_ticket(self, granting_ticket: str) -> str:
        url = f"{self._login_url}/tickets/{granting_ticket}"
        response = self._post("the login", url, data={"service": self._url})
        if response.status_code != HTTPStatus.OK or not response.text.startswith("ST-"):
            raise AttemptError(f"the login gave no service ticket (status {response.status_code})")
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
            raise AttemptError(f"the login gave no ticket (status {response.status_code})")
        return ticket[1]

    def _post(self, party: str, url: str, **request: Any) -> requests.Response:
        timeout = self._settings.mti_timeout
        try:
            response = self._session.post(url, timeout=timeout, allow_redirects=False, **request)
        except requests.Timeout:
            raise AttemptError(f"{party} did not answer within {timeout:g} s") from None
        except requests.RequestException as error:
            raise AttemptError(
                f"the connection to {party} failed ({type(error).__name__})"
            ) from None
        if is_passing(status := response.status_code):
            raise AttemptError(f"{party} answered with status {status}", response)
        return response
