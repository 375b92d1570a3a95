"""Answers the library's calls (src/base/host.h): a JSON request in, a JSON reply out."""

import ctypes
import importlib
import json
from collections.abc import Callable

from interlace.exceptions import ConfigurationError

_STREAM_BYTES = 5 * ctypes.sizeof(ctypes.c_void_p)  # struct ArrowArrayStream

# An operation's module, by the first part of its name. It is imported when first needed.
_MODULES = {
    "driver": "_drivers",
    "load": "_loader",
    "transpile": "_transpile",
    "model": "_jobs",
    "check": "_jobs",
    "spark": "_spark",
    "trino": "_trino",
    "import": "_dbt",
    "notify": "_notify",
}


class _Data(ctypes.Structure):
    _fields_ = (
        ("inputs", ctypes.c_void_p),
        ("input_count", ctypes.c_size_t),
        ("output", ctypes.c_void_p),
        ("cancel", ctypes.c_void_p),
    )


class Call:
    """What travels beside a request. Valid until the operation returns."""

    def __init__(self, library: ctypes.CDLL, address: int) -> None:
        data = _Data.from_address(address)
        #: The addresses of Arrow streams that the operation takes over.
        self.inputs: list[int] = [data.inputs + n * _STREAM_BYTES for n in range(data.input_count)]
        #: The address of an Arrow stream to fill, for an operation that gives rows.
        self.output: int = data.output or 0
        self._cancel = ctypes.c_void_p(data.cancel)
        self._is_set = library.il_host_cancelled
        self._is_set.restype = ctypes.c_bool

    def cancelled(self) -> bool:
        """May be asked for as long as the library keeps the operation's work open."""
        return bool(self._is_set(self._cancel))


class Refusal(Exception):
    """Fails an operation with the library's own kind of error (src/base/error.h)."""

    def __init__(self, code: str, message: str, **more: str | int | None) -> None:
        """`more` may hold `hint`, `detail`, `file`, `line` and `column`."""
        super().__init__(message)
        self.error = {"code": code, "message": message, **more}


def missing_extra(purpose: str, extra: str) -> ConfigurationError:
    return ConfigurationError(
        f"{purpose} needs a package that is not installed",
        {"hint": f"pip install 'interlace-c[{extra}]'"},
    )


def _encode(reply: object) -> bytes:
    try:
        text = json.dumps(reply, ensure_ascii=False, allow_nan=False)
    except ValueError:  # JSON has no NaN or infinity, so they travel as text
        text = json.dumps(json.loads(json.dumps(reply), parse_constant=str), ensure_ascii=False)
    return text.encode(errors="replace")


def answer(library: ctypes.CDLL, operation: str, request: bytes, data: int) -> bytes:
    """Calls `OPERATIONS[operation](request, call)` of the operation's module. Never raises."""
    try:
        module = importlib.import_module(f"interlace.{_MODULES[operation.partition('.')[0]]}")
        handler: Callable[[object, Call], object] = module.OPERATIONS[operation]
        return _encode(handler(json.loads(request), Call(library, data)) or {})
    except Refusal as refusal:
        return _encode({"error": refusal.error})
    except BaseException as error:  # noqa: BLE001 (nothing may unwind into C)
        from interlace._failures import describe

        return _encode({"error": describe(error).error})
