"""Extraction from REST APIs, for models that yield Arrow batches. Needs the `sources` extra."""

from importlib.util import find_spec

from interlace._host import missing_extra

if find_spec("httpx") is None:
    raise missing_extra("interlace.sources", "sources")

from interlace.sources.auth import ApiKeyAuth, Auth, BasicAuth, BearerAuth, NoAuth
from interlace.sources.paging import Cursor, LinkHeader, Offset, PageNumber, Paginator, SinglePage
from interlace.sources.records import batches, to_batch
from interlace.sources.rest import RestClient

__all__ = [
    "ApiKeyAuth",
    "Auth",
    "BasicAuth",
    "BearerAuth",
    "Cursor",
    "LinkHeader",
    "NoAuth",
    "Offset",
    "PageNumber",
    "Paginator",
    "RestClient",
    "SinglePage",
    "batches",
    "to_batch",
]
