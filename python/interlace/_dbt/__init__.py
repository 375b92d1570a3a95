"""`interlace import dbt`: writes an Interlace project from a dbt project."""

import os
import shutil
import tempfile
from pathlib import Path
from typing import Any

import interlace.workspace
from interlace._dbt import database, layout, relations, sql, verify
from interlace._dbt.adapters import Adapter
from interlace._dbt.checks import Checks
from interlace._dbt.extras import port_extras
from interlace._dbt.marking import Marked, mark
from interlace._dbt.profile import Profile
from interlace._dbt.project import (
    BUILT,
    Import,
    Node,
    address_of,
    file_of,
    materialisation,
    schemas_of,
)
from interlace._dbt.queries import Queries
from interlace._dbt.runner import Dbt
from interlace._dbt.unit_tests import port_unit_tests
from interlace._host import Call, Refusal
from interlace.exceptions import InterlaceError

_REPORT = "IMPORT.md"


def _check_places(source: Path, destination: Path) -> None:
    if not (source / "dbt_project.yml").is_file():
        raise Refusal("not_found", f"{source} is no dbt project: it has no dbt_project.yml")
    if destination.exists() and (not destination.is_dir() or any(destination.iterdir())):
        raise Refusal("refused", f"{destination} is not empty", hint="name a new folder")
    if destination.is_relative_to(source):
        raise Refusal(
            "refused", "the destination is inside the dbt project", hint="name a folder beside it"
        )


def _has_query(node: Node) -> bool:
    is_singular = node["resource_type"] == "test" and not node.get("test_metadata")
    return node.get("language") == "sql" and (is_singular or node["resource_type"] in BUILT)


def _writes_outside(node: Node) -> bool:
    location = str(node["config"].get("location") or "")
    return materialisation(node) == "external" and (
        ":" in location or location.startswith(("/", "~", ".."))
    )


def _build_copy(dbt: Dbt, nodes: list[Node]) -> dict[str, dict[str, Any]]:
    """Macros that look at the database need its relations, and `--verify` needs their rows."""
    outside = [node["name"] for node in nodes if _writes_outside(node)]
    results: dict[str, dict[str, Any]] = {}
    if any(node["resource_type"] == "seed" for node in nodes):
        dbt.run("seed", may_fail=True)
        results |= dbt.results()
    kinds = ["--resource-type", "model", "snapshot"]
    dbt.run("build", *kinds, *(["--exclude", *outside] if outside else []), may_fail=True)
    return results | dbt.results()


def _mark_copy(dbt: Dbt, manifest: dict[str, Any]) -> dict[str, Marked]:
    marked = {}
    for unique_id, node in manifest["nodes"].items():
        file = dbt.project / file_of(dbt.project, manifest["metadata"]["project_name"], node)
        code = node.get("raw_code", "").replace("\r\n", "\n")
        if _has_query(node) and file.suffix == ".sql" and code in (text := file.read_text("utf-8")):
            marked[unique_id] = mark(code)
            file.write_text(text.replace(code, marked[unique_id].text), "utf-8")
    return marked


def _survey(dbt: Dbt, verifies: bool) -> tuple[Any, ...]:
    """All that an Import needs from dbt."""
    dbt.copy()
    dbt.run("parse")
    manifest = dbt.manifest()
    nodes = [
        n
        for n in manifest["nodes"].values()
        if n["resource_type"] in BUILT and materialisation(n) != "ephemeral"
    ]
    relations.refuse_quoted_names(dbt.profile.adapter, nodes)
    with database.opened(dbt) as opened:
        existing = set(opened.catalog(schemas_of(opened.adapter, manifest)))
    results: dict[str, dict[str, Any]] = {}
    if dbt.profile.is_duckdb and (
        verifies or any(address_of(node) not in existing for node in nodes)
    ):
        results |= _build_copy(dbt, nodes)
    dbt.drop_hooks()
    if verifies:
        flags = [] if dbt.profile.is_duckdb else _not_writing(dbt.profile.adapter, manifest)
        dbt.run("test", *flags, may_fail=True)
        results |= dbt.results()
    marked = _mark_copy(dbt, manifest)
    dbt.run(
        "compile",
        "--full-refresh",
        "--no-inject-ephemeral-ctes",
        "--exclude",
        "resource_type:unit_test",
        "resource_type:analysis",
    )
    compiled = dbt.manifest()
    for unique_id in marked:
        compiled["nodes"][unique_id]["raw_code"] = manifest["nodes"][unique_id]["raw_code"]
    hooks = {
        k: node for k, node in manifest["nodes"].items() if node["resource_type"] == "operation"
    }
    compiled["nodes"] |= hooks
    return compiled, existing, marked, results


