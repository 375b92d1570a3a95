"""Reads page after page, and tells the end of the records from a reading that went wrong."""

import re
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import httpx

from interlace.exceptions import ExecutionError
from interlace.sources._json import MISSING, leaves, select
from interlace.sources.paging import Offset, Page, PageNumber, Paginator

_NO_SUCH_PAGE = (404, 416)
_BAD_REQUEST = (400, 422)
_MOST_EMPTY_PAGES = 1000
_COUNTED = (PageNumber, Offset)
_COUNT = re.compile("total|count", re.IGNORECASE)
_CHECK_NAMES: dict[str, object] = {
    "hint": "check that the paginator uses this API's parameter names"
}


def shown(request: httpx.Request) -> str:
    """Without the query, which may hold a key."""
    return f"{request.method} {request.url.copy_with(query=None, userinfo=b'')}"


def _reports_failure(body: object) -> bool:
    """Some APIs, and GraphQL, answer 200 when they fail."""
    if not isinstance(body, dict):
        return False
    fields = {key.lower(): value for key, value in body.items()}
    return (
        any(value for key, value in fields.items() if key in ("error", "errors", "error_code"))
        or any(fields.get(key) is False for key in ("ok", "success"))
        or str(fields.get("status")).lower() in ("error", "fail", "failed")
    )


def _counts(body: object) -> list[int]:
    return [value for path, value in leaves(body) if type(value) is int and _COUNT.search(path)]


def _says_it_is_empty(body: object) -> bool:
    return not any(value for _, value in leaves(body)) or set(_counts(body)) == {0}


def _overlap(earlier: list[str], later: list[str]) -> int:
    """How many records end the earlier page and also begin the later one."""
    tail = earlier[earlier.index(later[0]) :] if later and later[0] in earlier else []
    return len(tail) if later[: len(tail)] == tail else 0


@dataclass
class Answer:
    response: httpx.Response
    body: Any


