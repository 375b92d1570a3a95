"""interlace.sources, against HTTP servers on loopback."""

import copy
import datetime
import decimal
import email.utils
import json
import pickle
import time

import httpx
import pyarrow as pa
import pytest

from interlace import InterlaceError
from interlace.sources import (
    ApiKeyAuth,
    BasicAuth,
    BearerAuth,
    Cursor,
    LinkHeader,
    Offset,
    PageNumber,
    RestClient,
    batches,
    to_batch,
)
from web_api import Reply, web_api

pytestmark = pytest.mark.filterwarnings("error::UserWarning")

SECRET = "hunter2hunter2"
ROWS = [{"id": n} for n in range(25)]


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    """The seconds of each sleep, none of which happens."""
    slept = []
    monkeypatch.setattr(time, "sleep", lambda seconds: seconds and slept.append(seconds))
    return slept


def fetch(server, paginator=None, data_key=None, **options):
    with RestClient(server.url, **options) as api:
        return list(api.records("/items", paginator=paginator, data_key=data_key))


def counted(rows, cap=1000, past_the_end=None):
    def answer(asked):
        size = min(int(asked.query.get("per_page") or asked.query["limit"]), cap)
        start = int(asked.query.get("offset") or (int(asked.query.get("page", 1)) - 1) * size)
        return rows[start : start + size] or past_the_end or []

    return answer


@pytest.mark.parametrize("paginator", [PageNumber(size=10), Offset(limit=10)], ids=repr)
@pytest.mark.parametrize(
    ("count", "server", "requests"),
    [
        (25, {}, 4),
        (20, {}, 3),
        (0, {}, 1),
        (25, {"cap": 4}, 8),
        (3, {"past_the_end": Reply(status=404)}, 2),
        (3, {"past_the_end": ROWS[:3]}, 3),
        (25, {"past_the_end": Reply(status=400)}, 4),
        (25, {"past_the_end": ROWS[:10]}, 4),
        (25, {"past_the_end": ROWS[-10:]}, 4),
        (25, {"past_the_end": Reply({})}, 4),
    ],
)
def test_counted_pages_give_each_record_once(paginator, count, server, requests):
    with web_api(counted(ROWS[:count], **server)) as api:
        assert fetch(api, paginator) == ROWS[:count]
    assert len(api.asked) == requests


def test_a_capped_server_is_read_to_its_end_from_any_offset():
    with web_api(counted(ROWS, cap=4)) as server, RestClient(server.url) as api:
        assert list(api.records("/items", params={"offset": 5}, paginator=Offset())) == ROWS[5:]


def test_a_filtered_first_page_does_not_shift_the_later_ones():
    def answer(asked):
        return [row for row in counted(ROWS)(asked) if row["id"] > 2]

    with web_api(answer) as api:
        assert fetch(api, PageNumber(size=10)) == ROWS[3:]


def test_a_failure_after_a_full_page_is_not_the_end():
    with web_api([ROWS[:10], Reply(status=400)]) as api, pytest.raises(httpx.HTTPStatusError):
        fetch(api, PageNumber(size=10))


def test_a_cursor_is_sent_back_or_followed_past_an_empty_page():
    replies = []
    with web_api(replies) as api:
        replies += [
            {"result": {"rows": ROWS[:2]}, "meta": {"next": "a b"}},
            {"result": {"rows": []}, "meta": {"next": f"{api.url}/items?z=%7e"}},
            {"result": {"rows": ROWS[2:4]}, "meta": {"next": None}},
        ]
        paginator = Cursor(cursor_param="after", next_selector="meta.next")
        assert fetch(api, paginator, "result.rows") == ROWS[:4]
    assert [asked.target for asked in api.asked] == ["/items", "/items?after=a+b", "/items?z=%7e"]


def test_a_link_keeps_its_query_and_gains_the_key():
    link = '</first>; rel="first", <items?page=2&size=5>; rel="next"'
    with web_api([Reply(ROWS[:1], headers={"Link": link}), ROWS[1:2]]) as api:
        auth = ApiKeyAuth(SECRET, param="key")
        assert fetch(api, LinkHeader(), auth=auth, params={"size": 1}) == ROWS[:2]
    assert api.asked[1].query == {"page": "2", "size": "5", "key": SECRET}


@pytest.mark.parametrize(
    "paginator", [PageNumber(size=25), Cursor(cursor_param="c", next_selector="next")], ids=repr
)
def test_a_server_that_ignores_paging_is_an_error(paginator):
    with (
        web_api(lambda _: {"data": ROWS, "next": "x"}) as api,
        pytest.raises(InterlaceError, match="same page again"),
    ):
        fetch(api, paginator, "data")


@pytest.mark.parametrize(
    ("body", "data_key", "message"),
    [
        ({"items": ROWS}, None, "no list of records"),
        ({"items": ROWS}, "itmes", 'no list of records at "itmes"'),
        (b"<h1>Sign in</h1>", None, "did not give JSON: <h1>Sign in"),
    ],
)
def test_an_answer_without_records_is_an_error(body, data_key, message):
    with web_api([body]) as api, pytest.raises(InterlaceError, match=message):
        fetch(api, data_key=data_key)


