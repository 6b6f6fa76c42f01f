"""A virtual environment for each contender, made with uv, and worker processes inside it."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from importlib.metadata import distributions
from pathlib import Path
from typing import IO, Any

from .mock_model import ROOT
from .work import API_KEY, Script

OURS, FLOOR = "toolglass", "floor"
# The least that each needs to talk to a chat-completions server.
REQUIREMENTS = {
    OURS: [],
    "langchain": ["langchain==1.7.1", "langchain-openai"],
    "pydantic-ai": ["pydantic-ai-slim[openai]==2.85.0"],
    "openai-agents": ["openai-agents==0.30.0"],
    "agno": ["agno==3.3.7", "openai"],
    "smolagents": ["smolagents[openai]==1.26.1"],
    FLOOR: ["aiohttp", "msgspec"],
}
_QUIET = {
    "AGNO_TELEMETRY": "false",
    "OPENAI_AGENTS_DISABLE_TRACING": "true",
    "PYDANTIC_AI_NO_VERSION_CHECK": "1",
    "PYDANTIC_AI_NO_BANNER": "1",
    "LANGSMITH_TRACING": "false",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "HF_HUB_OFFLINE": "1",
    "NO_PROXY": "127.0.0.1",
}
_INHERITED = ("PATH", "SYSTEMROOT", "TEMP", "TMP", "LANG")
_ORDER_SECONDS = 300


class ContenderError(Exception):
    """A contender crashed, hung or answered wrongly."""


@dataclass(frozen=True)
class Worker:
    process: subprocess.Popen[str]
    log: IO[bytes]

    def order(self, script: Script, way: str, runs: int = 1, together: int = 1, *, collect: bool = True) -> Any:
        assert self.process.stdin and self.process.stdout
        watchdog = threading.Timer(_ORDER_SECONDS, self.process.kill)
        watchdog.start()
        try:
            with suppress(OSError):  # it has died, and its log says why
                print(json.dumps([script, way, runs, together, collect]), file=self.process.stdin, flush=True)
            if line := self.process.stdout.readline():
                return json.loads(line)
        finally:
            watchdog.cancel()
        self.log.seek(0)
        raise ContenderError(self.log.read()[-2000:].decode(errors="replace") or f"No result in {_ORDER_SECONDS} s.")


@dataclass(frozen=True)
class Environment:
    name: str
    folder: Path

    @property
    def python(self) -> Path:
        return self.folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")

    @property
    def packages(self) -> Path:
        return next(self.folder.glob("Lib/site-packages" if os.name == "nt" else "lib/*/site-packages"))

    def versions(self) -> dict[str, str]:
        return {found.name.lower(): found.version for found in distributions(path=[str(self.packages)])}

    def megabytes(self) -> float:
        return sum(path.stat().st_size for path in self.packages.rglob("*") if path.is_file()) / 2**20

    def install(self, source: Path) -> None:
        """A peer is kept from run to run. toolglass is built anew, without extras, from `source`."""
        requirements = REQUIREMENTS[self.name] or [str(source)]
        stamp, wanted = self.folder / "installed.txt", "\n".join([sys.version, *requirements])
        if self.name != OURS and stamp.exists() and stamp.read_text() == wanted:
            return
        print(f"Installing {self.name}", file=sys.stderr)
        uv = [found] if (found := shutil.which("uv")) else [sys.executable, "-m", "uv"]
        subprocess.run([*uv, "venv", "--quiet", "--clear", "--python", sys.executable, self.folder], check=True)
        # Compiled now, as pip would, so that nobody's start-up pays for it.
        options = ["--quiet", "--compile-bytecode", "--refresh-package", OURS, "--python", str(self.python)]
        subprocess.run([*uv, "pip", "install", *options, *requirements], check=True)
        stamp.write_text(wanted)

    @contextmanager
    def worker(self, base_url: str) -> Iterator[Worker]:
        """It gets none of the user's keys, proxies or settings, and knows of no server but the mock."""
        variables = {name: os.environ[name] for name in _INHERITED if name in os.environ} | _QUIET
        variables |= {"OPENAI_BASE_URL": base_url, "OPENAI_API_KEY": API_KEY}
        variables |= dict.fromkeys(("HOME", "USERPROFILE"), str(self.folder))
        command = [str(self.python), "-m", "benchmarks.peers.worker", self.name.replace("-", "_"), base_url]
        pipe = subprocess.PIPE
        with (
            tempfile.TemporaryFile() as log,
            suppress(BrokenPipeError),
            subprocess.Popen(command, cwd=ROOT, env=variables, stdin=pipe, stdout=pipe, stderr=log, text=True) as child,
        ):
            try:
                yield Worker(child, log)
            finally:
                child.kill()
