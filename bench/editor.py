"""How soon the language server underlines a mistake among 1,000 models, and its memory over time.

Each keystroke takes turns with `plan`, and with the same edit in SQLMesh.
"""

import argparse
import itertools
import json
import os
import queue
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from dataclasses import dataclass
from pathlib import Path

from _tools import INTERLACE, NO_TELEMETRY, TOOLS, Project, describe
from _workloads import layered

SQLMESH = TOOLS["sqlmesh"]
MOST_OF_PLAN, LEAST_LEAD, MOST_GROWTH = 1, 20, 1.1
PATIENCE_SECONDS, PAUSES = 600, 50
# Without its linter, SQLMesh reports no unknown column.
LINTER = "linter: {enabled: true, rules: [ambiguousorinvalidcolumn]}\n"


@dataclass(frozen=True)
class Mistake:
    model: str
    old: str
    new: str
    underlined: str
    named: str = "{}"  # in the message


class Editor:
    """Just enough of the protocol to edit files, and to wait for what is underlined in them."""

    def __init__(self, project, *command):
        self.root, self.version, self.opened = project.root, 0, set()
        self.messages = queue.Queue()
        with project.root.with_suffix(".server.log").open("w") as log:
            self.server = subprocess.Popen(
                command,
                cwd=self.root,
                env=os.environ | NO_TELEMETRY,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
            )
        threading.Thread(target=self.read, daemon=True).start()
        folder = {"uri": self.root.as_uri(), "name": "race"}
        self.send("initialize", {"capabilities": {}, "workspaceFolders": [folder]}, id=0)
        while self.receive().get("id") != 0:
            pass
        self.send("initialized", {})

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.server.kill()
        self.server.wait()

    def read(self):
        while header := self.server.stdout.readline():
            while self.server.stdout.readline().strip():
                pass
            self.messages.put(json.loads(self.server.stdout.read(int(header.split(b":")[1]))))
        self.messages.put(None)

    def receive(self):
        message = self.messages.get(timeout=PATIENCE_SECONDS)
        return message or sys.exit(f"{self.server.args[0]} ended")

    def send(self, method, parameters, **more):
        body = json.dumps({"jsonrpc": "2.0", "method": method, "params": parameters, **more})
        self.server.stdin.write(f"Content-Length: {len(body)}\r\n\r\n{body}".encode())
        self.server.stdin.flush()

    def type(self, file, text):
        self.version += 1
        named = {"uri": file.as_uri(), "version": self.version}
        if file in self.opened:
            changed = {"textDocument": named, "contentChanges": [{"text": text}]}
            self.send("textDocument/didChange", changed)
        else:
            opened = named | {"languageId": "sql", "text": text}
            self.send("textDocument/didOpen", {"textDocument": opened})
        self.opened.add(file)

    def await_diagnostics(self, file, is_awaited):
        while True:
            published = self.receive().get("params") or {}
            if published.get("uri") == file.as_uri() and is_awaited(published):
                return

    def file_of(self, model):
        return self.root / f"models/{model}.sql"

    def make(self, mistake):
        """Types it with a word that is new each time. Gives the text, and what must be reported."""
        file, word = self.file_of(mistake.model), f"wrong{self.version}x"
        text = file.read_text().replace(mistake.old, mistake.new.format(word), 1)
        self.type(file, text)
        return text, mistake.named.format(word)

    def mend(self, mistake):
        self.type(self.file_of(mistake.model), self.file_of(mistake.model).read_text())

    def seconds_to_underline(self, mistake, saves=False):
        """SQLMesh reads a file when it is saved, and reports on a reader when that is opened."""
        file, underlined = self.file_of(mistake.model), self.file_of(mistake.underlined)
        sound, started = file.read_text(), time.perf_counter()
        text, named = self.make(mistake)
        if saves:
            file.write_text(text)
            self.send("textDocument/didSave", {"textDocument": {"uri": file.as_uri()}})
        if saves and underlined != file:
            self.opened.discard(underlined)
            self.type(underlined, underlined.read_text())
        self.await_diagnostics(underlined, lambda published: named in str(published["diagnostics"]))
        seconds = time.perf_counter() - started
        if saves:
            file.write_text(sound)
        return seconds

    def megabytes(self):
        pages = int(Path(f"/proc/{self.server.pid}/statm").read_text().split()[1])
        return pages * os.sysconf("SC_PAGE_SIZE") / 2**20