def test_a_cursor_value_becomes_a_parameter_under_the_base_path():
    since = datetime.datetime(2026, 1, 2, 3, 4, tzinfo=datetime.UTC)
    with web_api([{}]) as api, RestClient(f"{api.url}/v2/") as client:
        client.get_json("/items?a=1", params={"since": since, "until": None})
    assert api.asked[0].path == "/v2/items"
    assert api.asked[0].query == {"a": "1", "since": "2026-01-02T03:04:00+00:00"}


@pytest.mark.parametrize(
    ("auth", "header", "value"),
    [
        (BearerAuth(env="API_TOKEN"), "authorization", "Bearer abc"),
        (ApiKeyAuth("abc"), "x-api-key", "abc"),
        (ApiKeyAuth("abc", header="Authorization", scheme="Token"), "authorization", "Token abc"),
        (BasicAuth("a", "b"), "authorization", "Basic YTpi"),
    ],
)
def test_credentials_are_sent(auth, header, value, monkeypatch):
    monkeypatch.setenv("API_TOKEN", "abc\n")
    with web_api([[]]) as api:
        fetch(api, auth=auth)
    assert api.asked[0].headers[header] == value


def test_an_unset_token_is_named_before_any_request():
    with web_api([]) as api, pytest.raises(InterlaceError, match="NO_SUCH_TOKEN is not set"):
        fetch(api, auth=BearerAuth(env="NO_SUCH_TOKEN"))
    assert api.asked == []


@pytest.mark.parametrize("way", ["redirect", "link"])
@pytest.mark.parametrize(
    "credentials",
    [
        {"auth": BearerAuth(SECRET)},
        {"auth": ApiKeyAuth(SECRET)},
        {"auth": ApiKeyAuth(SECRET, param="key")},
        {"headers": {"X-Token": SECRET}},
        {"params": {"token": SECRET}},
    ],
)
def test_credentials_stay_with_their_host(way, credentials):
    def answer(asked):
        url = "/moved" if asked.path == "/items" else other.url + asked.target
        cookie = {"Set-Cookie": f"session={SECRET}"}
        if way == "redirect":
            return Reply(status=302, headers=cookie | {"Location": url})
        return Reply([], headers=cookie | {"Link": f'<{url}>; rel="next"'})

    with web_api([ROWS]) as other, web_api(answer) as home:
        assert fetch(home, LinkHeader(), **credentials) == ROWS
    home.asked[1].headers.pop("cookie")
    assert [SECRET in repr(asked) for asked in home.asked + other.asked] == [True, True, False]


def test_a_body_is_not_redirected_to_another_host():
    with (
        web_api([]) as other,
        web_api([Reply(status=307, headers={"Location": other.url})]) as home,
        RestClient(home.url) as api,
        pytest.raises(httpx.HTTPStatusError, match="another host"),
    ):
        api.request("POST", "/login", json={"password": SECRET})
    assert other.asked == []


def test_a_redirect_loop_ends():
    with (
        web_api(lambda _: Reply(status=302, headers={"Location": "/items"})) as api,
        pytest.raises(httpx.HTTPStatusError, match="20 redirects"),
    ):
        fetch(api)


def test_passing_failures_are_retried_after_the_wait_asked_for(waits):
    later = email.utils.formatdate(time.time() + 600, usegmt=True)
    replies = [
        Reply(status=None),
        Reply(status=502),
        Reply(status=429, headers={"Retry-After": "7"}),
        Reply(status=503, headers={"Retry-After": later}),
        ROWS,
    ]
    with web_api(replies) as api:
        assert fetch(api) == ROWS
    assert waits[0] <= 0.5 <= waits[1] <= 1
    assert waits[2:] == [7, pytest.approx(600, abs=120)]


@pytest.mark.parametrize(
    ("status", "headers", "requests", "message"),
    [
        (500, {}, 3, "500 Internal Server Error"),
        (401, {}, 1, r'GET http://127.0.0.1:\d+/items answered 401 Unauthorized: "bad key \*\*\*"'),
        (429, {"Retry-After": "86400"}, 1, "a wait of 86400 s"),
    ],
)
def test_a_lasting_failure_is_told_without_the_key(status, headers, requests, message):
    with (
        web_api(lambda _: Reply(f"bad key {SECRET}", status, headers)) as api,
        pytest.raises(httpx.HTTPStatusError, match=message) as raised,
    ):
        fetch(api, auth=ApiKeyAuth(SECRET, param="key"), max_retries=2)
    assert SECRET not in str(raised.value)
    assert len(api.asked) == requests


@pytest.mark.parametrize("status", [403, 429, 503])
@pytest.mark.parametrize("wait", ["0", "Thu, 01 Jan 2015 00:00:00 GMT"])
def test_a_wait_of_nothing_does_not_spend_the_attempts_at_once(status, wait, waits):
    with web_api([Reply(status=status, headers={"Retry-After": wait})] * 3 + [ROWS]) as api:
        assert fetch(api) == ROWS
    assert len(waits) == 3 and waits[2] >= 1


