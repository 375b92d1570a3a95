"""`interlace` under Python: hands the arguments to the C library, and answers its calls.

Every command pays for this file's imports, so all else is imported at the first call.
"""

import ctypes
import os
import sys

# From src/cli/perform.c. They are for this process, and not for those that a model starts.
_OWN_TUNABLES = "glibc.malloc.tcache_count=500:glibc.malloc.mxfast=0"
_PYTHON = ctypes.CFUNCTYPE(None, ctypes.c_char_p, ctypes.c_char_p, ctypes.c_void_p, ctypes.c_void_p)


def python_host(library: ctypes.CDLL) -> object:
    """An `il_python` (src/base/host.h), which lasts as long as the caller keeps it."""

    def call(operation: bytes, request: bytes, data: int, reply: int) -> None:
        from interlace import _host

        answer = _host.answer(library, operation.decode(), request, data)
        library.il_host_reply(ctypes.c_void_p(reply), answer, ctypes.c_size_t(len(answer)))

    return _PYTHON(call)


def end_process(status: int) -> None:
    """The interpreter's own shutdown is slow, and waits for threads that a model left stuck."""
    try:
        ctypes.CDLL(None).fflush(None)
        if loader := sys.modules.get("interlace._loader"):
            loader.shut_down()
        sys.stderr.flush()
    finally:
        os._exit(status)


def main() -> None:
    if os.environ.get("GLIBC_TUNABLES") == _OWN_TUNABLES:
        del os.environ["GLIBC_TUNABLES"]
    library = ctypes.CDLL(os.path.join(os.path.dirname(__file__), "libinterlace-command.so"))
    sys.stdout = sys.stderr  # standard output is for results, which only the library writes
    arguments = [b"interlace", *map(os.fsencode, sys.argv[1:])]
    vector = (ctypes.c_char_p * (len(arguments) + 1))(*arguments, None)
    end_process(library.il_main(len(arguments), vector, python_host(library), None))


if __name__ == "__main__":
    main()
