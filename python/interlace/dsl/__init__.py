"""What model files declare: models, checks and streams."""

from interlace.dsl.decorators import (
    REGISTRY,
    CheckDef,
    CheckSpec,
    ModelDef,
    Registry,
    StreamDef,
    check,
    model,
    stream,
)

__all__ = [
    "REGISTRY",
    "CheckDef",
    "CheckSpec",
    "ModelDef",
    "Registry",
    "StreamDef",
    "check",
    "model",
    "stream",
]
