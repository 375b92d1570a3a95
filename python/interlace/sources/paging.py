"""Ways to ask for the next page. A paginator holds no state, so models can share one."""

import difflib
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import httpx

from interlace.exceptions import ExecutionError
from interlace.sources._json import MISSING, leaves, select
from interlace.sources._links import next_link

Params = dict[str, Any]
Page = tuple[str, Params]  # a URL and its parameters

_URL = re.compile(r"https?://|\.\.?/|[^\s?]*\?[^\s=]+=", re.IGNORECASE)
_NAMES_A_LINK = re.compile(r"(link|url|uri|href)$", re.IGNORECASE)
_NAMES_A_TOKEN = re.compile(r"(token|cursor|marker|after|key|id)$", re.IGNORECASE)
_BASE64 = re.compile(r"(?=.*[A-Z+=])([A-Za-z0-9+/]{4})+([A-Za-z0-9+/]{2}[A-Za-z0-9+/=]=)?")


class Paginator:
    def first(self, params: Params) -> Params:
        """The parameters of the first request, given the caller's."""
        return params

    def next(
        self, response: httpx.Response, body: Any, records: Sequence[Any], url: str, params: Params
    ) -> Page | None:
        """The page after the one that `url` and `params` gave, or None at the end."""
        raise NotImplementedError

    def may_end_with(self, records: Sequence[Any]) -> bool:
        """Whether the page is short. The server may then refuse the next, or repeat one."""
        return False


class SinglePage(Paginator):
    def next(
        self, response: httpx.Response, body: Any, records: Sequence[Any], url: str, params: Params
    ) -> Page | None:
        return None


@dataclass(frozen=True, kw_only=True)
class PageNumber(Paginator):
    page_param: str = "page"
    size_param: str = "per_page"
    size: int = 100
    start: int = 1

    def first(self, params: Params) -> Params:
        return {self.page_param: self.start, self.size_param: self.size} | params

    def next(
        self, response: httpx.Response, body: Any, records: Sequence[Any], url: str, params: Params
    ) -> Page | None:
        following = {self.page_param: int(params[self.page_param]) + 1}
        return (url, params | following) if records else None

    def may_end_with(self, records: Sequence[Any]) -> bool:
        return len(records) < self.size

    def second_record(self, params: Params) -> Params:
        """Asks for that record alone, to see whether the server heeds the parameters."""
        return params | {self.page_param: int(params[self.page_param]) + 1, self.size_param: 1}


@dataclass(frozen=True, kw_only=True)
class Offset(Paginator):
    offset_param: str = "offset"
    limit_param: str = "limit"
    limit: int = 100

    def first(self, params: Params) -> Params:
        return {self.offset_param: 0, self.limit_param: self.limit} | params

    def next(
        self, response: httpx.Response, body: Any, records: Sequence[Any], url: str, params: Params
    ) -> Page | None:
        following = {self.offset_param: int(params[self.offset_param]) + len(records)}
        return (url, params | following) if records else None

    def may_end_with(self, records: Sequence[Any]) -> bool:
        return len(records) < self.limit

    def second_record(self, params: Params) -> Params:
        """Asks for that record alone, to see whether the server heeds the parameters."""
        return params | {self.offset_param: int(params[self.offset_param]) + 1, self.limit_param: 1}


@dataclass(frozen=True, kw_only=True)
class Cursor(Paginator):
    """Sends what the body holds at `next_selector` back as `cursor_param`, or follows its URL.

    Without `cursor_param` it is always a URL, and with `follow_links=False` never.
    """

    cursor_param: str | None = None
    next_selector: str
    follow_links: bool = True

    def next(
        self, response: httpx.Response, body: Any, records: Sequence[Any], url: str, params: Params
    ) -> Page | None:
        token = select(body, self.next_selector)
        if token is MISSING and self.cursor_param not in params:
            self._refuse_misspelling(body)
        if token is MISSING or not token:
            return None
        if self.cursor_param is None or self._is_link(token, response.url):
            return str(response.url.join(str(token))), {}
        return url, params | {self.cursor_param: token}

    def _is_link(self, token: object, here: httpx.URL) -> bool:
        if not self.follow_links or not isinstance(token, str):
            return False
        if _URL.match(token) or _NAMES_A_LINK.search(self.next_selector):
            return True
        if not token.startswith("/") or _NAMES_A_TOKEN.search(self.next_selector):
            return False
        # One base64 token in 64 starts with a slash.
        return token.split("/")[1] == here.path.split("/")[1] or not _BASE64.fullmatch(token)

    def _refuse_misspelling(self, body: object) -> None:
        """A selector that finds nothing would end the reading after one page."""
        wanted = self.next_selector.split(".")
        for path, value in leaves(body):
            steps = path.split(".")
            is_token = value and type(value) in (str, int)
            if is_token and len(steps) == len(wanted) and all(map(_is_alike, steps, wanted)):
                raise ExecutionError(
                    f'the answer has nothing at next_selector "{self.next_selector}"',
                    {"hint": f'did you mean "{path}"?'},
                )


def _is_alike(left: str, right: str) -> bool:
    left, right = (re.sub("[-_@]", "", name.lower()) for name in (left, right))
    is_near = difflib.SequenceMatcher(None, left, right).ratio() >= 0.85
    return sorted(left) == sorted(right) or (is_near and abs(len(left) - len(right)) <= 1)


class LinkHeader(Paginator):
    """Follows `Link: <...>; rel="next"`."""

    def next(
        self, response: httpx.Response, body: Any, records: Sequence[Any], url: str, params: Params
    ) -> Page | None:
        link = next_link(response)
        return (str(link), {}) if link else None
