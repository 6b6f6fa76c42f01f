"""Requests that must be refused, clearly and without harm."""

import gzip

import pytest
from support.site import TOKEN, a_class, of_type

from toolglass.web import guards


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "rebound.example"}, 403),
        ({"Host": "127.0.0.1.rebound.example"}, 403),
        ({"Host": "["}, 403),
        ({"Origin": "http://other.example"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "cross-site"}, 403),
        ({"Content-Type": "text/plain"}, 415),
        ({"Content-Type": "application/x-www-form-urlencoded"}, 415),
    ],
)
@pytest.mark.parametrize("hosted", [False, True])
def test_another_site_cannot_ask(server, serve, headers, status, hosted):
    client = serve(hosting=a_class()).client(TOKEN) if hosted else serve().client()
    assert client.ask(headers=headers).status == status
    assert server.requests == []


def test_the_host_names_that_are_ours(serve):
    local, hosted = serve().client(), serve(hosting=a_class(public_url="https://class.test")).client()
    names = ["localhost:1", "[::1]:1", "192.168.1.9:1", "class.test"]
    assert [local.get("/", {"Host": name}).status for name in names] == [200, 200, 403, 403]
    assert [hosted.get("/", {"Host": name}).status for name in names] == [200] * 4


def test_a_server_with_no_token_refuses_what_a_proxy_relays(serve):
    status, why = serve().client().ask(headers={"X-Forwarded-For": "192.0.2.1"}).refusal()
    assert (status, "--public-url" in why) == (403, True)


def nested(depth):
    return b'{"name":"calculate","call_id":"c","allow":true,"arguments":{"expression":%b}}' % (
        b"[" * depth + b"]" * depth
    )


def test_a_malformed_body_gets_a_message_on_every_route(room):
    ann = room().ann
    bodies = [b"", b"{", b"[]", b"null", b"\xff\xfe", b'{"question":"\\ud800","name":"\\ud800"}', b'{"question":1}']
    bodies += [nested(depth) for depth in (70, 400, 900, 100_000)]
    for path in ("runs", "runs/x/decision", "runs/x/hand-in", "tools/call", "name", "import"):
        for body in bodies:
            status, why = ann.post(f"/api/{path}", body).refusal()
            assert (status, bool(why)) == (400, True), (path, body[:50])


@pytest.mark.parametrize(
    ("asked", "cause"), [({"question": " "}, "empty"), ({"mode": "both"}, "mode"), ({"base_url": "ftp://x"}, "URL")]
)
def test_a_bad_field_is_named(serve, asked, cause):
    status, why = serve().client().ask(**asked).refusal()
    assert (status, cause in why) == (400, True)


def test_oversized_and_garbled_bodies(room):
    site = room()
    big = b'{"question":"%b"}' % (b"x" * (3 << 20))
    zipped = {"Content-Encoding": "gzip"}
    assert site.ann.post("/api/runs", b"", {"Content-Length": str(len(big))}).status == 413
    assert site.ann.post("/api/runs", gzip.compress(big), zipped).status == 413
    assert site.ann.post("/api/runs", b"this is not gzip", zipped).status == 400
    assert site.client().post("/api/join", {"code": "x" * 5000}).status == 413
    assert len(site.ann.ask().runs()) == 2


def test_a_body_that_never_comes_is_given_up(serve, monkeypatch):
    monkeypatch.setattr(guards, "_BODY_SECONDS", 0.01)
    assert serve().client().post("/api/runs", b"{", {"Content-Length": "10"}).status == 400


def test_odd_bytes_in_headers_and_addresses_break_nothing(server, room, held):
    site = room()
    assert site.client().get("/api/state", {"Cookie": f"toolglass_{site.port}=\xff.\xfe"}).status == 401
    assert site.client().get("/api/state", {"Authorization": "Bearer \xff"}).status == 401
    assert site.bo.get("/api/runs?search=%FF%00%25&before=nan", {"X-Forwarded-For": "\xff"}).status == 200
    assert site.teacher.get("/api/class").json()["students"][1]["address"] == "unknown"
    assert site.ann.get("/api/runs/%FF%00").status == 404
    assert site.ann.get("/api/runs?before=x").status == 400
    server.script(held)
    (reply := site.ann.ask(mode="plain")).events(until=of_type("text"))
    assert site.ann.get(f"/api/runs/{reply.id}/events?plain=x").status == 400


def test_a_refusal_is_in_the_pages_language(serve):
    assert "加入" in serve(hosting=a_class()).client().ask(headers={"X-Toolglass-Lang": "zh"}).refusal()[1]