def _not_writing(adapter: Adapter, manifest: dict[str, Any]) -> list[str]:
    """Flags that leave out the tests which would write to a server."""
    storing = [
        n["name"]
        for n in manifest["nodes"].values()
        if n["config"].get("store_failures") or n["config"].get("store_failures_as")
    ]
    if not adapter.has_temporary_tables:  # dbt makes a table for each unit test
        storing.append("test_type:unit")
    return ["--exclude", *storing] if storing else []


def _write(work: Import, destination: Path, workspace_variables: dict[str, str]) -> None:
    """Seeds that do not load become queries, where DuckDB can read the file itself."""
    while True:
        files = layout.files_of(work)
        layout.write(destination, files)
        try:
            interlace.workspace.open(destination, environ=workspace_variables).models()
            return
        except InterlaceError as error:
            faults = {
                str(e.get("file")).rpartition(".")[0]: e["message"]
                for e in [error.details | {"message": error.message}, *(error.more or [])]
            }
            seeds = [
                (n, r)
                for n in work.nodes("seed")
                if (r := work.relations[n["unique_id"]]).path
                and r.path.endswith(".csv")
                and r.path[:-4] in faults
            ]
            if not seeds or not work.database.is_duckdb:
                raise
        for node, relation in seeds:
            (destination / str(relation.path)).unlink()
            relations.seed_as_query(work, node, relation, str(faults[str(relation.path)[:-4]]))


def _add_steps(work: Import, config: str) -> None:
    steps, profile = work.report.steps, work.dbt.profile
    if needed := [name for name in profile.secrets if f"${{{name}}}" in config]:
        coding = (
            "" if profile.is_duckdb else " In a URL, write special characters as `%40` and so on."
        )
        steps.append(
            f"Set {', '.join(f'`{name}`' for name in needed)} in the environment or"
            f" in `.env`.{coding}"
        )
    if not profile.is_duckdb and any(
        address_of(node) in work.existing for node in work.nodes(*BUILT)
    ):
        steps.append(
            "Try the project beside dbt with `interlace apply -e dev`. To switch, stop"
            " dbt's jobs, run `cut_over.sql`, and then `interlace apply`."
        )
    if work.dbt.database_name in work.config.get("attach", {}):
        steps.append(
            "Sources or history are read from dbt's DuckDB file, which is attached as"
            f" `{work.dbt.database_name}`. Move it where you want it, and correct `attach`"
            " in `interlace.yaml`."
        )
    if (tests := work.nodes("test")) and not any(t["unique_id"] in work.results for t in tests):
        steps.append(
            "Make sure that `dbt test` passes, or import with `--verify`. A check that fails"
            " keeps the project from being published, unless it has `severity: warn`."
        )
    unbuilt = [
        n for n in work.nodes(*BUILT) if materialisation(n) != "ephemeral" and not work.columns(n)
    ]
    if unbuilt:
        steps.append(
            f"dbt has not built {len(unbuilt)} of the relations, such as"
            f" `{unbuilt[0]['name']}`. A macro that looks at those has found no columns, and"
            " a seed's types are inferred. If that matters, build them and import again."
        )


