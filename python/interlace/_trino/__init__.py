"""Trino's client, behind the operations of src/engine/hosted.h and src/engine/trino/trino.h."""

import contextlib
import uuid
from collections.abc import Callable, Iterator
from itertools import chain
from typing import Any

import pyarrow as pa

from interlace._host import Call, missing_extra
from interlace._notes import noted
from interlace._trino import values

try:
    from interlace._trino.server import Failure, Server, Statement, literal
except ModuleNotFoundError:
    raise missing_extra("Trino", "trino") from None

Request = dict[str, Any]
Reply = dict[str, Any] | None

_sessions: dict[str, tuple[Server, contextlib.ExitStack]] = {}
_connections: dict[str, "_Connection"] = {}


class _Connection:
    def __init__(self, server: Server) -> None:
        self.server = server
        self.http = server.http()
        self.call: Call | None = None
        self.submitted: Statement | None = None
        self.reading: Statement | None = None
        self.batches: Iterator[pa.RecordBatch] = iter(())

    def cancelled(self) -> bool:
        return self.call is not None and self.call.cancelled()

    def statement(self, sql: str) -> Statement:
        self.server.end_abandoned()
        return Statement(self.server, self.http, sql)

    def complete(self, statement: Statement) -> Any:
        """Gives its last page."""
        *_, last = statement.pages(self.cancelled)
        return last

    def execute(self, request: Request, _call: Call) -> Reply:
        rows = self.complete(self.statement(request["sql"])).update_count
        return None if rows is None else {"rows": rows}

    def submit(self, request: Request, _call: Call) -> Reply:
        self.submitted = self.statement(request["sql"])
        return {"query": self.submitted.id}

    def start(self, _request: Request, _call: Call) -> Reply:
        assert self.submitted
        self.complete(self.submitted)
        return None

    def end(self, request: Request, _call: Call) -> Reply:
        self.server.end(f"query_id = {literal(request['query'])}")
        return None

    def describe(self, request: Request, _call: Call) -> Reply:
        columns = self.complete(self.statement(f"{request['sql']} LIMIT 0")).columns
        return {
            "columns": [
                {"name": each["name"].lower(), "type": values.stored_type(each["typeSignature"])}
                for each in columns
            ]
        }

    def query(self, request: Request, call: Call) -> Reply:
        self.reading = self.statement(request["sql"])
        pages = self.reading.pages(self.cancelled)
        first = next(page for page in pages if page.columns)
        columns, as_text = first.columns, request["as_text"]
        self.batches = (
            values.to_batch(page.rows, columns, as_text)
            for page in chain([first], pages)
            if page.rows
        )
        schema = values.to_batch([], columns, as_text).schema
        pa.RecordBatchReader.from_batches(schema, [])._export_to_c(call.output)
        return None

    def next_batch(self, _request: Request, call: Call) -> Reply:
        if batch := next(self.batches, None):
            pa.RecordBatchReader.from_batches(batch.schema, [batch])._export_to_c(call.output)
        return None

    def finish(self, _request: Request, _call: Call) -> Reply:
        if self.reading:
            self.reading.stop()
        self.reading, self.batches = None, iter(())
        return None

    def ingest(self, request: Request, call: Call) -> Reply:
        with pa.RecordBatchReader._import_from_c(call.inputs[0]) as reader:
            columns = (f"{values.quoted(f.name)} {values.type_of(f.type)}" for f in reader.schema)
            self.complete(self.statement(f"CREATE TABLE {request['table']} ({', '.join(columns)})"))
            for query in values.to_queries(reader):
                self.complete(self.statement(f"INSERT INTO {request['table']} {query}"))
        return None


def _failure(failure: Failure, sql: str = "") -> Reply:
    report: dict[str, Any] = {"message": str(failure), "condition": failure.condition}
    if failure.place and sql:
        line, column = failure.place
        report["offset"] = sum(len(each) + 1 for each in sql.split("\n")[: line - 1]) + column - 1
    return {"failure": report}


def _on_connection(work: Callable[[_Connection, Request, Call], Reply]) -> Callable[..., Reply]:
    def operation(request: Request, call: Call) -> Reply:
        connection = _connections[request["connection"]]
        connection.call = call
        try:
            return work(connection, request, call)
        except Failure as failure:
            return _failure(failure, request.get("sql", ""))
        finally:
            connection.call = None

    return operation


def _open(request: Request, _call: Call) -> Reply:
    source = f"interlace-{uuid.uuid4().hex}"
    server = Server(request["uri"], request["root"], request["settings"], source)

    def end(orphan: str) -> None:
        server.end(f"source = {literal(orphan)}")

    closing = contextlib.ExitStack()
    try:
        if "notes" in request:
            closing.enter_context(noted(request["notes"], source, end))
    except Failure as failure:
        return _failure(failure)
    closing.callback(server.end_abandoned)
    _sessions[source] = server, closing
    return {"session": source}


def _connect(request: Request, _call: Call) -> Reply:
    server, _closing = _sessions[request["session"]]
    name = uuid.uuid4().hex
    _connections[name] = _Connection(server)
    return {"connection": name}


def _disconnect(request: Request, _call: Call) -> Reply:
    _connections.pop(request["connection"]).http.close()
    return None


def _close(request: Request, _call: Call) -> Reply:
    _server, closing = _sessions.pop(request["session"])
    closing.close()
    return None


OPERATIONS = {
    "trino.open": _open,
    "trino.connect": _connect,
    "trino.execute": _on_connection(_Connection.execute),
    "trino.submit": _on_connection(_Connection.submit),
    "trino.start": _on_connection(_Connection.start),
    "trino.end": _on_connection(_Connection.end),
    "trino.describe": _on_connection(_Connection.describe),
    "trino.query": _on_connection(_Connection.query),
    "trino.next": _on_connection(_Connection.next_batch),
    "trino.finish": _on_connection(_Connection.finish),
    "trino.ingest": _on_connection(_Connection.ingest),
    "trino.disconnect": _disconnect,
    "trino.close": _close,
}
