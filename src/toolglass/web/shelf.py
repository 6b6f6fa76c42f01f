"""The tools that the server offers. A tools file is loaded again when it is saved."""

import asyncio
from collections.abc import Collection, Mapping
from typing import Any

from toolglass.builtin.sources import beside_basic, file_of, load_tools
from toolglass.core.errors import ConfigError
from toolglass.core.language import has_chinese
from toolglass.core.threads import in_thread
from toolglass.tools.toolkit import Toolkit
from toolglass.web.config import Config
from toolglass.web.examples import BASIC_EXAMPLES, Example

_EXAMPLES_OF_TOOLS = 12


def _stamp(source: str) -> object:
    try:
        return (path := file_of(source)) and ((facts := path.stat()).st_mtime_ns, facts.st_size)
    except OSError:
        return "missing"


class Shelf:
    def __init__(self, config: Config) -> None:
        self._config = config
        self._loaded: dict[str, Toolkit] = {}
        self._stamps: dict[str, object] = {}
        self._errors: dict[str, str] = {}
        self._lock = asyncio.Lock()
        self.tools = Toolkit()
        self.version = 0
        for source in config.tool_sources:
            if (path := file_of(source)) is None or not path.is_file():  # saving again would not mend a fault in these
                self._loaded[source], self._stamps[source] = load_tools(source, config.workspace), None
        self.tools = self._joined(self._loaded)
        self._reload()

    @property
    def errors(self) -> list[str]:
        """Why files failed to load. Their last working tools stay on offer."""
        return list(self._errors.values())

    def _joined(self, loaded: Mapping[str, Toolkit]) -> Toolkit:
        config = self._config
        own = Toolkit([*(loaded.get(source, ()) for source in config.tool_sources), config.more_tools])
        tools = beside_basic(own) if config.basic else own
        for tool in tools:
            tool.schema  # noqa: B018 - built now, so that no question waits for it
        return tools

    def _changed(self) -> list[str]:
        return [source for source in self._config.tool_sources if _stamp(source) != self._stamps.get(source)]

    def _reload(self) -> None:
        for source in self._changed():
            self._stamps[source] = _stamp(source)
            try:
                loaded = self._loaded | {source: load_tools(source, self._config.workspace)}
                self.tools, self._loaded = self._joined(loaded), loaded
                self._errors.pop(source, None)
            except ConfigError as error:
                self._errors[source] = str(error)
        self.version += 1

    async def refresh(self) -> None:
        async with self._lock:
            if self._changed():
                await in_thread(self._reload)

    def arranged(self, off: Collection[str], descriptions: Mapping[str, str]) -> Toolkit:
        """As one browser wants them. Nobody else's run is affected."""
        if not off and not descriptions:
            return self.tools
        return Toolkit(
            tool.with_options(description=reworded) if (reworded := descriptions.get(tool.name)) else tool
            for tool in self.tools
            if tool.name not in off
        )

    def examples(self) -> list[Example]:
        if self._config.examples:
            return self._config.examples
        own = [question for tool in self.tools for question in tool.examples][:_EXAMPLES_OF_TOOLS]
        in_chinese = [has_chinese(question) for question in own]
        bilingual = any(in_chinese) and not all(in_chinese)
        tagged = [
            Example(q, True, ("zh" if zh else "en") if bilingual else None)
            for q, zh in zip(own, in_chinese, strict=True)
        ]
        return [*(BASIC_EXAMPLES if self._config.basic else ()), *tagged]

    def described(self) -> list[dict[str, Any]]:
        return [
            {"name": tool.name, "label": tool.label, "schema": tool.schema, "needs_approval": bool(tool.needs_approval)}
            for tool in self.tools
        ]
