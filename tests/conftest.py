import pytest

from harness import Project

pytest_plugins = [
    "engines",
    "postgres",
    "receiver",
    "serving",
    "snowflake_emulator",
    "spark",
    "trino_server",
    "web_shop",
]


@pytest.fixture
def project(tmp_path):
    """An empty project directory; see harness.Project."""
    root = tmp_path / "project"
    root.mkdir()
    return Project(root)
