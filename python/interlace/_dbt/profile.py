"""Reads dbt's profile, and says the same as interlace.yaml does, with no secret in it."""

import functools
import os
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import quote

import jinja2
import yaml

from interlace._dbt.adapters import ADAPTERS, DUCKDB, Adapter
from interlace._dbt.report import Place, Report
from interlace._host import Refusal

SECRET = re.compile(
    r"pass|pwd|secret|token|key|salt|credential|header|connection_string", re.IGNORECASE
)
_ADDRESS_WITH_SECRET = re.compile(
    r"://[^/]*:[^/]*@|(password|passwd|pwd|token|key|sig|signature)\s*=", re.IGNORECASE
)
_FILTERS = {"as_number": str, "as_bool": str, "as_text": str, "as_native": str, "int": str}
_SESSION_PARAMETERS = ("query_tag", "s3_stage_vpce_dns_name")
_INSTEAD = {
    "extensions": "; DuckDB loads its own extensions when it needs them",
    "timezone": "; sessions run in UTC",
    "impersonation_user": "; statements run as the `user`",
}


def read_yaml(path: Path) -> Any:
    try:
        return yaml.safe_load(path.read_text("utf-8-sig")) or {}
    except (yaml.YAMLError, UnicodeDecodeError) as error:
        mark = getattr(error, "problem_mark", None)
        reason = getattr(error, "problem", None) or "it is not UTF-8"
        line = mark.line + 1 if mark else None
        raise Refusal("definition", f"invalid YAML: {reason}", file=str(path), line=line) from None


def _render(value: Any, keeps_variables: bool = False) -> Any:
    def env_var(name: str, default: object = None) -> object:
        if keeps_variables:
            is_shown = default is not None and not SECRET.search(name)
            return f"${{{name}:-{default}}}" if is_shown else f"${{{name}}}"
        if name not in os.environ and default is None:
            raise Refusal("definition", f"the profile needs the environment variable {name}")
        return os.environ.get(name, default)

    if not isinstance(value, str):
        return value
    environment = jinja2.Environment()
    environment.filters.update(_FILTERS)
    try:
        return environment.from_string(value).render(env_var=env_var, var=lambda _, given="": given)
    except jinja2.TemplateError as error:
        raise Refusal("definition", f"cannot read a value of the profile: {error}") from None


