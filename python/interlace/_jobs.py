"""The operations that call a project's functions; src/exec/python.c is their other half."""

import contextlib
import inspect
import itertools
from collections.abc import Callable
from typing import Any

import pyarrow as pa

from interlace import _logs, _settings
from interlace._batches import EngineRows
from interlace._failures import describe
from interlace._frames import storable
from interlace._host import Call
from interlace._loader import enter_function, settings_for
from interlace._results import Output, batches_of, is_arrow
from interlace._worker import Worker
from interlace.exceptions import CheckError
from interlace.runtime.handles import RelationHandle

_SAMPLE_ROWS = 5


class _Job:
    """A worker and its inputs, which are named by the request in the order of the streams."""

    def __init__(self, request: dict[str, Any], call: Call) -> None:
        self.inputs = {
            entry["parameter"]: EngineRows(entry["name"], address)
            for entry, address in zip(request["inputs"], call.inputs, strict=True)
        }
        self.worker = Worker(request["label"], call.cancelled)
        self.warnings: dict[str, str] = {}
        self.log = _logs.Log()
        if "log" in request:
            _logs_by_name[request["log"]] = self.log
        self._token = request["function"]
        self.settings = settings_for(self._token, request.get("environment"))

    def start(self, work: Callable[[Callable[..., object]], None]) -> None:
        def run() -> None:
            _settings.OF_THIS_THREAD.set(self.settings)
            _settings.RUNNING.append(self.settings)
            _logs.OF_THIS_THREAD.set(self.log)
            try:
                work(enter_function(self._token))
            finally:
                _settings.RUNNING.remove(self.settings)
                self._close_inputs()

        _logs.RUNNING.append(self.log)
        self.worker.start(run)

    def finish(self) -> None:
        if place := self.worker.place_if_cancelled():
            self.log.write(f"Stopped at {place}\n")
        self.worker.stop()
        _logs.RUNNING.remove(self.log)
        self._close_inputs()
        if self.worker.error is not None:
            raise describe(self.worker.error)

    def _close_inputs(self) -> None:
        for rows in self.inputs.values():
            rows.close()


_jobs: dict[str, _Job] = {}
_logs_by_name: dict[str, _logs.Log] = {}
_numbers = itertools.count(1)


def _cursor_value(rows: EngineRows) -> object:
    column = pa.Table.from_batches(list(rows)).column(0)
    if pa.types.is_timestamp(column.type) and column.type.unit == "ns":
        # A datetime holds microseconds. Rounding down overlaps a little, and so skips nothing.
        column = pa.compute.floor_temporal(column, unit="microsecond")
        column = column.cast(pa.timestamp("us", column.type.tz))
    value = column[0].as_py()
    engine_type = (rows.schema.field(0).metadata or {}).get(b"interlace.type", b"")
    return int(value) if value is not None and engine_type.endswith(b"HUGEINT") else value


def _call(function: Callable[..., object], given: dict[str, object]) -> object:
    parameters = inspect.signature(function).parameters.values()
    positional = [given.pop(p.name) for p in parameters if p.kind is p.POSITIONAL_ONLY]
    return function(*positional, **given)


def _start_model(request: dict[str, Any], call: Call) -> dict[str, object]:
    job = _Job(request, call)

    def work(function: Callable[..., object]) -> None:
        given: dict[str, object] = dict.fromkeys(request["absent"])
        for parameter, rows in job.inputs.items():
            is_cursor = parameter == request["cursor_parameter"]
            given[parameter] = _cursor_value(rows) if is_cursor else RelationHandle(rows.name, rows)

        def take(part: object) -> None:
            for batch in batches_of(part):
                output.add(storable(batch, job.warnings.__setitem__))

        with contextlib.closing(Output(job.worker.send)) as output:
            job.worker.unfold(_call(function, given), take)
            output.end()

    job.start(work)
    received = job.worker.received()
    try:
        if (schema := next(received, None)) is not None:
            pa.RecordBatchReader.from_batches(schema, received)._export_to_c(call.output)
    except BaseException:
        job.finish()
        raise
    _jobs[name := str(next(_numbers))] = job
    return {"job": name}


def _finish_model(request: dict[str, str], _call: Call) -> dict[str, object]:
    job = _jobs.pop(request["job"])
    job.finish()
    warnings = [{"message": text, "hint": hint} for text, hint in job.warnings.items()]
    return {"warnings": warnings, "settings_read": sorted(job.settings.read)}


def _take_log(request: dict[str, str], _call: Call) -> dict[str, object]:
    return {"lines": _logs_by_name.pop(request["log"]).lines()}


class _Verdict:
    def __init__(self) -> None:
        self.failures = 0
        self.sample: dict[str, list[Any]] | None = None

    def take(self, result: object) -> None:
        if is_arrow(result):
            for batch in batches_of(result):
                self._add_rows(batch)
            return
        for unwrap in ("as_py", "item"):  # an Arrow or a NumPy scalar
            if hasattr(result, unwrap):
                result = getattr(result, unwrap)()
        if isinstance(result, bool):
            self.failures += not result
        elif isinstance(result, int):
            self.failures += abs(result)
        elif result is not None:
            raise CheckError(
                f"the function gave a value of type {type(result).__name__}",
                {"hint": "return True or False, a number of failures, or the failing rows"},
            )

    def _add_rows(self, batch: pa.RecordBatch) -> None:
        self.failures += batch.num_rows
        if batch.num_rows:
            self.sample = self.sample or {"columns": batch.schema.names, "rows": []}
            shown = batch.slice(0, _SAMPLE_ROWS - len(self.sample["rows"]))
            for row in zip(*(column.to_pylist() for column in shown.columns), strict=True):
                self.sample["rows"].append([None if cell is None else str(cell) for cell in row])


def _check(request: dict[str, Any], call: Call) -> dict[str, object]:
    job = _Job(request, call)
    (rows,) = job.inputs.values()
    handle, verdict = RelationHandle(rows.name, rows), _Verdict()
    job.start(lambda function: job.worker.unfold(function(handle), verdict.take))
    try:
        list(job.worker.received())
    finally:
        job.finish()
    return {"failures": verdict.failures, "sample": verdict.sample}


OPERATIONS = {
    "model.start": _start_model,
    "model.finish": _finish_model,
    "model.log": _take_log,
    "check": _check,
}
