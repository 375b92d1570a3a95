"""The variables that a function reads from outside itself."""

import contextlib
import dis
import functools
from types import CodeType, FunctionType


@functools.lru_cache
def globals_read(code: CodeType) -> set[str]:
    loads = ("LOAD_GLOBAL", "LOAD_NAME")
    names = {step.argval for step in dis.get_instructions(code) if step.opname in loads}
    return names.union(*(globals_read(c) for c in code.co_consts if isinstance(c, CodeType)))


def captured(function: FunctionType) -> dict[str, object]:
    values = {}
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        with contextlib.suppress(ValueError):  # not assigned yet
            values[name] = cell.cell_contents
    return values


def outer_values(function: object) -> dict[str, object]:
    if not isinstance(function, FunctionType):
        return {}
    known = function.__globals__
    names = sorted(name for name in globals_read(function.__code__) if name in known)
    return {name: known[name] for name in names} | captured(function)