def test_a_rate_limit_spaces_requests(waits):
    with web_api(counted(ROWS)) as api:
        fetch(api, Offset(limit=10), rate_limit=0.001)
    assert waits == [pytest.approx(1000, abs=120)] * 3


def test_a_schema_turns_json_into_typed_columns():
    schema = pa.schema(
        {
            "id": pa.int64(),
            "at": pa.timestamp("us", "UTC"),
            "price": pa.decimal128(9, 2),
            "user": pa.string(),
            "absent": pa.date32(),
        }
    )
    records = [
        {"id": "7", "at": "2026-01-01T02:00:00+02:00", "price": 0.1, "user": {"a": "é"}, "x": 1},
        {"id": 8, "price": "2.50", "user": 5},
    ]
    assert to_batch(records, schema=schema).to_pydict() == {
        "id": [7, 8],
        "at": [datetime.datetime(2026, 1, 1, tzinfo=datetime.UTC), None],
        "price": [decimal.Decimal("0.10"), decimal.Decimal("2.50")],
        "user": ['{"a": "é"}', "5"],
        "absent": [None, None],
    }
    assert [batch.schema for batch in batches([[]], schema=schema)] == [schema]


def test_keys_that_come_and_go_are_null_where_absent():
    pages = [[{"a": 1}, {"a": 2, "b": 3}], [], [{"a": 4}]]
    assert [batch.to_pydict() for batch in batches(pages)] == [
        {"a": [1, 2], "b": [None, 3]},
        {"a": [4], "b": [None]},
    ]


@pytest.mark.parametrize(
    ("values", "type_"),
    [
        ([1.5], pa.int64()),
        ([[{"n": 1.5}]], pa.list_(pa.struct({"n": pa.int64()}))),
        (["soon"], pa.date32()),
        ([1, "a"], None),
        ([0.125], pa.decimal128(9, 2)),
        ([[0.125]], pa.list_(pa.decimal128(9, 2))),
        ([["a"]], pa.list_(pa.decimal128(9, 2))),
        ([{"a": 1.5}], pa.map_(pa.string(), pa.int64())),
        (["ab"], pa.list_(pa.string())),
        ([2], pa.bool_()),
        ([2**64], None),
        ([2**63], pa.int64()),
        ([2**53 + 1, 0.5], None),
    ],
)
def test_a_value_that_does_not_fit_names_its_field(values, type_):
    schema = type_ and pa.schema({"price": type_})
    with pytest.raises(InterlaceError, match='field "price"'):
        to_batch([{"price": value} for value in values], schema=schema)


def decoded(text):
    with web_api([text.encode()]) as api:
        return fetch(api)


EXACT = "1.123456789012345678"
WIDE = pa.decimal128(38, 18)


@pytest.mark.parametrize(
    ("text", "type_", "value"),
    [
        (EXACT, WIDE, decimal.Decimal(EXACT)),
        ("1123456789012345678E-18", WIDE, decimal.Decimal(EXACT)),
        ("9" * 38, pa.decimal128(38, 0), 10**38 - 1),
        ("9007199254740993.0", pa.int64(), 2**53 + 1),
        ("18446744073709551615", pa.uint64(), 2**64 - 1),
        (EXACT, pa.float64(), float(EXACT)),
        (EXACT, pa.string(), EXACT),
        (f'{{"a": [{EXACT}, null]}}', pa.string(), f'{{"a": [{EXACT}, null]}}'),
        (f'[{{"a": {EXACT}}}]', pa.list_(pa.struct({"a": WIDE})), [{"a": decimal.Decimal(EXACT)}]),
    ],
)
def test_a_number_reaches_its_column_with_all_its_digits(text, type_, value):
    records = decoded(f'[{{"n": {text}}}, {{}}]')
    assert to_batch(records, schema=pa.schema({"n": type_})).to_pydict() == {"n": [value, None]}


@pytest.mark.parametrize(
    ("text", "type_"),
    [
        ("1.0000000000000000001", pa.int64()),
        ("1.0000000000000000001", WIDE),
        ("1e999", pa.float64()),
        ("1e-999", WIDE),
    ],
)
def test_digits_that_a_float_would_hide_do_not_fit(text, type_):
    with pytest.raises(InterlaceError, match='field "n" does not fit'):
        to_batch(decoded(f'[{{"n": {text}}}]'), schema=pa.schema({"n": type_}))


def test_a_long_number_is_still_a_float_to_the_models_code():
    [record] = decoded(f'[{{"n": {EXACT}}}]')
    assert record["n"] * 2.0 == float(EXACT) * 2
    assert json.loads(json.dumps(record)) == {"n": float(EXACT)}
    for again in (record, copy.deepcopy(record), pickle.loads(pickle.dumps(record))):
        assert str(again["n"]) == EXACT


def test_rounding_without_a_schema_is_told():
    assert to_batch(decoded('[{"n": 0.10000000000000001}]')).to_pydict() == {"n": [0.1]}
    with pytest.warns(UserWarning, match='field "n" .* rounded'):
        to_batch(decoded(f'[{{"n": {{"a": [{EXACT}]}}}}]'))
