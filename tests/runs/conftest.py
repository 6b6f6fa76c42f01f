import pytest
from support.model_server import one_round

from toolglass import Agent
from toolglass.builtin import calculate
from toolglass.core.blocking import wait_for
from toolglass.runs import RunStore


@pytest.fixture
def store():
    with RunStore() as opened:
        yield opened


@pytest.fixture
def agent(server):
    server.otherwise = one_round("calculate", {"expression": "12345*6789"}, bare="It is 83,810,105.")
    return Agent(server.model(), [calculate])


@pytest.fixture
def events(agent):
    """Makes a run, and gives copies of its events as they were when each was sent."""

    async def collect(question):
        stream, seen = agent.stream(question), []
        async for event in stream:
            seen.append(type(event).from_json(event.to_json()))
        return seen

    return lambda question="12345 × 6789?": wait_for(collect(question))
