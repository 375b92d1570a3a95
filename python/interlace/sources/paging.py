"""Ways to ask for the next page. A paginator holds no state, so models can share one."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import httpx

Params = dict[str, Any]
Page = tuple[str, Params]  # a URL and its parameters

MISSING = object()


def select(body: object, path: str) -> Any:
    """What a path such as "meta.next" or "data.-1.id" leads to, or MISSING."""
    for step in path.split("."):
        try:
            body = body[int(step)] if isinstance(body, list) else body[step]  # type: ignore[index]
        except (LookupError, TypeError, ValueError):
            return MISSING
    return body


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
        """Whether the page is short. It is then the last, unless the server caps the size."""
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


@dataclass(frozen=True, kw_only=True)
class Cursor(Paginator):
    """Sends what the body holds at `next_selector` back as `cursor_param`, or follows its URL."""

    cursor_param: str
    next_selector: str

    def next(
        self, response: httpx.Response, body: Any, records: Sequence[Any], url: str, params: Params
    ) -> Page | None:
        token = select(body, self.next_selector)
        if token is MISSING or not token:
            return None
        if isinstance(token, str) and token.startswith(("http://", "https://")):
            return token, {}
        return url, params | {self.cursor_param: token}


class LinkHeader(Paginator):
    """Follows `Link: <...>; rel="next"`."""

    def next(
        self, response: httpx.Response, body: Any, records: Sequence[Any], url: str, params: Params
    ) -> Page | None:
        for relations, link in response.links.items():
            if "next" in str(relations).lower().split():
                return str(response.url.join(link["url"])), {}
        return None
