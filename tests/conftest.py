import subprocess
import sys

import pytest
from hypothesis import HealthCheck, settings
from support import ROOT

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    """The folder of public tables, which is kept beside the project and not in it."""
    folder = ROOT.parent / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the public tables are absent")
    return folder


@pytest.fixture
def cli(tmp_path):
    """Run the real command in the test's own folder, and require an exit status."""

    def run(*arguments, status=0, stdin=None):
        command = [sys.executable, "-m", "id3gen", *map(str, arguments)]
        done = subprocess.run(
            command, cwd=tmp_path, input=stdin, capture_output=True, encoding="utf-8"
        )
        assert "Traceback" not in done.stderr, done.stderr
        assert done.returncode == status, done.stdout + done.stderr
        return done

    return run
