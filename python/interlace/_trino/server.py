"""Statements on a Trino server, which go on there until somebody ends them."""

import contextlib
import os
import re
import threading
import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

import requests
from trino import auth, client, constants, exceptions

from interlace._host import Refusal

_PARAMETERS = ("token", "tls", "ca_file")
_FORM = "write trino://USER@HOST:PORT/CATALOG"


class Failure(Exception):
    def __init__(self, message: str, condition: str, place: tuple[int, int] | None = None) -> None:
        super().__init__(message)
        self.condition = condition
        self.place = place  # a line and a column, from 1


def literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


class _Request(client.TrinoRequest):
    @property
    def http_headers(self) -> Any:
        """Without an encoding the rows come in the answers, and not from the server's storage."""
        headers = super().http_headers
        headers.pop(constants.HEADER_ENCODING, None)
        return headers


class Server:
    """Safe across threads."""

    def __init__(self, uri: str, root: str, settings: dict[str, str], source: str) -> None:
        try:
            address = urlsplit(uri)
            port = address.port
        except ValueError:
            hint = f"{_FORM}, and percent-encode a password"
            raise Refusal("definition", "the Trino address cannot be read", hint=hint) from None
        given = dict(parse_qsl(address.query))
        self.catalog = address.path.removeprefix("/")
        if not (address.username and address.hostname and re.fullmatch("[^/]+", self.catalog)):
            message = "a Trino address needs a user, a host and a catalog, and no schema"
            raise Refusal("definition", message, hint=_FORM)
        if unknown := [name for name in given if name not in _PARAMETERS]:
            hint = f"it takes {', '.join(_PARAMETERS)}; session properties go under `settings`"
            raise Refusal("definition", f'a Trino address takes no "{unknown[0]}"', hint=hint)
        self.user = unquote(address.username)
        self.login: auth.Authentication | None = None
        if address.password:
            self.login = auth.BasicAuthentication(self.user, unquote(address.password))
        elif "token" in given:
            self.login = auth.JWTAuthentication(given["token"])
        implies_tls = bool(self.login) or "ca_file" in given or port == 443
        self.has_tls = given.get("tls", str(implies_tls)).lower() != "false"
        self.host, self.port = address.hostname, port or (443 if self.has_tls else 8080)
        self.ca_file = os.path.join(root, given["ca_file"]) if "ca_file" in given else None
        self.settings, self.source = settings, source
        #: Statements that were given up, and may yet commit.
        self.abandoned: set[str] = set()
        self._ending = threading.Lock()

    def http(self) -> requests.Session:
        session = requests.Session()
        if self.ca_file:  # with each request, as REQUESTS_CA_BUNDLE goes before a session's own
            session.request = partial(session.request, verify=self.ca_file)  # type: ignore[method-assign]
        return session

    def request(self, http: requests.Session) -> client.TrinoRequest:
        session = client.ClientSession(
            self.user,
            catalog=self.catalog,
            source=self.source,
            properties=dict(self.settings),
            timezone="UTC",
        )
        scheme = "https" if self.has_tls else "http"
        return _Request(self.host, self.port, session, http, scheme, self.login)

    def rows(self, sql: str) -> list[list[Any]]:
        with self.http() as http:
            return [row for page in Statement(self, http, sql).pages() for row in page.rows]

    def end(self, condition: str) -> None:
        """Kills the queries that meet it. A commit is part of a task, so those are waited for."""
        queries = f"SELECT query_id FROM system.runtime.queries WHERE {condition}"
        for (query,) in self.rows(f"{queries} AND state NOT IN ('FINISHED', 'FAILED')"):
            try:
                self.rows(f"CALL system.runtime.kill_query({literal(query)}, 'Ended by Interlace')")
            except Failure as failure:
                if "not running" not in str(failure) and failure.condition != "NOT_FOUND":
                    raise
        while self.rows(
            f"SELECT 1 FROM system.runtime.tasks WHERE query_id IN ({queries})"
            " AND state NOT IN ('FINISHED', 'CANCELED', 'ABORTED', 'FAILED')"
        ):
            time.sleep(0.1)

    def end_abandoned(self) -> None:
        with self._ending:
            if queries := set(self.abandoned):
                self.end(f"query_id IN ({', '.join(map(literal, queries))})")
                self.abandoned -= queries


class Statement:
    """The server gives it an id at once, and starts it when its first page is asked for."""

    def __init__(self, server: Server, http: requests.Session, sql: str) -> None:
        self._server = server
        self._request = server.request(http)
        self._page = self._ask(lambda: self._request.post(sql))
        self.id: str = self._page.id

    def _ask(self, send: Callable[[], requests.Response]) -> client.TrinoStatus:
        server = self._server
        try:
            response = send()
            if response.status_code in (401, 403):
                raise Failure(f"Trino refuses the login: {response.text[:200]}", "UNAUTHORIZED")
            return self._request.process(response)
        except exceptions.TrinoQueryError as error:
            raise _refusal(error, server.catalog) from None
        except (OSError, ValueError, KeyError, exceptions.Error, exceptions.HttpError) as error:
            reason = re.findall(r"\[(?:Errno -?\d+|SSL[^]]*)\] ([^\"'(]+)", str(error))
            message = f"Trino does not answer at {server.host}:{server.port}: "
            raise Failure(
                message + (reason or [str(error)[:200]])[-1].strip(), "UNREACHABLE"
            ) from None

    def pages(self, cancelled: Callable[[], bool] = bool) -> Iterator[Any]:
        while uri := self._page.next_uri:
            if cancelled():
                self.stop()
                self._server.abandoned.add(self.id)
                self._server.end_abandoned()
                raise Failure("cancelled", "USER_CANCELED")
            try:
                self._page = self._ask(lambda: self._request.get(uri))
            except Failure as failure:
                if failure.condition in ("UNREACHABLE", "UNAUTHORIZED"):
                    self._server.abandoned.add(self.id)
                raise
            yield self._page

    def stop(self) -> None:
        if self._page.next_uri:
            with contextlib.suppress(OSError):  # the server gives it up by itself in time
                self._request.delete(self._page.next_uri)


def _refusal(error: exceptions.TrinoQueryError, catalog: str) -> Failure:
    message = re.sub(r"^line \d+:\d+: ", "", error.message)
    condition = str(error.error_name)
    if condition == "NOT_SUPPORTED":
        if re.search("createView|creating views", message):
            message, condition = f'the catalog "{catalog}" cannot hold views: {message}', "NO_VIEWS"
        elif re.search("modifying table rows|format version|MERGE", message):
            condition = "NO_MERGE"
        elif "not supported for Iceberg" in message:
            condition = "NO_SUCH_TYPE"
    return Failure(message, condition, error.error_location)
