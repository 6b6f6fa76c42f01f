"""Against real SMTP servers on loopback, with certificates from a throwaway authority."""

import ssl
from email import message_from_bytes, policy

import pytest
import trustme
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult
from hypothesis import given
from hypothesis import strategies as st
from support.loopback import closed_port
from support.model_server import calls

from toolglass import Agent, ConfigError, ToolError
from toolglass.builtin import email
from toolglass.builtin.email_kit.message import compose, mailbox

pytestmark = pytest.mark.filterwarnings("ignore:Session.login_data", "ignore:Requiring AUTH")
PASSWORD = "authorisation-code-1"
NOTE = {"to": ["li@example.com"], "subject": "Hello", "body": "Text"}


class Inbox:
    def __init__(self):
        self.envelopes, self.logins, self.hang_up = [], [], False

    def authenticate(self, _server, _session, _envelope, _mechanism, login):
        self.logins.append(login.login.decode())
        return AuthResult(success=login.password.decode() == PASSWORD, handled=False)

    async def handle_RCPT(self, _server, _session, envelope, address, _options):
        if address.startswith("nobody@"):
            return "550 No such user"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, _session, envelope):
        self.envelopes.append(envelope)
        if self.hang_up:
            server.transport.abort()
        return "250 OK"


@pytest.fixture
def inbox():
    return Inbox()


@pytest.fixture
def serve(inbox, monkeypatch, tmp_path_factory):
    """Start a server and point the settings at it."""
    authority, started = trustme.CA(), []
    ca_file = tmp_path_factory.mktemp("ca") / "ca.pem"
    authority.cert_pem.write_to_path(ca_file)

    def start(tls="tls_context", certified="127.0.0.1"):
        context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        authority.issue_cert(certified).configure_cert(context)
        options = {"authenticator": inbox.authenticate, "auth_require_tls": False} | ({tls: context} if tls else {})
        started.append(Controller(inbox, "127.0.0.1", closed_port(), server_hostname="test", **options))
        started[-1].start()
        settings = {"HOST": "127.0.0.1", "PORT": started[-1].port, "USER": "me@example.com", "PASSWORD": PASSWORD}
        for name, value in (settings | {"CA_FILE": ca_file}).items():
            monkeypatch.setenv(f"TOOLGLASS_SMTP_{name}", str(value))

    yield start
    for controller in started:
        controller.stop()


def parsed(data):
    return message_from_bytes(data, policy=policy.default)


@pytest.mark.parametrize("tls", ["tls_context", "ssl_context"])
async def test_a_chinese_message_with_an_attachment_arrives_whole(serve, inbox, tmp_path, tls):
    serve(tls)
    table = "品名,单价\r\n茶,12\n".encode("gbk")
    (tmp_path / "销售 报表.csv").write_bytes(table)
    (send,) = email(tmp_path, starttls=tls == "tls_context", sender="王老师 <me@example.com>")

    shown = await send(["Li, 李 <li@example.com>"], "周报" * 30, "你好\n.\n完", ["z@例子.example"], ["销售 报表.csv"])

    (envelope,) = inbox.envelopes
    message = parsed(envelope.content)
    (attachment,) = message.iter_attachments()
    assert envelope.rcpt_tos == ["li@example.com", "z@xn--fsqu00a.example"]
    assert (message["Subject"], message["From"]) == ("周报" * 30, "王老师 <me@example.com>")
    assert message["To"].addresses[0].display_name == "Li, 李"
    assert message.get_body().get_content().splitlines() == ["你好", ".", "完"]
    assert (attachment.get_filename(), attachment.get_payload(decode=True)) == ("销售 报表.csv", table)
    assert envelope.content.isascii() and inbox.logins == ["me@example.com"]
    assert "accepted" in shown


