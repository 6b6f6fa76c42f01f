"""Blocking calls in notebooks, threads and whole processes."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from toolglass import Agent

OPENING = """
import asyncio, os, signal, threading, time
from toolglass import Agent, Model, tool
from toolglass.testing import ScriptedModel, call
"""


def output_of(program):
    command = [sys.executable, "-X", "dev", "-c", OPENING + program]
    done = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout.split()


async def test_run_works_again_and_again_inside_a_running_loop(server):
    agent = Agent(server.script("One.", "Two.").model())
    assert [agent.run("Well?").answer for _ in range(2)] == ["One.", "Two."]


def test_many_threads_share_one_agent(server):
    server.otherwise = lambda body: body["messages"][-1]["content"]
    questions = [f"Number {n}" for n in range(20)]
    with ThreadPoolExecutor(10) as pool:
        assert [run.answer for run in pool.map(Agent(server.model()).run, questions)] == questions


def test_a_process_exits_without_warnings_despite_open_connections_and_a_hung_tool(server):
    server.otherwise = "Hi"
    program = f"""
import logging; logging.getLogger("asyncio").addFilter(lambda record: "took" not in record.msg)
agent = Agent(Model("m", base_url="{server.url}"))
print(agent.run("?").answer, asyncio.run(agent.arun("?")).answer, asyncio.run(agent.arun("?")).answer)
def hang(): time.sleep(600)
print(Agent(ScriptedModel(call("hang"), "Late"), [hang], tool_timeout=0.05).run("?").answer)
"""
    assert output_of(program) == ["Hi", "Hi", "Hi", "Late"]


def test_ctrl_c_cancels_the_run_and_the_next_one_works():
    program = """
import _thread, logging; logging.getLogger("asyncio").setLevel("ERROR")
signal.signal(signal.SIGINT, signal.default_int_handler)
async def wait():
    _thread.interrupt_main()
    try:
        await asyncio.sleep(600)
    finally:
        print("stopped")
def prompt(_):
    signal.raise_signal(signal.SIGINT)
for review in (None, prompt):
    try:
        Agent(ScriptedModel(call("wait")), [wait], review=review).run("?")
    except KeyboardInterrupt:
        print("interrupted")
print(Agent(ScriptedModel("again")).run("?").answer)
"""
    assert output_of(program) == ["stopped", "interrupted", "interrupted", "again"]


@pytest.mark.skipif(not hasattr(os, "fork"), reason="this system has no fork")
def test_a_forked_child_gets_a_loop_and_threads_of_its_own():
    program = """
import logging, warnings; logging.getLogger("asyncio").setLevel("ERROR"); warnings.simplefilter("ignore")
def look(): return "seen"
def ask(): print(Agent(ScriptedModel(call("look"), "ok"), [look]).run("?").messages[2].content, flush=True)
ask()
if os.fork() == 0:
    ask()
    os._exit(0)
os.wait()
"""
    assert output_of(program) == ["seen", "seen"]


def test_ctrl_c_as_the_work_is_handed_over_cancels_it():
    program = """
import threading
from toolglass.core import blocking
loop, running = blocking._shared_loop(), threading.Event()
def hand_over(*arguments):
    del loop.call_soon_threadsafe
    loop.call_soon_threadsafe(*arguments)
    running.wait()
    raise KeyboardInterrupt
async def work():
    running.set()
    try:
        await asyncio.sleep(600)
    finally:
        print("stopped")
loop.call_soon_threadsafe = hand_over
try:
    blocking.wait_for(work())
except KeyboardInterrupt:
    print("interrupted")
"""
    assert output_of(program) == ["stopped", "interrupted"]
