"""The wheel in dist/, in a Debian that has only Python, as a user who is not root.

`make wheel-test` makes both, and needs root for chroot. Nothing is mounted, so there is no /proc.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import zipfile

import pytest

from harness import REPOSITORY, Project
from manual import Reader
from serving import Daemon

pytestmark = pytest.mark.wheel
INSTALL_SECONDS = 600


class Confined(Project):
    """A project whose commands run inside `system`, with nothing of this process's environment."""

    def __init__(self, system, folder, path="/home/you/.venv/bin", user=1000):
        super().__init__(system / folder)
        self.system, self.user = system, user
        self.program = ["interlace"]
        self.env = {"PATH": f"{path}:/usr/sbin:/usr/bin", "HOME": "/home/you"}
        self.env |= {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": "/wheels"}
        self.root.mkdir(parents=True, exist_ok=True)
        os.chown(self.root, user, user)

    def entrance(self):
        folder = f"/{self.root.relative_to(self.system)}"
        return ["chroot", f"--userspec={self.user}:{self.user}", self.system, "env", "-C", folder]

    def execute(self, argv, **options):
        return super().execute([*self.entrance(), *argv], **options)

    def start(self, *command, **options):
        outside = Project(self.root)
        outside.program, outside.env = [*self.entrance(), *self.program], self.env
        return outside.start(*command, **options)


@pytest.fixture(scope="module")
def wheel():
    [found] = REPOSITORY.glob("dist/interlace_c-*-py3-none-manylinux_2_28_*.whl")
    return found


@pytest.fixture(scope="module")
def system(wheel, tmp_path_factory):
    root = tmp_path_factory.mktemp("bare") / "root"
    subprocess.run(["cp", "-a", REPOSITORY / "build/bare", root], check=True)
    download = [sys.executable, "-m", "pip", "download", "--quiet", "--only-binary=:all:"]
    subprocess.run([*download, "-d", root / "wheels", f"{wheel}[postgres,sources]"], check=True)
    home = Confined(root, "home/you")
    install = f"python3 -m venv .venv && pip install --no-compile /wheels/{wheel.name}"
    home.shell(install, timeout=INSTALL_SECONDS)
    yield root
    shutil.rmtree(root)


@pytest.fixture
def user(system, request):
    return Confined(system, f"home/you/{request.node.name[:30]}")


def test_the_system_is_bare(user):
    assert user.shell("id -u").stdout == "1000\n"
    assert user.shell("command -v cc gcc cmake make", status=1).stdout == ""
    assert not re.search("libyaml|libevent|libjansson|llhttp", user.shell("ldconfig -p").stdout)


def test_the_tutorial_works(user):
    Reader(user).follow((REPOSITORY / "docs/tutorial.md").read_text("utf-8"))
    assert "2026-03-04,south,80" in (user.root / "out/sales.csv").read_text()


def test_python_models_and_the_library_work(user):
    user.run("init")
    script = "import interlace; w = interlace.open(); print(len(w.apply()['built']))"
    assert user.execute(["python", "-c", script]).stdout == "4\n"
    assert len(user.json("run")["built"]) == 4


def test_a_plan_starts_no_python(user):
    user.models(m="SELECT 1 AS n")
    broken = {"PYTHONHOME": "/nowhere"}
    user.shell("interlace-python plan", env=broken, status=1)
    assert len(user.json("plan", env=broken)["changes"]) == 1
    user.shell("ln -s ~/.venv/bin/interlace link && ./link plan", env=broken)
    user.shell("cp ~/.venv/bin/interlace copy && ./copy plan", status=1).says("symbolic link")


def test_a_daemon_below_a_long_path_takes_commands_and_has_the_fixed_sqlite(system):
    user = Confined(system, "home/you/" + "long" * 30)
    user.models(m="SELECT 1 AS n")
    daemon = Daemon(user)
    try:
        daemon.await_start()
        assert user.json("query 'FROM m'")["rows"] == [[1]]
        with open(f"/proc/{daemon.process.pid}/maps") as maps:
            [loaded] = set(
                re.findall(r"interlace_c\.libs/libsqlite3-\w+\.so\.([\d.]+)", maps.read())
            )
    finally:
        daemon.process.terminate()
        daemon.process.wait()
    assert tuple(map(int, loaded.split("."))) >= (3, 51, 3)
    assert list(system.glob("tmp/interlace-*")) == []


def test_no_library_is_looked_for_outside_the_wheel(wheel, tmp_path):
    zipfile.ZipFile(wheel).extractall(tmp_path)
    files = [file for file in tmp_path.rglob("*") if file.is_file()]
    programs = [file for file in files if file.read_bytes().startswith(b"\x7fELF")]
    tables = subprocess.check_output(["readelf", "--dynamic", *programs], text=True)
    paths = ":".join(re.findall(r"Library r(?:un)?path: \[(.*)\]", tables)).split(":")
    assert {path.split("/")[0] for path in paths} == {"$ORIGIN"}
    licences = {file.name for file in tmp_path.glob("interlace/licences/*")}
    assert licences >= {"event", "jansson", "llhttp", "openssl", "yaml"}


def test_the_dockerfiles_commands_give_a_working_image(system, wheel):
    lines = (REPOSITORY / "Dockerfile").read_text().replace("\\\n", "").splitlines()
    steps = dict(line.split(" ", 1) for line in lines if line[:1].isupper())
    source, folder = steps["COPY"].split()
    assert list(REPOSITORY.glob(source)) == [wheel]
    Project(system).write(f".{folder}{wheel.name}", wheel.read_bytes())
    Confined(system, "root", "/usr/bin", 0).shell(steps["RUN"], timeout=INSTALL_SECONDS)

    path = steps["ENV"].removeprefix("PATH=")
    container = Confined(system, steps["WORKDIR"][1:], path, int(steps["USER"]))
    container.program = json.loads(steps["ENTRYPOINT"])
    container.run("init")
    container.run("apply").says("4 built")
    # Without a key it refuses to listen beyond loopback.
    container.fail(*json.loads(steps["CMD"])).says("apikey create")
