"""A real, throwaway PostgreSQL server on loopback."""

import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest

from support.loopback import closed_port


def _programs():
    on_path = shutil.which("initdb")
    found = [Path(on_path)] if on_path else sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    if not found:
        pytest.skip("PostgreSQL is not installed")
    return found[-1].parent


@contextmanager
def postgres_server():
    """Yields the port, and a folder that the server can write to. The superuser is `postgres`, with no password."""
    programs, port = _programs(), closed_port()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        user = {}
        if hasattr(os, "geteuid") and os.geteuid() == 0:  # the server refuses to run as root
            shutil.chown(folder, "nobody")
            user = {"user": "nobody"}

        def run(program, *arguments):
            command = [programs / program, "-D", folder / "data", *arguments]
            subprocess.run(command, check=True, cwd=folder, stdout=subprocess.DEVNULL, **user)

        run("initdb", "--username=postgres", "--auth=trust", "--encoding=UTF8", "--no-locale", "--no-sync")
        with (folder / "data" / "postgresql.conf").open("a") as settings:
            settings.write(f"port={port}\nlisten_addresses='127.0.0.1'\nunix_socket_directories=''\nfsync=off\n")
        run("pg_ctl", "--wait", "--log", folder / "log", "start")
        try:
            yield port, folder
        finally:
            run("pg_ctl", "--wait", "--mode=immediate", "stop")
