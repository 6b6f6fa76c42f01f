"""When calls start, where they run, and what happens when they do not end."""

import asyncio
import contextvars
import sqlite3
import threading

import pytest
from support.invariants import check_whole, observations, results
from support.model_server import DROP, call_chunks, calls, chunk, ending, raw

from toolglass import Agent, Artifact, Context, Link, Result, tool
from toolglass.core import threads
from toolglass.testing import ScriptedModel, call


def named(function, name="work", **options):
    return tool(function, name=name, description="Work.", **options)


@pytest.fixture
def never():
    yield (event := threading.Event())
    event.set()


async def test_sync_tools_run_together_while_events_flow_and_results_keep_their_order():
    together, later_ones_seen = threading.Barrier(3, timeout=10), threading.Event()

    def work(n: int):
        together.wait()
        return n if n or later_ones_seen.wait(10) else "blocked"

    early = []
    async with Agent(ScriptedModel([call("work", n=n) for n in range(3)], "Done."), [work]).stream("Go.") as stream:
        async for event in stream:
            early += [event.observation.text] if event.type == "result" else []
            if len(early) == 2:
                later_ones_seen.set()
    assert (sorted(early), results(check_whole(stream.run))) == (["1", "2"], ["0", "1", "2"])


def test_a_sequential_call_runs_alone_in_its_place():
    log = []

    async def work(n: int):
        log.append(f"+{n}")
        await asyncio.sleep(0)
        log.append(f"-{n}")

    script = [call(name, n=n) for n, name in enumerate(["work", "work", "alone", "work", "work"])]
    Agent(ScriptedModel(script, "Done."), [work, named(work, "alone", sequential=True)]).run("Go.")
    assert " ".join(log) == "+0 +1 -0 -1 +2 -2 +3 +4 -3 -4"


def test_a_read_only_call_starts_while_the_model_still_writes(server):
    started, count = threading.Event(), []
    look = named(lambda: count.append(started.set()), read_only=True)
    server.script(raw(*call_chunks(0, "work", {}), started, *ending()), "Done.")

    assert check_whole(Agent(server.model(), [look]).run("Go.", timeout=10)).answer == "Done."
    assert len(count) == 1


@pytest.mark.parametrize(
    ("options", "review"),
    [
        ({}, None),
        ({"read_only": True, "needs_approval": True}, None),
        ({"read_only": True, "sequential": True}, None),
        ({"read_only": True}, lambda _: True),
    ],
)
async def test_no_other_call_starts_early_nor_any_call_after_it(server, options, review):
    finish, early = threading.Event(), []

    async def work():
        early.append(not finish.is_set())

    tools = [named(work, **options), named(work, "look", read_only=True)]
    server.script(raw(*call_chunks(0, "work", {}), *call_chunks(1, "look", {}), chunk(content="."), finish, *ending()))
    async for event in Agent(server.script("Done.").model(), tools, approve=lambda _: True, review=review).stream(
        "Go."
    ):
        if event.type == "text":
            await asyncio.sleep(0)
            finish.set()
    assert early == [False, False]


def test_a_retry_cancels_the_early_calls_and_leaves_no_step_of_theirs(server):
    started, cancelled = threading.Event(), threading.Event()

    async def work(n: int):
        if n == 1:
            started.set()
            try:
                await asyncio.Event().wait()
            finally:
                cancelled.set()
        return cancelled.is_set()

    server.script(raw(*call_chunks(0, "work", {"n": 1}), started, DROP), calls(("work", {"n": 2})), "Done.")
    run = check_whole(Agent(server.model(), [named(work, read_only=True)]).run("Go."))
    assert ([action.arguments for action in run.actions], results(run)) == ([{"n": 2}], ["true"])


def test_an_early_call_whose_text_goes_on_is_not_taken_as_written(server):
    more = chunk(tool_calls=[{"index": 0, "function": {"arguments": ', "n": 2}'}}])
    server.script(raw(*call_chunks(0, "work", {"n": 1}), 0.01, more, *ending()), "Done.")
    run = check_whole(Agent(server.model(), [named(lambda n: n, read_only=True)]).run("Go."))
    assert "not a valid JSON" in results(run)[0]


async def hang():
    await asyncio.Event().wait()


async def shrug_off_cancellation():
    try:
        await hang()
    except asyncio.CancelledError:
        return "too late"


@pytest.mark.parametrize("function", [hang, shrug_off_cancellation, None])
@pytest.mark.parametrize("read_only", [True, False])
def test_a_hung_tool_times_out_and_the_other_result_is_kept(function, read_only, never):
    tools = [named(function or never.wait, read_only=read_only), named(lambda: "fine", "other", timeout=None)]
    run = Agent(ScriptedModel([call("work"), call("other")], "Done."), tools, tool_timeout=0.02).run("Go.")

    hung, other = observations(check_whole(run))
    assert "timed out after 0.02 s" in hung.text and (hung.ok, other.text) == (False, "fine")
    assert hung.uncertain == ("unknown" in hung.text) == (not read_only)


