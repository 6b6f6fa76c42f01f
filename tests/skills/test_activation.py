"""What a model sees of a skill, and when."""

import pytest
from support.model_server import DROP, call_chunks, calls, raw

from toolglass import PAUSE, Agent, Run, ToolDefinitionError, Toolkit, request_body, tool
from toolglass.skills import Skill
from toolglass.testing import ScriptedModel, call


@tool
def stock(sku: str) -> int:
    """Count the units in stock."""
    return 7


@tool(needs_approval=True)
def order(sku: str) -> str:
    """Order more."""
    return "ordered"


SHOP = Skill("shop", "Keep the shop stocked.", "先查库存，再下单。", [stock, order], files={"rules.md": "At most 5."})
ACTIVATE = call("activate_skill", name="shop")


def results(run):
    return [message.content for message in run.messages if message.role == "tool"]


def test_only_name_and_description_are_seen_until_activation(server):
    read = ("read_skill_file", {"skill": "shop", "path": "./rules.md"})
    server.script(calls(("activate_skill", {"name": "shop"})), calls(("stock", {"sku": "A"}), read), "7.")
    run = Agent(server.model(), skills=[SHOP]).run("Stock?")

    first, second, _ = server.requests
    [activator] = first["tools"]
    assert activator["function"]["parameters"]["properties"]["name"]["enum"] == ["shop"]
    assert "shop: Keep the shop stocked." in first["messages"][0]["content"] and "先查库存" not in str(first)
    assert [each["function"]["name"] for each in second["tools"]] == ["activate_skill", "stock", "order", read[0]]
    assert "先查库存，再下单。" in second["messages"][-1]["content"]
    assert results(run)[1:] == ["7", "At most 5."]
    assert [request_body(run, round) for round in run.rounds] == server.requests


def test_without_skills_and_in_plain_mode_nothing_is_offered():
    model = ScriptedModel(otherwise="Hi.")
    Agent(model, [stock]).run("Hi")
    assert model.requests[0].tools == ["stock"] and "kill" not in model.requests[0].system
    plain = Agent(model, skills=[SHOP], pin_skills=True).compare("Hi").plain
    assert (plain.setups[0].system, plain.setups[0].names) == ("", {})


def test_a_skills_tool_cannot_be_called_before_activation_but_can_right_after_it():
    model = ScriptedModel(call(stock, sku="A"), [ACTIVATE, call(stock, sku="A")], ACTIVATE, "7.")
    early, _, late, again = results(Agent(model, skills=SHOP).run("Stock?"))
    assert "Unknown tool" in early and late == "7" and "already active" in again


def test_activation_belongs_to_one_conversation_and_survives_history():
    model = ScriptedModel(ACTIVATE, otherwise="Ready.")
    agent = Agent(model, skills=[SHOP])
    run = agent.run("Begin")
    agent.run("Another person")
    assert model.requests[-1].tools == ["activate_skill"]
    for history in (Run.from_json(run.to_json()).messages, request_body(run, run.rounds[-1])["messages"][1:]):
        later = agent.run("Go on", history=history)
        assert "stock" in model.requests[-1].tools and later.messages[2].pinned


def test_a_refused_activation_stays_refused_in_history():
    model = ScriptedModel(ACTIVATE, otherwise="No.")
    agent = Agent(model, skills=[SHOP], review=lambda _: False)
    agent.run("Again", history=agent.run("Begin").messages)
    assert model.requests[-1].tools == ["activate_skill"]


def test_approval_is_never_waived_and_activation_survives_a_pause():
    script = [ACTIVATE, call(order, sku="A")]
    assert "refused" in results(Agent(ScriptedModel(*script, "No."), skills=SHOP).run("Order"))[1]
    paused = Agent(ScriptedModel(*script), skills=SHOP, approve=lambda _: PAUSE).run("Order")
    resumed = Agent(ScriptedModel("Done."), skills=SHOP).resume(Run.from_json(paused.to_json()), True)
    assert results(resumed)[1] == "ordered"


