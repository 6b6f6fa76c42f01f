"""A model behind any OpenAI-compatible server, the embedded one included."""

import re
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from toolglass.core.errors import ConfigError, ModelError
from toolglass.core.jsonio import encode
from toolglass.core.language import say
from toolglass.core.messages import AssistantMessage, Message
from toolglass.core.run import Protocol, Setup
from toolglass.core.secrets import Secret, is_secret_name, rescan_environment
from toolglass.models.base import ChatModel, Listener, Request
from toolglass.models.endpoint import Endpoint, default_model_name, find_endpoint, is_embedded
from toolglass.models.guided import as_guided_setup, is_guided
from toolglass.models.guided_reply import AnswerOnly, read_guided
from toolglass.models.text_protocol import as_text_setup
from toolglass.models.transcript import Transcript
from toolglass.models.transport import Transport
from toolglass.models.wire import Wire, defused, wire_body, wire_messages
from toolglass.tools.tool import AnyTool

if TYPE_CHECKING:
    from toolglass.models.embedded.engine import Engine

_HOSTED_SILENCE_SECONDS = 120.0
_EMBEDDED_SILENCE_SECONDS = 1800.0  # a slow laptop reads a long prompt in silence


class Model(ChatModel):
    """`Model("qwen-plus")`, `Model("ollama:qwen3")`, `Model(name, base_url=..., api_key=...)` or `Model("local")`."""

    def __init__(
        self,
        name: str | None = None,
        *,
        base_url: str | None = None,
        api_key: str | Secret | None = None,
        temperature: float | None = None,
        max_tokens: int | None = None,
        context_window: int | None = None,
        headers: Mapping[str, str] | None = None,
        extra_body: Mapping[str, Any] | None = None,
        protocol: Protocol | None = None,
        timeout: float | None = None,
        max_retries: int = 3,
    ) -> None:
        if protocol not in (None, "native", "text"):
            raise ConfigError(f'protocol must be "native" or "text", not {protocol!r}.')
        rescan_environment()
        self.name = name or (
            "qwen-plus" if (base_url or api_key) and is_embedded(default_model_name()) else default_model_name()
        )
        self._temperature, self._max_tokens, self._extra_body = temperature, max_tokens, dict(extra_body or {})
        self._protocol, self._timeout, self._max_retries = protocol, timeout, max_retries
        self._headers = dict(headers or {})
        if any(re.search(r"[\r\n\0]", name + value) for name, value in self._headers.items()):
            raise ConfigError("A header cannot hold a line break.")
        self._header_secrets = [
            Secret(value.rpartition(" ")[2])
            for name, value in self._headers.items()
            if name.lower() == "authorization" or is_secret_name(name.replace("-", "_"))
        ]
        self.engine: Engine | None = None
        """The embedded engine, where this is the embedded model."""
        self._transport: Transport | None = None
        if is_embedded(self.name):
            from toolglass.models.embedded.engine import CONTEXT_WINDOW, engine_for

            self.engine = engine_for(self.name)
            self.context_window = context_window or CONTEXT_WINDOW
        else:
            self._connect(find_endpoint(self.name, base_url, api_key), _HOSTED_SILENCE_SECONDS)
            self.context_window = context_window or self.endpoint.provider.context_window

    def _connect(self, endpoint: Endpoint, silence: float) -> None:
        self.name = endpoint.model
        self._transport = Transport(endpoint, self._headers, self._timeout or silence, self._max_retries)

    @property
    def endpoint(self) -> Endpoint:
        if self._transport is None:
            raise ConfigError("The embedded model has no address until it has started.")
        return self._transport.endpoint

    def __repr__(self) -> str:
        return f"Model({self.name!r})"

    async def ready(self, listener: Listener) -> None:
        if self.engine:
            endpoint = await self.engine.started(listener)
            if self._transport is None or self._transport.endpoint is not endpoint:
                self._connect(endpoint, _EMBEDDED_SILENCE_SECONDS)
        elif self.endpoint.lacks_key and not self._header_secrets:
            variable = self.endpoint.provider.key_variables[0]
            raise ModelError(
                say(
                    f"{self.name} needs an API key. Enter one or set {variable}, or choose the model “local”, "
                    "which needs none.",
                    f"{self.name} 需要 API 密钥。请填写密钥或设置 {variable}；也可以选择无需密钥的模型 local。",
                ),
                "key",
            )

    async def warm(self, system: str, tools: Sequence[AnyTool]) -> None:
        """Start the embedded engine and let it read the prompt's opening, so that the first question need not wait.

        `system` and `tools` are what an agent's runs will send. A hosted model has nothing to prepare.
        """
        if self.engine:
            await self.ready(Listener())
            await self.engine.read_prefix(self.setup(system, tools))

    def setup(self, system: str, tools: Sequence[AnyTool], tool_choice: str | None = None) -> Setup:
        provider = self.endpoint.provider
        text = (self._protocol or (self.engine.protocol if self.engine else "native")) == "text"
        if tool_choice not in (None, "auto") and not (text or provider.takes_tool_choice):
            # The nearest thing that such a server allows is to offer only what was chosen.
            tools, tool_choice = [tool for tool in tools if tool_choice in (tool.name, "required")], None
        setup = super().setup(system, tools, tool_choice)
        setup.origin, fields = self.endpoint.origin, setup.fields
        fields |= {"stream": True, "stream_options": {"include_usage": True}}
        if self.engine:
            fields |= self.engine.request_fields(with_tools=bool(tools))
        if self._temperature is not None:
            fields["temperature"] = self._temperature
        if self._max_tokens is not None:
            fields[provider.max_tokens_field] = self._max_tokens
        if text:
            setup = as_guided_setup(setup, self.engine.end_token) if self.engine else as_text_setup(setup)
        elif tools:
            if self.engine:
                fields["tools"] = defused(fields["tools"])
            fields |= provider.with_tools
            for pattern, extra in provider.with_tools_by_model.items():
                fields |= extra if re.match(pattern, self.name) else {}
            fields |= provider.with_forced_tool if fields.get("tool_choice") not in (None, "none") else {}
        setup.fields = {name: value for name, value in (setup.fields | self._extra_body).items() if value is not None}
        return setup

    def _shaped(self, setup: Setup, messages: Sequence[Message], note: str) -> list[Wire]:
        wire = wire_messages(setup, messages, note)
        if self.endpoint.provider.needs_reasoning_back:
            for message in wire:
                if message["role"] == "assistant":
                    message.setdefault("reasoning_content", "")
        return wire

    async def reply(self, request: Request, listener: Listener) -> AssistantMessage:
        await self.ready(listener)
        assert self._transport
        setup = request.setup
        if self.engine:
            await self.engine.read_prefix(setup)
        if is_guided(setup):
            body = encode(wire_body(setup, request.messages, request.note))
            reply = await self._transport.send(body, request, AnswerOnly(listener) if setup.names else listener)
            return read_guided(reply, setup) if setup.names else reply
        messages = (request.transcript or Transcript()).encoded(self._shaped, setup, request.messages, request.note)
        # The tools are most of a request and rarely change, so they are encoded once.
        if not (opening := vars(setup).get("opening")):
            opening = vars(setup)["opening"] = encode(setup.fields)[:-1]
        return await self._transport.send(b'%b,"messages":%b}' % (opening, messages), request, listener)
