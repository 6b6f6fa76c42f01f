"""A finished run, with results of up to 10 MB, must not wait for the cycle collector."""

import gc
import weakref

import pytest

from toolglass import Agent, ToolCall
from toolglass.testing import ScriptedModel


class Value:
    def __str__(self):
        return "value"


@pytest.mark.parametrize("streamed", [False, True])
async def test_a_tools_value_is_freed_with_the_run(streamed):
    living = weakref.WeakSet()

    async def make() -> Value:
        """Make a value."""
        living.add(value := Value())
        return value

    agent = Agent(ScriptedModel(ToolCall("c1", "make", {}), "Done."), [make])
    gc.disable()
    try:
        run = [event async for event in agent.stream("Go")][-1].run if streamed else await agent.arun("Go")
        assert [step.ok for step in run.steps if step.kind == "observation"] == [True]
        assert not living
    finally:
        gc.enable()