@pytest.mark.parametrize("fault", ["no TLS", "another host's certificate", "unknown authority"])
async def test_nothing_is_said_without_verified_tls(serve, inbox, monkeypatch, fault):
    serve(None if fault == "no TLS" else "tls_context", "other.example" if "host" in fault else "127.0.0.1")
    if fault == "unknown authority":
        monkeypatch.delenv("TOOLGLASS_SMTP_CA_FILE")
    with pytest.raises(ToolError, match=r"Nothing was sent\. No verified TLS"):
        await email()["send_email"].ainvoke(NOTE)
    assert not inbox.logins and not inbox.envelopes


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"subject": "Hi\r\nBcc: x@example.com"}, "one line"),
        ({"subject": "Hi\u2028Bcc: x@example.com"}, "one line"),
        ({"to": ["li@example.com\nBcc: x@example.com"]}, "one line"),
        ({"to": ["li@example.com, x@example.com"]}, "not one email address"),
        ({"cc": ["boss@example.com <x@example.com>"]}, "not one email address"),
        ({"to": ["li"]}, "not one email address"),
        ({"to": []}, "1 to 100"),
        ({"to": ["li@example.com", "nobody@example.com"]}, r"Nothing was sent.*nobody@example.com: 550"),
        ({"attachments": ["../outside.txt"]}, "outside the workspace"),
        ({"attachments": [".env"]}, "hidden"),
        ({"attachments": ["big.bin"]}, "25 MB"),
    ],
)
async def test_a_bad_message_goes_to_nobody(serve, inbox, tmp_path, change, cause):
    serve()
    with (tmp_path / "big.bin").open("wb") as big:
        big.truncate(26_000_000)
    with pytest.raises(ToolError, match=cause):
        await email(tmp_path)["send_email"].ainvoke(NOTE | change)
    assert not inbox.envelopes


pieces = st.sampled_from(["=?utf-8?q?a=0D=0ABcc:_x?=", "=?", "?=", " ", "Bcc:", "中", "é", "x" * 90, '"', "😀", "  "])


@given(st.lists(pieces, max_size=5).map("".join).map(str.strip))
def test_a_subject_stays_the_text_that_was_approved(subject):
    me = mailbox("me@example.com")
    message = parsed(compose(me, [me], [], subject, "", []))
    assert message["Subject"].strip() == subject and "Bcc" not in message


async def test_a_wrong_password(serve):
    serve()
    with pytest.raises(ToolError, match=r"refused the login.*authorisation code"):
        await email(password="wrong")["send_email"].ainvoke(NOTE)


async def test_the_configured_password_goes_to_no_other_server(serve, inbox, monkeypatch):
    serve()
    monkeypatch.setenv("TOOLGLASS_SMTP_HOST", "localhost")
    await email(host="127.0.0.1")["send_email"].ainvoke(NOTE)
    assert inbox.envelopes and not inbox.logins


async def test_a_break_after_handing_over_is_not_called_unsent(serve, inbox):
    serve()
    inbox.hang_up = True
    with pytest.raises(ToolError, match="may have gone"):
        await email()["send_email"].ainvoke(NOTE)


def test_the_approver_sees_the_whole_message(serve, inbox, server):
    serve()
    note, seen = NOTE | {"body": "long " * 600 + "end"}, []
    server.script(calls(("send_email", note)), "Not sent.")
    Agent(server.model(), tools=email(), approve=lambda call: seen.append(call.arguments)).run("?")
    assert seen == [note] and not inbox.envelopes


@pytest.mark.parametrize(
    ("options", "advice"),
    [
        ({}, "TOOLGLASS_SMTP_HOST"),
        ({"host": "127.0.0.1"}, "TOOLGLASS_SMTP_FROM"),
        ({"host": "127.0.0.1", "port": 70000}, "port"),
        ({"host": "127.0.0.1", "ca_file": "absent.pem"}, "absent.pem"),
    ],
)
def test_missing_settings_are_named(options, advice):
    with pytest.raises(ConfigError, match=advice):
        email(**options)


@pytest.mark.parametrize(
    "to", ["a@example.com,b@example.com", "a@example.com； b@example.com", '["a@example.com", "b@example.com"]']
)
async def test_addresses_may_come_as_one_string(serve, inbox, to):
    serve()
    await email()["send_email"].ainvoke(NOTE | {"to": to, "cc": "王老师 <c@example.com>"})
    assert inbox.envelopes[0].rcpt_tos == ["a@example.com", "b@example.com", "c@example.com"]