class Reading:
    """One pass over an endpoint's pages."""

    def __init__(
        self,
        fetch: Callable[[Page], Answer],
        excerpt: Callable[[httpx.Response], str],
        paginator: Paginator,
        data_key: str | None,
    ) -> None:
        self._fetch, self._excerpt = fetch, excerpt
        self._paginator, self._data_key = paginator, data_key
        self._key_seen = self._list_seen = False
        # Records are remembered as text, because the caller may change them.
        self._first: list[str] = []
        self._previous: list[str] = []
        self._previous_was_short = False
        self._longest = self._pages = self._empty_pages = 0

    def pages(self, start: Page) -> Iterator[list[Any]]:
        page: Page | None = start
        asked: set[int] = set()
        while page and (answer := self._answer(page)):
            asked.add(hash(repr(page)))
            records = self._records(answer)
            texts = list(map(repr, records))
            if self._is_past_the_end(texts):
                if self._pages == 1 and len(texts) > 1:
                    self._confirm_single_page(start, answer)
                return
            page = self._paginator.next(answer.response, answer.body, records, *page)
            comes_round = hash(repr(page)) in asked
            if records and (comes_round or texts == self._previous):
                raise self._same_page(answer)
            if comes_round:  # a feed that has run dry repeats its last token
                page = None
            new_records = records[self._repeated(texts) :]
            self._remember(answer, records, texts)
            if new_records:
                yield new_records
            if not page and not self._key_seen and not _says_it_is_empty(answer.body):
                raise self._no_list(answer)

    def _answer(self, page: Page) -> Answer | None:
        """None if the server refuses the page after the last."""
        try:
            return self._fetch(page)
        except httpx.HTTPStatusError as error:
            # Pages that are all equally short are capped, and a refusal may then be a limit.
            looked_last = self._pages == 1 or len(self._previous) < self._longest
            endings = _NO_SUCH_PAGE + (_BAD_REQUEST if looked_last else ())
            if self._previous_was_short and error.response.status_code in endings:
                return None
            raise

    def _records(self, answer: Answer) -> list[Any]:
        body = answer.body
        found = select(body, self._data_key) if self._data_key else body
        self._key_seen |= found is not MISSING
        if found and isinstance(found, list):
            self._list_seen = True
            return found
        is_empty = found in (None, [], {})
        if (is_empty or found is MISSING or self._list_seen) and _reports_failure(body):
            request, excerpt = answer.response.request, self._excerpt(answer.response)
            raise ExecutionError(f"{shown(request)} gave an error in place of records{excerpt}")
        if is_empty:
            return []
        if found is MISSING and isinstance(body or {}, dict):
            # APIs leave out a list that is empty. Beside another list, the key is mistyped.
            if self._key_seen or not any(isinstance(value, list) for _, value in leaves(body)):
                return []
        elif isinstance(found, dict) and not any(isinstance(v, list) for v in found.values()):
            if self._data_key or not self._list_seen:
                return [found]
            if _says_it_is_empty(found):
                return []
        raise self._no_list(answer)

    def _has_identity(self) -> bool:
        """Where a page repeats a record, equal records on two pages prove nothing."""
        return len(set(self._previous)) == len(self._previous)

    def _is_past_the_end(self, texts: list[str]) -> bool:
        """After the last page, some servers give the last records again, or the first."""
        if not (texts and self._previous_was_short and self._has_identity()):
            return False
        common = min(len(texts), len(self._previous))
        return texts == self._first or texts[-common:] == self._previous[-common:]

    def _repeated(self, texts: list[str]) -> int:
        """A server that filters a page after cutting it leaves an offset behind."""
        was_filtered = len(self._previous) < max(self._longest, len(texts))
        if not (isinstance(self._paginator, Offset) and self._has_identity()):
            return 0
        count = _overlap(self._previous, texts)
        # Under a cap on the pages' size, one record may just equal the next.
        return count if was_filtered or (count > 1 and self._previous_was_short) else 0

    def _remember(self, answer: Answer, records: list[Any], texts: list[str]) -> None:
        if texts and texts == self._first and isinstance(self._paginator, _COUNTED):
            raise self._same_page(answer)
        self._first = self._first or texts
        self._previous = texts
        self._previous_was_short = bool(records) and self._paginator.may_end_with(records)
        self._longest = max(self._longest, len(records))
        self._pages += 1
        self._empty_pages = 0 if records else self._empty_pages + 1
        if self._empty_pages == _MOST_EMPTY_PAGES:
            raise ExecutionError(
                f"{shown(answer.response.request)} gave {_MOST_EMPTY_PAGES} empty pages in a row",
                {"hint": "if the feed has no end, subclass the paginator to stop at an empty page"},
            )

    def _confirm_single_page(self, start: Page, repeat: Answer) -> None:
        """A short first page came twice. That is all there is, or the server did not page."""
        if not isinstance(self._paginator, _COUNTED):
            return
        answer = self._answer((start[0], self._paginator.second_record(start[1])))
        texts = list(map(repr, self._records(answer))) if answer else []
        if texts == self._first[1:2]:
            return
        if texts == self._first[:1] or max(_counts(repeat.body), default=0) > len(self._first):
            raise self._same_page(repeat)
        warnings.warn(
            f"{shown(repeat.response.request)} gives the same {len(self._first)} records for every"
            f" page, so there may be more; {_CHECK_NAMES['hint']}",
            stacklevel=2,
        )

    def _same_page(self, answer: Answer) -> ExecutionError:
        request = answer.response.request
        return ExecutionError(f"{shown(request)} gives the same page again", dict(_CHECK_NAMES))

    def _no_list(self, answer: Answer) -> ExecutionError:
        found = select(answer.body, self._data_key) if self._data_key else MISSING
        holder = answer.body if found is MISSING else found
        keys = f"; the answer has {', '.join(holder)}" if isinstance(holder, dict) else ""
        place = f' at "{self._data_key}"' if self._data_key else ""
        return ExecutionError(
            f"{shown(answer.response.request)} gave no list of records{place}",
            {"hint": f"set data_key to the list's path{keys}"},
        )