@dataclass
class Profile:
    file: Path
    name: str
    target: str
    output: dict[str, Any]
    #: The secrets that now come from variables, by those variables' names.
    secrets: dict[str, str] = field(default_factory=dict)

    @classmethod
    def find(cls, source: Path, folder: str | None, target: str | None) -> "Profile":
        name = os.environ.get("DBT_PROFILE") or _render(
            read_yaml(source / "dbt_project.yml").get("profile")
        )
        given = folder or os.environ.get("DBT_PROFILES_DIR")
        places = [Path(given).absolute()] if given else [source, Path.home() / ".dbt"]
        file = next((p / "profiles.yml" for p in places if (p / "profiles.yml").is_file()), None)
        if not file:
            message = f"there is no profiles.yml in {' or '.join(map(str, places))}"
            raise Refusal("not_found", message, hint="name its folder with --profiles-dir")
        profile = read_yaml(file).get(name) or {}
        target = target or os.environ.get("DBT_TARGET") or _render(profile.get("target", "default"))
        outputs = profile.get("outputs") or {}
        if target not in outputs:
            hint = f"choose one with --target: {', '.join(outputs)}" if outputs else None
            raise Refusal("not_found", f'{file} has no target "{target}" for "{name}"', hint=hint)
        found = cls(file, name, target, outputs[target])
        adapter = found.get("type")
        if adapter == "duckdb" and re.match(r"\w{2,}:", found.get("path", "")):
            adapter = f"duckdb on {found.get('path').partition(':')[0]}:"
        if adapter not in ADAPTERS:
            raise Refusal(
                "refused",
                f"the adapter {adapter} is not supported",
                hint="the target must be Postgres, Snowflake, Trino or a DuckDB file; --target"
                " chooses another",
            )
        found.address(source)  # which refuses a login that Interlace lacks
        return found

    @functools.cached_property
    def adapter(self) -> Adapter:
        return ADAPTERS[self.get("type")]

    @property
    def is_duckdb(self) -> bool:
        return self.adapter is DUCKDB

    def get(self, key: str, default: Any = None) -> Any:
        return _render(self.output.get(key, default))

    def duckdb_file(self, source: Path) -> Path | None:
        path = self.get("path", ":memory:")
        return None if path == ":memory:" else source / os.path.expanduser(path)

    def hidden(self, value: Any, key: str = "", as_jinja: bool = False) -> Any:
        """With a variable in the place of each secret, as Interlace or as dbt spells it."""
        if isinstance(value, dict):
            return {k: self.hidden(v, f"{key}_{k}".strip("_"), as_jinja) for k, v in value.items()}
        if isinstance(value, list):
            return [self.hidden(v, f"{key}_{n + 1}", as_jinja) for n, v in enumerate(value)]
        last = key.rpartition("_")[2] if key.endswith(("type", "provider", "scope")) else key
        is_secret = SECRET.search(last.replace("secrets_", "")) and not isinstance(value, bool)
        is_variable = re.fullmatch(r"\{\{\s*env_var\([^,]*\)[^}]*\}\}", str(value))
        if (
            value is None
            or is_variable
            or not (is_secret or _ADDRESS_WITH_SECRET.search(str(value)))
        ):
            return value if as_jinja else _render(value, keeps_variables=True)
        name = "DBT_" + re.sub(r"\W", "_", key).upper()
        self.secrets[name] = str(_render(value))
        return f"{{{{ env_var('{name}') }}}}" if as_jinja else f"${{{name}}}"

    def address(self, source: Path, with_values: bool = False) -> str:
        """Empty for DuckDB."""
        write = self.adapter.address
        return write(_Parts(self, source, with_values)) if write else ""

    def settings(self) -> dict[str, Any]:
        """Of a server's sessions."""
        given = {key: self.output[key] for key in _SESSION_PARAMETERS if self.get(key)}
        found: dict[str, Any] = self.hidden(given | (self.output.get("session_properties") or {}))
        return found

    def attachments(self, source: Path, with_values: bool = False) -> dict[str, str]:
        found = {}
        for entry in self.output.get("attach") or []:
            path = str(_render(entry["path"]))
            alias = _render(entry.get("alias")) or Path(path).stem
            shown = path if with_values else self.hidden(entry["path"], f"attach_{alias}")
            if (source / path).is_file() and "${" not in shown:
                shown = str(source / path)
            kind = entry.get("type", "duckdb")
            has_kind = kind == "duckdb" or path.startswith((f"{kind}:", "postgresql:"))
            found[alias] = shown if has_kind else f"{kind}:{shown}"
        return found

    def engine_keys(self, source: Path, report: Report) -> dict[str, Any]:
        for key in filter(self.output.get, self.adapter.unported):
            message = f"the profile's `{key}` has no counterpart"
            message += _INSTEAD.get(key, "")
            report.add("left_out", Place(self.file.name), message)
        if str(self.get("cert")).lower() == "false":
            message = "the profile's `cert: false`; the server's certificate is always checked"
            report.add("left_out", Place(self.file.name), message)
        if not self.is_duckdb:
            return {"database": self.address(source), "settings": self.settings()}
        secrets = {}
        for number, secret in enumerate(
            self.hidden(self.output.get("secrets") or [], "secrets"), 1
        ):
            secret.pop("persistent", None)
            for key in [key for key, value in secret.items() if isinstance(value, dict | list)]:
                message = f"a secret's `{key}`, which is more than one value"
                report.add("left_out", Place(self.file.name), message)
                del secret[key]
            secrets[secret.pop("name", None) or f"secret_{number}"] = secret
        keys = {
            "settings": self.hidden(self.output.get("settings")),
            "secrets": secrets,
            "attach": self.attachments(source),
        }
        return {key: value for key, value in keys.items() if value}


@dataclass
class _Parts:
    """A profile's values for an address, with its variables unless `with_values`."""

    profile: Profile
    source: Path
    with_values: bool

    def _given(self, keys: tuple[str, ...]) -> Any:
        given = (self.profile.output.get(key) for key in keys)
        return next((value for value in given if value is not None), "")

    def value(self, *keys: str) -> str:
        return str(_render(self._given(keys)))

    def text(self, *keys: str, change: Callable[[str], str] = str, safe: str = "") -> str:
        value = self.value(*keys)
        encoded = quote(change(value), safe=safe)
        shown = str(_render(self._given(keys), keeps_variables=True))
        if self.with_values or "${" not in shown:
            return encoded
        variable = re.fullmatch(r"\$\{(\w+)(:-[^}]*)?\}", shown)
        if not variable or encoded == value:
            return shown
        self.profile.secrets[variable[1]] = encoded  # an address needs it in another form
        return f"${{{variable[1]}}}"

    def secret(self, *keys: str) -> str:
        encoded = quote(self.value(*keys), safe="")
        if self.with_values or not self._given(keys):
            return encoded
        shown: str = self.profile.hidden(self._given(keys), keys[0])
        self.profile.secrets[shown[2:-1]] = encoded
        return shown

    def path(self, key: str) -> str:
        return self.text(key, change=lambda p: str(self.source / os.path.expanduser(p)), safe="/")
