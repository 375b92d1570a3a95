"""Tells the project's own files from installed ones. The working directory is the project root."""

import functools
import os
import sys

from interlace.exceptions import ExecutionError

_PACKAGE = os.path.dirname(os.path.abspath(__file__))

#: Model folders, which may lie outside the project root.
model_folders: set[str] = set()


def _under(path: str, folder: str) -> bool:
    return path.startswith(folder.rstrip(os.sep) + os.sep)


def is_project_file(path: str) -> bool:
    """A virtual environment inside the project is not part of it."""
    if not os.path.isabs(path) or _under(path, _PACKAGE):
        return False
    for root in (os.getcwd(), *model_folders):
        if _under(path, root):
            parts = path[len(root) :].split(os.sep)
            standard = os.path.dirname(os.__file__)
            installed = "site-packages" in parts or "dist-packages" in parts
            return not installed and not (_under(path, standard) and _under(sys.base_prefix, root))
    return False


def relative(path: str) -> str:
    return os.path.relpath(path) if os.path.isabs(path) else path


@functools.cache
def pin_working_directory() -> None:
    """The warehouse, deliveries and other models' files are all found from it, on other threads."""
    change, process = os.chdir, os.getpid()

    def chdir(path: int | str | bytes | os.PathLike[str] | os.PathLike[bytes]) -> None:
        if os.getpid() == process and not os.path.samefile(path, os.curdir):
            raise ExecutionError(
                "the working directory must stay the project root, which other models rely on",
                {"hint": "use full paths in place of os.chdir, and give a subprocess cwd=..."},
            )
        change(path)

    os.chdir = chdir
