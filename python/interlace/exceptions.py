"""The errors that Interlace raises in Python code. All derive from `InterlaceError`."""

TYPE_CHECKING = False  # every command imports this file, and `typing` is slow to import
if TYPE_CHECKING:
    from typing import Any

_DETAILS = ("code", "file", "line", "column", "hint", "detail", "more", "result")


class InterlaceError(Exception):
    """`details` holds facts for programs; a `hint` among them is shown below the message.

    The attributes below read `details`, and are None where an error lacks them.
    """

    def __init__(self, message: str, details: dict[str, object] | None = None) -> None:
        super().__init__(message)
        self.message = message
        self.details = details or {}

    #: Such as "definition", "busy" or "check", as `--json` has it.
    code: str | None
    #: From the project's root.
    file: str | None
    line: int | None
    column: int | None
    hint: str | None
    #: Further lines, such as a traceback or sample rows.
    detail: str | None
    #: The other errors of the same call, as dictionaries of these fields.
    more: "list[dict[str, Any]] | None"
    #: What the operation had to show in spite of failing, such as the outcome of each check.
    result: "Any"

    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> object:
            if name not in _DETAILS:
                raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")
            return self.details.get(name)


class ConfigurationError(InterlaceError):
    """A setting or a package that the project needs is missing or wrong."""


class DefinitionError(InterlaceError):
    """A model, check or stream is declared wrongly."""


class CompilationError(InterlaceError):
    """A query cannot be parsed or translated."""


class DependencyError(InterlaceError):
    """Models depend on each other wrongly."""


class SelectionError(InterlaceError):
    """A selector is wrong."""


class PlanError(InterlaceError):
    """A plan cannot be made or applied."""


class BreakingPlanError(PlanError):
    """A plan holds breaking changes."""

    def __init__(self, names: list[str]) -> None:
        super().__init__(f"breaking changes to {', '.join(names)}", {"names": names})
        self.names = names


class ExecutionError(InterlaceError):
    """A model failed while it ran."""


class QueryError(InterlaceError):
    """The engine failed to answer a query."""


class SchemaError(InterlaceError):
    """Rows do not fit their columns."""


class StreamError(InterlaceError):
    """A stream refused its events."""


class CheckError(InterlaceError):
    """A check did not pass."""


class LockError(InterlaceError):
    """Another process holds a lock."""


class CancelledError(InterlaceError):
    """A call was cancelled."""
