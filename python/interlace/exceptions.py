"""The errors that Interlace raises in Python code. All derive from `InterlaceError`."""


class InterlaceError(Exception):
    """`details` holds facts for programs; a `hint` among them is shown below the message."""

    def __init__(self, message: str, details: dict[str, object] | None = None) -> None:
        super().__init__(message)
        self.message = message
        self.details = details or {}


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
