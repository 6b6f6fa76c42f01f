"""A tool-calling runtime that shows its work."""

from typing import TYPE_CHECKING

from toolglass.core.lazy import lazy_exports

if TYPE_CHECKING:
    from toolglass.agent.agent import Agent as Agent
    from toolglass.agent.approval import PAUSE as PAUSE
    from toolglass.agent.stream import Stream as Stream
    from toolglass.core.errors import ArgumentError as ArgumentError
    from toolglass.core.errors import ConfigError as ConfigError
    from toolglass.core.errors import ModelError as ModelError
    from toolglass.core.errors import ToolDefinitionError as ToolDefinitionError
    from toolglass.core.errors import ToolError as ToolError
    from toolglass.core.errors import ToolglassError as ToolglassError
    from toolglass.core.events import Event as Event
    from toolglass.core.events import event_from_json as event_from_json
    from toolglass.core.fetch import fetch as fetch
    from toolglass.core.messages import AssistantMessage as AssistantMessage
    from toolglass.core.messages import Message as Message
    from toolglass.core.messages import SystemMessage as SystemMessage
    from toolglass.core.messages import ToolCall as ToolCall
    from toolglass.core.messages import ToolMessage as ToolMessage
    from toolglass.core.messages import Usage as Usage
    from toolglass.core.messages import UserMessage as UserMessage
    from toolglass.core.messages import messages_from_json as messages_from_json
    from toolglass.core.run import Comparison as Comparison
    from toolglass.core.run import Run as Run
    from toolglass.core.steps import Artifact as Artifact
    from toolglass.core.steps import Link as Link
    from toolglass.core.steps import Step as Step
    from toolglass.models.model import Model as Model
    from toolglass.models.wire import request_body as request_body
    from toolglass.skills import Skill as Skill
    from toolglass.skills import load_skills as load_skills
    from toolglass.tools.context import Context as Context
    from toolglass.tools.context import Result as Result
    from toolglass.tools.decorator import tool as tool
    from toolglass.tools.decorator import tool_schema as tool_schema
    from toolglass.tools.tool import Tool as Tool
    from toolglass.tools.toolkit import Toolkit as Toolkit
else:
    __all__, __getattr__, __dir__ = lazy_exports(
        __name__,
        {
            "agent.agent": "Agent",
            "agent.approval": "PAUSE",
            "agent.stream": "Stream",
            "core.errors": "ArgumentError ConfigError ModelError ToolDefinitionError ToolError ToolglassError",
            "core.events": "Event event_from_json",
            "core.fetch": "fetch",
            "core.messages": "AssistantMessage Message SystemMessage ToolCall ToolMessage Usage UserMessage "
            "messages_from_json",
            "core.run": "Comparison Run",
            "core.steps": "Artifact Link Step",
            "models.model": "Model",
            "models.wire": "request_body",
            "skills": "Skill load_skills",
            "tools.context": "Context Result",
            "tools.decorator": "tool tool_schema",
            "tools.tool": "Tool",
            "tools.toolkit": "Toolkit",
        },
    )
