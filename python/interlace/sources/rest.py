"""A client for one REST API, which keeps its credentials to that API's host."""

import datetime
import itertools
import time
from collections.abc import Iterator, Mapping
from typing import Any, Literal, Self
from urllib.parse import quote_plus

import httpx

from interlace import __version__
from interlace.exceptions import ConfigurationError, ExecutionError
from interlace.sources._json import MISSING, dumps, loads, placed, select
from interlace.sources._reading import Answer, Reading, shown
from interlace.sources._retries import LONGEST_WAIT, Throttle, backoff, wait_after
from interlace.sources.auth import Auth, BasicAuth, NoAuth
from interlace.sources.paging import (
    Cursor,
    LinkHeader,
    Offset,
    Page,
    PageNumber,
    Paginator,
    Params,
    SinglePage,
)
from interlace.sources.records import batches, to_batch

__all__ = [
    "Cursor",
    "LinkHeader",
    "Offset",
    "PageNumber",
    "Paginator",
    "RestClient",
    "SinglePage",
    "batches",
    "to_batch",
]

_MOST_REDIRECTS = 20
_BODY_SHOWN = 300
_SHORTEST_SECRET = 4


def _query(params: Mapping[str, Any] | None) -> Params:
    """Takes a model's cursor as it comes: None on a first build, and often a datetime."""
    return {
        name: value.isoformat() if isinstance(value, datetime.date) else value
        for name, value in (params or {}).items()
        if value is not None
    }


def _with_params(url: httpx.URL, params: Params) -> httpx.URL:
    # Merging encodes the query afresh, which would break a signed link.
    return url.copy_merge_params(params) if params else url


def _first_in_body(paginator: Paginator, json: Any) -> Params:
    """The paginator's first parameters, with the values that the caller's body gives them."""
    given = {name: select(json, name) for name in paginator.first({})}
    return paginator.first({k: v for k, v in given.items() if v not in (MISSING, None)})


