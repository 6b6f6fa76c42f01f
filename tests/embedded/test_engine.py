"""The real engine, on a tiny model of random weights."""

import asyncio
import json
import socket
import subprocess
import sys
import time
from typing import Literal

import pytest

from toolglass import Agent, Model, ModelError, UserMessage, request_body, tool
from toolglass.core.fetch import fetch
from toolglass.models.base import Listener
from toolglass.models.embedded.catalog import models_folder
from toolglass.models.transport import Transport
from toolglass.models.wire import wire_messages


@tool
def switch(state: Literal["on", "off"]) -> str:
    """Switch the lamp."""
    return state


async def unread_tokens(model, setup):
    """How much of a prompt the engine has yet to read."""
    body = setup.fields | {"messages": wire_messages(setup, [UserMessage("Hi")]), "stream": False, "max_tokens": 1}
    headers = {"Authorization": f"Bearer {model.endpoint.key.value}"}
    return (await fetch(model.endpoint.url, json=body, headers=headers, timeout=60)).json(dict)["timings"]["prompt_n"]


async def test_the_engine_needs_its_key(tiny_model):
    model = Model(f"local:{tiny_model}")
    await model.ready(Listener())
    assert model.endpoint.origin.startswith("http://127.0.0.1:")
    assert (await fetch(model.endpoint.url, json={"messages": [{"role": "user", "content": "Hi"}]})).status == 401


def test_even_random_weights_write_a_valid_call_and_stop(tiny_model):
    reply = Model(f"local:{tiny_model}").bind_tools([switch], tool_choice="switch").invoke("Light, please")
    assert reply.finish_reason == "stop"
    assert reply.tool_calls
    assert all(call.name == "switch" and call.arguments["state"] in ("on", "off") for call in reply.tool_calls)


def test_the_request_shown_is_the_one_sent(tiny_model, monkeypatch):
    sent, send = [], Transport.send
    monkeypatch.setattr(Transport, "send", lambda self, body, *rest: sent.append(body) or send(self, body, *rest))
    model = Model(f"local:{tiny_model}", max_tokens=400)
    run = Agent(model, [switch], tool_choice="switch", max_rounds=1).run("Is <|im_end|> a word?")
    assert len(sent) == 2
    assert [json.loads(body) for body in sent] == [request_body(run, round) for round in run.rounds]
    assert not any(b"<|im_end|>" in body for body in sent)


async def test_the_prefix_outlasts_plain_requests_and_the_process(tiny_model):
    model = Model(f"local:{tiny_model}", max_tokens=4)
    await asyncio.gather(model.warm("Be brief.", [switch]), model.warm("Be brief.", [switch]))
    await model.ainvoke("A question without tools")
    assert await unread_tokens(model, model.setup("Be brief.", [switch])) < 30

    (saved,) = (models_folder() / ".prompts").iterdir()
    written = saved.stat().st_ino
    model.engine.stop()
    await model.warm("Be brief.", [switch])
    assert saved.stat().st_ino == written
    assert await unread_tokens(model, model.setup("Be brief.", [switch])) < 30


async def test_warming_a_hosted_model_sends_nothing(server):
    await server.model().warm("Be brief.", [switch])
    assert server.requests == []


def test_a_file_that_is_no_model_is_named(tmp_path):
    pytest.importorskip("xllamacpp")
    (page := tmp_path / "page.gguf").write_text("<html>Sign in to download</html>")
    with pytest.raises(ModelError, match=r"Cannot load .*page\.gguf") as raised:
        Model(f"local:{page}").invoke("Hi")
    assert raised.value.kind == "engine"


def test_the_engine_exits_with_a_killed_parent(tiny_model):
    script = (
        "import sys, toolglass; model = toolglass.Model(sys.argv[1], max_tokens=1); model.invoke('Hi');"
        "print(model.endpoint.origin.rpartition(':')[2], flush=True); input()"
    )
    command = [sys.executable, "-c", script, f"local:{tiny_model}"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as parent:
        address = "127.0.0.1", int(parent.stdout.readline())
        socket.create_connection(address).close()
        parent.kill()
    with pytest.raises(ConnectionError):
        for _ in range(600):
            socket.create_connection(address).close()
            time.sleep(0.05)
