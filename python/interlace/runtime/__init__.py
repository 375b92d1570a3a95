"""What a model's function meets while it runs."""

from interlace.runtime.handles import RelationHandle

__all__ = ["RelationHandle"]
