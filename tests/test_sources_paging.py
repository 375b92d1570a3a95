"""However an API pages, each record arrives once, or the reading fails and says why."""

import datetime
import itertools
import json

import httpx
import pytest

from interlace import InterlaceError
from interlace.sources import BearerAuth, Cursor, LinkHeader, Offset, PageNumber, RestClient

pytestmark = pytest.mark.filterwarnings("error::UserWarning")

HOME = "http://127.0.0.1"
ROWS = [{"id": n} for n in range(25)]
COUNTED = [PageNumber(size=10), Offset(limit=10)]
TOKEN = Cursor(cursor_param="c", next_selector="next")


class Api:
    """`answer` is a function of the request, or a list of answers to give in turn."""

    def __init__(self, answer):
        self.answer = answer if callable(answer) else lambda _: answer[len(self.asked) - 1]
        self.asked = []

    def serve(self, request):
        self.asked.append(request)
        reply = self.answer(request)
        return reply if isinstance(reply, httpx.Response) else httpx.Response(200, json=reply)

    def read(self, paginator, data_key=None, **options):
        transport = httpx.MockTransport(self.serve)
        with RestClient(f"{HOME}/v1", auth=BearerAuth("sesame"), transport=transport) as client:
            return list(client.records("/items", paginator=paginator, data_key=data_key, **options))

    def targets(self):
        return [str(request.url).removeprefix(HOME) for request in self.asked]

    def bodies(self):
        return [json.loads(request.content) for request in self.asked]


def window(params, cap=1000):
    size = min(int(params.get("per_page") or params["limit"]), cap)
    start = int(params.get("offset") or (int(params.get("page", 1)) - 1) * size)
    return ROWS[start : start + size]


@pytest.mark.parametrize("paginator", COUNTED, ids=repr)
@pytest.mark.parametrize("hidden", [{0, 1, 2}, {14}, {9, 10, 19}, {22}, {3, 4, 12, 13, 14, 24}])
def test_pages_that_a_filter_made_short_lose_and_repeat_nothing(paginator, hidden):
    api = Api(lambda asked: [row for row in window(asked.url.params) if row["id"] not in hidden])
    assert api.read(paginator) == [row for row in ROWS if row["id"] not in hidden]


@pytest.mark.parametrize("paginator", COUNTED, ids=repr)
def test_equal_records_on_both_sides_of_a_capped_page_are_kept(paginator):
    assert Api([ROWS[:4], ROWS[3:7], []]).read(paginator) == ROWS[:4] + ROWS[3:7]


@pytest.mark.parametrize("paginator", COUNTED, ids=repr)
@pytest.mark.parametrize(
    "answer",
    [
        lambda asked: {"rows": window({**asked.url.params, "page": 1, "offset": 0}, cap=4)},
        lambda _: {"rows": ROWS[:4], "meta": {"total": 25}},
        [{"rows": rows} for rows in (ROWS[:10], ROWS[10:20], ROWS[:10])],
    ],
    ids=["capped", "counted", "circle"],
)
def test_a_server_that_does_not_page_as_asked_is_an_error(paginator, answer):
    with pytest.raises(InterlaceError, match="same page again"):
        Api(answer).read(paginator, "rows")


def test_a_short_answer_that_heeds_no_parameter_may_be_all_and_is_told():
    with pytest.warns(UserWarning, match="same 4 records for every page"):
        assert Api(lambda _: ROWS[:4]).read(PageNumber()) == ROWS[:4]


def test_a_refusal_among_capped_pages_is_not_the_end():
    with pytest.raises(httpx.HTTPStatusError, match="422"):
        Api([ROWS[:4], ROWS[4:8], httpx.Response(422)]).read(PageNumber())


def test_endless_empty_pages_are_an_error():
    tokens = itertools.count(1)
    with pytest.raises(InterlaceError, match="1000 empty pages"):
        Api(lambda _: {"rows": [], "next": next(tokens)}).read(TOKEN, "rows")


