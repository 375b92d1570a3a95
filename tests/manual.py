"""Plays the examples of a page, from top to bottom, in an empty directory.

- A block that starts with a comment holding only a path (`-- models/orders.sql`,
  `# interlace.yaml`), or whose fence says `title="PATH"`, is written to that file. A `diff` block
  edits the file instead: its `+` lines take the place of its `-` lines, or go at the end.
- In a `console` block each `$ command` is run, and `cd` lasts. The lines below it are all that it
  prints, but `...` stands for any text, or alone for any lines. Spacing, times, ids and the order
  in which models finish are not compared. The command must succeed, unless the page shows an
  error or the command ends in `# exits N`.
- `$ interlace serve` runs until the page ends, on a free port that stands in for 8000. Beside it,
  `query` and `runs` are repeated until they print what is shown.
- `<!-- new project -->` moves on to another empty directory. Other blocks are not run.

As a program, this writes the real output into the blocks of the given pages that lack it.
"""

import re
import subprocess
import sys
import tempfile
import textwrap
import time
from pathlib import Path

from harness import COMMAND_SECONDS, REPOSITORY, Project

PAGES = sorted([*REPOSITORY.glob("README.md"), *REPOSITORY.glob("docs/**/*.md")])
NEW_PROJECT = "<!-- new project -->"
BLOCK = re.compile(r"^ *```(?P<info>[^\n]*)\n(?P<body>.*?)^ *```$", re.MULTILINE | re.DOTALL)
FILE_COMMENT = re.compile(r"(?:--|#) +([\w./-]*\.\w+) *\n")
FILE_TITLE = re.compile(r'title="([^"]+)"')
COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)\n", re.MULTILINE)
GAP = "..."
SHOWN_PORT, SHOWN_HOME = "8000", "/home/you"
VARYING = re.compile(
    r"""(\d{4}-\d\d-\d\d[ T])?\d\d:\d\d:\d\d(\.\d+)?Z?  # a time
      | \b\d+(\.\d+)?\ ?m?s\b(\ ago)? | just\ now       # a duration
      | \b[0-9a-f]{16}\b | ilk_\w+ | certify_\w+        # a fingerprint, a key or a schema
      | ^[-\ ]+$                                        # a table's rule, as wide as those
      | (?<=DuckDB\ )v?[\d.]+ | (?<=^\[)\ *\d+(?=/\d+\])""",
    re.VERBOSE,
)


def comparable(text):
    lines, finished = [], []
    for line in text.splitlines():
        line = " ".join(VARYING.sub("#", line).split())
        if line.startswith("[#/"):
            finished.append(line)
        elif line:
            lines += [*sorted(finished), line]
            finished = []
    return lines + sorted(finished)


def is_shown(output, shown):
    pattern = "".join(
        "(?:.*\n)*" if line == GAP else ".*".join(map(re.escape, line.split(GAP))) + "\n"
        for line in comparable(shown)
    )
    return bool(re.fullmatch(pattern, "".join(line + "\n" for line in comparable(output))))


def shortened_alike(output, shown):
    """The output, cut down to as many lines at its start and its end as were shown."""
    lines, before = output.splitlines(keepends=True), shown.splitlines()
    if before.count(GAP) != 1 or len(lines) < len(before):
        return output
    head, tail = before.index(GAP), before[::-1].index(GAP)
    return "".join([*lines[:head], GAP + "\n", *lines[len(lines) - tail :]])


