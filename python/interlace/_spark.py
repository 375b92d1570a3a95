"""Spark Connect's client, behind the operations that src/engine/hosted.h lists."""

import contextlib
import re
import uuid
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from functools import partial
from typing import Any

import pyarrow as pa

from interlace._host import Call, missing_extra
from interlace._notes import noted

try:
    with warnings.catch_warnings(action="ignore"):  # about versions of pandas, which is not used
        from pyspark.errors import PySparkException
        from pyspark.logger import PySparkLogger
        from pyspark.sql import types
        from pyspark.sql.connect.client import DefaultChannelBuilder
        from pyspark.sql.connect.plan import SQL
        from pyspark.sql.connect.session import SparkSession
        from pyspark.sql.pandas.types import from_arrow_schema, to_arrow_schema
except ImportError:
    raise missing_extra("Spark", "spark") from None

Request = dict[str, Any]
Reply = dict[str, Any] | None

_LOOK_SECONDS = 0.05
_COMMIT_BYTES = 64 << 20  # each commit to a Delta table takes about a second

PySparkLogger.getLogger("SQLQueryContextLogger").disabled = True  # it prints each failure as JSON

_sessions: dict[str, tuple[SparkSession, contextlib.ExitStack]] = {}
_connections: dict[str, "_Connection"] = {}


def _type_name(kind: Any) -> str:
    """As a CAST spells it; Spark's own spelling leaves the names of fields unquoted."""
    if isinstance(kind, types.ArrayType):
        return f"array<{_type_name(kind.elementType)}>"
    if isinstance(kind, types.MapType):
        return f"map<{_type_name(kind.keyType)},{_type_name(kind.valueType)}>"
    if isinstance(kind, types.StructType):
        fields = (f"`{f.name.replace('`', '``')}`:{_type_name(f.dataType)}" for f in kind.fields)
        return f"struct<{','.join(fields)}>"
    return str(kind.simpleString())


def _chunks(reader: pa.RecordBatchReader) -> Iterator[pa.Table]:
    """At least one, so that a stream without rows makes a table too."""
    batches: list[pa.RecordBatch] = []
    size = 0
    for batch in reader:
        if size >= _COMMIT_BYTES:
            yield pa.Table.from_batches(batches)
            batches, size = [], 0
        batches.append(batch)
        size += batch.nbytes
    yield pa.Table.from_batches(batches, reader.schema)


class _Connection:
    """Statements run on a thread that tags them, so that the caller's is free to interrupt."""

    def __init__(self, session: SparkSession) -> None:
        self.session = session
        self.tag = f"interlace-{uuid.uuid4().hex}"
        self.thread = ThreadPoolExecutor(1, initializer=session.addTag, initargs=(self.tag,))
        self.schema: pa.Schema = None
        self.results: Iterator[Any] | None = None

    def interrupt(self) -> None:
        with contextlib.suppress(PySparkException):  # a server that is gone runs nothing
            self.session.interruptTag(self.tag)

    def execute(self, request: Request, _call: Call) -> Reply:
        result = self.session.sql(request["sql"])
        counts = result.collect() if re.match("UPDATE|DELETE|MERGE", request["sql"]) else []
        return {"rows": counts[0].num_affected_rows} if counts else None

    def find_append(self, request: Request, _call: Call) -> Reply:
        """Only the commit that added the rows counts, not one before it that changed a column."""
        history = self.session.sql(f"DESCRIBE HISTORY {request['table']}")
        adds_rows = history.operation.isin("WRITE", "CREATE TABLE AS SELECT")
        return {
            "found": history.where(adds_rows & (history.userMetadata == request["token"])).count()
            > 0
        }

    def plan(self, request: Request) -> Any:
        """A DataFrame would be analysed at each step, and gives all its rows at once."""
        return SQL(request["sql"]).to_proto(self.session.client)

    def describe(self, request: Request, _call: Call) -> Reply:
        fields = self.session.client.schema(self.plan(request)).fields
        return {"columns": [{"name": f.name, "type": _type_name(f.dataType)} for f in fields]}

    def query(self, request: Request, call: Call) -> Reply:
        results = self.session.client.to_table_as_iterator(self.plan(request), {})
        self.schema = to_arrow_schema(next(results).toNullable(), timezone="UTC")
        self.results = results
        pa.RecordBatchReader.from_batches(self.schema, [])._export_to_c(call.output)
        return None

    def next_batch(self, _request: Request, call: Call) -> Reply:
        for table in self.results or ():
            if isinstance(table, pa.Table) and table.num_rows:
                table.cast(self.schema).combine_chunks().to_reader()._export_to_c(call.output)
                return None
        self.results = None
        return None

    def finish(self, _request: Request, _call: Call) -> Reply:
        if self.results is not None:
            self.interrupt()
        self.results = None
        return None

    def ingest(self, request: Request, call: Call) -> Reply:
        with pa.RecordBatchReader._import_from_c(call.inputs[0]) as reader:
            schema = from_arrow_schema(reader.schema, prefer_timestamp_ntz=True).toNullable()
            for number, chunk in enumerate(_chunks(reader)):
                writer = self.session.createDataFrame(chunk, schema).write.format(request["format"])
                writer.mode("append" if number else "error").saveAsTable(request["table"])
        return None