def test_instructions_outlast_trimming():
    model = ScriptedModel(ACTIVATE, otherwise="word " * 300, context_window=3000)
    agent, history = Agent(model, skills=SHOP), []
    for turn in range(12):
        history = agent.run(f"Turn {turn}", history=history).messages
    sent = model.requests[-1].messages
    assert len(sent) < len(history) - 8 and any("先查库存" in message.content for message in sent)


def test_an_activation_in_a_reply_that_breaks_off_does_not_count(server):
    broken = raw(*call_chunks(0, "activate_skill", {"name": "shop"}), *call_chunks(1, "x", {})[:1], 0.02, DROP)
    server.script(broken, calls(("activate_skill", {"name": "shop"})), "Ready.")
    assert "先查库存" in results(Agent(server.model(), skills=SHOP).run("Begin"))[0]


def test_a_pinned_skill_is_active_from_the_start():
    model = ScriptedModel(call(stock, sku="A"), "7.")
    run = Agent(model, skills=SHOP, pin_skills="shop", tool_choice="stock").run("Stock?")
    assert model.requests[0].tools == ["stock", "order", "read_skill_file"]
    assert "先查库存" in model.requests[0].system and results(run) == ["7"] and not SHOP.pinned


def test_activation_can_be_forced():
    model = ScriptedModel(ACTIVATE, "Ready.")
    Agent(model, skills=SHOP).run("Begin", tool_choice="activate_skill")
    assert model.requests[0].tool_choice == "activate_skill"


def test_names_never_clash_silently():
    mine = tool(lambda: "mine", name="activate_skill", description="Mine.")
    model = ScriptedModel(call("activate_skill_", name="shop"), call(mine), "Done.")
    assert results(Agent(model, [mine, stock], skills=SHOP).run("Go"))[1] == "mine"
    with pytest.raises(ToolDefinitionError, match="'stock', in the skill shop"):
        Agent(model, [tool(mine, name="stock")], skills=SHOP)


def test_a_kit_cannot_replace_a_guarded_tool_of_the_hosts():
    skill = Skill("shop", "Shop.", kits=["store"])
    agent = Agent(
        ScriptedModel(ACTIVATE, call(stock, sku="A"), "No."),
        [tool(stock, needs_approval=True)],
        skills=skill,
        allow_kits=Toolkit([stock], name="store"),
    )
    assert "refused" in results(agent.run("Go"))[1]


def test_the_model_is_told_of_kits_that_were_withheld():
    model = ScriptedModel(ACTIVATE, "I cannot.")
    run = Agent(model, skills=Skill("shop", "Shop.", kits="shell")).run("Go")
    assert "not given: shell" in results(run)[0] and model.requests[1].tools == ["activate_skill"]


def test_only_a_skills_own_visible_files_can_be_read(write_skill, tmp_path):
    folder = write_skill("shop")
    (folder / "references").mkdir()
    (folder / "references" / "规则.md").write_text("每次最多订购五件商品。", encoding="gbk")
    for path in (folder / ".env", tmp_path / "outside.txt", folder / "swapped.md"):
        path.write_text("private")
    try:
        (folder / "link.md").symlink_to(tmp_path / "outside.txt")
    except OSError:
        pytest.skip("this account cannot make symbolic links")
    paths = ["references\\规则.md", ".env", "link.md", "../../outside.txt", str(tmp_path / "outside.txt"), "swapped.md"]
    model = ScriptedModel(ACTIVATE, [call("read_skill_file", skill="shop", path=path) for path in paths], "Done.")
    agent = Agent(model, skills=folder)
    (folder / "link.md").replace(folder / "swapped.md")

    _, allowed, *refused = results(agent.run("Go"))
    assert allowed == "每次最多订购五件商品。"
    assert len(refused) == 5 and all("has no file" in text for text in refused)
