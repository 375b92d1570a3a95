"""What a dbt project has besides relations and tests."""

import re
from collections import defaultdict
from typing import Any

from interlace._dbt.profile import read_yaml
from interlace._dbt.project import BUILT, Import, materialisation
from interlace._dbt.report import Place, excerpt

_LISTED = {
    "metrics": "metric",
    "semantic_models": "semantic model",
    "saved_queries": "saved query",
    "functions": "function",
}
_SETTINGS = (
    "meta",
    "group",
    "deprecation_date",
    "persist_docs",
    "on_schema_change",
    "store_failures",
    "loaded_at_query",
)


class _Untranslatable(Exception):
    pass


def _atom(work: Import, text: str) -> list[str]:
    """The selectors that together pick what one of dbt's does."""
    match = re.fullmatch(r"(\d*\+)?(?:([\w.]+):)?([^+@]+)(\+\d*)?", text)
    if not match:
        raise _Untranslatable(text)
    before, method, value, after = (part or "" for part in match.groups())
    if method in ("tag", "state") and (method == "tag" or value == "modified"):
        found = [f"{method}:{value}"]
    elif method == "path" or (not method and "/" in value):
        found = [f"path:{value.rstrip('/')}"]
    elif method == "exposure":
        found = [f"tag:exposure_{value}"]
    elif method == "source":
        nodes = [
            n
            for n in work.nodes("source")
            if value
            in (n["source_name"], f"{n['source_name']}.{n['name']}", f"{n['source_name']}.*")
        ]
        found = [
            ("" if r.path else "source:") + r.name
            for r in (work.relations[n["unique_id"]] for n in nodes)
        ]
    elif method in ("", "fqn"):
        wanted = f".{value.removesuffix('.*')}."
        found = [
            work.relations[n["unique_id"]].name
            for n in work.nodes(*BUILT)
            if value == "*" or wanted in f".{'.'.join(n['fqn'])}."
        ]
    else:
        found = []
    if not found:
        raise _Untranslatable(text)
    return [before + selector + after for selector in found]


def _both(parts: list[list[str]]) -> list[str]:
    found = parts[0]
    for part in parts[1:]:
        found = [f"{left}&{right}" for left in found for right in part]
    return found


def _selectors(work: Import, definition: Any, excluded: list[str]) -> list[str]:
    """dbt unites at a space and intersects at a comma. Interlace unites at both."""
    if isinstance(definition, str):
        return [
            s
            for word in definition.split()
            for s in _both([_atom(work, a) for a in word.split(",")])
        ]
    for item in definition.get("exclude", []):
        excluded += _selectors(work, item, [])
    for operation in ("union", "intersection"):
        if operation in definition:
            parts = list(
                filter(None, (_selectors(work, item, excluded) for item in definition[operation]))
            )
            return (
                _both(parts) if operation == "intersection" else [s for part in parts for s in part]
            )
    if "method" not in definition:
        return [
            s
            for key, value in definition.items()
            if key != "exclude"
            for s in _selectors(work, f"{key}:{value}", excluded)
        ]
    if definition.get("childrens_parents"):
        raise _Untranslatable("childrens_parents")
    before = f"{definition.get('parents_depth', '')}+" if definition.get("parents") else ""
    after = f"+{definition.get('children_depth', '')}" if definition.get("children") else ""
    return _atom(work, f"{before}{definition['method']}:{definition['value']}{after}")


def _port_selectors(work: Import) -> None:
    file = work.dbt.project / "selectors.yml"
    for selector in read_yaml(file).get("selectors") or [] if file.exists() else []:
        place = work.place(
            {"package_name": work.name, "original_file_path": file.name}, selector["name"]
        )
        excluded: list[str] = []
        try:
            flags = f"-s '{' '.join(_selectors(work, selector['definition'], excluded))}'"
        except _Untranslatable as error:
            work.report.add(
                "left_out",
                place,
                f"the selector `{selector['name']}`, as `{error}` has no counterpart",
            )
            continue
        flags += f" --exclude '{' '.join(excluded)}'" if excluded else ""
        work.report.add(
            "changed", place, f"in place of the selector `{selector['name']}`, write `{flags}`"
        )


def _list_settings(work: Import) -> None:
    """One note for each setting that has no counterpart, however many nodes have it."""
    holders = defaultdict(list)
    for node in work.nodes(*BUILT, "source", "test"):
        given = {key: node["config"].get(key) or node.get(key) for key in _SETTINGS}
        given["meta"] = set(given["meta"] or ()) - {"owner", "external_location"}
        given["on_schema_change"] = (
            given["on_schema_change"] not in (None, "ignore")
            and materialisation(node) == "incremental"
        )
        found = [f"`{key}`" for key, value in given.items() if value]
        found += (
            ["a test's `tags`"]
            if node["resource_type"] == "test" and node["config"]["tags"]
            else []
        )
        for key in ("meta", "tags"):
            if any(column.get(key) for column in node.get("columns", {}).values()):
                found.append(f"a column's `{key}`")
        for setting in found:
            holders[setting].append(node)
    for setting, (first, *others) in holders.items():
        more = f" and {len(others):,} more" if others else ""
        work.report.add(
            "left_out", work.place(first, first["name"]), f"{setting}, on `{first['name']}`{more}"
        )


def port_extras(work: Import) -> None:
    report = work.report
    _list_settings(work)
    for exposure in work.manifest["exposures"].values():
        tag = f"exposure_{exposure['name']}"
        for read in exposure["depends_on"]["nodes"]:
            if read in work.relations:
                work.relations[read].keys.setdefault("tags", []).append(tag)
        report.add(
            "changed",
            work.place(exposure, exposure["name"]),
            f"the exposure is now only the tag `{tag}` on what it reads",
        )
    for section, noun in _LISTED.items():
        for each in work.manifest.get(section, {}).values():
            report.add("left_out", work.place(each, each["name"]), f"the {noun} `{each['name']}`")
    for node in work.nodes("analysis"):
        report.add("left_out", work.place(node), "an analysis")
    for node in work.nodes("operation"):
        hook = "on-run-start" if "on-run-start" in node["name"] else "on-run-end"
        report.add(
            "left_out",
            work.place(node | {"original_file_path": "dbt_project.yml"}, hook),
            f"the `{hook}` hook {excerpt(node['raw_code'])}",
        )
    for node in (
        node for nodes in (work.manifest.get("disabled") or {}).values() for node in nodes
    ):
        if node["resource_type"] in BUILT or node["package_name"] == work.name:
            report.add(
                "left_out",
                work.place(node, node["name"]),
                f"the {node['resource_type']} `{node['name']}`, which is disabled",
            )
    used = {
        m
        for section in ("nodes", "macros")
        for n in work.manifest[section].values()
        for m in n["depends_on"].get("macros", [])
    }
    for unique_id, macro in work.manifest["macros"].items():
        is_naming = re.fullmatch(r"generate_\w+_name", macro["name"])
        if (
            macro["package_name"] == work.name
            and unique_id not in used
            and "__" not in macro["name"]
            and not is_naming
        ):
            report.add(
                "left_out",
                work.place(macro, macro["name"].removeprefix("test_")),
                f"the macro `{macro['name']}`, which no model or test calls",
            )
    _port_selectors(work)
    others = [
        name
        for name in read_yaml(work.dbt.profile.file)[work.dbt.profile.name]["outputs"]
        if name != work.dbt.profile.target
    ]
    if others:
        report.add(
            "left_out",
            Place("profiles.yml"),
            f"the other targets ({', '.join(others)}); a sandbox such as `-e dev` needs no set-up",
        )
