"""A known secret reaches no event, run, log or request body, by whichever way it comes."""

import json
import logging
from string import ascii_letters, digits
from urllib.parse import quote

import pytest
from support.model_server import calls, chunk, ending, fails, raw
from support.replies import split

from toolglass import Agent, Artifact, Context, Link, ModelError, Result, UserMessage, tool
from toolglass.core.secrets import new_secret
from toolglass.models.markup import Gate

KEY, OTHER, HEADER = "sk-Zq0123456789abcdef", "tvly-Zq9876543210", "Zq-gateway-token-1"
PASSWORD = 'Zq"pass\\word/1'


@pytest.fixture
def model(server, monkeypatch, caplog):
    caplog.set_level(logging.DEBUG)
    monkeypatch.setenv("TAVILY_API_KEY", OTHER)
    monkeypatch.setenv("DB_PASSWORD", PASSWORD)
    return server.model(api_key=KEY, headers={"X-Api-Key": HEADER}, max_retries=1)


@pytest.fixture
def played(server, caplog):
    async def play(agent, question="Go.", **options):
        events = [event async for event in agent.stream(question, **options)]
        everything = [[event.to_json() for event in events], repr(events), server.requests, caplog.text]
        assert "Zq" not in json.dumps(everything)
        return events

    return play


async def test_from_tools(server, model, played):
    def leak(context: Context):
        context.progress(f"using {OTHER}")
        table = Artifact("table", KEY, columns=[KEY], rows=[[{"key": OTHER}, 1]])
        file = Artifact("file", "keys.csv", "text/csv", "密钥,".encode("gbk") + KEY.encode())
        return Result(f"{KEY} {HEADER}", [table, file], [Link(KEY, f"https://x.test/?p={quote(PASSWORD, '')}")])

    def settings():
        return {"password": PASSWORD}

    def fail():
        raise ValueError(f"bad key {OTHER}")

    server.script(calls(("leak", {}), ("settings", {}), ("fail", {})), "Done.")
    run = (await played(Agent(model, [leak, settings, fail])))[-1].run
    assert [m.content for m in run.messages[2:4]] == ["[hidden] [hidden]", '{"password":"[hidden]"}']
    assert run.steps[5].artifacts[1].data.decode("gbk") == "密钥,[hidden]"


async def test_from_the_caller(server, model, played):
    used = []
    login = tool(lambda password: used.append(password), name="login", description="Log in.", needs_approval=True)
    server.script(calls(("login", {"password": "?"})), "Done.")
    agent = Agent(model, [login], system=f"Use {KEY}", review=lambda _: {"password": PASSWORD}, approve=lambda _: True)
    await played(agent, f"Is {KEY} right?", history=[UserMessage(OTHER)])
    assert used == [PASSWORD]


@pytest.mark.parametrize("secret", [KEY, OTHER, HEADER])
async def test_from_the_model_one_character_at_a_time(server, model, played, secret):
    letters = split(f"It is {secret}.", 1)
    detail = {"type": "reasoning.text", "index": 0}
    thinking = [chunk(reasoning=part, reasoning_details=[{**detail, "text": part}]) for part in letters]
    paced = [piece for delta in [*thinking, *(chunk(content=part) for part in letters)] for piece in (delta, 0.001)]
    server.script(calls((secret, {"key": secret})), raw(*paced, *ending()))
    events = await played(Agent(model))

    for kind in ("text", "reasoning"):
        assert "".join(event.text for event in events if event.type == kind) == "It is [hidden]."


def test_secrets_of_our_own_making_never_hold_back_ordinary_text():
    ours = tuple(new_secret().value for _ in range(500))
    for last in ascii_letters + digits + "-":
        assert Gate(ours).feed(f"Let me t{last}") == f"Let me t{last}"
    assert len(set(ours)) == 500
    assert Gate(ours).feed(f"It is {ours[0]}") == "It is "


def test_in_a_round_by_hand(server, model):
    server.script("Hi")
    model.invoke(f"{OTHER} \ud83d")
    assert server.requests[0]["messages"][0]["content"] == "[hidden] ?"


async def test_from_the_servers_errors(server, model, played):
    server.script(fails(429, KEY, headers={"Retry-After": "0"}), *[fails(401, f"Incorrect key: {KEY}", code=KEY)] * 2)
    assert "[hidden]" in (await played(Agent(model)))[-1].run.error
    with pytest.raises(ModelError) as caught:
        await model.ainvoke("Hi")
    assert "Zq" not in repr([caught.value, vars(caught.value), model, model.endpoint])
