"""`create_agent` with no middleware and no checkpointer."""

from langchain.agents import create_agent
from langchain_core.tools import tool
from langchain_openai import ChatOpenAI

from ..work import API_KEY, MAX_ROUNDS, MODEL, TOOLS


class Contender:
    def __init__(self, base_url: str) -> None:
        model = ChatOpenAI(model=MODEL, base_url=base_url, api_key=API_KEY)
        agent = create_agent(model, [tool(function, parse_docstring=True) for function in TOOLS])
        self.agent = agent.with_config(recursion_limit=2 * MAX_ROUNDS)

    async def whole(self, question: str) -> str:
        return (await self.agent.ainvoke({"messages": [("user", question)]}))["messages"][-1].content

    async def streamed(self, question: str) -> str:
        # Cheaper than astream_events, and all that showing the text needs.
        messages = self.agent.astream({"messages": [("user", question)]}, stream_mode="messages")
        return "".join([message.content async for message, _ in messages if message.type == "AIMessageChunk"])
