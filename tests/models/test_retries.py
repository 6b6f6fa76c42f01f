"""What is retried, how long the wait is, and what a failure says."""

import asyncio
import os
import ssl
import subprocess
import sys
import threading
import time
from email.utils import formatdate

import pytest
import trustme
from support.loopback import closed_port
from support.model_server import DROP, Reply, chunk, ending, fails, raw
from support.replies import Heard

from toolglass import Model, ModelError, UserMessage
from toolglass.models import transport
from toolglass.models.base import Request
from toolglass.models.failures import from_response


@pytest.fixture(autouse=True)
def short_waits(monkeypatch):
    monkeypatch.setattr(transport, "_FIRST_WAIT_SECONDS", 0.002)


async def ask(model, heard):
    return await model.reply(Request(model.setup("", []), [UserMessage("Hi")]), heard)


async def failure_of(model):
    heard = Heard()
    with pytest.raises(ModelError) as caught:
        await ask(model, heard)
    return caught.value, heard.waits


@pytest.mark.parametrize(
    "failure",
    [
        fails(429),
        fails(500),
        fails(503),
        fails(408),
        raw(DROP),
        raw(chunk(content="Ha"), DROP),
        raw(chunk(content="Ha")),
    ],
)
def test_a_passing_failure_is_retried_with_the_same_request(server, failure):
    assert server.script(failure, "Hello.").model().invoke("Hi").content == "Hello."
    assert server.requests[0] == server.requests[1]


async def test_waits_grow_and_retries_end(server):
    server.otherwise = fails(502, "<h1>Bad gateway</h1>")
    error, waits = await failure_of(server.model())
    assert (error.kind, error.status, len(server.requests)) == ("server", 502, 4)
    assert waits[0] < waits[1] < waits[2]


async def test_retry_after_sets_the_wait(server):
    heard = Heard()
    await ask(server.script(fails(429, headers={"Retry-After": "0.03"}), "Hello.").model(), heard)
    assert heard.waits == [0.03]


async def test_a_wait_of_an_hour_is_reported_instead(server):
    error, waits = await failure_of(server.script(fails(429, headers={"Retry-After": "3600"})).model())
    assert (error.kind, error.retry_after, waits) == ("rate_limit", 3600, [])


def test_retry_after_as_a_date_or_as_nonsense():
    def wait(header):
        return from_response(429, b"", header, "").retry_after

    assert 900 < wait(formatdate(time.time() + 1000, usegmt=True)) <= 1000
    assert [wait(header) for header in (formatdate(0, usegmt=True), "soon", "-1", "nan")] == [0, None, None, None]


@pytest.mark.parametrize(
    ("failure", "kind", "advice"),
    [
        (fails(401), "key", "region"),
        (fails(400, "API key not valid."), "key", "API key"),
        (fails(400, code="Arrearage"), "billing", "Top it up"),
        (fails(429, "余额不足或无可用资源包,请充值。"), "billing", "Top it up"),
        (fails(403, code="AllocationQuota.FreeTierOnly"), "billing", "quota"),
        (fails(400, code="data_inspection_failed"), "filtered", "filter"),
        (fails(400, "Range of input length should be [1, 30720]"), "context", "too long"),
        (fails(404, "no such model"), "request", "Check its name"),
        (Reply([b'[{"error": {"code": 400, "message": "odd field"}}]'], 400), "request", "odd field"),
        (Reply([b"\xff<b>Denied</b>"], 403), "request", "Denied"),
    ],
)
async def test_a_lasting_failure_is_explained_and_not_retried(server, failure, kind, advice):
    error, _ = await failure_of(server.script(failure).model())
    assert (error.kind, len(server.requests)) == (kind, 1)
    assert advice in str(error)


def test_one_code_means_different_things_at_different_providers():
    body = b'{"error": {"code": "insufficient_quota", "message": "You exceeded your current quota"}}'
    throttled = from_response(429, body, None, "https://ws-1.cn-beijing.maas.aliyuncs.com")
    empty = from_response(429, body, None, "https://api.openai.com")
    assert [(error.kind, error.retryable) for error in (throttled, empty)] == [("rate_limit", True), ("billing", False)]


async def test_a_redirect_is_not_followed_with_the_key(server):
    server.script(fails(307, headers={"Location": f"{server.url}/chat/completions"}))
    error, _ = await failure_of(server.model(api_key="sk-0123456789"))
    assert "redirects" in str(error) and len(server.requests) == 1


async def test_an_unreachable_server_is_named():
    origin = f"http://127.0.0.1:{closed_port()}"
    error, waits = await failure_of(Model("m", base_url=f"{origin}/v1", max_retries=1))
    assert (error.kind, len(waits)) == ("network", 1) and origin in str(error)


async def test_silence_gets_one_more_try(server):
    server.otherwise = raw(chunk(content="Ha"), threading.Event())
    error, waits = await failure_of(server.model(timeout=0.05))
    assert (error.kind, len(waits)) == ("timeout", 1)


async def test_a_blocked_loop_is_not_the_servers_silence(server):
    server.otherwise = raw(chunk(content="Ha"), 0.05, chunk(content="!"), *ending())
    heard, model = Heard(), server.model(timeout=0.5, max_retries=0)
    heard.text = lambda text: asyncio.get_running_loop().call_soon(time.sleep, 0.7)
    assert (await model.reply(Request(model.setup("", []), [UserMessage("Hi")]), heard)).content == "Ha!"


async def test_keep_alive_comments_do_not_hold_a_run_for_ever(server):
    server.otherwise = raw(*[b": waiting\n\n", 0.005] * 10_000)
    error, _ = await failure_of(server.model(timeout=0.05, max_retries=0))
    assert error.kind == "timeout"


@pytest.mark.parametrize("end", [[chunk("stop"), DROP], [*ending(), threading.Event()]])
def test_trouble_after_the_finish_costs_no_retry(server, end):
    assert server.script(raw(chunk(content="Hello."), 0.01, *end)).model().invoke("Hi").content == "Hello."
    assert len(server.requests) == 1


def test_a_line_of_several_megabytes(server):
    assert len(server.script(raw(chunk("stop", content="苏" * 1_000_000))).model().invoke("Hi").content) == 1_000_000


async def test_an_untrusted_certificate_is_explained_and_the_advice_works(tmp_path):
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")

    async def answer(reader, writer):
        await reader.readuntil(b"]}")
        body = chunk("stop", content="Hello.")
        writer.write(b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n%b" % (len(body), body))
        writer.close()

    async with await asyncio.start_server(answer, "127.0.0.1", 0, ssl=context) as listening:
        url = f"https://127.0.0.1:{listening.sockets[0].getsockname()[1]}/v1"
        error, waits = await failure_of(Model("m", base_url=url))
        code = f"from toolglass import Model; print(Model('m', base_url='{url}').invoke('Hi').content)"
        trusting = {**os.environ, "SSL_CERT_FILE": str(tmp_path / "ca.pem")}
        printed = await asyncio.to_thread(subprocess.check_output, [sys.executable, "-c", code], env=trusting)

    assert (error.kind, waits) == ("tls", []) and "SSL_CERT_FILE" in str(error)
    assert printed.strip() == b"Hello."
