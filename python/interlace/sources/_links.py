"""The Link header of RFC 8288. httpx's reader splits at the commas and semicolons of a URL."""

import re
from collections.abc import Iterator

import httpx

from interlace.exceptions import ExecutionError

# Some servers leave the angle brackets out.
_TARGET = re.compile(r"[\s,]*(?:<([^>]*)>|([^\s<;,]+))\s*")
_PARAMETER = re.compile(r';\s*([^\s=;,]*)\s*(?:=\s*(?:"((?:[^"\\]|\\.)*)"|([^";,]*)))?\s*')


def _links(header: str) -> Iterator[tuple[str, dict[str, str]]]:
    header, at = header.rstrip(", \t"), 0
    while at < len(header):
        if target := _TARGET.match(header, at):
            at, parameters = target.end(), dict[str, str]()
            while parameter := _PARAMETER.match(header, at):
                name, quoted, plain = parameter.groups("")
                value = re.sub(r"\\(.)", r"\1", quoted) or plain.strip("' \t")
                parameters.setdefault(name.lower(), value)  # only the first counts
                at = parameter.end()
        if not target or header[at : at + 1] not in ("", ",", "<"):
            raise ExecutionError(
                f"the answer's Link header is malformed at character {at + 1}",
                {"hint": "subclass Paginator to find this API's next page"},
            )
        yield (target[1] or target[2] or "").strip(), parameters


def next_link(response: httpx.Response) -> httpx.URL | None:
    here = response.url
    for header in response.headers.get_list("Link"):
        for target, parameters in _links(header):
            is_next = "next" in parameters.get("rel", "").lower().split()
            if is_next and _is_about(here, parameters.get("anchor", "")):
                return here.join(target)
    return None


def _is_about(page: httpx.URL, anchor: str) -> bool:
    """An anchor can say that the link belongs to another resource, or to a part of this one."""
    subject = page.join(anchor)
    same_place = subject.copy_with(query=None) == page.copy_with(query=None)
    return same_place and set(subject.params.multi_items()) <= set(page.params.multi_items())
