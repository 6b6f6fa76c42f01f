"""Which server a name means, which key goes there, and what each provider is sent. Only mocks are connected to."""

import pytest
from support.model_server import ModelServer, call_chunks, calls, chunk, ending, raw
from support.replies import Heard

from toolglass import Agent, ConfigError, Model, ModelError, UserMessage, tool
from toolglass.models.providers import PROVIDERS

KEY = "sk-0123456789abcdef"


@tool
def now() -> str:
    """Tell the time."""
    return "noon"


@tool(name="查天气")
def weather(city: str) -> str:
    """Get the weather."""
    return "晴"


@pytest.mark.parametrize(
    ("name", "base", "variable"),
    [
        ("qwen-plus", "https://dashscope.aliyuncs.com/compatible-mode/v1", "DASHSCOPE_API_KEY"),
        ("dashscope-intl:qwen-plus", "https://dashscope-intl.aliyuncs.com/compatible-mode/v1", "DASHSCOPE_API_KEY"),
        ("dashscope-us:qwen-plus", "https://dashscope-us.aliyuncs.com/compatible-mode/v1", "DASHSCOPE_API_KEY"),
        ("dashscope-hk:qwen", "https://cn-hongkong.dashscope.aliyuncs.com/compatible-mode/v1", "DASHSCOPE_API_KEY"),
        ("gpt-5", "https://api.openai.com/v1", "OPENAI_API_KEY"),
        ("deepseek-chat", "https://api.deepseek.com", "DEEPSEEK_API_KEY"),
        ("gemini-3-pro", "https://generativelanguage.googleapis.com/v1beta/openai", "GEMINI_API_KEY"),
        ("claude-haiku-4-5", "https://api.anthropic.com/v1", "ANTHROPIC_API_KEY"),
        ("kimi-k3", "https://api.moonshot.cn/v1", "MOONSHOT_API_KEY"),
        ("glm-4.7", "https://open.bigmodel.cn/api/paas/v4", "ZHIPUAI_API_KEY"),
        ("openrouter:a/b:free", "https://openrouter.ai/api/v1", "OPENROUTER_API_KEY"),
        ("ollama:qwen3:8b", "http://localhost:11434/v1", ""),
        ("vllm:qwen3", "http://localhost:8000/v1", ""),
        ("llamacpp:any", "http://localhost:8080/v1", ""),
    ],
)
def test_each_provider_has_its_address_and_only_its_own_key(monkeypatch, name, base, variable):
    for provider in PROVIDERS.values():
        for known in provider.key_variables:
            monkeypatch.setenv(known, f"key-from-{known}")
    model = Model(name)
    assert (model.endpoint.url, model.name) == (f"{base}/chat/completions", name.split(":", 1)[-1])
    assert model.endpoint.key.value == (variable and f"key-from-{variable}")


@pytest.mark.parametrize(
    ("origin", "gets_it"),
    [
        ("https://ws-1.ap-northeast-1.maas.aliyuncs.com", True),
        ("https://DashScope.aliyuncs.com:443", True),
        ("http://dashscope.aliyuncs.com", False),
        ("https://dashscope.aliyuncs.com:8443", False),
        ("https://dashscope.aliyuncs.com.other.test", False),
        ("https://other.test/dashscope.aliyuncs.com", False),
        ("https://dashscope.oss-cn-beijing.aliyuncs.com", False),
    ],
)
@pytest.mark.parametrize("name", ["qwen-plus", "dashscope:qwen-plus"])
def test_a_providers_key_goes_only_to_its_own_origins(monkeypatch, name, origin, gets_it):
    monkeypatch.setenv("DASHSCOPE_API_KEY", KEY)
    assert Model(name, base_url=f"{origin}/v1").endpoint.key.value == (KEY if gets_it else "")


def test_the_general_key_goes_only_to_the_configured_server(monkeypatch, server):
    monkeypatch.setenv("TOOLGLASS_API_KEY", KEY)
    monkeypatch.setenv("TOOLGLASS_BASE_URL", server.script("Hi").url)
    with ModelServer() as other:
        Model("m").invoke("Hi")
        other.script("Hi").model().invoke("Hi")
    assert server.headers[0]["Authorization"] == f"Bearer {KEY}"
    assert "Authorization" not in other.headers[0]


def test_the_default_model_follows_the_key(monkeypatch):
    assert Model().engine is not None
    monkeypatch.setenv("DASHSCOPE_API_KEY", KEY)
    assert Model().name == "qwen-plus"


async def test_a_missing_key_is_reported_before_any_request():
    with pytest.raises(ModelError, match="DASHSCOPE_API_KEY"):
        await Model("qwen-plus").ready(Heard())


