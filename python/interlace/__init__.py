"""Interlace: data pipelines from SQL files and Python functions.

Names are imported on first use, so that the command starts at once.
"""

__version__ = "0.1.0"

TYPE_CHECKING = False
if TYPE_CHECKING:
    from interlace._settings import environment, var
    from interlace.dsl.decorators import REGISTRY, CheckSpec, ModelDef, check, model, stream
    from interlace.exceptions import DefinitionError, InterlaceError
    from interlace.runtime.handles import RelationHandle
    from interlace.workspace import Workspace
    from interlace.workspace import open as open

# Without `open`, which `from interlace import *` would put in place of Python's own.
__all__ = [
    "REGISTRY",
    "CheckSpec",
    "DefinitionError",
    "InterlaceError",
    "ModelDef",
    "RelationHandle",
    "Workspace",
    "__version__",
    "check",
    "environment",
    "model",
    "stream",
    "var",
]

_HOMES = {
    "_settings": ("environment", "var"),
    "dsl.decorators": ("REGISTRY", "CheckSpec", "ModelDef", "check", "model", "stream"),
    "exceptions": ("DefinitionError", "InterlaceError"),
    "runtime.handles": ("RelationHandle",),
    "workspace": ("Workspace", "open"),
}

if not TYPE_CHECKING:  # a type checker would take any name for valid

    def __getattr__(name: str) -> object:
        for home, names in _HOMES.items():
            if name in names:
                return getattr(__import__(f"interlace.{home}", fromlist=[name]), name)
        raise AttributeError(f"module 'interlace' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "open"]
