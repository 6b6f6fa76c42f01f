"""The slim package, on the chat-completions API, with no instrumentation."""

from pydantic_ai import Agent, UsageLimits
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.providers.openai import OpenAIProvider

from ..work import API_KEY, MAX_ROUNDS, MODEL, TOOLS


class Contender:
    def __init__(self, base_url: str) -> None:
        model = OpenAIChatModel(MODEL, provider=OpenAIProvider(base_url=base_url, api_key=API_KEY))
        self.agent = Agent(model, tools=TOOLS, name="weather")  # without a name it searches the caller's frame for one
        self.limits = UsageLimits(request_limit=MAX_ROUNDS)

    async def whole(self, question: str) -> str:
        return (await self.agent.run(question, usage_limits=self.limits)).output

    async def streamed(self, question: str) -> str:
        async with self.agent.run_stream(question, usage_limits=self.limits) as result:
            return "".join([text async for text in result.stream_text(delta=True, debounce_by=None)])