@pytest.mark.parametrize("paginator", [TOKEN, PageNumber(size=2)], ids=repr)
@pytest.mark.parametrize("last", [{}, {"kind": "list", "links": [1]}, [], httpx.Response(204)])
def test_the_last_page_may_leave_its_list_out(paginator, last):
    assert Api([{"rows": ROWS[:2], "next": "a"}, last]).read(paginator, "rows") == ROWS[:2]


@pytest.mark.parametrize(
    ("answers", "rows"),
    [
        ([{}], []),
        ([{"kind": "list", "totalItems": 0}], []),
        ([{"next": "a"}, {"rows": ROWS}], ROWS),
    ],
)
def test_the_first_page_may_leave_its_list_out(answers, rows):
    assert Api(answers).read(TOKEN, "rows") == rows


@pytest.mark.parametrize(
    "first", [{"rwos": ROWS, "next": "a"}, {"rwos": []}, {"a": {"rows": ROWS}}, {"detail": "no"}]
)
def test_a_mistyped_data_key_is_an_error_at_once(first):
    with pytest.raises(InterlaceError, match='no list of records at "rows"'):
        Api([first]).read(TOKEN, "rows")


@pytest.mark.parametrize(
    "failure", [{"error": "slow down"}, {"rows": None, "errors": [{}]}, {"ok": False}]
)
def test_an_error_that_comes_with_status_200_is_not_the_end(failure):
    with pytest.raises(InterlaceError, match=r"an error in place of records: \{"):
        Api([{"rows": ROWS, "next": "a"}, failure]).read(TOKEN, "rows")


def test_a_message_after_bare_lists_is_no_record():
    with pytest.raises(InterlaceError, match="no list of records"):
        Api([ROWS[:2], {"message": "slow down"}]).read(PageNumber(size=2))


def test_keys_may_hold_dots_at_any_level():
    first = {"d": {"x": 1}, "d.r": {"a.b": ROWS[:1], "@odata.next": "t"}}
    api = Api([first, {"d.r": {"a.b": ROWS[1:2]}}])
    paginator = Cursor(cursor_param="c", next_selector="d.r.@odata.next")
    assert api.read(paginator, "d.r.a.b") == ROWS[:2]


@pytest.mark.parametrize(
    ("key", "token", "options", "target"),
    [
        ("@odata.nextLink", "/3", {}, "/3"),
        ("nextLink", "page2", {}, "/v1/page2"),
        ("next", "/p/2", {}, "/p/2"),
        ("next", "/v1/Page", {}, "/v1/Page"),
        ("next", "?page=2", {}, "/v1/items?page=2"),
        ("next", "items?page=2", {}, "/v1/items?page=2"),
        ("next", "../v2/items", {}, "/v2/items"),
        ("next", "page2", {"cursor_param": None}, "/v1/page2"),
        ("next", "/9j/4AA=", {}, "/v1/items?c=%2F9j%2F4AA%3D"),
        ("next_token", "/a", {}, "/v1/items?c=%2Fa"),
        ("next", "/a", {"follow_links": False}, "/v1/items?c=%2Fa"),
    ],
)
def test_a_relative_link_is_followed_and_a_token_is_sent_back(key, token, options, target):
    api = Api([{"rows": ROWS[:1], key: token}, {"rows": ROWS[1:2]}])
    paginator = Cursor(**{"cursor_param": "c", "next_selector": key} | options)
    assert api.read(paginator, "rows") == ROWS[:2]
    assert api.targets()[1] == target


def test_a_link_in_the_body_takes_no_credentials_to_another_origin():
    api = Api([{"rows": [], "next": "//127.0.0.1:81/items?page=2"}, {"rows": ROWS}])
    assert api.read(TOKEN, "rows") == ROWS
    assert ["authorization" in request.headers for request in api.asked] == [True, False]


