"""The options that commands share, and the model, tools and agent that they describe."""

import os
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass, fields
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from toolglass.cli import console
from toolglass.core.language import Lang
from toolglass.core.settings import setting

if TYPE_CHECKING:
    from toolglass.agent.agent import Agent
    from toolglass.core.run import Protocol
    from toolglass.models.model import Model
    from toolglass.tools.toolkit import Toolkit


class _Listed(click.types.StringParamType):
    envvar_list_splitter = ","  # the default, white space, would split paths


@dataclass(frozen=True)
class Choices:
    model_name: str | None
    base_url: str | None
    protocol: Protocol | None
    tool_sources: tuple[str, ...]
    basic: bool
    workspace: Path | None
    skills: tuple[str, ...]
    pin_skills: bool
    mcp: Path | None
    lang: Lang | None
    json: bool

    def model(self, name: str | None = None, **options: Any) -> Model:
        from toolglass.models.model import Model

        name = name or self.model_name
        # TOOLGLASS_API_KEY follows the options, unless other variables tie it to a server of their own.
        untied = not setting("BASE_URL") and setting("MODEL") in ("", name)
        key = (setting("API_KEY") or None) if untied else None
        return Model(name, base_url=self.base_url, api_key=key, protocol=self.protocol, **options)

    def mcp_tools(self) -> Toolkit | tuple[()]:
        if self.mcp is None:
            return ()
        from toolglass.bridges.mcp import mcp_tools

        return mcp_tools(self.mcp)

    def tools(self, *, basic: bool = True) -> Toolkit:
        """With `basic=False`, the four basic tools are included only if no others were named."""
        from toolglass.builtin.sources import beside_basic, load_tools
        from toolglass.tools.toolkit import Toolkit

        own = Toolkit([*(load_tools(source, self.workspace) for source in self.tool_sources), self.mcp_tools()])
        return beside_basic(own) if self.basic and (basic or not own) else own

    def agent(self, **options: Any) -> Agent:
        from toolglass.agent.agent import Agent

        return Agent(self.model(), self.tools(), lang=self.lang, **self.skill_options(), **options)

    def skill_options(self) -> dict[str, Any]:
        """As `Agent` takes them. A kit named with --tools is thereby allowed to skills."""
        from toolglass.builtin.sources import is_kit

        kits = [source for source in self.tool_sources if is_kit(source)]
        return {"skills": self.skills, "workspace": self.workspace, "allow_kits": kits, "pin_skills": self.pin_skills}


def _option(name: str, *names: str, **settings: Any) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    variable = "TOOLGLASS_" + name.partition("/")[0].lstrip("-").replace("-", "_").upper()
    return click.option(name, *names, envvar=variable, **settings)


_OPTIONS = [
    _option("--model", "model_name", metavar="NAME", help="Such as qwen-plus, ollama:qwen3 or local."),
    _option("--base-url", metavar="URL", help="An OpenAI-compatible server. Its key goes in TOOLGLASS_API_KEY."),
    _option("--protocol", type=click.Choice(["native", "text"]), help="Use text for a model without tool calls."),
    _option("--tools", "tool_sources", type=_Listed(), multiple=True, help="A kit, file.py or module. Repeatable."),
    _option("--basic/--no-basic", default=True, help="Whether to include the four basic tools."),
    _option(
        "--workspace",
        type=click.Path(exists=True, file_okay=False, path_type=Path),
        help="The only folder that kits may touch.",
    ),
    _option("--skills", type=_Listed(), multiple=True, help="A bundled skill or a folder. Repeatable."),
    _option("--pin-skills", is_flag=True, help="Keep the skills active from the start, for a small model."),
    _option("--mcp", type=click.Path(exists=True, dir_okay=False, path_type=Path), help="An mcpServers file."),
    click.option("--lang", type=click.Choice(["zh", "en"]), help="Default: that of the question, else the system's."),
    _option("--json", is_flag=True, help="Print only JSON."),
]


def shared_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Give a command the shared options, as one parameter named `choices`."""

    @wraps(command)
    def with_choices(*args: Any, **given: Any) -> Any:
        choices = Choices(**{field.name: given.pop(field.name) for field in fields(Choices)})
        if choices.lang:
            os.environ["TOOLGLASS_LANG"] = choices.lang  # so that threads and the engine's process follow it too
        with console.json_only() if choices.json else nullcontext():
            return command(*args, choices=choices, **given)

    for option in reversed(_OPTIONS):
        with_choices = option(with_choices)
    return with_choices
