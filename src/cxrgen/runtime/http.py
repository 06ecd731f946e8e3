"""The one retry loop, for downloads, NLM's MTI and model servers.

urllib3's `Retry` counts the attempts and times the pauses. Mounted on a session, it would repeat a
spent ticket, and would not see that a body is cut short or says that a quota is used up.
"""

import logging
import math
import random
import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from requests import Response
from urllib3.exceptions import InvalidHeader
from urllib3.util import Retry

logger = logging.getLogger(__name__)

T = TypeVar("T")


class AttemptError(Exception):
    """Why an attempt failed. `retries` is the most retries that this cause deserves."""

    def __init__(self, cause: str, response: Response | None = None, retries: float = math.inf):
        super().__init__(cause)
        self.response, self.retries = response, retries
        self.attempt = 1  # Its number, which `with_retries` fills in.


class PatientRetry(Retry):
    """Pauses before the first retry too. A server can lengthen a pause, up to `backoff_max`."""

    def get_backoff_time(self) -> float:
        first = self.backoff_factor + random.uniform(0, self.backoff_jitter)
        return super().get_backoff_time() or first

    def parse_retry_after(self, retry_after: str) -> float:
        asked = super().parse_retry_after(retry_after)
        return min(max(asked, self.get_backoff_time()), self.backoff_max)


def is_passing(status: int) -> bool:
    """Whether the status is a time-out, a rate limit or a server's error."""
    return status in (408, 429) or status >= 500


def with_retries(
    attempt: Callable[[], T],
    retry: Retry,
    label: str,
    wait: Callable[[float], bool] | None = None,
) -> T:
    """Call `attempt` until it succeeds, or raise its last `AttemptError`.

    `label` precedes each cause in the log. `wait` replaces sleeping, and can return True to stop.
    """
    causes = Counter[str]()
    while True:
        try:
            return attempt()
        except AttemptError as fault:
            causes[str(fault)] += 1
            fault.attempt = causes.total()
            if not retry.total or causes[str(fault)] > fault.retries:
                raise
            retry = retry.increment()
            pause = retry.get_backoff_time()
            if fault.response is not None:
                with suppress(InvalidHeader):
                    pause = retry.get_retry_after(fault.response.raw) or pause
            logger.warning("%s %s. Trying again in %.0f s.", label, fault, pause)
            if (wait or time.sleep)(pause):
                raise
