"""Default settings, but for the limit on rounds and `read_only` on tools that only read."""

from toolglass import Agent, Model, tool

from ..work import API_KEY, MAX_ROUNDS, MODEL, TOOLS


class Contender:
    def __init__(self, base_url: str) -> None:
        model = Model(MODEL, base_url=base_url, api_key=API_KEY)
        self.agent = Agent(model, [tool(function, read_only=True) for function in TOOLS], max_rounds=MAX_ROUNDS)

    async def whole(self, question: str) -> str:
        return (await self.agent.arun(question)).answer

    async def streamed(self, question: str) -> str:
        return "".join([event.text async for event in self.agent.stream(question) if event.type == "text"])
