"""Lets Ctrl-C stop a slow import. The library's handler only sets a flag, unseen by Python."""

import contextlib
import ctypes
import os
import signal
import threading
from collections.abc import Iterator

from interlace._host import Refusal

_ROOM_FOR_SIGACTION = 512


class Interrupted(KeyboardInterrupt):
    pass


def _interrupt(*_signal: object) -> None:
    raise Interrupted


@contextlib.contextmanager
def _handled_by_python() -> Iterator[None]:
    # Python can neither read nor put back a handler that was set in C.
    libc, saved = ctypes.CDLL(None), ctypes.create_string_buffer(_ROOM_FOR_SIGACTION)
    libc.sigaction(signal.SIGINT, None, saved)
    try:
        # threading.main_thread() is whichever imported threading first, which may be a daemon's.
        if threading.get_native_id() == os.getpid():
            signal.signal(signal.SIGINT, _interrupt)
        yield
    finally:
        libc.sigaction(signal.SIGINT, saved, None)


@contextlib.contextmanager
def interruptible() -> Iterator[None]:
    try:
        with _handled_by_python():
            yield
    except Interrupted:
        signal.raise_signal(signal.SIGINT)  # so that the library learns of it
        raise Refusal("cancelled", "interrupted") from None
