"""A Spark Connect server with Delta Lake on loopback. `make pytest` installs it.

Run as a script, it serves until Ctrl-C: `python tests/spark.py [MASTER]`.
"""

import os
import signal
import socket
import subprocess
import sys
import tempfile
import time
import warnings
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import pytest

from harness import REPOSITORY
from postgres import free_port

HOME = REPOSITORY / "build/spark/pyspark"
JARS = REPOSITORY / "build/spark/delta"
START_SECONDS = 300
COMMAND_SECONDS = 900

SETTINGS = {
    "spark.connect.grpc.binding.address": "127.0.0.1",
    "spark.ui.enabled": "false",
    "spark.sql.extensions": "io.delta.sql.DeltaSparkSessionExtension",
    "spark.sql.catalog.spark_catalog": "org.apache.spark.sql.delta.catalog.DeltaCatalog",
    "spark.sql.session.timeZone": "Asia/Tokyo",  # so that a session outside UTC shows
    # The rest makes small tables quick.
    "spark.sql.shuffle.partitions": "1",
    "spark.sql.adaptive.enabled": "false",
    "spark.sql.codegen.wholeStage": "false",
    "spark.sql.codegen.factoryMode": "NO_CODEGEN",
    "spark.log.level": "WARN",
    "spark.broadcast.compress": "false",
    "spark.sql.leafNodeDefaultParallelism": "1",
    "spark.sql.maxPlanStringLength": "1000",
    "spark.sql.ui.explainMode": "simple",
    "spark.databricks.delta.merge.materializeSource": "none",
    "spark.sql.artifact.isolation.enabled": "false",
    "spark.databricks.delta.snapshotPartitions": "1",
    "spark.databricks.delta.properties.defaults.checkpointInterval": "1000",
    # The quick compiler alone gets a code cache of 48 MB, which Spark's generated code fills.
    "spark.driver.extraJavaOptions": (
        "-XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=512m -XX:+UseSerialGC"
    ),
}


@dataclass
class Spark:
    uri: str
    type = "spark"
    catalog = "spark_catalog"

    @property
    def config(self):
        """The engine's keys in interlace.yaml."""
        return {"type": "spark", "database": self.uri}

    @cached_property
    def session(self):
        # In a main module without a file, as xdist's is, pyspark takes itself to be in a doctest.
        vars(sys.modules["__main__"]).setdefault("__file__", __file__)
        with warnings.catch_warnings(action="ignore"):
            from pyspark.sql.connect.session import SparkSession

            session = SparkSession(self.uri)
        session.client.set_retry_policies([])
        session.client.disable_reattachable_execute()
        session.conf.set("spark.sql.session.timeZone", "UTC")
        return session

    def rows(self, sql):
        """Executes any statement, and returns its rows as tuples."""
        table = self.session.sql(sql).toArrow()
        return list(zip(*(column.to_pylist() for column in table.columns), strict=True))

    def empty(self):
        for (schema,) in self.rows("SHOW SCHEMAS"):
            if schema != "default":
                self.rows(f"DROP SCHEMA {schema} CASCADE")


def wait_until_listening(port, process, log):
    deadline = time.monotonic() + START_SECONDS
    while True:
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        assert process.poll() is None and time.monotonic() < deadline, log.read_text()
        time.sleep(0.2)


@contextmanager
def running_spark(master="local[2]"):
    assert JARS.exists(), "Spark is not installed; `make pytest` installs it"
    port = free_port()
    jars = ":".join(map(str, JARS.iterdir()))
    settings = SETTINGS | {
        "spark.connect.grpc.binding.port": port,
        "spark.driver.extraClassPath": jars,
        "spark.executor.extraClassPath": jars,
    }
    command = ["nice", "-n5", HOME / "bin/spark-submit", "--master", master]
    command += [f"--conf={key}={value}" for key, value in settings.items()]
    command += ["--class", "org.apache.spark.sql.connect.service.SparkConnectServer"]
    environment = {"SPARK_HOME": HOME, "SPARK_LOCAL_IP": "127.0.0.1", "SPARK_SCALA_VERSION": "2.13"}
    with tempfile.TemporaryDirectory(prefix="interlace-spark-") as directory:
        log = Path(directory, "log")
        with log.open("w") as output:
            process = subprocess.Popen(
                [*command, "spark-internal"],
                cwd=directory,
                env=os.environ | environment | {"SPARK_LOCAL_DIRS": directory},
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
        try:
            wait_until_listening(port, process, log)
            yield Spark(f"sc://127.0.0.1:{port}")
        finally:
            os.killpg(process.pid, signal.SIGKILL)
            process.wait()


@pytest.fixture(scope="session")
def spark_server():
    """INTERLACE_TEST_SPARK names a server that this script runs already. The tests empty it."""
    uri = os.environ.get("INTERLACE_TEST_SPARK")
    with nullcontext(Spark(uri)) if uri else running_spark() as server:
        yield server
        server.session.stop()  # left to the interpreter's exit, it can hang


@pytest.fixture
def spark(spark_server, project):
    project.command_seconds = COMMAND_SECONDS
    spark_server.empty()
    return spark_server


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with running_spark(*sys.argv[1:]) as running:
        print(running.uri, flush=True)
        signal.pause()