class Reader:
    """Follows a page in one project. With `mends`, wrong output is replaced instead of refused."""

    def __init__(self, project, mends=False):
        self.project, self.mends = project, mends
        self.home = str(project.root.parent)
        self.daemon, self.port = None, SHOWN_PORT
        project.env["INTERLACE_USER"] = "you"

    def follow(self, text):
        """Returns the text with the output that its commands gave."""
        try:
            return BLOCK.sub(self.follow_block, text)
        finally:
            if self.daemon:
                self.daemon.terminate()
                self.daemon.wait(COMMAND_SECONDS)
                self.log.close()

    def follow_block(self, block):
        body = textwrap.dedent(block["body"])
        if block["info"] == "console":
            _, *parts = COMMAND.split(body)
            steps = zip(parts[::2], parts[1::2], strict=True)
            real = "".join(f"$ {command}\n{self.type(command, shown)}" for command, shown in steps)
            return block[0] if real == body else f"```console\n{real}```"
        if path := FILE_TITLE.search(block["info"]) or FILE_COMMENT.match(body):
            content = self.edited(path[1], body) if block["info"] == "diff" else body
            self.project.write(path[1], content.encode())
        return block[0]

    def edited(self, path, patch):
        text = (self.project.root / path).read_text("utf-8")
        lines = patch.splitlines(keepends=True)[1:]
        old, new = ("".join(x[1:] for x in lines if x[0] in kept) for kept in (" -", " +"))
        assert not old or text.count(old) == 1, f"{path} does not have these lines once:\n{old}"
        return text.replace(old, new) if old else text + new

    def type(self, command, shown):
        if command == "interlace serve":
            self.start_daemon()
            ask, may_repeat = self.daemon_log, True
        else:
            may_repeat = self.daemon and command.startswith(("interlace query", "interlace runs"))

            def ask():
                return self.run(command, shown)

        deadline = time.monotonic() + (10 if self.mends else COMMAND_SECONDS / 2)
        while not is_shown(output := self.as_shown(ask()), shown):
            if not may_repeat or time.monotonic() > deadline:
                assert self.mends, f"$ {command}\n{output}\nThe page shows this instead:\n{shown}"
                return shortened_alike(output, shown)
            time.sleep(0.1)
        return shown

    def as_shown(self, output):
        output = output.replace(self.home, SHOWN_HOME).replace(f":{self.port}", f":{SHOWN_PORT}")
        return "".join(line.rstrip() + "\n" for line in output.splitlines())

    def run(self, command, shown):
        stated = re.search(r"# exits (\d+)$", command)
        status = int(stated[1]) if stated else int(bool(re.search(r"(?m)^error:", shown)))
        assert self.daemon or f":{SHOWN_PORT}" not in command, "the page has started no daemon"
        command = command.replace(f":{SHOWN_PORT}", f":{self.port}")
        ending = 'status=$?; echo; realpath --relative-to="$start" .; exit $status'
        script = f"exec 2>&1; start=$PWD\n{command}\n{ending}"
        output, _, directory = (
            self.project.shell(script, status=status).stdout[:-1].rpartition("\n")
        )
        self.project.root = (self.project.root / directory).resolve()
        return output

    def start_daemon(self):
        self.log = tempfile.NamedTemporaryFile()  # noqa: SIM115
        self.daemon = self.project.start(
            "serve --port 0", stdout=self.log, stderr=subprocess.STDOUT
        )
        deadline = time.monotonic() + COMMAND_SECONDS
        while not (address := re.search(r"http://127\.0\.0\.1:(\d+)", self.daemon_log())):
            assert self.daemon.poll() is None and time.monotonic() < deadline, self.daemon_log()
            time.sleep(0.05)
        self.port = address[1]

    def daemon_log(self):
        return Path(self.log.name).read_text("utf-8")


def play(page, folder, mends=False):
    """Returns the page with the output that its commands gave."""
    parts = []
    for number, text in enumerate(page.read_text("utf-8").split(NEW_PROJECT)):
        project = Project(Path(folder) / str(number) / "project")
        project.root.mkdir(parents=True)
        project.env["PATH"] += f":{REPOSITORY}/build/dbt/bin"
        parts.append(Reader(project, mends).follow(text))
    return NEW_PROJECT.join(parts)


def key_reference():
    return subprocess.check_output([REPOSITORY / "build/dev/key_reference"], encoding="utf-8")


if __name__ == "__main__":
    (REPOSITORY / "docs/keys.md").write_text(key_reference(), "utf-8")
    for page in map(Path, sys.argv[1:] or PAGES):
        with tempfile.TemporaryDirectory() as folder:
            page.write_text(play(page, folder, mends=True), "utf-8")