def _offset(report: str, sql: str) -> int | None:
    """The parser counts a line's characters from 0, and a failed task from 1."""
    place = re.search(r"(?:SQLSTATE: \w+;? \(?|== SQL \()line (\d+),? pos(ition)? (\d+)", report)
    if not place:
        return None
    earlier_lines = sql.split("\n")[: int(place[1]) - 1]
    return sum(len(line) + 1 for line in earlier_lines) + int(place[3]) - bool(place[2])


def _failure(error: PySparkException, sql: str = "") -> Reply:
    report = (error.getMessage() or str(error)).strip()
    if silence := re.search(r'StatusCode\.(\w+)\n\s*details = "(.*)"', report):
        message = f"Spark Connect does not answer: {silence[2]}"
        return {"failure": {"message": message, "condition": silence[1]}}
    # A failed task is wrapped in the failure of its job.
    causes = re.findall(r"^Caused by: [\w.$]+: (\[[A-Z_.]+\] .*)", report, re.MULTILINE)
    message = re.split(r" ?SQLSTATE: |\n+JVM stacktrace", causes[-1] if causes else report)[0]
    message = re.sub(r"^(\([\w.]+\) )?\[[A-Z_.]+\] ", "", message)
    condition, offset = error.getCondition(), _offset(report, sql)
    return {"failure": {"message": message, "condition": condition, "offset": offset}}


def _on_connection(work: Callable[[_Connection, Request, Call], Reply]) -> Callable[..., Reply]:
    def operation(request: Request, call: Call) -> Reply:
        connection = _connections[request["connection"]]
        future = connection.thread.submit(work, connection, request, call)
        while not wait([future], _LOOK_SECONDS).done:
            if call.cancelled():
                connection.interrupt()
        try:
            return future.result()
        except PySparkException as error:
            return _failure(error, request.get("sql", ""))

    return operation


def _new_session(uri: str, session_id: str | None = None) -> SparkSession:
    channel = DefaultChannelBuilder(uri)
    if session_id:
        channel.set("session_id", session_id)
    session = SparkSession(channel)
    session.client.set_retry_policies([])  # a statement is never sent twice
    return session


def _end_session(uri: str, session_id: str) -> None:
    orphan = _new_session(uri, session_id)  # its client closes once nothing refers to it
    with contextlib.closing(orphan.client) as client:
        client.release_session()


def _open(request: Request, _call: Call) -> Reply:
    try:
        with contextlib.ExitStack() as closing:
            session = _new_session(request["uri"])
            closing.callback(session.client.close)
            session.conf._set_all(request["settings"], silent=False)
            if "notes" in request:
                end = partial(_end_session, request["uri"])
                closing.enter_context(noted(request["notes"], session.session_id, end))
            closing.callback(session.client.release_session)
            _sessions[session.session_id] = session, closing.pop_all()
    except PySparkException as error:
        return _failure(error)
    return {"session": session.session_id}


def _connect(request: Request, _call: Call) -> Reply:
    session, _closing = _sessions[request["session"]]
    connection = _Connection(session)
    _connections[connection.tag] = connection
    return {"connection": connection.tag}


def _disconnect(request: Request, _call: Call) -> Reply:
    _connections.pop(request["connection"]).thread.shutdown()
    return None


def _close(request: Request, _call: Call) -> Reply:
    _session, closing = _sessions.pop(request["session"])
    closing.close()
    return None


OPERATIONS = {
    "spark.open": _open,
    "spark.connect": _connect,
    "spark.execute": _on_connection(_Connection.execute),
    "spark.find_append": _on_connection(_Connection.find_append),
    "spark.describe": _on_connection(_Connection.describe),
    "spark.query": _on_connection(_Connection.query),
    "spark.next": _on_connection(_Connection.next_batch),
    "spark.finish": _on_connection(_Connection.finish),
    "spark.ingest": _on_connection(_Connection.ingest),
    "spark.disconnect": _disconnect,
    "spark.close": _close,
}
