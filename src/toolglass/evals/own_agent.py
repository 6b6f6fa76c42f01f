"""A user's own agent, from `module:name` or `file.py:name`."""

from toolglass.agent.agent import Agent
from toolglass.builtin import sources
from toolglass.core.errors import ConfigError
from toolglass.core.language import say


def load_agent(reference: str) -> Agent:
    """The name may also be that of a function which returns the agent."""
    place, _, name = reference.rpartition(":")
    if not (place and name.isidentifier()):
        raise ConfigError(
            say("Name the agent as module:name or file.py:name.", "请按 模块:名称 或 文件.py:名称 的形式指定智能体。")
        )

    def take(module: object) -> object:
        found = getattr(module, name)
        return found() if callable(found) and not isinstance(found, Agent) else found

    agent = sources.load_from(place, take, say(f"Cannot load {reference}: ", f"无法加载 {reference}："))
    if not isinstance(agent, Agent):
        kind = type(agent).__name__
        raise ConfigError(say(f"{reference} is a {kind}, not an Agent.", f"{reference} 是 {kind}，不是 Agent。"))
    return agent
