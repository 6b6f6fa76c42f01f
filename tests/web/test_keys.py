"""Where keys go, and where they never appear. Real providers are judged on the choice alone, with no request."""

import asyncio
import ssl
from contextlib import closing
from pathlib import Path

import pytest
import trustme
from support.model_server import ModelServer, fails
from support.site import TOKEN, a_class

from toolglass import Model
from toolglass.core.settings import home
from toolglass.web.choice import hosts_choice, students_choice
from toolglass.web.config import Config
from toolglass.web.refusal import Refusal

KEY, OWN_KEY = "sk-the-teachers-key-0123456789", "sk-a-students-own-key-9876543210"


def keys_seen(server):
    return {headers.get("Authorization", "").removeprefix("Bearer ") for headers in server.headers}


def all_that_is_shown(client, reply):
    shown = reply.read()
    run = f"/api/runs/{reply.id}"
    exports = [f"{run}/export.{kind}" for kind in ("json", "md", "html", "yaml")]
    for path in ("/api/state", "/api/tools", "/api/class", "/api/runs", run, f"{run}/wire/react", *exports):
        shown += client.get(path).read()
    return shown + b"".join(map(Path.read_bytes, home().glob("runs.sqlite*")))


def test_the_key_follows_another_model_but_not_another_address(server, serve, monkeypatch):
    monkeypatch.setenv("TOOLGLASS_API_KEY", KEY)
    monkeypatch.setenv("TOOLGLASS_BASE_URL", server.url)
    client = serve(Model("test-model")).client()
    with ModelServer() as other:
        other.otherwise = "Hello."
        for name in ("", "qwen-plus", "openai:gpt-4o"):
            client.ask(model=name).runs()
            client.ask(model=name, base_url=other.url).runs()
    assert (keys_seen(server), keys_seen(other)) == ({KEY}, {""})


@pytest.mark.parametrize(
    ("variable", "ours", "name", "base_url"),
    [
        ("TOOLGLASS_API_KEY", "deepseek-chat", "qwen-plus", ""),
        ("TOOLGLASS_API_KEY", "vllm:any", "any", "https://dashscope.aliyuncs.com/compatible-mode/v1"),
        ("DASHSCOPE_API_KEY", "qwen-plus", "dashscope-intl:qwen-plus", ""),
        ("DASHSCOPE_API_KEY", "qwen-plus", "qwen-plus", "https://theirs.cn-beijing.maas.aliyuncs.com/v1"),
    ],
)
def test_the_environment_does_not_carry_the_key_to_another_origin(monkeypatch, variable, ours, name, base_url):
    monkeypatch.setenv(variable, KEY)
    with pytest.raises(Refusal, match="key goes only to"):
        hosts_choice(Config(Model(ours, api_key=KEY)), name, base_url, "")


def test_another_provider_gets_its_own_variable(monkeypatch):
    monkeypatch.setenv("TOOLGLASS_API_KEY", KEY)
    monkeypatch.setenv("DASHSCOPE_API_KEY", OWN_KEY)
    config = Config(Model("deepseek-chat", api_key=KEY))
    assert hosts_choice(config, "qwen-plus", "", "").endpoint.key.value == OWN_KEY
    assert hosts_choice(config, "deepseek-reasoner", "", "").endpoint.key.value == KEY


@pytest.mark.parametrize("who", ["teacher", "ann"])
@pytest.mark.parametrize("reply", [f"The key is {KEY}.", fails(401, f"Incorrect key {KEY}")], ids=["said", "error"])
def test_the_key_is_in_no_response_export_or_file(server, room, who, reply):
    server.otherwise = reply
    client = getattr(room(server.model(api_key=KEY)), who)
    shown = all_that_is_shown(client, client.ask(f"Is it {KEY}?"))
    assert (b"[hidden]" in shown, KEY.encode() in shown) == (True, False)


def test_a_students_own_key_is_used_and_kept_nowhere(server, room):
    server.otherwise = fails(401, f"Incorrect key {OWN_KEY}")
    ann = room(server.model(api_key=KEY)).ann
    assert OWN_KEY.encode() not in all_that_is_shown(ann, ann.ask(api_key=OWN_KEY, model="other"))
    assert keys_seen(server) == {OWN_KEY}


def test_a_student_cannot_choose_the_address_or_spend_the_key_on_another_model(server, room):
    ann = room(server.model(api_key=KEY), base_url=server.url).ann
    choices = [{"base_url": server.url}, {"base_url": server.url, "api_key": OWN_KEY}, {"model": "dearer"}]
    for choice in (*choices, {"model": "local:any.gguf", "api_key": OWN_KEY}):
        assert ann.ask(**choice).status == 403
    assert server.requests == []


@pytest.mark.parametrize("word", ["short1", "get_exchange_rate", "get_current_datetime", "1234567890123456"])
def test_a_word_cannot_be_masked_in_everyones_runs_by_calling_it_a_key(room, word):
    assert room().ann.ask(api_key=word).status == 400


def test_a_students_key_goes_to_the_classes_provider_whatever_the_models_name():
    model = students_choice(Config(Model("qwen-plus", api_key=KEY)), "openai:gpt-4o", "", OWN_KEY)
    assert (model.endpoint.origin, model.endpoint.key.value) == ("https://dashscope.aliyuncs.com", OWN_KEY)


def test_a_made_up_key_is_no_way_round_the_budget_or_to_another_model(room):
    ann = room(hosting=a_class(token_budget=1)).ann
    assert ann.ask(api_key=OWN_KEY, model="larger").status == 403
    ann.ask(api_key=OWN_KEY, mode="plain").runs()
    assert ann.ask(api_key=OWN_KEY).status == 429


@pytest.mark.parametrize(
    ("public_url", "headers", "taken"),
    [
        ("", {}, True),
        ("", {"Host": "192.168.1.9:PORT"}, False),
        ("", {"X-Forwarded-For": "192.0.2.1"}, False),
        ("http://class.test", {}, False),
        ("https://class.test", {"X-Forwarded-For": "192.0.2.1", "X-Forwarded-Proto": "https"}, True),
    ],
)
def test_a_key_is_taken_only_over_tls_or_loopback(serve, public_url, headers, taken):
    site = serve(hosting=a_class(public_url=public_url))
    client, headers = site.client(TOKEN), {name: text.replace("PORT", str(site.port)) for name, text in headers.items()}
    assert client.get("/api/state", headers).json()["takes_key"] is taken
    assert client.ask(api_key=OWN_KEY, headers=headers).status == (200 if taken else 403)


@pytest.mark.parametrize(("lang", "advice"), [("en", ["Check the key", "region"]), ("zh", ["检查密钥", "地域"])])
def test_a_wrong_key_or_region_says_what_to_do(server, room, lang, advice):
    server.otherwise = fails(401, "Incorrect API key provided.", code="invalid_api_key")
    run = room(server.model(api_key=KEY)).ann.ask(lang=lang).runs()["react"]
    assert run["error_kind"] == "key"
    assert all(words in run["error"] for words in advice)


def test_an_untrusted_certificate_says_what_to_do(server, serve):
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    trustme.CA().issue_cert("127.0.0.1").configure_cert(context)
    with closing(server.call(asyncio.start_server(lambda *_: None, "127.0.0.1", 0, ssl=context))) as untrusted:
        url = f"https://127.0.0.1:{untrusted.sockets[0].getsockname()[1]}/v1"
        run = serve(Model("any", base_url=url)).client().ask(mode="plain").runs()["plain"]
    assert (run["error_kind"], "SSL_CERT_FILE" in run["error"]) == ("tls", True)
