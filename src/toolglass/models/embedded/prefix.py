"""The engine's state after reading the system prompt and tools, kept on disk to spare a new process that wait."""

import hashlib
import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from toolglass.core.errors import ToolError
from toolglass.core.fetch import fetch
from toolglass.core.jsonio import encode
from toolglass.core.messages import UserMessage
from toolglass.core.run import Setup
from toolglass.models.endpoint import Endpoint
from toolglass.models.wire import wire_messages

_KEPT = 3  # each is tens of megabytes
_READING_SECONDS = 1800


async def load_prefix(engine: Endpoint, setup: Setup, weights: Path, folder: Path) -> None:
    """Fill the tools' slot from the saved state, or compute and save it. It never holds a question."""

    async def post(url: str, body: dict[str, Any]) -> bool:
        headers = {"Authorization": f"Bearer {engine.key.value}"}
        return (await fetch(url, json=body, headers=headers, timeout=_READING_SECONDS)).status == 200

    # This only saves time. Whatever goes wrong here, the request that follows reports it or does without.
    with suppress(ToolError, OSError):
        identity = [str(weights), weights.stat().st_mtime, setup.system, setup.fields.get("tools")]
        saved = folder / f"{hashlib.sha256(encode(identity)).hexdigest()[:24]}.bin"
        slot = f"{engine.origin}/slots/0?action="
        if saved.is_file() and await post(slot + "restore", {"filename": saved.name}):
            saved.touch()
            return
        opening = {
            **setup.fields,
            "messages": wire_messages(setup, [UserMessage("")]),
            "max_tokens": 1,
            "stream": False,
        }
        partial = saved.with_suffix(f".{os.getpid()}")
        if await post(engine.url, opening) and await post(slot + "save", {"filename": partial.name}):
            partial.replace(saved)
        for old in sorted(folder.iterdir(), key=lambda file: file.stat().st_mtime)[:-_KEPT]:
            old.unlink()
