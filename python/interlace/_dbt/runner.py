"""Runs dbt on a copy of the project, and of its DuckDB file, so that the source stays as it is."""

import json
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import yaml

from interlace._dbt.profile import Profile, read_yaml
from interlace._host import Refusal

_NOT_COPIED = (".git", "node_modules", ".interlace", "__pycache__")
_ERROR_LINES = 25
# Snowflake's client would otherwise ask the clouds' metadata addresses where it is.
_NO_PROBES = {"SNOWFLAKE_DISABLE_PLATFORM_DETECTION": "true"}


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


class Dbt:
    def __init__(
        self,
        program: str,
        source: Path,
        profile: Profile,
        scratch: Path,
        variables: str | None,
        cancelled: Callable[[], bool],
    ) -> None:
        self.source, self.profile, self.project = source, profile, scratch / "project"
        self._program, self.scratch, self._cancelled = program, scratch, cancelled
        self.began = datetime.now(UTC)
        self._flags = ["--vars", variables] if variables else []
        original = profile.duckdb_file(source) if profile.is_duckdb else None
        self.original = original if original and original.is_file() else None
        named = profile.get("database") or profile.get("dbname") or profile.get("catalog")
        self.database_name = named or (original.stem if original else "memory")
        self.database = scratch / "database" / f"{self.database_name}.duckdb"
        #: A path such as `../data/a.csv` leads out of the copy, and is found from the original.
        self.search_path = f"{self.project},{source}"

    def copy(self) -> None:
        def ignored(folder: str, names: list[str]) -> list[str]:
            paths = {name: Path(folder, name) for name in names}
            return [
                name
                for name, path in paths.items()
                if name in _NOT_COPIED
                or (path.parent == self.source and name in ("target", "logs"))
                or not (path.is_file() or path.is_dir())
                or (path / "pyvenv.cfg").exists()
                or (self.original and path.resolve() == self.original.resolve())
                or (
                    path.is_dir()
                    and path.resolve()
                    in [p.resolve() for p in path.parents][
                        : len(path.relative_to(self.source).parts)
                    ]
                )
            ]

        shutil.copytree(self.source, self.project, ignore=ignored, copy_function=shutil.copyfile)
        for folder, _, _ in os.walk(self.project):
            os.chmod(folder, 0o700)
        if not self.profile.is_duckdb:
            return
        self.database.parent.mkdir()
        for ending in ("", ".wal") if self.original else ():
            if Path(f"{self.original}{ending}").exists():
                shutil.copyfile(f"{self.original}{ending}", f"{self.database}{ending}")
        output = self.profile.hidden(self.profile.output, as_jinja=True)
        output["path"] = str(self.database)
        output.pop("external_root", None)
        output["settings"] = {"file_search_path": self.search_path} | (output.get("settings") or {})
        paths = self.profile.attachments(self.source, with_values=True)
        for entry, (alias, path) in zip(output.get("attach") or [], paths.items(), strict=True):
            entry.update({"alias": alias, "read_only": True})
            entry.update({"path": path} if os.path.isfile(path) else {})
        profiles = {self.profile.name: {"outputs": {self.profile.target: output}}}
        (self.scratch / "profiles.yml").write_text(yaml.safe_dump(profiles))

    def drop_hooks(self) -> None:
        """They would run with `dbt test`, on a server that is not ours to change."""
        for file in self.project.rglob("dbt_project.yml"):
            keys = read_yaml(file)
            if [hook for hook in ("on-run-start", "on-run-end") if keys.pop(hook, None)]:
                file.write_text(yaml.safe_dump(keys, sort_keys=False))

    def run(self, *arguments: str, may_fail: bool = False) -> None:
        say(f"Running dbt {arguments[0]} on a copy of the project")
        profiles = self.scratch if self.profile.is_duckdb else self.profile.file.parent
        places = {
            "project-dir": self.project,
            "profiles-dir": profiles,
            "target": self.profile.target,
            "target-path": self.scratch / "target",
            "log-path": self.scratch / "logs",
        }
        command = [
            self._program,
            *arguments,
            *self._flags,
            "--no-use-colors",
            "--log-level-file=none",
        ]
        command += [f"--{flag}={value}" for flag, value in places.items()]
        private = {"DO_NOT_TRACK": "1", "DBT_SEND_ANONYMOUS_USAGE_STATS": "false"}
        inherited = {k: v for k, v in os.environ.items() if k not in ("PYTHONPATH", "LD_PRELOAD")}
        secrets = self.profile.secrets if self.profile.is_duckdb else {}
        (self.scratch / "target/run_results.json").unlink(missing_ok=True)
        with (self.scratch / "output").open("w+", errors="replace") as output:
            status = self._wait(
                subprocess.Popen(
                    command,
                    cwd=self.project,
                    env=_NO_PROBES | inherited | secrets | private,
                    stdin=subprocess.DEVNULL,
                    stdout=output,
                    stderr=subprocess.STDOUT,
                )
            )
            output.seek(0)
            if status and not (may_fail and status == 1):
                raise Refusal(
                    "definition",
                    f"dbt {arguments[0]} failed",
                    detail=self._complaint(output.read()),
                )

    def _wait(self, process: "subprocess.Popen[bytes]") -> int:
        while not self._cancelled():
            try:
                return process.wait(0.1)
            except subprocess.TimeoutExpired:
                continue
        process.kill()
        process.wait()
        raise Refusal("cancelled", "interrupted")

    def _complaint(self, output: str) -> str:
        output = re.sub(r"(?m)^\d\d:\d\d:\d\d  |\ue000\d+\ue001|[\ue002-\ue004]", "", output)
        output = output.rpartition("Encountered an error")[2].removeprefix(":")
        for secret in filter(None, self.profile.secrets.values()):
            output = output.replace(secret, "***")
        lines = output.replace(str(self.project), str(self.source)).strip().splitlines()
        return "\n".join(lines[:_ERROR_LINES])

    def manifest(self) -> dict[str, Any]:
        found: dict[str, Any] = json.loads((self.scratch / "target/manifest.json").read_bytes())
        return found

    def results(self) -> dict[str, dict[str, Any]]:
        """Of the last command, by node."""
        file = self.scratch / "target/run_results.json"
        results = json.loads(file.read_bytes())["results"] if file.exists() else []
        return {result["unique_id"]: result for result in results}
