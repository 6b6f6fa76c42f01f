"""The engine's process. It reads one order from stdin, reports on stdout, and exits when nobody is listening."""

import json
import os
import signal
import sys
import threading
import time
from importlib import import_module
from pathlib import Path
from typing import Any

from toolglass.core.errors import ModelError, ToolglassError
from toolglass.core.language import say
from toolglass.models.embedded.catalog import Weights, candidates
from toolglass.models.embedded.pull import pull

_HEARTBEAT_SECONDS = 0.3
_CONTEXT_TOKENS = 8192


def _send(line: str) -> None:
    try:
        os.write(1, f"{line}\n".encode())
    except OSError:
        os._exit(0)


def _report(stage: str, name: str, done: int = 0, total: int = 0, **more: str) -> None:
    _send(json.dumps({"stage": stage, "name": name, "done": done, "total": total, **more}))


def _heartbeat() -> None:
    # A failed write reveals a dead parent on every system. Waiting on stdin can deadlock imports on Windows.
    while True:
        _send("")
        time.sleep(_HEARTBEAT_SECONDS)


def _serve(weights: Weights, key: str, prompts: str) -> Any:
    xllamacpp = import_module("xllamacpp")
    Path(prompts).mkdir(parents=True, exist_ok=True)
    options = xllamacpp.CommonParams()
    options.model.path = str(weights.path)
    options.api_keys = [key]
    options.slot_save_path = prompts + os.sep
    # Two slots that share one context: requests with tools keep to one, so others cannot evict their prefix.
    options.n_ctx, options.n_parallel, options.kv_unified = _CONTEXT_TOKENS, 2, True
    options.cache_idle_slots, options.cache_ram_mib = False, 0
    options.ui, options.warmup, options.fit_params, options.verbosity = False, False, False, 1
    cores = os.process_cpu_count() or 1
    options.cpuparams.n_threads = options.cpuparams_batch.n_threads = cores if cores <= 4 else max(4, cores // 2)
    try:
        return xllamacpp.Server(options)
    except RuntimeError:
        raise ModelError(
            say(
                f"Cannot load {weights.path}: it is not a whole GGUF model of a kind that the engine knows, or memory "
                "is short. Fetch or copy it again, or choose another model.",
                f"无法加载 {weights.path}：它不是完整的、引擎支持的 GGUF 模型，或者内存不足。"
                "请重新下载或复制，或改用其他模型。",
            ),
            "engine",
        ) from None


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C cancels a run, which need not cost a reload
    order = json.loads(sys.stdin.buffer.readline())
    threading.Thread(target=_heartbeat, daemon=True).start()
    try:
        weights = pull(candidates(order["model"]), _report)
        _report("loading", weights.name)
        server = _serve(weights, order["key"], order["prompts"])
    except Exception as error:
        _report("failed", "", detail=str(error) if isinstance(error, ToolglassError) else "")
        raise SystemExit(error) from None
    _report("ready", weights.name, detail=server.listening_address, path=str(weights.path))
    threading.Event().wait()


if __name__ == "__main__":
    main()
