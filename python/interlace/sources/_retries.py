"""When a request may be sent, and when it is worth sending again."""

import email.utils
import random
import threading
import time

import httpx

_FIRST_WAIT = 0.5
_LONGEST_BACKOFF = 30.0
LONGEST_WAIT = 900.0


class Throttle:
    """Spaces the requests of all the threads that share it."""

    def __init__(self, per_second: float | None) -> None:
        self._gap = 1 / per_second if per_second else 0.0
        self._free_at = 0.0
        self._lock = threading.Lock()

    def wait(self) -> None:
        with self._lock:
            time.sleep(max(0.0, self._free_at - time.monotonic()))
            self._free_at = time.monotonic() + self._gap


def backoff(attempt: int) -> float:
    return min(_FIRST_WAIT * 2.0**attempt, _LONGEST_BACKOFF) * random.uniform(0.5, 1)


def _retry_after(response: httpx.Response) -> float | None:
    text = response.headers.get("Retry-After", "")
    if text.replace(".", "", 1).isdecimal():
        return float(text)
    moment = email.utils.parsedate_tz(text)
    return max(0.0, email.utils.mktime_tz(moment) - time.time()) if moment else None


def wait_after(response: httpx.Response, attempt: int) -> float | None:
    """Seconds until the next attempt, or None if the answer is final."""
    asked = _retry_after(response)
    is_limited = response.status_code == 403 and asked is not None  # as some rate limits answer
    if is_limited or response.status_code in (408, 429) or response.is_server_error:
        return max(asked or 0.0, backoff(attempt))  # a wait of 0 would spend all attempts at once
    return None
