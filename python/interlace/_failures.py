"""Turns an exception into an error that shows the user's own frames and none of ours."""

import os
import traceback

from interlace._host import Refusal
from interlace._origins import is_project_file, relative
from interlace.exceptions import DefinitionError, InterlaceError

_LONGEST_MESSAGE = 4000


def _keep_user_frames(report: traceback.TracebackException, seen: set[int]) -> None:
    if id(report) in seen:
        return
    seen.add(id(report))
    report.stack[:] = [frame for frame in report.stack if is_project_file(frame.filename)]
    members = getattr(report, "exceptions", None) or ()
    for linked in (report.__cause__, report.__context__, *members):
        if linked is not None:
            _keep_user_frames(linked, seen)


def _headline(error: BaseException) -> str:
    if isinstance(error, SystemExit):
        return f"SystemExit: the code called sys.exit({error.code!r})"
    if isinstance(error, InterlaceError):
        return str(error)
    if isinstance(error, SyntaxError):
        return f"{type(error).__name__}: {error.msg}"
    return traceback.format_exception_only(error)[0].strip()


def _hint(error: BaseException) -> str | None:
    if isinstance(error, InterlaceError) and "hint" in error.details:
        return str(error.details["hint"])
    if isinstance(error, ModuleNotFoundError):
        return (
            "install it where Interlace is installed; the project's own modules are found "
            "beside the model and under the project root"
        )
    if "Conflicting lock is held in PID -1" in str(error):  # see src/engine/duckdb/locks.h
        return (
            "Interlace has this file open, and DuckDB cannot open it twice; read it in a SQL "
            "model, name that in depends_on, and take it as a parameter"
        )
    return None


def describe(error: BaseException, code: str = "python") -> Refusal:
    report = traceback.TracebackException.from_exception(error)
    _keep_user_frames(report, set())
    file = line = column = detail = None
    if report.stack:
        file, line = relative(report.stack[-1].filename), report.stack[-1].lineno
    if isinstance(error, SyntaxError) and is_project_file(error.filename or ""):
        file, line, column = relative(error.filename or ""), error.lineno, error.offset
    if isinstance(error, DefinitionError):
        code = "definition"
    elif file:
        detail = "".join(report.format()).replace(f'File "{os.getcwd()}/', 'File "').rstrip()
    message = _headline(error)[:_LONGEST_MESSAGE]
    return Refusal(
        code, message, detail=detail, hint=_hint(error), file=file, line=line, column=column
    )
