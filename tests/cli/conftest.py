import os
import subprocess
import sys

import pytest


@pytest.fixture
def toolglass(server):
    """Runs the real command in a process of its own, with the scripted server as its model."""

    def run(*arguments, typed="", encoding="utf-8", cwd=None, **environment):
        environment = {"TOOLGLASS_BASE_URL": server.url, "PYTHONIOENCODING": encoding, "LC_ALL": "C", **environment}
        done = subprocess.run(
            [sys.executable, "-m", "toolglass", *map(str, arguments)],
            input=typed,
            capture_output=True,
            encoding=encoding,
            cwd=cwd,
            env=os.environ | environment,
            timeout=120,
        )
        assert "Traceback" not in done.stderr
        return done

    return run
