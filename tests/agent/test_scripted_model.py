"""The scripted model that users test their own agents with."""

import pytest

from toolglass import Agent, AssistantMessage, ConfigError, ModelError, tool
from toolglass.testing import ScriptedModel, ScriptError, call


@tool(name="库存")
def stock(sku: str) -> int:
    """Count the units in stock."""
    return len(sku)


def test_text_a_call_and_several_calls():
    with ScriptedModel(
        call(stock, sku="A"), [call("库存", {"sku": "AB"}), call(stock, "{'sku': 'ABC'}")], "6"
    ) as model:
        run = Agent(model, [stock], system="Be brief.", tool_choice="库存").run("How many?")

    assert run.answer == "6"
    assert [message.content for message in model.requests[-1].messages if message.role == "tool"] == ["1", "2", "3"]
    assert [(request.tools, request.tool_choice) for request in model.requests[:2]] == [
        (["库存"], "库存"),
        (["库存"], None),
    ]
    assert model.requests[0].system.endswith("Be brief.")


def test_a_function_sees_the_request_and_otherwise_serves_any_number():
    model = ScriptedModel(otherwise=lambda request: "tools" if request.tools else "bare")
    both = Agent(model, [stock]).compare("Well?")
    assert (both.plain.answer, both.react.answer) == ("bare", "tools")


async def test_a_whole_message_streams_and_can_be_used_twice():
    one = call(stock, sku="A")
    reply = AssistantMessage("Looking.", [one, one], reasoning="Hm.")
    events = [event async for event in Agent(ScriptedModel(reply, reply, "Done."), [stock]).stream("Well?")]

    assert [event.text for event in events if event.type in ("reasoning", "text")][:2] == ["Hm.", "Looking."]
    assert len({action.call_id for action in events[-1].run.actions}) == 4
    assert one.id == ""


def test_an_exception_is_raised_as_the_models_failure():
    with pytest.raises(ModelError) as caught:
        Agent(ScriptedModel(ModelError("down", "network"))).run("Well?")
    assert caught.value.run.error_kind == "network"


def test_an_unexpected_request_fails_the_run():
    with pytest.raises(ScriptError, match="request 2"):
        Agent(ScriptedModel(call(stock, sku="A")), [stock]).run("Well?")


async def test_an_unexpected_request_is_noticed_where_nothing_raises():
    with pytest.raises(ScriptError, match="request 1"), ScriptedModel() as model:
        async for _ in Agent(model).stream("Well?"):
            pass


def test_unused_replies_are_noticed():
    with pytest.raises(ScriptError, match="'Two'"), ScriptedModel("One", "Two") as model:
        Agent(model).run("Well?")
    assert model.unused == ["Two"]


def test_a_list_of_replies_is_not_mistaken_for_one_reply():
    with pytest.raises(ConfigError, match="argument of its own"):
        ScriptedModel([call(stock, sku="A"), "Done."])
