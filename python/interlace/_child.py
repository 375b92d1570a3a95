"""The process in which one call of a workspace runs.

A project's Python expects its root as the working directory and an interpreter to itself, and
DuckDB's locks cannot tell two users of a file apart within one process.

The caller sends {caller, root, operation, request, takes_rows} as a line of JSON, and cancels by
sending no more. It gets lines of {event}, perhaps {rows} and an Arrow stream, then {result} and
{errors}.
"""

import contextlib
import ctypes
import json
import os
import select
import signal
import sys
import threading
from typing import BinaryIO

from interlace import __main__ as command
from interlace import _library

_POLL_MILLISECONDS = 200


def _send(channel: BinaryIO, key: bytes, value: bytes) -> None:
    with contextlib.suppress(OSError):  # the caller has gone, which cancels the call
        channel.write(b'{"%s": %s}\n' % (key, value))
        channel.flush()


def _send_rows(channel: BinaryIO, stream: int) -> None:
    import pyarrow as pa

    # The library knows why its stream failed, and says so in the call's error.
    with contextlib.suppress(OSError, pa.ArrowException):
        reader = pa.RecordBatchReader._import_from_c(stream)
        _send(channel, b"rows", b"true")
        with reader, pa.ipc.new_stream(channel, reader.schema) as writer:
            for batch in reader:
                writer.write_batch(batch)


def _cancel_at_end(requests: BinaryIO, caller: int, call: int) -> None:
    # A process that the caller has forked keeps the line open after the caller's death.
    line = select.poll()
    line.register(requests, select.POLLIN)
    while os.getppid() == caller and not line.poll(_POLL_MILLISECONDS):
        continue
    _library.load().interlace_cancel(call)
    os.kill(os.getpid(), signal.SIGINT)  # ignored, except while the project's files are imported


def _perform(requests: BinaryIO, channel: BinaryIO) -> None:
    library = _library.load()
    wanted = json.loads(requests.readline())
    os.chdir(wanted["root"])
    python = command.python_host(library)
    errors = ctypes.c_void_p()
    workspace = library.il_open_with_python(python, ctypes.byref(errors))
    if workspace:
        request = json.dumps(wanted["request"]).encode()
        call = library.interlace_call_new(workspace, wanted["operation"].encode(), request)
        on_event = _library.EVENT_HANDLER(lambda _, event: _send(channel, b"event", event))
        on_rows = _library.ROW_TAKER(lambda _, stream: _send_rows(channel, stream))
        library.interlace_on_event(call, on_event, None)
        if wanted["takes_rows"]:
            library.interlace_on_rows(call, on_rows, None)
        threading.Thread(
            target=_cancel_at_end, args=(requests, wanted["caller"], call), daemon=True
        ).start()
        library.interlace_perform(call)
        _send(channel, b"result", library.interlace_result(call) or b"null")
        errors.value = library.interlace_failure(call)
    _send(channel, b"errors", json.dumps(_library.read_errors(errors.value)).encode())


def main(descriptor: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.set_inheritable(descriptor, False)
    sys.stdout = sys.stderr
    # Neither file is closed: the process ends first, perhaps while a thread waits on one.
    requests = os.fdopen(descriptor, "rb", buffering=0, closefd=False)
    _perform(requests, os.fdopen(descriptor, "wb", closefd=False))
    command.end_process(0)
