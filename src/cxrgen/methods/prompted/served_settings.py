"""Which server `served` asks, and whether films may go there."""

import re
from ipaddress import ip_address
from typing import Annotated, Self

from pydantic import Field, JsonValue, NonNegativeInt, model_validator
from urllib3.exceptions import LocationParseError
from urllib3.util import parse_url

from cxrgen.methods.prompted.settings import PromptSettings

_ROUTE = "/chat/completions"


class ServedSettings(PromptSettings):
    url: str  # Up to and with /v1.
    model: Annotated[str, Field(min_length=1)]
    allow_remote: bool = False  # Whether films may go to a host that is not loopback.
    key_variable: str = "CXRGEN_API_KEY"  # Not OpenAI's, whose key would then go to any server.
    timeout: Annotated[float, Field(gt=0, le=86_400)] = 300  # Seconds.
    retries: NonNegativeInt = 5
    concurrency: Annotated[int, Field(ge=1, le=256)] = 4
    request: dict[str, JsonValue] = Field(default_factory=dict)  # More fields. null removes one.

    @property
    def endpoint(self) -> str:
        return self.url.strip().rstrip("/").removesuffix(_ROUTE) + _ROUTE

    # Not field validators, whose errors quote the value: a key may have been typed there.
    @model_validator(mode="after")
    def _check_host(self) -> Self:
        if re.search(r"[@?#]", self.url):
            raise ValueError("url cannot hold @, ? or #. A key belongs in the environment")
        try:
            url = parse_url(self.endpoint)  # The parser of requests, so both see the same host.
        except LocationParseError:
            url = parse_url("")
        if url.scheme not in ("http", "https") or not url.host:
            raise ValueError("url must be an address such as http://127.0.0.1:8000/v1")
        if not self.allow_remote and not _is_loopback(url.host):
            raise ValueError(
                f"films would be sent to {url.host}, which is not a loopback address such as "
                "127.0.0.1. If your data's terms permit that, set allow_remote: true. For "
                "MIMIC-CXR, read docs/outside-models.md first"
            )
        return self

    @model_validator(mode="after")
    def _check_request(self) -> Self:
        if not re.fullmatch(r"[A-Z_][A-Z0-9_]*", self.key_variable):
            raise ValueError("key_variable is the name of a variable, in capitals, and not the key")
        if taken := self.request.keys() & {"model", "messages", "stream"}:
            raise ValueError(f"request cannot set '{min(taken)}'")
        return self


def _is_loopback(host: str) -> bool:
    """By its spelling alone. What another name resolves to can change."""
    try:
        return ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host == "localhost"
