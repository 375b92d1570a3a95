"""The command at a pseudo-terminal."""

import contextlib
import fcntl
import os
import pty
import re
import select
import shlex
import struct
import subprocess
import termios

from harness import EXECUTABLE

WAIT_SECONDS = 60


class Terminal(contextlib.AbstractContextManager):
    """`command` is interlace's arguments as one string, or a whole command as a list."""

    def __init__(self, project, command, env=None, columns=100):
        self.device, child = pty.openpty()
        fcntl.ioctl(child, termios.TIOCSWINSZ, struct.pack("HHHH", 40, columns, 0, 0))
        self.received = b""
        self.process = subprocess.Popen(
            [EXECUTABLE, *shlex.split(command)] if isinstance(command, str) else command,
            cwd=project.root,
            env=project.env | {"TERM": "xterm", "LC_ALL": "C.UTF-8"} | (env or {}),
            stdin=child,
            stdout=child,
            stderr=child,
            start_new_session=True,
            preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
        )
        os.close(child)

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        os.close(self.device)

    @property
    def raw(self):
        return self.received.decode(errors="replace")

    @property
    def screen(self):
        """What is left on the screen, after the live view's erasures and without colours."""
        lines = [""]
        plain = re.sub(r"\x1b\[[\d;]*m", "", self.raw).replace("\r\n", "\n")
        for i, piece in enumerate(re.split(r"\r\x1b\[(\d+)A\x1b\[J", plain)):
            if i % 2:
                lines[-1 - int(piece) :] = [""]
            else:
                first, *rest = piece.split("\n")
                lines[-1] += first
                lines += rest
        return "\n".join(lines)

    def receive(self):
        assert select.select([self.device], [], [], WAIT_SECONDS)[0], f"silent after:\n{self.raw}"
        try:
            data = os.read(self.device, 65536)
        except OSError:  # how Linux says that the other side has closed
            data = b""
        self.received += data
        return bool(data)

    def expect(self, text):
        while text not in self.raw:
            assert self.receive(), f"{text!r} is not in:\n{self.raw}"

    def type(self, keys):
        os.write(self.device, keys.encode())

    def finish(self):
        while self.receive():
            pass
        return self.process.wait()