@pytest.mark.parametrize(
    "options",
    [
        *({"base_url": url} for url in ("model.test/v1", "ftp://model.test", "http://model.test:x", "http://[::1")),
        *({"base_url": f"https://{user}@model.test/v1"} for user in ("me:pw", ":pw")),
        *({"api_key": key} for key in ("sk-1\r\nX: y", "sk-密钥")),
        {"headers": {"X": "a\nb"}},
    ],
)
def test_unusable_settings_are_refused_at_once(options):
    with pytest.raises(ConfigError):
        Model("m", **options)


@pytest.mark.parametrize("ending", ["/v1", "/v1/", "/v1/chat/completions"])
def test_the_address_as_people_paste_it(ending):
    assert Model("m", base_url=f"https://model.test{ending}?v=1").endpoint.url == (
        "https://model.test/v1/chat/completions?v=1"
    )


def fields(name, tools=(now,), choice=None, **options):
    return Model(name, api_key=KEY, **options).setup("", list(tools), choice).fields


def test_what_each_provider_needs_is_sent_and_no_more():
    assert set(fields("gemini-3")) == {"model", "tools", "stream", "stream_options"}
    assert fields("qwen-plus")["parallel_tool_calls"] is True
    assert "parallel_tool_calls" not in fields("qwen-plus", ())
    assert "parallel_tool_calls" not in fields("qwen-plus", extra_body={"parallel_tool_calls": None})
    assert fields("qwen3.5-plus", choice="now")["enable_thinking"] is False
    assert fields("deepseek-chat", choice="required")["thinking"] == {"type": "disabled"}
    assert fields("gpt-5.6", max_tokens=9).items() >= {"reasoning_effort": "none", "max_completion_tokens": 9}.items()


@pytest.mark.parametrize("name", ["ollama:qwen3", "glm-4.7"])
def test_a_server_without_tool_choice_is_offered_only_what_was_chosen(name):
    assert fields(name, (now, weather), "now").items() >= {"tools": [now.schema]}.items()
    assert not {"tools", "tool_choice"} & fields(name, choice="none").keys()


def test_options_and_headers_reach_the_server(server):
    options = {"temperature": 0, "max_tokens": 9, "extra_body": {"seed": 1}, "headers": {"authorization": "Other x"}}
    server.script("Hi").model(api_key=KEY, **options).invoke("Hi")
    assert server.requests[0].items() >= {"temperature": 0, "max_tokens": 9, "seed": 1}.items()
    assert server.headers[0].getall("Authorization") == ["Other x"]


def test_a_name_that_providers_refuse_is_mapped_and_mapped_back(server):
    server.script(lambda body: calls((body["tool_choice"]["function"]["name"], {"city": "苏州"})), "晴。")
    run = Agent(server.model(), [now, weather], tool_choice="查天气").run("天气？")

    assert (run.actions[0].tool, run.messages[2].content) == ("查天气", "晴")
    assert server.requests[1]["messages"][-2]["tool_calls"][0]["function"]["name"] == weather.schema["function"]["name"]


def test_reasoning_and_signatures_go_back_only_to_their_sender(server):
    signature, block = {"google": {"thought_signature": "s1"}}, {"type": "reasoning.text", "index": 0}
    server.script(
        raw(
            chunk(reasoning_content="H", reasoning_details=[{**block, "text": "H"}]),
            chunk(reasoning_content="m", reasoning_details=[{**block, "text": "m", "signature": "s2"}]),
            *call_chunks(0, "now", {}),
            chunk(tool_calls=[{"extra_content": signature}]),
            *ending(),
        ),
        "Noon.",
    )
    run = Agent(server.model(), [now]).run("Time?")
    with ModelServer() as other:
        Agent(other.script("Yes.").model(), [now]).run("Sure?", history=run.messages)

    back, elsewhere = server.requests[1]["messages"][2], other.requests[0]["messages"][2]
    assert (back["reasoning_content"], back["tool_calls"][0]["extra_content"]) == ("Hm", signature)
    assert back["reasoning_details"] == [{**block, "text": "Hm", "signature": "s2"}]
    assert set(elsewhere) == {"role", "content", "tool_calls"} and "extra_content" not in elsewhere["tool_calls"][0]


def test_deepseek_gets_its_reasoning_field_even_when_empty(server):
    Agent(server.script(calls(("now", "")), "Noon.").model("deepseek:chat"), [now]).run("Time?")
    assert server.requests[1]["messages"][2]["reasoning_content"] == ""


def test_by_hand_a_choice_is_not_forced_again_after_its_result(server):
    bound = (
        server.script(calls(("now", {}, "a"), ("now", {}, "a")), "Noon.").model().bind_tools([now], tool_choice="now")
    )
    reply = bound.invoke("Time?")
    bound.invoke([UserMessage("Time?"), reply, *map(now.invoke, reply.tool_calls)])

    assert ["tool_choice" in request for request in server.requests] == [True, False]
    assert len({call.id for call in reply.tool_calls}) == 2
