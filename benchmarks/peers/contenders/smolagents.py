"""`ToolCallingAgent` with logging off. It blocks and holds one run's state, so each run takes a thread and an agent."""

import asyncio
import json
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from queue import Empty, SimpleQueue

from smolagents import ChatMessageStreamDelta, LogLevel, OpenAIModel, ToolCallingAgent, tool

from ..work import API_KEY, MAX_ROUNDS, MODEL, TOOLS


def _whole(agent: ToolCallingAgent, question: str) -> str:
    agent.stream_outputs = False
    return str(agent.run(question))


def _streamed(agent: ToolCallingAgent, question: str) -> str:
    """The answer streams as the argument of the last call."""
    agent.stream_outputs = True
    pieces: list[str] = []
    for event in agent.run(question, stream=True):
        if isinstance(event, ChatMessageStreamDelta):
            for call in event.tool_calls or ():
                if call.function.name:
                    pieces.clear()
                pieces.append(call.function.arguments or "")
    return json.loads("".join(pieces))["answer"]


class Contender:
    def __init__(self, base_url: str) -> None:
        self.model = OpenAIModel(MODEL, api_base=base_url, api_key=API_KEY)
        self.tools = [tool(function) for function in TOOLS]
        self.threads = ThreadPoolExecutor(1000)
        self.idle: SimpleQueue[ToolCallingAgent] = SimpleQueue()

    def _with_agent(self, run: Callable[[ToolCallingAgent, str], str], question: str) -> str:
        try:
            agent = self.idle.get_nowait()
        except Empty:
            agent = ToolCallingAgent(self.tools, self.model, max_steps=MAX_ROUNDS, verbosity_level=LogLevel.OFF)
        answer = run(agent, question)
        self.idle.put(agent)
        return answer

    async def whole(self, question: str) -> str:
        return await asyncio.wrap_future(self.threads.submit(self._with_agent, _whole, question))

    async def streamed(self, question: str) -> str:
        return await asyncio.wrap_future(self.threads.submit(self._with_agent, _streamed, question))
