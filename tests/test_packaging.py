"""Installs Interlace as users do, into new environments outside the checkout."""

import shutil
import subprocess
import sys
import venv

import pytest

from harness import REPOSITORY, Project

pytestmark = pytest.mark.packaging
BUILD_SECONDS = 900


@pytest.fixture
def source(tmp_path):
    """The working tree as a repository of its own, so that uncommitted edits are tested too."""
    listing = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    copy = Project(tmp_path / "source")
    for name in subprocess.check_output(listing, cwd=REPOSITORY, text=True).split("\0"):
        if (REPOSITORY / name).is_file():
            copy.write(name, (REPOSITORY / name).read_bytes())
    copy.env["SKBUILD_CMAKE_BUILD_TYPE"] = "None"  # unoptimised, which compiles much faster
    copy.shell("git init && git add . && git -c user.name=test -c user.email= commit -m source")
    return copy


@pytest.fixture
def user(tmp_path, project):
    """A project whose PATH has a new, empty environment, and nothing of the checkout."""
    environment = tmp_path / "environment"
    venv.create(environment, symlinks=True)
    project.env["PATH"] = f"{environment}/bin:/usr/bin:/bin"
    yield project
    shutil.rmtree(environment)


def install(source, user, *requirement):
    python = shutil.which("python", path=user.env["PATH"])
    pip = [sys.executable, "-m", "pip", "--python", python, "install", "--no-compile"]
    source.execute([*pip, *requirement], timeout=BUILD_SECONDS)


def assert_a_new_project_builds(user):
    location = user.shell("python -c 'import interlace; print(interlace.__file__)'").stdout
    assert location.startswith(str(user.root.parent / "environment"))
    user.shell("interlace init")
    user.write(
        "models/from_python.py",
        """
        import pyarrow as pa
        from interlace import model

        @model
        def from_python():
            return pa.table({"n": [7]})
        """,
    )
    assert len(user.shell("interlace apply --json").json()["built"]) > 1
    assert user.value("FROM main.from_python") == 7


def test_a_wheel_installs_and_builds_a_project(source, user):
    """As `make wheel` builds it, but on this system's libraries. test_wheel.py has the real one."""
    source.env["SKBUILD_CMAKE_DEFINE"] = "INTERLACE_PORTABLE=ON"
    source.execute([sys.executable, "-m", "build", "--wheel", "-n"], timeout=BUILD_SECONDS)
    [wheel] = source.root.glob("dist/interlace_c-*-py3-none-linux_*.whl")
    install(source, user, wheel)
    without_python = "PYTHONHOME=/nowhere interlace --help"
    user.shell(without_python).says("apply")
    assert_a_new_project_builds(user)
    user.shell("interlace scheduler --once")

    # With a second Python's copy beside it, only the script knows which library is its own.
    package = user.root.parent / "environment/lib/python3.0/site-packages/interlace"
    package.mkdir(parents=True)
    (package / "libinterlace-command.so").touch()
    user.shell(without_python, status=1)
    user.shell("interlace plan").says("no changes")


def test_a_git_url_installs_even_without_the_daemons_libraries(source, user):
    source.env["SKBUILD_CMAKE_DEFINE"] = "INTERLACE_DAEMON=OFF"
    install(source, user, f"git+{source.root.as_uri()}")
    assert_a_new_project_builds(user)
    user.shell("interlace serve --port 0", status=1).says("libevent", "jansson")