class RestClient:
    """`auth`, `headers` and `params` go only to the scheme, host and port of `base_url`.

    `rate_limit` is in requests a second. `transport` can be an `httpx.MockTransport`, for tests.
    """

    def __init__(
        self,
        base_url: str,
        *,
        auth: Auth | None = None,
        headers: Mapping[str, str] | None = None,
        params: Mapping[str, Any] | None = None,
        rate_limit: float | None = None,
        timeout: float = 30.0,
        max_retries: int = 4,
        user_agent: str = f"interlace/{__version__}",
        transport: httpx.BaseTransport | None = None,
    ) -> None:
        base = httpx.URL(base_url)
        if base.scheme not in ("http", "https") or not base.host:
            raise ConfigurationError("base_url must start with http:// or https:// and a host")
        self._base = base.copy_with(query=None, userinfo=b"")
        self._auth = auth or (
            BasicAuth(base.username, base.password) if base.username else NoAuth()
        )
        self._headers = {name: value.strip() for name, value in (headers or {}).items()}
        self._params = {name: base.params.get_list(name) for name in base.params} | _query(params)
        self._throttle = Throttle(rate_limit)
        self._max_retries = max_retries
        self._client = httpx.Client(
            headers={"User-Agent": user_agent, "Accept": "application/json"},
            timeout=timeout,
            transport=transport,
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._client.close()

    def request(
        self, method: str, url: str, *, params: Mapping[str, Any] | None = None, json: Any = None
    ) -> httpx.Response:
        """Retries, and follows redirects. A failure raises one of httpx's errors."""
        target = _with_params(self._resolved(url), _query(params))
        for _ in range(_MOST_REDIRECTS):
            response = self._send(method, target, json)
            if not (redirect := response.next_request):
                if not response.is_success:
                    raise self._failure(response, "")
                return response
            json = json if redirect.method == method.upper() else None
            method, target = redirect.method, redirect.url
            if json is not None and not self._is_home(target):
                raise self._failure(response, ", which would send its body to another host")
        raise self._failure(response, f", after {_MOST_REDIRECTS} redirects")

    def get_json(self, url: str, *, params: Mapping[str, Any] | None = None) -> Any:
        return self._decoded(self.request("GET", url, params=params))

    def paginate(
        self,
        url: str,
        *,
        params: Mapping[str, Any] | None = None,
        paginator: Paginator | None = None,
        data_key: str | None = None,
        json: Any = None,
        method: str | None = None,
        page_in: Literal["body", "query"] | None = None,
    ) -> Iterator[list[Any]]:
        """Each page's records, fetched when asked for. `data_key` is their path in the body.

        With `json`, the method is POST, and the paginator's parameters are paths in that body.
        """
        if page_in not in (None, "body", "query"):
            raise ConfigurationError(f'page_in is "body" or "query", not {page_in!r}')
        paginator = paginator or SinglePage()
        in_body = page_in == "body" or (page_in is None and json is not None)
        verb = (method or ("POST" if in_body or json is not None else "GET")).upper()

        def fetch(page: Page) -> Answer:
            target, query = page
            body = json
            if in_body:
                for path, value in query.items():
                    body = placed(body, path, value)
                query = _query(params) if target == url else {}  # a link has its own
            return self._page(verb, target, query, body, is_link=target != url)

        first = _first_in_body(paginator, json) if in_body else paginator.first(_query(params))
        yield from Reading(fetch, self._excerpt, paginator, data_key).pages((url, first))

    def records(
        self,
        url: str,
        *,
        params: Mapping[str, Any] | None = None,
        paginator: Paginator | None = None,
        data_key: str | None = None,
        json: Any = None,
        method: str | None = None,
        page_in: Literal["body", "query"] | None = None,
    ) -> Iterator[Any]:
        for page in self.paginate(
            url,
            params=params,
            paginator=paginator,
            data_key=data_key,
            json=json,
            method=method,
            page_in=page_in,
        ):
            yield from page

    def _page(self, method: str, url: str, query: Params, json: Any, *, is_link: bool) -> Answer:
        if json is not None and is_link and not self._is_home(self._resolved(url)):
            host = self._resolved(url).netloc.decode()
            raise ExecutionError(f"the next link would send the request's body to {host}")
        response = self.request(method, url, params=query, json=json)
        if json is not None and response.request.method != method:
            raise ExecutionError(
                f"a redirect turned the {method} into {shown(response.request)}, without its body",
                {"hint": "ask for that address directly"},
            )
        return Answer(response, self._decoded(response))

    def _resolved(self, url: str) -> httpx.URL:
        if not httpx.URL(url).is_relative_url:
            return httpx.URL(url)
        return httpx.URL(f"{str(self._base).rstrip('/')}/{url.lstrip('/')}") if url else self._base

    def _is_home(self, url: httpx.URL) -> bool:
        base = self._base
        upgraded = url.scheme == "https" and url.port is None
        return (url.host, url.port) == (base.host, base.port) and (
            url.scheme == base.scheme or upgraded
        )

    def _build(self, method: str, url: httpx.URL, json: Any) -> httpx.Request:
        params = self._params | self._auth.params()
        content = None if json is None else dumps(json).encode()
        headers = httpx.Headers({"Content-Type": "application/json"} if content else {})
        if self._is_home(url):
            url = _with_params(url, {k: v for k, v in params.items() if k not in url.params})
            headers.update(self._headers)
            headers.update(self._auth.headers())
            return self._client.build_request(method, url, headers=headers, content=content)
        for name, value in params.items():
            ours = httpx.QueryParams({name: value}).get_list(name)
            if url.params.get_list(name) == ours:  # the API copied it into the link
                url = url.copy_remove_param(name)
        request = self._client.build_request(method, url, headers=headers, content=content)
        request.headers.pop("Cookie", None)  # cookies do not tell one port from another
        return request

    def _send(self, method: str, url: httpx.URL, json: Any) -> httpx.Response:
        for attempt in itertools.count():
            self._throttle.wait()
            request = self._build(method, url, json)
            try:
                response = self._client.send(request)
            except httpx.TransportError as error:
                is_ours = isinstance(error, httpx.LocalProtocolError | httpx.UnsupportedProtocol)
                if is_ours or attempt >= self._max_retries:
                    reason = self._masked(str(error))
                    raise type(error)(f"{shown(request)}: {reason}", request=request) from None
                time.sleep(backoff(attempt))
                continue
            wait = wait_after(response, attempt)
            if wait is None or attempt >= self._max_retries:
                break
            if wait > LONGEST_WAIT:
                limit = f", and asks for a wait of {wait:.0f} s (the limit is {LONGEST_WAIT:.0f} s)"
                raise self._failure(response, limit)
            time.sleep(wait)
        return response

    def _masked(self, text: str) -> str:
        for value in (self._auth.headers() | self._auth.params()).values():
            secret = value.rpartition(" ")[2]  # without its scheme
            if len(secret) >= _SHORTEST_SECRET:
                text = text.replace(secret, "***").replace(quote_plus(secret), "***")
        return text

    def _excerpt(self, response: httpx.Response) -> str:
        text = " ".join(self._masked(response.text).split())
        return f": {text[:_BODY_SHOWN]}" if text else ""

    def _failure(self, response: httpx.Response, remark: str) -> httpx.HTTPStatusError:
        status = f"{response.status_code} {response.reason_phrase}"
        message = f"{shown(response.request)} answered {status}{remark}{self._excerpt(response)}"
        return httpx.HTTPStatusError(message, request=response.request, response=response)

    def _decoded(self, response: httpx.Response) -> Any:
        try:
            return loads(response.content) if response.status_code != 204 else None
        except ValueError:
            message = f"{shown(response.request)} did not give JSON{self._excerpt(response)}"
            raise ExecutionError(message) from None
