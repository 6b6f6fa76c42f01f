"""However a run is stopped, every call has its result and the conversation can go on."""

import asyncio
import itertools
import threading

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.invariants import check_whole, results
from support.model_server import calls, chunk, raw

from toolglass import PAUSE, Agent, ModelError, Run, event_from_json, tool
from toolglass.testing import ScriptedModel, call


class Ticker:
    def __init__(self):
        self.started, self.stopped = asyncio.Event(), False

    async def tick(self):
        try:
            while True:
                await asyncio.sleep(0.001)
                self.started.set()
        finally:
            await asyncio.sleep(0)
            self.stopped = True

    async def quick(self):
        return "kept"


async def test_cancelling_stops_the_tool_keeps_results_and_leaves_a_valid_history(server):
    ticker = Ticker()
    agent = Agent(server.script(calls(("tick", {}), ("quick", {})), "Fine.").model(), [ticker.tick, ticker.quick])
    async with agent.stream("Go.") as stream:
        await ticker.started.wait()
        await asyncio.to_thread(stream.cancel)
        last = [event async for event in stream][-1]

    assert (last.type, last.run.stop_reason, ticker.stopped) == ("finished", "cancelled", True)
    cancelled, kept = results(check_whole(last.run))
    assert "cancelled" in cancelled and kept == "kept"
    assert (await agent.arun("Now?", history=last.run.messages)).answer == "Fine."


@pytest.mark.parametrize("on_step", [None, lambda _: None])
async def test_cancelling_the_task_cancels_the_tool(on_step):
    ticker = Ticker()
    task = asyncio.create_task(Agent(ScriptedModel(call("tick")), [ticker.tick]).arun("Go.", on_step=on_step))
    await ticker.started.wait()
    task.cancel()
    with pytest.raises(asyncio.CancelledError):
        await task
    assert ticker.stopped


async def test_a_reader_who_walks_away_hangs_up_on_the_model(server):
    async for event in Agent(server.script(raw(chunk(content="Ha"), threading.Event())).model()).stream("Go."):
        if event.type == "text":
            break
    assert await asyncio.to_thread(server.hung_up.wait, 10)


async def test_a_stream_cancelled_before_it_begins_still_begins_and_ends(server):
    stream = Agent(server.model()).stream("Go.")
    stream.cancel()
    kinds = [event.type async for event in stream]
    assert (kinds[0], kinds[-1], stream.run.stop_reason) == ("started", "finished", "cancelled")


def test_a_runs_own_timeout():
    run = Agent(ScriptedModel(call("tick")), [Ticker().tick]).run("Go.", timeout=0.02)
    assert (check_whole(run).stop_reason, run.error_kind) == ("cancelled", "timeout")


@pytest.mark.parametrize("error", [ValueError, SystemExit])
@pytest.mark.parametrize("hook", ["on_step", "approve"])
def test_an_error_in_the_callers_own_hook_reaches_the_caller(hook, error):
    def fail(_):
        raise error

    model = ScriptedModel(call("tick"), otherwise="Fine.")
    agent = Agent(model, [tool(Ticker().tick, description="Tick.", needs_approval=True)], approve=fail)
    with pytest.raises(error):
        agent.run("Go.", on_step=fail if hook == "on_step" else None)
    assert Agent(ScriptedModel("Fine.")).run("Go.").answer == "Fine."


OPTIONS = {
    "plain": {},
    "look": {"read_only": True},
    "alone": {"sequential": True},
    "guarded": {"needs_approval": True},
}
some_call = st.tuples(
    st.sampled_from([*OPTIONS, "unknown"]),
    st.sampled_from(["return", "return", "raise", "hang", 5.5]),
    st.integers(0, 4),
    st.sampled_from(["", "same"]),
)


@settings(max_examples=100)
@given(
    st.lists(st.lists(some_call, min_size=1, max_size=4), min_size=1, max_size=3),
    st.lists(st.sampled_from([True, False, PAUSE, {"wrong": 1}]), min_size=1, max_size=3),
    st.booleans(),
    st.none() | st.integers(0, 25),
    st.booleans(),
)
def test_every_call_has_exactly_one_result_in_order(replies, decisions, reviewed, cancel_at, model_fails):
    ran, numbers, decided = [], itertools.count(), itertools.cycle(decisions)

    async def work(number: int, ending: str, turns: int):
        ran.append(number)
        for _ in range(turns):
            await asyncio.sleep(0)
        return {"return": number}[ending] if ending != "hang" else await asyncio.Event().wait()

    async def decide(_):
        await asyncio.sleep(0)
        return next(decided)

    def scripted(name, ending, turns, id):
        made = call(name, number=next(numbers), ending=ending, turns=turns)
        made.id = id
        return made

    script = [[scripted(*one) for one in reply] for reply in replies]
    model = ScriptedModel(*script, otherwise=ModelError("down") if model_fails else "Done.")
    tools = [tool(work, name=name, description="Work.", **options) for name, options in OPTIONS.items()]
    agent = Agent(model, tools, approve=decide, review=decide if reviewed else None, tool_timeout=0.002)

    async def play():
        events = []
        async with agent.stream("Go.") as stream:
            async for event in stream:
                events.append(event_from_json(event.to_json()))
                if event.seq == cancel_at:
                    stream.cancel()
        assert [event.seq for event in events] == list(range(len(events))) and events[-1].type == "finished"
        run = check_whole(stream.run)
        while run.stop_reason == "paused":
            try:
                run = await agent.aresume(Run.from_json(run.to_json()), True)
            except ModelError as error:
                run = error.run
            check_whole(run)
        assert run.error_kind != "internal" and len(asyncio.all_tasks()) == 1

    asyncio.run(play())
    assert len(ran) == len(set(ran))
