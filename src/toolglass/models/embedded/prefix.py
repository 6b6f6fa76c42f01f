"""The engine's state after reading the prompt's opening, kept on disk to spare a new process that wait."""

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
from toolglass.core.threads import in_thread
from toolglass.models.endpoint import Endpoint
from toolglass.models.wire import wire_messages

_KEPT = 2  # each is some hundreds of megabytes
_READING_SECONDS = 1800


def _digest(*parts: object) -> str:
    return hashlib.sha256(encode(parts)).hexdigest()[:16]


def _oldest_first(folder: Path, pattern: str) -> list[Path]:
    return sorted(folder.glob(pattern), key=lambda file: file.stat().st_mtime)


def _keep(partial: Path, saved: Path) -> None:
    partial.replace(saved)
    for old in _oldest_first(saved.parent, "*")[:-_KEPT]:
        old.unlink()


async def load_prefix(engine: Endpoint, setup: Setup, weights: Path, folder: Path) -> None:
    """Fill the tools' slot from the saved state, or compute and save it. It never holds a question."""

    async def post(url: str, body: dict[str, Any]) -> bool:
        headers = {"Authorization": f"Bearer {engine.key.value}"}
        return (await fetch(url, json=body, headers=headers, timeout=_READING_SECONDS)).status == 200

    # This only saves time. Whatever goes wrong here, the request that follows reports it or does without.
    with suppress(ToolError, OSError):
        messages, slot = wire_messages(setup, [UserMessage("")]), f"{engine.origin}/slots/0?action="
        model = _digest(str(weights), weights.stat().st_mtime)
        saved = folder / f"{model}-{_digest(messages, setup.fields.get('tools'))}.bin"
        # A state saved with other tools still shares everything that comes before them.
        for nearest in [saved] if saved.is_file() else _oldest_first(folder, f"{model}-*.bin")[-1:]:
            if await post(slot + "restore", {"filename": nearest.name}) and nearest == saved:
                saved.touch()
                return
        opening = {**setup.fields, "messages": messages, "max_tokens": 1, "stream": False}
        partial = saved.with_suffix(f".{os.getpid()}")
        if await post(engine.url, opening) and await post(slot + "save", {"filename": partial.name}):
            await in_thread(lambda: _keep(partial, saved))
