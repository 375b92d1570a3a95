"""A typed method for each operation. `make operations` writes this file from src/ops."""

import abc
import datetime
import threading
from collections.abc import Callable, Iterable, Mapping
from typing import Any, overload

Result = dict[str, Any]
Handler = Callable[[dict[str, Any]], object]


class Operations(abc.ABC):
    @abc.abstractmethod
    def _perform(
        self,
        operation: str,
        options: Mapping[str, object],
        on_event: Handler | None,
        cancel: threading.Event | None,
    ) -> Any: ...

    def apikey_create(
        self,
        name: str,
        *,
        scope: str | Iterable[str] | None = None,
        on_event: Handler | None = None,
        cancel: threading.Event | None = None,
    ) -> Result:
        """Create a key for the HTTP API.

        name: A name for the key
        scope: Read (the default), write or admin; repeat for several
        """
        result: Result = self._perform(
            "apikey_create", {"name": name, "scope": scope}, on_event, cancel
        )
        return result

    def apikey_list(
        self, *, on_event: Handler | None = None, cancel: threading.Event | None = None
    ) -> list[Result]:
        """List the keys of the HTTP API."""
        result: list[Result] = self._perform("apikey_list", {}, on_event, cancel)
        return result

    def apikey_revoke(
        self, name: str, *, on_event: Handler | None = None, cancel: threading.Event | None = None
    ) -> Result:
        """Revoke a key, with effect at once.

        name: The key's name
        """
        result: Result = self._perform("apikey_revoke", {"name": name}, on_event, cancel)
        return result

    def apply(
        self,
        *,
        environment: str | None = None,
        select: str | Iterable[str] | None = None,
        exclude: str | Iterable[str] | None = None,
        force: bool = False,
        forward_only: bool = False,
        parallelism: int | None = None,
        var: Mapping[str, object] | None = None,
        wait: str | None = None,
        full_refresh: bool = False,
        expect: str | None = None,
        on_event: Handler | None = None,
        cancel: threading.Event | None = None,
    ) -> Result:
        """Build changed models, check them, and publish.

        environment: The environment (default: prod)
        select: Models to take: name, glob, tag:, path:, source: or state:modified, with + and &
        exclude: Models to leave out
        force: Publish breaking changes, removals and lost history to prod
        forward_only: Carry the history of changed models over to their new definitions
        parallelism: How many models are built at once
        var: Override a variable
        wait: Wait for another writer to finish, for this long or forever
        full_refresh: Build the selected models from nothing, and discard their history
        expect: Refuse unless the plan has this digest, from `plan`
        """
        result: Result = self._perform(
            "apply",
            {
                "environment": environment,
                "select": select,
                "exclude": exclude,
                "force": force,
                "forward_only": forward_only,
                "parallelism": parallelism,
                "var": var,
                "wait": wait,
                "full_refresh": full_refresh,
                "expect": expect,
            },
            on_event,
            cancel,
        )
        return result

    def cancel(
        self, id: int, *, on_event: Handler | None = None, cancel: threading.Event | None = None
    ) -> Result:
        """Cancel a queued run, or interrupt one that the daemon is carrying out.

        id: The run, as `runs` lists it
        """
        result: Result = self._perform("cancel", {"id": id}, on_event, cancel)
        return result

    def checks_list(
        self,
        *,
        environment: str | None = None,
        select: str | Iterable[str] | None = None,
        exclude: str | Iterable[str] | None = None,
        model: str | None = None,
        removed: bool = False,
        contracts: bool = False,
        var: Mapping[str, object] | None = None,
        on_event: Handler | None = None,
        cancel: threading.Event | None = None,
    ) -> list[Result]:
        """List the checks, each with its latest result.

        environment: The environment (default: prod)
        select: Models to take: name, glob, tag:, path:, source: or state:modified, with + and &
        exclude: Models to leave out
        model: Only this model's checks
        removed: Also list what is published, and no longer in the files
        contracts: Also list each `columns` contract, as a check
        var: Override a variable
        """
        result: list[Result] = self._perform(
            "checks_list",
            {
                "environment": environment,
                "select": select,
                "exclude": exclude,
                "model": model,
                "removed": removed,
                "contracts": contracts,
                "var": var,
            },
            on_event,
            cancel,
        )
        return result

    def checks_run(
        self,
        *,
        environment: str | None = None,
        select: str | Iterable[str] | None = None,
        exclude: str | Iterable[str] | None = None,
        var: Mapping[str, object] | None = None,
        on_event: Handler | None = None,
        cancel: threading.Event | None = None,
    ) -> list[Result]:
        """Run the checks against what is published.

        environment: The environment (default: prod)
        select: Models to take: name, glob, tag:, path:, source: or state:modified, with + and &
        exclude: Models to leave out
        var: Override a variable
        """
        result: list[Result] = self._perform(
            "checks_run",
            {"environment": environment, "select": select, "exclude": exclude, "var": var},
            on_event,
            cancel,
        )
        return result

    def checks_show(
        self,
        model: str,
        check: str,
        *,
        environment: str | None = None,
        limit: int | None = None,
        var: Mapping[str, object] | None = None,
        on_event: Handler | None = None,
        cancel: threading.Event | None = None,
    ) -> Result:
        """List all rows that fail a check.

        model: The model
        check: The check, as `checks list` names it
        environment: The environment (default: prod)
        limit: The most rows to give; 0 for all
        var: Override a variable
        """
        result: Result = self._perform(
            "checks_show",
            {
                "model": model,
                "check": check,
                "environment": environment,
                "limit": limit,
                "var": var,
            },
            on_event,
            cancel,
        )
        return result

    def compile(
        self,
        model: str,
        *,
        environment: str | None = None,
        var: Mapping[str, object] | None = None,
        on_event: Handler | None = None,
        cancel: threading.Event | None = None,
    ) -> Result:
        """Print the SQL that a model's engine would run.

        model: The model
        environment: The environment (default: prod)
        var: Override a variable
        """
        result: Result = self._perform(
            "compile", {"model": model, "environment": environment, "var": var}, on_event, cancel
        )
        return result

    def diff(
        self,
        *,
        environment: str | None = None,
        against: str | None = None,
        select: str | Iterable[str] | None = None,
        exclude: str | Iterable[str] | None = None,
        source: str | None = None,
        target: str | None = None,
        engine: str | None = None,
        target_engine: str | None = None,
        on: str | Iterable[str] | None = None,
        limit: int | None = None,
        var: Mapping[str, object] | None = None,
        on_event: Handler | None = None,
        cancel: threading.Event | None = None,
    ) -> Result:
        """Compare the data of two environments, or two tables.

        environment: The environment (default: prod)
        against: The environment to compare with, or a generation as in prod@12 (default: prod)
        select: Models to take: name, glob, tag:, path:, source: or state:modified, with + and &
        exclude: Models to leave out
        source: Compare two tables instead: this one...
        target: ...with this one
        engine: The engine that holds the tables
        target_engine: The target's engine, if that is another
        on: Columns that identify a row (default: the model's key or unique check)
        limit: Sample rows of each kind (default: 10)
        var: Override a variable
        """
        result: Result = self._perform(
            "diff",
            {
                "environment": environment,
                "against": against,
                "select": select,
                "exclude": exclude,
                "source": source,
                "target": target,
                "engine": engine,
                "target_engine": target_engine,
                "on": on,
                "limit": limit,
                "var": var,
            },
            on_event,
            cancel,
        )
        return result

    def engines(
        self,
        *,
        connect: bool = True,
        on_event: Handler | None = None,
        cancel: threading.Event | None = None,
    ) -> list[Result]:
        """List the engines.

        connect: Test each connection, and fail if any does
        """
        result: list[Result] = self._perform("engines", {"connect": connect}, on_event, cancel)
        return result

    def engines_certify(
        self,
        name: str | None = None,
        *,
        only: str | Iterable[str] | None = None,
        environment: str | None = None,
        on_event: Handler | None = None,
        cancel: threading.Event | None = None,
    ) -> Result:
        """Try every strategy, check, type and publication on an engine.

        name: The engine (default: the project's default)
        only: Only the cases whose group and name have this text
        environment: The environment (default: prod)
        """
        result: Result = self._perform(
            "engines_certify",
            {"name": name, "only": only, "environment": environment},
            on_event,
            cancel,
        )
        return result

    def enqueue(
        self,
        *,
        environment: str | None = None,
        select: str | Iterable[str] | None = None,
        exclude: str | Iterable[str] | None = None,
        start: str | datetime.date | None = None,
        end: str | datetime.date | None = None,
        restate: bool = False,
        changed: bool = False,
        keep_going: bool = False,
        on_event: Handler | None = None,
        cancel: threading.Event | None = None,
    ) -> Result:
        """Queue a refresh of published models.

        environment: The environment (default: prod)
        select: Models to take: name, glob, tag:, path:, source: or state:modified, with + and &
        exclude: Models to leave out
        start: The first window to process
        end: Where the windows end, exclusive
        restate: Also process the windows that are covered
        changed: Skip each model whose inputs are unchanged
        keep_going: Publish the models that no failure reaches
        """
        result: Result = self._perform(
            "enqueue",
            {
                "environment": environment,
                "select": select,
                "exclude": exclude,
                "start": start,
                "end": end,
                "restate": restate,
                "changed": changed,
                "keep_going": keep_going,
            },
            on_event,
            cancel,
        )
        return result

    def env_drop(
        self,
        name: str,
        *,
        force: bool = False,
        if_exists: bool = False,
        wait: str | None = None,
        on_event: Handler | None = None,
        cancel: threading.Event | None = None,
    ) -> Result:
        """Drop an environment and its views.

        name: The environment, or a glob of sandboxes
        force: Drop it even if it is prod, or on an unknown engine
        if_exists: Succeed also if there is none
        wait: Wait for another writer to finish, for this long or forever
        """
        result: Result = self._perform(
            "env_drop",
            {"name": name, "force": force, "if_exists": if_exists, "wait": wait},
            on_event,
            cancel,
        )
        return result

    def env_history(
        self,
        name: str | None = None,
        *,
        limit: int | None = None,
        on_event: Handler | None = None,
        cancel: threading.Event | None = None,
    ) -> list[Result]:
        """List an environment's generations.

        name: The environment (default: prod)
        limit: How many to list (default: 50, and older deployments)
        """
        result: list[Result] = self._perform(
            "env_history", {"name": name, "limit": limit}, on_event, cancel
        )
        return result

    def env_list(
        self,
        *,
        var: Mapping[str, object] | None = None,
        on_event: Handler | None = None,
        cancel: threading.Event | None = None,
    ) -> list[Result]:
        """List the environments.

        var: Override a variable
        """
        result: list[Result] = self._perform("env_list", {"var": var}, on_event, cancel)
        return result

    def env_rollback(
        self,
        name: str | None = None,
        *,
        to: int | None = None,
        deployment: bool = False,
        wait: str | None = None,
        on_event: Handler | None = None,
        cancel: threading.Event | None = None,
    ) -> Result:
        """Move an environment's views back to an earlier generation.

        name: The environment (default: prod)
        to: The generation to bring back (default: the one before)
        deployment: Undo the last deployment, with the refreshes since
        wait: Wait for another writer to finish, for this long or forever
        """
        result: Result = self._perform(
            "env_rollback",
            {"name": name, "to": to, "deployment": deployment, "wait": wait},
            on_event,
            cancel,
        )
        return result

    def gc(
        self,
        *,
        grace: str | None = None,
        dry_run: bool = False,
        wait: str | None = None,
        on_event: Handler | None = None,
        cancel: threading.Event | None = None,
    ) -> Result:
        """Drop builds that no environment uses any more.

        grace: Keep builds that were in use this recently (default: 7d)
        dry_run: List them, and drop nothing
        wait: Wait for another writer to finish, for this long or forever
        """
        result: Result = self._perform(
            "gc", {"grace": grace, "dry_run": dry_run, "wait": wait}, on_event, cancel
        )
        return result

    def hook(
        self,
        name: str,
        *,
        environment: str | None = None,
        on_event: Handler | None = None,
        cancel: threading.Event | None = None,
    ) -> Result:
        """Queue a refresh of the models that wait for a webhook.

        name: The webhook
        environment: The environment (default: prod)
        """
        result: Result = self._perform(
            "hook", {"name": name, "environment": environment}, on_event, cancel
        )
        return result

    def impact(
        self,
        source: str | None = None,
        *,
        model: str | None = None,
        column: str | None = None,
        origins: bool = False,
        environment: str | None = None,
        var: Mapping[str, object] | None = None,
        on_event: Handler | None = None,
        cancel: threading.Event | None = None,
    ) -> Result:
        """Show everything downstream that a column affects.

        source: The column to start from
        model: The column's model, given apart
        column: The column's name, given apart
        origins: Also show what the column is made from
        environment: The environment (default: prod)
        var: Override a variable
        """
        result: Result = self._perform(
            "impact",
            {
                "source": source,
                "model": model,
                "column": column,
                "origins": origins,
                "environment": environment,
                "var": var,
            },
            on_event,
            cancel,
        )
        return result

    def lineage(
        self,
        model: str | None = None,
        *,
        columns: bool = False,
        environment: str | None = None,
        select: str | Iterable[str] | None = None,
        exclude: str | Iterable[str] | None = None,
        details: bool = False,
        var: Mapping[str, object] | None = None,
        on_event: Handler | None = None,
        cancel: threading.Event | None = None,
    ) -> Result:
        """Show what a model reads and what reads it, or the whole graph.

        model: The model to start from (default: all)
        columns: Show where each column comes from
        environment: The environment (default: prod)
        select: Models to take: name, glob, tag:, path:, source: or state:modified, with + and &
        exclude: Models to leave out
        details: In JSON, describe each model in full
        var: Override a variable
        """
        result: Result = self._perform(
            "lineage",
            {
                "model": model,
                "columns": columns,
                "environment": environment,
                "select": select,
                "exclude": exclude,
                "details": details,
                "var": var,
            },
            on_event,
            cancel,
        )
        return result

    def logs(
        self,
        id: int,
        *,
        model: str | None = None,
        on_event: Handler | None = None,
        cancel: threading.Event | None = None,
    ) -> list[Result]:
        """Show what a run's models printed and logged.

        id: The run
        model: Only this model's lines
        """
        result: list[Result] = self._perform("logs", {"id": id, "model": model}, on_event, cancel)
        return result

    @overload
    def models(
        self,
        model: None = None,
        *,
        environment: str | None = None,
        select: str | Iterable[str] | None = None,
        exclude: str | Iterable[str] | None = None,
        removed: bool = False,
        var: Mapping[str, object] | None = None,
        on_event: Handler | None = None,
        cancel: threading.Event | None = None,
    ) -> list[Result]: ...
    @overload
    def models(
        self,
        model: str,
        *,
        environment: str | None = None,
        select: str | Iterable[str] | None = None,
        exclude: str | Iterable[str] | None = None,
        removed: bool = False,
        var: Mapping[str, object] | None = None,
        on_event: Handler | None = None,
        cancel: threading.Event | None = None,
    ) -> Result: ...
    def models(
        self,
        model: str | None = None,
        *,
        environment: str | None = None,
        select: str | Iterable[str] | None = None,
        exclude: str | Iterable[str] | None = None,
        removed: bool = False,
        var: Mapping[str, object] | None = None,
        on_event: Handler | None = None,
        cancel: threading.Event | None = None,
    ) -> list[Result] | Result:
        """List the models, upstreams first, or show one.

        model: Show this model in full, with its source
        environment: The environment (default: prod)
        select: Models to take: name, glob, tag:, path:, source: or state:modified, with + and &
        exclude: Models to leave out
        removed: Also list what is published, and no longer in the files
        var: Override a variable
        """
        result: list[Result] | Result = self._perform(
            "models",
            {
                "model": model,
                "environment": environment,
                "select": select,
                "exclude": exclude,
                "removed": removed,
                "var": var,
            },
            on_event,
            cancel,
        )
        return result

    def plan(
        self,
        *,
        environment: str | None = None,
        select: str | Iterable[str] | None = None,
        exclude: str | Iterable[str] | None = None,
        forward_only: bool = False,
        full_refresh: bool = False,
        details: bool = False,
        var: Mapping[str, object] | None = None,
        on_event: Handler | None = None,
        cancel: threading.Event | None = None,
    ) -> Result:
        """Show what apply would change, and why.

        environment: The environment (default: prod)
        select: Models to take: name, glob, tag:, path:, source: or state:modified, with + and &
        exclude: Models to leave out
        forward_only: Carry the history of changed models over to their new definitions
        full_refresh: Build the selected models from nothing, and discard their history
        details: In JSON, add the diffs of settings, checks and seeds
        var: Override a variable
        """
        result: Result = self._perform(
            "plan",
            {
                "environment": environment,
                "select": select,
                "exclude": exclude,
                "forward_only": forward_only,
                "full_refresh": full_refresh,
                "details": details,
                "var": var,
            },
            on_event,
            cancel,
        )
        return result

    def rename(
        self,
        old: str,
        new: str,
        *,
        dry_run: bool = False,
        var: Mapping[str, object] | None = None,
        on_event: Handler | None = None,
        cancel: threading.Event | None = None,
    ) -> Result:
        """Rename a model or a column in all of the project's files.

        old: The model, or MODEL.COLUMN
        new: Its new name; a model keeps its schema unless this has one
        dry_run: Print the patch, and change nothing
        var: Override a variable
        """
        result: Result = self._perform(
            "rename", {"old": old, "new": new, "dry_run": dry_run, "var": var}, on_event, cancel
        )
        return result

    def reset(
        self,
        *,
        yes: bool = False,
        wait: str | None = None,
        on_event: Handler | None = None,
        cancel: threading.Event | None = None,
    ) -> Result:
        """Drop every environment and build, history included.

        yes: Confirm that all history may be dropped
        wait: Wait for another writer to finish, for this long or forever
        """
        result: Result = self._perform("reset", {"yes": yes, "wait": wait}, on_event, cancel)
        return result

    def restate(
        self,
        start: str | datetime.date,
        *,
        end: str | datetime.date | None = None,
        environment: str | None = None,
        select: str | Iterable[str] | None = None,
        exclude: str | Iterable[str] | None = None,
        force: bool = False,
        forward_only: bool = False,
        parallelism: int | None = None,
        var: Mapping[str, object] | None = None,
        wait: str | None = None,
        published_only: bool = False,
        keep_going: bool = False,
        on_event: Handler | None = None,
        cancel: threading.Event | None = None,
    ) -> Result:
        """Process a range of time again.

        start: The start of the range, and the cursor of models that have one
        end: The end of the range, which is left out
        environment: The environment (default: prod)
        select: Models to take: name, glob, tag:, path:, source: or state:modified, with + and &
        exclude: Models to leave out
        force: Publish breaking changes, removals and lost history to prod
        forward_only: Carry the history of changed models over to their new definitions
        parallelism: How many models are built at once
        var: Override a variable
        wait: Wait for another writer to finish, for this long or forever
        published_only: Refresh the published definitions, and leave edits on disk for apply
        keep_going: Publish the models that no failure reaches
        """
        result: Result = self._perform(
            "restate",
            {
                "start": start,
                "end": end,
                "environment": environment,
                "select": select,
                "exclude": exclude,
                "force": force,
                "forward_only": forward_only,
                "parallelism": parallelism,
                "var": var,
                "wait": wait,
                "published_only": published_only,
                "keep_going": keep_going,
            },
            on_event,
            cancel,
        )
        return result

    def review(
        self,
        *,
        base: str | None = None,
        against: str | None = None,
        parallelism: int | None = None,
        var: Mapping[str, object] | None = None,
        wait: str | None = None,
        on_event: Handler | None = None,
        cancel: threading.Event | None = None,
    ) -> Result:
        """Build what a branch changes, and report what that does to the data.

        base: Compare with a build of this git revision
        against: The environment whose settings and data are taken (default: prod)
        parallelism: How many models are built at once
        var: Override a variable
        wait: Wait for another writer to finish, for this long or forever
        """
        result: Result = self._perform(
            "review",
            {
                "base": base,
                "against": against,
                "parallelism": parallelism,
                "var": var,
                "wait": wait,
            },
            on_event,
            cancel,
        )
        return result

    def run(
        self,
        *,
        environment: str | None = None,
        select: str | Iterable[str] | None = None,
        exclude: str | Iterable[str] | None = None,
        force: bool = False,
        forward_only: bool = False,
        parallelism: int | None = None,
        var: Mapping[str, object] | None = None,
        wait: str | None = None,
        changed: bool = False,
        start: str | datetime.date | None = None,
        end: str | datetime.date | None = None,
        full_refresh: bool = False,
        published_only: bool = False,
        keep_going: bool = False,
        on_event: Handler | None = None,
        cancel: threading.Event | None = None,
    ) -> Result:
        """Refresh the models' data.

        environment: The environment (default: prod)
        select: Models to take: name, glob, tag:, path:, source: or state:modified, with + and &
        exclude: Models to leave out
        force: Publish breaking changes, removals and lost history to prod
        forward_only: Carry the history of changed models over to their new definitions
        parallelism: How many models are built at once
        var: Override a variable
        wait: Wait for another writer to finish, for this long or forever
        changed: Skip the models whose inputs are unchanged
        start: Process no time window before this
        end: Process no time window from this on
        full_refresh: Build the selected models from nothing, and discard their history
        published_only: Refresh the published definitions, and leave edits on disk for apply
        keep_going: Publish the models that no failure reaches
        """
        result: Result = self._perform(
            "run",
            {
                "environment": environment,
                "select": select,
                "exclude": exclude,
                "force": force,
                "forward_only": forward_only,
                "parallelism": parallelism,
                "var": var,
                "wait": wait,
                "changed": changed,
                "start": start,
                "end": end,
                "full_refresh": full_refresh,
                "published_only": published_only,
                "keep_going": keep_going,
            },
            on_event,
            cancel,
        )
        return result

    @overload
    def runs(
        self,
        id: None = None,
        *,
        limit: int | None = None,
        model: str | None = None,
        on_event: Handler | None = None,
        cancel: threading.Event | None = None,
    ) -> list[Result]: ...
    @overload
    def runs(
        self,
        id: int,
        *,
        limit: int | None = None,
        model: str | None = None,
        on_event: Handler | None = None,
        cancel: threading.Event | None = None,
    ) -> Result: ...
    def runs(
        self,
        id: int | None = None,
        *,
        limit: int | None = None,
        model: str | None = None,
        on_event: Handler | None = None,
        cancel: threading.Event | None = None,
    ) -> list[Result] | Result:
        """List recent runs, or show one.

        id: Show this run's models, checks and errors
        limit: How many to list (default: 20)
        model: List only the runs in which this model took part
        """
        result: list[Result] | Result = self._perform(
            "runs", {"id": id, "limit": limit, "model": model}, on_event, cancel
        )
        return result

    def schedules(
        self,
        *,
        environment: str | None = None,
        on_event: Handler | None = None,
        cancel: threading.Event | None = None,
    ) -> list[Result]:
        """List the schedules.

        environment: The environment (default: prod)
        """
        result: list[Result] = self._perform(
            "schedules", {"environment": environment}, on_event, cancel
        )
        return result

    def show(
        self,
        model: str,
        *,
        cte: str | None = None,
        limit: int | None = None,
        environment: str | None = None,
        var: Mapping[str, object] | None = None,
        on_event: Handler | None = None,
        cancel: threading.Event | None = None,
    ) -> Result:
        """Run a model as its file is now, and build nothing.

        model: The model
        cte: Show this CTE of its query instead
        limit: The most rows to give; 0 for all
        environment: The environment (default: prod)
        var: Override a variable
        """
        result: Result = self._perform(
            "show",
            {"model": model, "cte": cte, "limit": limit, "environment": environment, "var": var},
            on_event,
            cancel,
        )
        return result

    def state_move(
        self, *, on_event: Handler | None = None, cancel: threading.Event | None = None
    ) -> Result:
        """Move the state from its SQLite file to state_url."""
        result: Result = self._perform("state_move", {}, on_event, cancel)
        return result

    def states(
        self,
        *,
        environment: str | None = None,
        var: Mapping[str, object] | None = None,
        on_event: Handler | None = None,
        cancel: threading.Event | None = None,
    ) -> list[Result]:
        """Say of each model whether it is fresh, behind, changed or failed.

        environment: The environment (default: prod)
        var: Override a variable
        """
        result: list[Result] = self._perform(
            "states", {"environment": environment, "var": var}, on_event, cancel
        )
        return result

    @overload
    def streams(
        self,
        name: None = None,
        *,
        var: Mapping[str, object] | None = None,
        on_event: Handler | None = None,
        cancel: threading.Event | None = None,
    ) -> list[Result]: ...
    @overload
    def streams(
        self,
        name: str,
        *,
        var: Mapping[str, object] | None = None,
        on_event: Handler | None = None,
        cancel: threading.Event | None = None,
    ) -> Result: ...
    def streams(
        self,
        name: str | None = None,
        *,
        var: Mapping[str, object] | None = None,
        on_event: Handler | None = None,
        cancel: threading.Event | None = None,
    ) -> list[Result] | Result:
        """List the streams, or show one.

        name: Show this stream, with its latest events
        var: Override a variable
        """
        result: list[Result] | Result = self._perform(
            "streams", {"name": name, "var": var}, on_event, cancel
        )
        return result

    def test(
        self,
        *,
        select: str | Iterable[str] | None = None,
        exclude: str | Iterable[str] | None = None,
        update_golden: bool = False,
        environment: str | None = None,
        var: Mapping[str, object] | None = None,
        on_event: Handler | None = None,
        cancel: threading.Event | None = None,
    ) -> Result:
        """Run models on fixtures, and compare with the expected rows.

        select: Models to take: name, glob, tag:, path:, source: or state:modified, with + and &
        exclude: Models to leave out
        update_golden: Write the models' rows as their golden files
        environment: The environment (default: prod)
        var: Override a variable
        """
        result: Result = self._perform(
            "test",
            {
                "select": select,
                "exclude": exclude,
                "update_golden": update_golden,
                "environment": environment,
                "var": var,
            },
            on_event,
            cancel,
        )
        return result

    def validate(
        self,
        *,
        environment: str | None = None,
        select: str | Iterable[str] | None = None,
        exclude: str | Iterable[str] | None = None,
        var: Mapping[str, object] | None = None,
        on_event: Handler | None = None,
        cancel: threading.Event | None = None,
    ) -> Result:
        """Find errors in the models and checks without building.

        environment: The environment (default: prod)
        select: Models to take: name, glob, tag:, path:, source: or state:modified, with + and &
        exclude: Models to leave out
        var: Override a variable
        """
        result: Result = self._perform(
            "validate",
            {"environment": environment, "select": select, "exclude": exclude, "var": var},
            on_event,
            cancel,
        )
        return result

    def verify(
        self,
        *,
        environment: str | None = None,
        select: str | Iterable[str] | None = None,
        exclude: str | Iterable[str] | None = None,
        repair: bool = False,
        force: bool = False,
        parallelism: int | None = None,
        var: Mapping[str, object] | None = None,
        wait: str | None = None,
        on_event: Handler | None = None,
        cancel: threading.Event | None = None,
    ) -> Result:
        """Compare what is published with a build from nothing.

        environment: The environment (default: prod)
        select: Models to take: name, glob, tag:, path:, source: or state:modified, with + and &
        exclude: Models to leave out
        repair: Redo what differs, and what is made from it
        force: Let a repair remove history that the source no longer has
        parallelism: How many models are built at once
        var: Override a variable
        wait: Wait for another writer to finish, for this long or forever
        """
        result: Result = self._perform(
            "verify",
            {
                "environment": environment,
                "select": select,
                "exclude": exclude,
                "repair": repair,
                "force": force,
                "parallelism": parallelism,
                "var": var,
                "wait": wait,
            },
            on_event,
            cancel,
        )
        return result
