"""examples/fastapi_app.py, on a real server."""

import asyncio
import runpy
import threading

import aiohttp
import pytest
from support.asgi import serving
from support.material import PROJECT
from support.model_server import chunk, fails, one_round, raw

from toolglass import event_from_json

QUESTION = {"question": "Where are my orders?"}


@pytest.fixture
async def post(server):
    create_app = runpy.run_path(str(PROJECT / "examples" / "fastapi_app.py"))["create_app"]
    with serving(create_app(server.model())) as origin:
        async with aiohttp.ClientSession(origin) as session:
            yield lambda path, token="demo-li", body=QUESTION: session.post(
                path, json=body, headers={"Authorization": f"Bearer {token}"}
            )


async def test_requests_at_once_each_get_their_own_context(server, post):
    server.otherwise = one_round("my_orders", {})
    replies = await asyncio.gather(*(post("/ask", token) for token in ["demo-li", "demo-wang"] * 5))
    answers = [(await reply.json())["answer"] for reply in replies]
    assert [("kettle" in text, "lamp" in text) for text in answers] == [(True, False), (False, True)] * 5


async def test_events_are_streamed(server, post):
    server.otherwise = one_round("my_orders", {})
    lines = (await (await post("/ask/stream")).text()).split("\n\n")[:-1]
    events = [event_from_json(line.removeprefix("data: ")) for line in lines]
    assert "".join(event.text for event in events if event.type == "text") == events[-1].run.answer
    assert "kettle" in events[-1].run.answer


@pytest.mark.parametrize("path", ["/ask", "/ask/stream"])
async def test_a_client_who_leaves_cancels_the_run(server, post, path):
    asked = threading.Event()
    server.script(lambda _: asked.set() or raw(chunk(content="Let me"), threading.Event()))

    async def read():
        async with post(path) as reply:
            await reply.read()

    reading = asyncio.create_task(read())
    assert await asyncio.to_thread(asked.wait, 20)
    reading.cancel()
    assert await asyncio.to_thread(server.hung_up.wait, 20)


async def test_failures_have_their_status(server, post):
    server.script(fails(400, "no such model"))
    assert (await post("/ask", "wrong")).status == 401
    assert (await post("/ask", body={"question": " "})).status == 422
    assert (await post("/ask")).status == 502
