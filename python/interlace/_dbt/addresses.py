"""A server's profile as the address of an engine."""

from collections.abc import Callable
from typing import Protocol

from interlace._host import Refusal

_POSTGRES_OPTIONS = ("sslmode", "sslcert", "sslkey", "sslrootcert", "connect_timeout")


class Parts(Protocol):
    """A profile's values. Of several keys, the first that is there counts."""

    def value(self, *keys: str) -> str: ...

    def text(self, *keys: str, change: Callable[[str], str] = str) -> str:
        """As it stands in an address, like the next two."""

    def secret(self, *keys: str) -> str: ...

    def path(self, key: str) -> str: ...


def _url(scheme: str, user: str, password: str, place: str, options: dict[str, str]) -> str:
    query = "&".join(f"{key}={value}" for key, value in options.items() if value)
    return f"{scheme}://{user}{':' * bool(password)}{password}@{place}{'?' * bool(query)}{query}"


def _refuse_login(engine: str, login: str, others: str) -> Refusal:
    return Refusal(
        "refused",
        f"Interlace cannot log in to {engine} with {login}",
        hint=f"add a target with {others} to the profile, and choose it with --target",
    )


def _require(parts: Parts, *keys: str) -> str:
    if not parts.value(*keys):
        raise Refusal("definition", f"the profile's target has no `{keys[0]}`", hint="add one")
    return parts.text(*keys)


def postgres(parts: Parts) -> str:
    options = {key: parts.text(key) for key in _POSTGRES_OPTIONS}
    settings = [f"-c{k}%3D{parts.text(k)}" for k in ("role", "search_path") if parts.text(k)]
    options["options"] = "%20".join(settings)
    place = f"{parts.text('host')}:{parts.text('port') or 5432}/{parts.text('dbname', 'database')}"
    return _url("postgresql", parts.text("user"), parts.secret("password", "pass"), place, options)


def trino(parts: Parts) -> str:
    method = parts.value("method") or "none"
    if method not in ("none", "ldap", "jwt"):
        raise _refuse_login("Trino", f"the method `{method}`", "the method `ldap` or `jwt`")
    has_tls = method != "none" or parts.value("http_scheme") == "https"
    has_ca_file = has_tls and parts.value("cert").lower() not in ("", "true", "false")
    options = {
        "token": parts.secret("jwt_token") if method == "jwt" else "",
        "tls": str(has_tls).lower(),
        "ca_file": parts.path("cert") if has_ca_file else "",
    }
    password = parts.secret("password") if method == "ldap" else ""
    place = f"{_require(parts, 'host')}:{_require(parts, 'port')}"
    place += f"/{_require(parts, 'database', 'catalog')}"
    return _url("trino", _require(parts, "user"), password, place, options)


def snowflake(parts: Parts) -> str:
    others = "a `password` or a `private_key_path`"
    authenticator = parts.value("authenticator")
    if authenticator.lower() not in ("", "snowflake", "snowflake_jwt"):
        raise _refuse_login("Snowflake", f"the authenticator `{authenticator}`", others)
    if parts.value("private_key"):
        raise _refuse_login("Snowflake", "a `private_key` that is not in a file", others)
    options = {key: parts.text(key) for key in ("warehouse", "role", "host", "port", "protocol")}
    password = ""
    if parts.value("private_key_path"):
        options["private_key_file"] = parts.path("private_key_path")
        options["private_key_password"] = parts.secret("private_key_passphrase")
    elif parts.value("password"):
        password = parts.secret("password")
    else:
        raise _refuse_login("Snowflake", "neither a password nor a key", others)
    _require(parts, "account")
    account = parts.text("account", change=lambda name: name.replace("_", "-"))  # as dbt does
    place = f"{account}/{_require(parts, 'database')}"
    return _url("snowflake", _require(parts, "user"), password, place, options)
