"""Attempts kept on disk until their evaluation is complete, each under a digest of all that could change it."""

import hashlib
import inspect
import sys
import sysconfig
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from toolglass.agent.agent import Agent
from toolglass.core.errors import ConfigError
from toolglass.core.jsonio import encode
from toolglass.core.language import chosen_lang
from toolglass.core.settings import home
from toolglass.evals.attempt import Attempt
from toolglass.evals.harness import reachable_tools
from toolglass.models.model import Model
from toolglass.runs.masking import masked_json
from toolglass.tools.signature import innermost

_KEPT_SECONDS = 7 * 86_400
_PACKAGE = Path(__file__).parents[1]


def digest(*parts: Any) -> str:
    return hashlib.sha256(encode(parts)).hexdigest()[:32]


def _source_files(agent: Agent) -> list[Path]:
    """Our loop's files, those of the agent, model and tools, and those of the user's own modules that these import."""
    files = {path for layer in ("agent", "models", "tools") for path in (_PACKAGE / layer).rglob("*.py")}
    files |= {file for skill in agent.skills for file in skill.files.values() if isinstance(file, Path)}
    libraries = [_PACKAGE, *(Path(sysconfig.get_path(name)) for name in ("stdlib", "purelib", "platlib"))]
    waiting: list[Any] = [
        type(agent),
        type(agent.model),
        *(innermost(tool.function) for tool in reachable_tools(agent)),
    ]
    seen = set()
    while waiting:
        code = waiting.pop()
        module = code if inspect.ismodule(code) else sys.modules.get(getattr(code, "__module__", ""))
        if module not in seen and (name := getattr(module, "__file__", None)):
            seen.add(module)
            files.add(path := Path(name))
            if not any(map(path.is_relative_to, libraries)):
                waiting += [
                    v
                    for v in vars(module).values()
                    if inspect.ismodule(v) or inspect.isfunction(v) or inspect.isclass(v)
                ]
    return sorted(path for path in files if path.is_file())


def _weights(path: Path) -> object:
    return str(path), path.stat().st_size, path.stat().st_mtime_ns


def fingerprint(agent: Agent) -> str:
    """The model and its settings, the instructions, and the tools with their code. The model must be ready."""
    model = agent.model
    setup = model.setup(agent.system, list(agent.tools))
    where: object = setup.origin
    if isinstance(model, Model):
        # The embedded engine has a new port each time.
        where = _weights(Path(model.engine.status.path)) if model.engine else model.endpoint.base_url
    return digest(
        [model.name, model.context_window, where, setup.protocol, setup.system, setup.fields],
        [
            agent.lang or chosen_lang(),
            agent.tool_choice,
            agent.max_rounds,
            agent.max_tools,
            agent.tool_timeout,
            repr(agent.output),
        ],
        [(tool.schema, tool.read_only, tool.return_direct) for tool in reachable_tools(agent)],
        [(s.name, s.description, s.instructions, s.pinned, repr(s.files), list(s.withheld)) for s in agent.skills],
        [hashlib.sha256(path.read_bytes()).hexdigest() for path in _source_files(agent)],
    )


class Journal:
    """A file for each attempt, so that evaluations can run side by side and a cut-off write loses only itself."""

    def __init__(self) -> None:
        self._folder = home() / "evals"
        self._folder.mkdir(parents=True, exist_ok=True)
        self._keys: list[str] = []
        for path in self._folder.glob("*.attempt"):
            with suppress(OSError):
                if path.stat().st_mtime < time.time() - _KEPT_SECONDS:
                    path.unlink()

    def _path(self, key: str) -> Path:
        return self._folder / f"{key}.attempt"

    def recall(self, key: str) -> Attempt | None:
        self._keys.append(key)
        try:
            return Attempt.from_json(self._path(key).read_bytes())
        except OSError, ConfigError:
            return None

    def keep(self, key: str, attempt: Attempt) -> None:
        self._path(key).write_bytes(masked_json(attempt))

    def clear(self) -> None:
        """Forget this evaluation, so that the next one measures anew."""
        for key in self._keys:
            self._path(key).unlink(missing_ok=True)
