"""No database, memory or telemetry."""

from agno.agent import Agent
from agno.models.openai import OpenAIChat

from ..work import API_KEY, MODEL, TOOLS


class Contender:
    def __init__(self, base_url: str) -> None:
        self.agent = Agent(model=OpenAIChat(MODEL, base_url=base_url, api_key=API_KEY), tools=TOOLS, telemetry=False)

    async def whole(self, question: str) -> str:
        return (await self.agent.arun(question)).content

    async def streamed(self, question: str) -> str:
        events = self.agent.arun(question, stream=True)
        return "".join([event.content or "" async for event in events if event.event == "RunContent"])
