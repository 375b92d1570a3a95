"""Credentials. A client asks for them at each request, so a subclass can refresh a token."""

import base64
import os

from interlace.exceptions import ConfigurationError


class Auth:
    def headers(self) -> dict[str, str]:
        return {}

    def params(self) -> dict[str, str]:
        return {}


class NoAuth(Auth):
    pass


def _secret(given: str | None, env: str | None) -> str:
    # A token that was read from a file often ends in a line break, which no header can hold.
    if secret := (given or os.environ.get(env or "", "")).strip():
        return secret
    if env:
        raise ConfigurationError(f"environment variable {env} is not set")
    raise ConfigurationError("the credential is empty", {"hint": "give a value, or env=NAME"})


class ApiKeyAuth(Auth):
    """A key in a header, after `scheme` if there is one, or in the query parameter `param`."""

    def __init__(
        self,
        key: str | None = None,
        *,
        env: str | None = None,
        header: str | None = "X-API-Key",
        param: str | None = None,
        scheme: str | None = None,
    ) -> None:
        if not header and not param:
            raise ConfigurationError("an API key needs a header or a param to travel in")
        self._key, self._env, self._param = key, env, param
        self._header = None if param else header
        self._prefix = f"{scheme} " if scheme else ""

    def headers(self) -> dict[str, str]:
        return {self._header: self._prefix + _secret(self._key, self._env)} if self._header else {}

    def params(self) -> dict[str, str]:
        return {self._param: _secret(self._key, self._env)} if self._param else {}


class BearerAuth(ApiKeyAuth):
    def __init__(self, token: str | None = None, *, env: str | None = None) -> None:
        super().__init__(token, env=env, header="Authorization", scheme="Bearer")


class BasicAuth(ApiKeyAuth):
    def __init__(self, username: str, password: str) -> None:
        pair = base64.b64encode(f"{username}:{password}".encode()).decode()
        super().__init__(pair, header="Authorization", scheme="Basic")
