"""On the chat-completions API, with tracing off."""

from agents import Agent, OpenAIChatCompletionsModel, Runner, function_tool, set_tracing_disabled
from openai import AsyncOpenAI

from ..work import API_KEY, MAX_ROUNDS, MODEL, TOOLS


class Contender:
    def __init__(self, base_url: str) -> None:
        set_tracing_disabled(True)
        model = OpenAIChatCompletionsModel(MODEL, AsyncOpenAI(base_url=base_url, api_key=API_KEY))
        self.agent = Agent("weather", model=model, tools=[function_tool(function) for function in TOOLS])

    async def whole(self, question: str) -> str:
        return (await Runner.run(self.agent, question, max_turns=MAX_ROUNDS)).final_output

    async def streamed(self, question: str) -> str:
        events = Runner.run_streamed(self.agent, question, max_turns=MAX_ROUNDS).stream_events()
        raw = (event.data async for event in events if event.type == "raw_response_event")
        return "".join([data.delta async for data in raw if data.type == "response.output_text.delta"])
