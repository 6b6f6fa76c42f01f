"""The least that the job can cost: aiohttp and msgspec, with no checks, events, limits or record of the run."""

import asyncio
import inspect
from typing import Any

import aiohttp
import msgspec

from ..work import API_KEY, MODEL, TOOLS


class Function(msgspec.Struct):
    name: str = ""
    arguments: str = ""


class Call(msgspec.Struct):
    function: Function
    id: str = ""
    type: str = "function"


class Said(msgspec.Struct):
    content: str | None = None
    tool_calls: list[Call] | None = None


class Choice(msgspec.Struct):
    delta: Said | None = None
    message: Said | None = None


class Reply(msgspec.Struct):
    choices: list[Choice]


Started = list[tuple[Call, asyncio.Future[str]]]
_decode = msgspec.json.Decoder(Reply).decode
_FUNCTIONS = {function.__name__: function for function in TOOLS}


def _definition(name: str) -> dict[str, Any]:
    properties = {parameter: {"type": "string"} for parameter in inspect.signature(_FUNCTIONS[name]).parameters}
    parameters = {"type": "object", "properties": properties}
    described = {"name": name, "description": _FUNCTIONS[name].__doc__, "parameters": parameters}
    return {"type": "function", "function": described}


def _start(call: Call) -> tuple[Call, asyncio.Future[str]]:
    function, arguments = _FUNCTIONS[call.function.name], msgspec.json.decode(call.function.arguments)
    return call, asyncio.get_running_loop().run_in_executor(None, lambda: function(**arguments))


async def _read_whole(response: aiohttp.ClientResponse) -> tuple[str, Started]:
    said = _decode(await response.read()).choices[0].message
    return said.content or "", [_start(call) for call in said.tool_calls or ()]


async def _read_stream(response: aiohttp.ClientResponse) -> tuple[str, Started]:
    text, started, rest = [], [], b""
    while piece := await response.content.readany():
        *events, rest = (rest + piece).split(b"\n\n")
        for event in events:
            if event == b"data: [DONE]" or not (choices := _decode(event[6:]).choices):
                continue
            if choices[0].delta.content:
                text.append(choices[0].delta.content)
            for part in choices[0].delta.tool_calls or ():
                if part.id:
                    call = part
                else:
                    call.function.arguments += part.function.arguments
                if call.function.arguments.endswith("}"):
                    started.append(_start(call))
    return "".join(text), started


class Contender:
    def __init__(self, base_url: str) -> None:
        self.url = f"{base_url}/chat/completions"
        self.headers = {"Authorization": f"Bearer {API_KEY}", "Content-Type": "application/json"}
        self.tools = msgspec.Raw(msgspec.json.encode([_definition(name) for name in _FUNCTIONS]))
        self.session: aiohttp.ClientSession | None = None

    async def _run(self, question: str, *, stream: bool) -> str:
        self.session = self.session or aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0))
        messages: list[Any] = [{"role": "user", "content": question}]
        while True:
            body = msgspec.json.encode({"model": MODEL, "stream": stream, "tools": self.tools, "messages": messages})
            async with self.session.post(self.url, data=body, headers=self.headers) as response:
                text, started = await (_read_stream if stream else _read_whole)(response)
            if not started:
                return text
            messages.append({"role": "assistant", "tool_calls": [call for call, _ in started]})
            messages += [{"role": "tool", "tool_call_id": call.id, "content": await result} for call, result in started]

    async def whole(self, question: str) -> str:
        return await self._run(question, stream=False)

    async def streamed(self, question: str) -> str:
        return await self._run(question, stream=True)
