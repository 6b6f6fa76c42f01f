"""Starts, watches and stops the engine's process. One engine serves every model object that names it."""

import asyncio
import atexit
import os
import subprocess
import sys
import tempfile
import threading
from pathlib import Path
from typing import IO, Any, Literal

import msgspec

from toolglass.core.errors import ConfigError, ModelError, ToolError, require_extra
from toolglass.core.fetch import fetch
from toolglass.core.jsonio import encode
from toolglass.core.language import current_lang, say
from toolglass.core.run import Protocol, Setup
from toolglass.core.secrets import is_secret_name, new_secret
from toolglass.models.base import Listener
from toolglass.models.embedded.catalog import candidates, models_folder
from toolglass.models.embedded.prefix import load_prefix
from toolglass.models.endpoint import Endpoint
from toolglass.models.providers import PROVIDERS

CONTEXT_WINDOW = 6144  # of the engine's 8192, which leaves room for the other side of a comparison
_MAX_REPLY_TOKENS = 768
_POLL_SECONDS = 0.05

Stage = Literal["idle", "starting", "downloading", "converting", "loading", "ready", "failed"]


class Status(msgspec.Struct, frozen=True):
    stage: Stage
    name: str = ""
    done: int = 0
    total: int = 0
    detail: str = ""
    """The address when ready; the cause when failed."""
    path: str = ""

    def describe(self) -> str:
        name = self.name
        return {
            "idle": say("The embedded model has not started", "内置模型尚未启动"),
            "starting": say("Starting the embedded model", "正在启动内置模型"),
            "downloading": say(f"Downloading {name} (first time only)", f"正在下载 {name}（仅首次）"),
            "converting": say(f"Converting {name} (first time only)", f"正在转换 {name}（仅首次）"),
            "loading": say(f"Loading {name}", f"正在加载 {name}"),
            "ready": say(f"{name} is ready", f"{name} 已就绪"),
            "failed": self.detail,
        }[self.stage]


class Engine:
    def __init__(self, model: str) -> None:
        candidates(model)  # a mistyped path should fail now, not at the first question
        self._model = model
        self._lock = threading.Lock()
        self._key = new_secret()
        self._process: subprocess.Popen[bytes] | None = None
        self._endpoint: Endpoint | None = None
        self._prefix_loaded, self._reading_prefix = False, threading.Lock()
        self.protocol: Protocol = "text"
        self.end_token = 0
        self.status = Status("idle")
        atexit.register(self.stop)

    @property
    def process_id(self) -> int | None:
        return self._process.pid if self._process else None

    def start(self) -> None:
        """Begin fetching and loading, unless that is under way or done. `status` follows the progress."""
        with self._lock:
            if self.status.stage not in ("idle", "failed"):
                return
            try:
                require_extra("local", "xllamacpp", "huggingface_hub", "gguf")
            except ConfigError as missing:
                self.status = Status("failed", detail=str(missing))
                return
            self.status, self._endpoint, self._prefix_loaded = Status("starting"), None, False
            environment = {
                name: value for name, value in os.environ.items() if name == "HF_TOKEN" or not is_secret_name(name)
            }
            log = tempfile.TemporaryFile()  # noqa: SIM115 - the watcher closes it
            self._process = process = subprocess.Popen(
                [sys.executable, "-P", "-m", "toolglass.models.embedded.child"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                env=environment | {"TOOLGLASS_LANG": current_lang()},
            )
            stopped = say("The embedded model stopped", "内置模型已停止运行")
            threading.Thread(target=self._watch, args=(process, log, stopped), daemon=True).start()

    def _watch(self, process: subprocess.Popen[bytes], log: IO[bytes], stopped: str) -> None:
        assert process.stdin and process.stdout
        status = self.status
        with process, log:
            order = {"model": self._model, "key": self._key.value, "prompts": str(self._prompts_folder())}
            process.stdin.write(encode(order) + b"\n")
            process.stdin.flush()
            for line in process.stdout:
                if line.startswith(b'{"stage"'):
                    status = msgspec.json.decode(line, type=Status)
                    if status.stage != "failed" and process is self._process:
                        self.status = status
            code = process.wait()
            if status.stage != "failed" or not status.detail:
                log.seek(max(0, log.seek(0, os.SEEK_END) - 600))
                status = Status("failed", detail=f"{stopped} ({code}): {log.read().decode(errors='replace').strip()}")
        if process is self._process:
            self.status = status

    def stop(self) -> None:
        with self._lock:
            process, self._process, self.status = self._process, None, Status("idle")
        if process:
            process.kill()
            process.wait()

    async def started(self, listener: Listener) -> Endpoint:
        self.start()
        told = None
        while (status := self.status).stage != "ready":
            if status.stage in ("failed", "idle"):
                raise ModelError(status.describe(), "engine")
            if status != told:
                listener.loading(status.describe(), status.done, status.total)
                told = status
            await asyncio.sleep(_POLL_SECONDS)
        if self._endpoint is None:
            await self._inspect(status.detail)
            self._endpoint = self._endpoint or Endpoint(
                PROVIDERS["llamacpp"], status.name, f"{status.detail}/v1", status.detail, self._key
            )
        return self._endpoint

    async def _inspect(self, origin: str) -> None:
        headers = {"Authorization": f"Bearer {self._key.value}"}
        try:
            model = (await fetch(f"{origin}/props", headers=headers)).json(dict[str, Any])
            end = await fetch(f"{origin}/tokenize", json={"content": model.get("eos_token", "")}, headers=headers)
            self.end_token = next(iter(end.json(dict[str, list[int]])["tokens"]), 0)
        except ToolError as error:
            raise ModelError(str(error), "engine") from None
        self.protocol = "native" if "tools" in model.get("chat_template", "") else "text"

    def request_fields(self, *, with_tools: bool) -> dict[str, Any]:
        fields = {"temperature": 0, "max_tokens": _MAX_REPLY_TOKENS, "id_slot": 0 if with_tools else 1}
        return fields | ({"chat_template_kwargs": {"enable_thinking": False}} if self.protocol == "native" else {})

    def _prompts_folder(self) -> Path:
        return models_folder() / ".prompts"

    async def read_prefix(self, setup: Setup) -> None:
        """Once for each start. From then on the engine keeps whatever a request shares with the one before."""
        while setup.names and not self._prefix_loaded and self._endpoint:
            # Others wait their turn, or a question could slip into the state that is saved.
            if self._reading_prefix.acquire(blocking=False):
                try:
                    await load_prefix(self._endpoint, setup, Path(self.status.path), self._prompts_folder())
                    self._prefix_loaded = True
                finally:
                    self._reading_prefix.release()
            else:
                await asyncio.sleep(_POLL_SECONDS)


_engines: dict[tuple[str, Path], Engine] = {}


def engine_for(model: str) -> Engine:
    key = model, models_folder()
    return _engines.get(key) or _engines.setdefault(key, Engine(model))
