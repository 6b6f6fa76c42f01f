"""A user's own agent, from `module:name` or `file.py:name`."""

from toolglass.agent.agent import Agent
from toolglass.builtin import sources
from toolglass.core.errors import ConfigError
from toolglass.core.language import say
from toolglass.core.secrets import redact, rescan_environment


def load_agent(reference: str) -> Agent:
    """The name may also be that of a function which returns the agent."""
    place, _, name = reference.rpartition(":")
    if not (place and name.isidentifier()):
        raise ConfigError(
            say("Name the agent as module:name or file.py:name.", "请按 模块:名称 或 文件.py:名称 的形式指定智能体。")
        )
    path = sources.file_of(place)
    try:
        found = getattr(sources._run_file(path) if path else sources._import(place), name)
        agent = found() if callable(found) and not isinstance(found, Agent) else found
    except (Exception, SystemExit) as error:
        why = redact(sources._describe(error, path))
        raise ConfigError(say(f"Cannot load {reference}: {why}", f"无法加载 {reference}：{why}")) from error
    if not isinstance(agent, Agent):
        kind = type(agent).__name__
        raise ConfigError(say(f"{reference} is a {kind}, not an Agent.", f"{reference} 是 {kind}，不是 Agent。"))
    rescan_environment()  # the file may have loaded its own keys
    return agent