def mistakes(count):
    """For each layer, one about a column, and one that only the engine can find."""
    reader, last = f"m{max(2, count // 10)}", f"m{count - 2}"
    return {
        "first layer": (
            Mistake("m0", "AS region", "AS {}", reader, "region"),
            Mistake("m0", "i % 7", "{}(i)", "m0"),
        ),
        "last layer": (
            Mistake(last, "upper(r.label)", "upper(r.{})", last),
            Mistake(last, "upper(r.label)", "{}(r.label)", last),
        ),
    }


def race(ours, theirs, layers, runs, their_runs):
    """The median seconds, by layer and by what was waited for."""
    times = {layer: {"keystroke": [], "engine": [], "plan": [], "sqlmesh": []} for layer in layers}
    with (
        Editor(ours, INTERLACE.executable, "lsp") as editor,
        Editor(theirs, SQLMESH.executable.with_name("sqlmesh_lsp")) as peer,
    ):
        for layer, (column, function) in layers.items():
            own = times[layer]
            for run in range(runs + 1):
                own["plan"].append(ours.measure("plan")[0])
                own["keystroke"].append(editor.seconds_to_underline(column))
                own["engine"].append(editor.seconds_to_underline(function))
                if run <= their_runs:
                    own["sqlmesh"].append(peer.seconds_to_underline(column, saves=True))
            editor.mend(column)
        print(f"SQLMesh's server holds {peer.megabytes():.0f} MB")
    # The first of each opens the file, and fills caches.
    return {
        layer: {what: statistics.median(seconds[1:]) for what, seconds in own.items()}
        for layer, own in times.items()
    }


def megabytes_over_time(project, layers, edits):
    """A reading after each pause in which the engine has bound the models."""
    readings = []
    with Editor(project, INTERLACE.executable, "lsp") as editor:
        for column, function in itertools.islice(itertools.cycle(layers.values()), PAUSES):
            for _ in range(edits // PAUSES - 2):
                editor.make(column)
                editor.await_diagnostics(
                    editor.file_of(column.model),
                    lambda published: published.get("version") == editor.version,
                )
            editor.seconds_to_underline(function)
            readings.append(editor.megabytes())
            editor.mend(function)
    return readings


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--models", type=int, default=1000)
    parser.add_argument("--runs", type=int, default=21)
    parser.add_argument("--sqlmesh-runs", type=int, default=3)
    parser.add_argument("--edits", type=int, default=10_000)
    arguments = parser.parse_args()
    models, missed = layered(arguments.models), []
    layers = mistakes(arguments.models)
    print(f"{describe(INTERLACE)}; {describe(SQLMESH)}")
    with tempfile.TemporaryDirectory() as scratch:
        ours = Project(INTERLACE, Path(scratch, "interlace").resolve(), models)
        theirs = Project(SQLMESH, Path(scratch, "sqlmesh").resolve(), models)
        with (theirs.root / "config.yaml").open("a") as config:
            config.write(LINTER)
        theirs.prepare("build")
        ours.measure("build")
        medians = race(ours, theirs, layers, arguments.runs, arguments.sqlmesh_runs)
        for layer, own in medians.items():
            of_plan, lead = own["keystroke"] / own["plan"], own["sqlmesh"] / own["keystroke"]
            print(
                f"{layer}: keystroke {own['keystroke']:.3f} s, {of_plan:.2f} times plan's"
                f" {own['plan']:.3f} s, {lead:.0f} times sooner than SQLMesh's"
                f" {own['sqlmesh']:.2f} s; the engine's error after {own['engine']:.2f} s"
            )
            if of_plan > MOST_OF_PLAN:
                missed.append(f"a keystroke in the {layer} takes longer than plan")
            if lead < LEAST_LEAD:
                missed.append(f"the {layer} is not {LEAST_LEAD} times sooner than SQLMesh")
        readings = megabytes_over_time(ours, layers, arguments.edits)
    fifth = PAUSES // 5
    peaks = [max(readings[start : start + fifth]) for start in range(0, PAUSES, fifth)]
    print(f"MB in each fifth of {arguments.edits:,} edits:", *(f"{peak:.0f}" for peak in peaks))
    if peaks[-1] > MOST_GROWTH * peaks[0]:
        missed.append(f"memory grew more than {MOST_GROWTH} times")
    if missed:
        sys.exit("; ".join(missed))


if __name__ == "__main__":
    main()
