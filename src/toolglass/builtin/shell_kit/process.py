"""A command, and every process that it starts."""

import asyncio
import atexit
import codecs
import os
import shutil
import signal
import subprocess
import sys
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from toolglass.builtin.output import Output
from toolglass.core.threads import in_thread

_DRAIN_SECONDS = 2.0


def shell_program() -> str:
    return "cmd.exe" if sys.platform == "win32" else shutil.which("bash") or "/bin/sh"


class Command:
    """Waited for on threads, because the event loop that Jupyter uses on Windows cannot run subprocesses."""

    def __init__(self, line: str, folder: Path, environment: Mapping[str, str]) -> None:
        if sys.platform == "win32":
            # A hidden console of its own, switched to UTF-8.
            arguments, flags = f"chcp 65001 >nul & {line}", subprocess.CREATE_NO_WINDOW
        else:
            arguments, flags = [shell_program(), "-c", line], 0
        self.output = Output()
        self._process = subprocess.Popen(
            arguments,
            shell=sys.platform == "win32",
            cwd=folder,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            bufsize=0,
            start_new_session=True,
            creationflags=flags,
        )

    async def finish(self, seconds: float) -> int | None:
        """The exit code, or None at the time limit. However this ends, the command's processes end with it."""
        atexit.register(self._kill)  # in a session of its own, it would outlive this program
        reading = asyncio.ensure_future(in_thread(self._read))
        exited = asyncio.ensure_future(in_thread(self._process.wait))
        try:
            await asyncio.wait([exited], timeout=seconds)
            code = self._process.returncode
        finally:
            self._kill()
            atexit.unregister(self._kill)
        await asyncio.wait([reading, exited], timeout=_DRAIN_SECONDS)
        reading.cancel()  # a daemon that left the tree may still hold the pipe
        return code

    def _read(self) -> None:
        assert self._process.stdout
        decoder = codecs.getincrementaldecoder("utf-8")("replace")
        with self._process.stdout as pipe:
            while piece := pipe.read(65536):
                self.output.add(decoder.decode(piece))
        self.output.add(decoder.decode(b"", final=True))

    def _kill(self) -> None:
        import psutil

        # The session holds orphans; the tree holds those that began sessions of their own.
        family: list[psutil.Process] = []
        if self._process.returncode is None:
            with suppress(psutil.Error):
                shell = psutil.Process(self._process.pid)
                family = [shell, *shell.children(recursive=True)]
        if sys.platform != "win32":
            sessions = {self._process.pid, *(member.pid for member in family)}
            for pid in filter(None, psutil.pids()):
                with suppress(ProcessLookupError, PermissionError):
                    if os.getsid(pid) in sessions:
                        os.killpg(os.getpgid(pid), signal.SIGKILL)  # a group at once, so that none forks away
        for member in family:
            with suppress(psutil.Error):
                member.kill()