@pytest.mark.parametrize("typed", ["meta.nextCursor", "meta.next_cusror", "meta.next_curso"])
def test_a_misspelt_next_selector_is_an_error(typed):
    api = Api([{"rows": ROWS, "meta": {"prev_cursor": "a", "next_cursor": "b"}}])
    with pytest.raises(InterlaceError) as raised:
        api.read(Cursor(cursor_param="c", next_selector=typed), "rows")
    assert raised.value.details["hint"] == 'did you mean "meta.next_cursor"?'


def linked(*headers):
    return httpx.Response(200, json=ROWS[:1], headers=[("Link", text) for text in headers])


@pytest.mark.parametrize(
    ("headers", "target"),
    [
        (['</b?f=a,b;c>; rel="next"'], "/b?f=a,b;c"),
        (['</a>; title="x, </c>; rel=next \\" ;"; rel=prev, </b>; rel=next'], "/b"),
        (['</b>; title="a=b; c"; rel="last  next"'], "/b"),
        (["</b> ; crossorigin ; REL = NEXT ,"], "/b"),
        (["</a>; rel=prev", ", <b>;rel=next"], "/v1/b"),
        (["</b>; rel=next, </c>; rel=next"], "/b"),
        (['</a>; rel=next; anchor="/other", </c>; anchor="#x"; rel=next, </b>; rel=next'], "/b"),
        (['</b>; rel=next; anchor="items"'], "/b"),
        (["/b; rel='next'"], "/b"),
        (["</a>; rel=prev; rel=next"], None),
        (['</a>; rel="next-archive"; title=next', ""], None),
    ],
)
def test_every_form_of_link_header_is_read(headers, target):
    api = Api([linked(*headers), []])
    api.read(LinkHeader())
    assert api.targets()[1:] == ([target] if target else [])


@pytest.mark.parametrize("header", ["</b; rel=next", '</b>; rel="next', "</b> rel=next"])
def test_a_malformed_link_header_is_not_the_end(header):
    with pytest.raises(InterlaceError, match="Link header is malformed"):
        Api([linked(header)]).read(LinkHeader())


def test_pages_are_counted_in_a_nested_body_that_stays_the_callers():
    api = Api(lambda asked: window(json.loads(asked.content)["paging"]))
    body = {"since": datetime.date(2026, 1, 2), "paging": {"offset": 5}}
    paginator = Offset(offset_param="paging.offset", limit_param="paging.limit", limit=10)
    assert api.read(paginator, json=body, params={"v": 2}) == ROWS[5:]
    assert api.bodies()[1] == {"since": "2026-01-02", "paging": {"offset": 15, "limit": 10}}
    assert body["paging"] == {"offset": 5}
    assert set(api.targets()) == {"/v1/items?v=2"}
    assert {(r.method, r.headers["content-type"]) for r in api.asked} == {
        ("POST", "application/json")
    }


def test_a_cursor_of_any_shape_goes_into_the_body_with_all_its_digits():
    first = b'{"hits": [{"sort": [1.123456789012345678, "a"]}]}'
    api = Api([httpx.Response(200, content=first), {"hits": []}])
    paginator = Cursor(cursor_param="variables.after", next_selector="hits.-1.sort")
    assert len(api.read(paginator, "hits", json={"query": "q"})) == 1
    assert [request.content for request in api.asked] == [
        b'{"query": "q"}',
        b'{"query": "q", "variables": {"after": [1.123456789012345678, "a"]}}',
    ]


def test_a_post_can_page_in_its_query():
    api = Api(lambda asked: window(asked.url.params))
    assert api.read(PageNumber(size=20), json={"a": 1}, page_in="query") == ROWS
    assert api.bodies() == [{"a": 1}] * 3


@pytest.mark.parametrize(
    ("first", "message"),
    [
        (linked("<http://127.0.0.1:81/b>; rel=next"), "body to 127.0.0.1:81"),
        (httpx.Response(301, headers={"Location": "/v1/items/"}), "without its body"),
    ],
)
def test_a_body_is_neither_sent_elsewhere_nor_dropped(first, message):
    with pytest.raises(InterlaceError, match=message):
        Api([first, ROWS]).read(LinkHeader(), json={"a": 1})