def _figures(work: Import, queries: Queries, checks: Checks) -> dict[str, Any]:
    models = [q for q in queries.by_node.values() if q.node["resource_type"] == "model"]
    return {
        "models": len(work.nodes("model")),
        "seeds": len(work.nodes("seed")),
        "snapshots": len(work.nodes("snapshot")),
        "sources": len({id(r) for r in work.relations.values() if not r.path}),
        "tests": len(checks.ported),
        "kept_text": sum(query.is_kept for query in models),
        "lines_before": sum(len(query.node["raw_code"].splitlines()) for query in models),
        "lines_after": sum(len(query.text.splitlines()) for query in models),
    }


def _verify(
    work: Import, destination: Path, checks: Checks, cases: dict[str, str]
) -> dict[str, Any]:
    """On a server, dbt's relations have the names, so the new ones are built in a sandbox."""
    environment = "prod" if work.database.is_duckdb else verify.SANDBOX
    workspace = interlace.workspace.open(destination, environ=work.dbt.profile.secrets)
    verification = verify.Verification(work, workspace, environment)
    try:
        verification.build()
        verification.trace()
        tests = verification.tests(checks.ported, cases)
        found = verification.relations(work.database)
        work.report.differences += [f"`{r['name']}`: {r['detail']}" for r in found if r["detail"]]
        work.report.differences += [
            f"the test `{t['name']}`: {t['dbt']} in dbt, {t['interlace']} here"
            for t in tests
            if not t["agrees"]
        ]
        return {"relations": found, "tests": tests}
    finally:
        if environment != "prod":
            workspace.env_drop(environment, if_exists=True)


def _port(work: Import, destination: Path, verifies: bool) -> dict[str, Any]:
    work.config |= work.dbt.profile.engine_keys(work.dbt.source, work.report)
    relations.name_relations(work)
    queries = Queries(work)
    queries.translate(list(filter(_has_query, work.nodes(*BUILT, "test"))))
    relations.port_relations(work, queries)
    checks = Checks(work, queries)
    checks.port()
    cases = port_unit_tests(work)
    port_extras(work)
    result = _figures(work, queries, checks) | {"unit_tests": len(cases), "report": _REPORT}
    try:
        _write(work, destination, work.dbt.profile.secrets)
        result |= {"verified": _verify(work, destination, checks, cases)} if verifies else {}
    except InterlaceError as error:
        place = {"file": str(destination / error.file)} if error.file else {}
        result["failure"] = (
            error.details | {"message": error.message, "more": [], "result": None} | place
        )
    _add_steps(work, (destination / "interlace.yaml").read_text("utf-8"))
    work.report.conceal(work.environment_secrets.values())
    layout.write(destination, {_REPORT: work.report.markdown(work.name)})
    return result | {"notes": work.report.listed(), "next": work.report.steps}


def _import(request: dict[str, Any], call: Call) -> dict[str, Any]:
    source, destination = (Path(request[key]).resolve() for key in ("source", "destination"))
    _check_places(source, destination)
    profile = Profile.find(source, request.get("profiles_dir"), request.get("target"))
    sql.HAS_C_SYNTAX.set(profile.adapter.has_c_syntax)
    program = shutil.which(request.get("dbt") or "dbt")
    if not program:
        hint = "activate the environment that has dbt, or name the program with --dbt"
        raise Refusal("not_found", f"cannot find {request.get('dbt') or 'dbt on PATH'}", hint=hint)
    with tempfile.TemporaryDirectory(prefix="interlace-import-") as scratch:
        dbt = Dbt(
            os.path.abspath(program),
            source,
            profile,
            Path(scratch),
            request.get("vars"),
            call.cancelled,
        )
        manifest, existing, marked, results = _survey(dbt, bool(request.get("verify")))
        with database.opened(dbt) as opened:
            catalog = opened.catalog(schemas_of(profile.adapter, manifest))
            work = Import(dbt, manifest, opened, catalog, existing, marked, results)
            return _port(work, destination, bool(request.get("verify")))


OPERATIONS = {"import.dbt": _import}
