"""Notes of the sessions that may have statements on a server. See src/engine/hosted.h."""

import contextlib
import fcntl
from collections.abc import Callable, Iterator
from pathlib import Path


@contextlib.contextmanager
def noted(folder: str, session: str, end: Callable[[str], None]) -> Iterator[None]:
    """First calls `end` for each session whose process has died, as its note is no longer locked.

    The note stays if the block ends with an exception.
    """
    Path(folder).mkdir(parents=True, exist_ok=True)
    for orphan in Path(folder).iterdir():
        with contextlib.suppress(BlockingIOError, FileNotFoundError), orphan.open() as file:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            end(orphan.name)
            orphan.unlink()
    note = Path(folder, session)
    with note.open("w") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield
        note.unlink(missing_ok=True)