def test_the_default_limits():
    agent = Agent(ScriptedModel())
    assert (agent.tool_timeout, agent.max_rounds) == (30, 10)


def test_a_call_with_an_unknown_outcome_is_not_repeated():
    paid = []

    async def pay(to: str, amount: int):
        paid.append(to)
        await hang()

    script = call("pay", to="Li", amount=1), [call("pay", amount="1", to="Li"), call("pay", to="Wu", amount=1)], "Hm."
    run = Agent(ScriptedModel(*script), [named(pay, "pay", timeout=0.02)]).run("Pay.")
    assert paid == ["Li", "Wu"] and "Refused" in results(run)[1]


def test_hung_threads_do_not_starve_later_runs(monkeypatch, never):
    monkeypatch.setattr(threads, "MAX_THREADS", 2)
    monkeypatch.setattr(threads, "_pools", {})
    tools = [named(lambda n: never.wait(), timeout=0.05), named(lambda: "fine", "other")]
    Agent(ScriptedModel([call("work", n=n) for n in range(5)], "Hm."), tools).run("Go.")
    assert results(Agent(ScriptedModel(call("other"), "Done."), tools).run("Go.")) == ["fine"]


class Odd(BaseException): ...


@pytest.mark.parametrize(
    "error", [SystemExit(1), KeyboardInterrupt(), asyncio.CancelledError(), StopIteration(), Odd()]
)
def test_whatever_a_tool_raises_is_its_result(error):
    def work():
        raise error

    [step] = observations(Agent(ScriptedModel(call("work"), "Sorry."), [work], tool_timeout=5).run("Go."))
    assert not step.ok and type(error).__name__ in step.text and "in work" in step.traceback


def test_a_thread_bound_resource_needs_inline_and_the_error_says_so():
    database = sqlite3.connect(":memory:")

    def work():
        return database.execute("select 7").fetchone()[0]

    model = ScriptedModel([call("work"), call("here")], "Done.")
    pooled, inline = results(Agent(model, [work, named(work, "here", inline=True)]).run("Go."))
    database.close()
    assert "inline=True" in pooled and inline == "7"


def test_tools_and_on_step_get_the_callers_context_variables_and_thread():
    user, seen = contextvars.ContextVar("user"), set()
    user.set("Li")
    agent = Agent(ScriptedModel(call("work"), "Done."), [named(lambda: user.get())])
    run = agent.run("Go.", on_step=lambda step: seen.add((user.get(), threading.current_thread())))
    assert (results(run), seen) == (["Li"], {("Li", threading.current_thread())})


async def test_one_agent_serves_many_runs_each_with_its_own_context():
    def work(context: Context[int]):
        context.state["calls"] = context.state.get("calls", 0) + 1
        return f"{context.value}/{context.state['calls']}"

    model = ScriptedModel(otherwise=lambda asked: call("work") if len(asked.messages) < 5 else "Done.")
    agent = Agent(model, [work])
    runs = await asyncio.gather(*(agent.arun("Go.", context=n) for n in range(30)))
    assert [results(run) for run in runs] == [[f"{n}/1", f"{n}/2"] for n in range(30)]


async def test_progress_and_artifacts_are_for_people_only():
    table, link = Artifact("table", "stock", columns=["sku"], rows=[["A1"]]), Link("Source", "https://source.test")

    def work(context: Context):
        context.progress("halfway")
        return Result("1 row", [table], [link])

    events = [event async for event in Agent(ScriptedModel(call("work"), "Done."), [work]).stream("Go.")]
    [step], [progress] = observations(events[-1].run), [event for event in events if event.type == "progress"]
    assert (progress.call_id, progress.text) == (step.call_id, "halfway")
    assert (step.artifacts, step.links, results(events[-1].run)) == ([table], [link], ["1 row"])


def test_return_direct_ends_the_run_only_with_a_good_result():
    with ScriptedModel(call("work", n=0), call("work", n=2)) as model:
        run = Agent(model, [named(lambda n: 1 / n, return_direct=True)]).run("Go.")
    assert (run.answer, run.stop_reason, run.messages[-1].role) == ("0.5", "answered", "assistant")


def test_a_sync_tool_may_run_another_agent_and_an_async_one_is_told_to_await():
    inner = Agent(ScriptedModel(otherwise="inner"))

    async def blocking():
        return inner.run("Well?").answer

    model = ScriptedModel([call("work"), call("blocking")], "Done.")
    nested, refused = results(Agent(model, [named(lambda: inner.run("Well?").answer), blocking]).run("Go."))
    assert nested == "inner" and "Await" in refused
