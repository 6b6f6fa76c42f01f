"""One agent behind a web API: streaming, a context for each request, and cancelling when the client leaves.

    pip install fastapi uvicorn
    uvicorn --factory examples.fastapi_app:create_app
    curl -N localhost:8000/ask/stream -H "Authorization: Bearer demo-li" --json '{"question": "Where are my orders?"}'

The model is chosen as everywhere else: TOOLGLASS_MODEL, DASHSCOPE_API_KEY, or the embedded one.
"""

import asyncio
from collections.abc import AsyncIterator
from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, FastAPI, HTTPException, Request
from fastapi.responses import StreamingResponse
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from pydantic import BaseModel, Field

from toolglass import Agent, Context, Model, Stream, tool
from toolglass.builtin import calculate

# Sample data. Put your own login and database here.
TOKENS = {"demo-li": "li", "demo-wang": "wang"}
ORDERS = {
    "li": [{"id": "A-1001", "item": "kettle", "status": "shipped"}],
    "wang": [{"id": "A-2002", "item": "lamp", "status": "packing"}],
}


@dataclass
class Customer:
    name: str


@tool(read_only=True)
def my_orders(context: Context[Customer]) -> list[dict[str, str]]:
    """List the orders of the customer who is asking."""
    # The customer comes from the request and is no argument, so no question can reach another's orders.
    return ORDERS[context.value.name]


class Question(BaseModel):
    question: str = Field(pattern=r"\S", max_length=4000)


def logged_in(credentials: Annotated[HTTPAuthorizationCredentials, Depends(HTTPBearer())]) -> Customer:
    if credentials.credentials not in TOKENS:
        raise HTTPException(401, "Unknown token.")
    return Customer(TOKENS[credentials.credentials])


async def cancel_on_disconnect(request: Request, events: Stream) -> None:
    while (await request.receive())["type"] != "http.disconnect":
        pass
    events.cancel()


def create_app(model: Model | None = None) -> FastAPI:
    app = FastAPI()
    agent = Agent(model, tools=[my_orders, calculate])  # it keeps no conversation, so all requests share it

    @app.post("/ask")
    async def ask(
        body: Question, request: Request, customer: Annotated[Customer, Depends(logged_in)]
    ) -> dict[str, str]:
        async with agent.stream(body.question, context=customer, timeout=120) as events:
            watcher = asyncio.create_task(cancel_on_disconnect(request, events))
            async for _ in events:
                pass
            watcher.cancel()
        if events.run.error:
            raise HTTPException(502, events.run.error)
        return {"answer": events.run.answer, "stop_reason": events.run.stop_reason}

    @app.post("/ask/stream")
    async def ask_stream(body: Question, customer: Annotated[Customer, Depends(logged_in)]) -> StreamingResponse:
        async def sent() -> AsyncIterator[str]:
            # FastAPI cancels this generator when the client leaves, and leaving the block cancels the run.
            async with agent.stream(body.question, context=customer, timeout=120) as events:
                async for event in events:
                    # These are all the events, prompts and tracebacks included. Filter them for a public site.
                    yield f"data: {event.to_json()}\n\n"

        return StreamingResponse(sent(), media_type="text/event-stream")

    return app
