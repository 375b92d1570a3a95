"""include/interlace.h, through ctypes."""

import ctypes
import functools
import os
from ctypes import POINTER, c_bool, c_char_p, c_int, c_void_p

#: Takes a context, and a JSON text or the address of a stream.
EVENT_HANDLER = ctypes.CFUNCTYPE(None, c_void_p, c_char_p)
ROW_TAKER = ctypes.CFUNCTYPE(None, c_void_p, c_void_p)

_TEXTS = ("code", "message", "hint", "detail", "file")


class Error(ctypes.Structure):
    _fields_ = (
        *((name, c_char_p) for name in _TEXTS),
        ("line", c_int),
        ("column", c_int),
        ("next", c_void_p),
    )


_SIGNATURES = {
    "interlace_operations": (c_char_p,),
    "interlace_open": (c_void_p, c_char_p, POINTER(c_void_p)),
    "il_open_with_python": (c_void_p, c_void_p, POINTER(c_void_p)),
    "interlace_close": (None, c_void_p),
    "interlace_error_free": (None, c_void_p),
    "interlace_call_new": (c_void_p, c_void_p, c_char_p, c_char_p),
    "interlace_on_event": (None, c_void_p, EVENT_HANDLER, c_void_p),
    "interlace_on_rows": (None, c_void_p, ROW_TAKER, c_void_p),
    "interlace_perform": (c_bool, c_void_p),
    "interlace_cancel": (None, c_void_p),
    "interlace_result": (c_char_p, c_void_p),
    "interlace_failure": (c_void_p, c_void_p),
}


@functools.cache
def load() -> ctypes.CDLL:
    library = ctypes.CDLL(os.path.join(os.path.dirname(__file__), "libinterlace.so"))
    for name, (result, *arguments) in _SIGNATURES.items():
        function = getattr(library, name)
        function.restype, function.argtypes = result, arguments
    return library


def read_errors(address: int | None) -> list[dict[str, object]]:
    """A chain of `interlace_error`s, each without the fields that it lacks."""
    errors = []
    while address:
        error = Error.from_address(address)
        texts = {name: getattr(error, name) for name in _TEXTS}
        fields = {name: text.decode(errors="replace") for name, text in texts.items() if text}
        errors.append(
            fields | {n: getattr(error, n) for n in ("line", "column") if getattr(error, n)}
        )
        address = error.next
    return errors
