"""A real nginx with TLS, configured by the block in docs/hosting.md."""

import http.client
import shutil
import socket
import ssl
import subprocess

import pytest
import trustme
from support.docs import code_blocks
from support.loopback import closed_port
from support.site import TEACHER, TOKEN, Client, a_class, eventually, of_type

NAME = "class.example.edu"
AROUND = """daemon off; master_process off; pid nginx.pid; error_log stderr; events {}
http { access_log access.log; client_body_temp_path body; proxy_temp_path proxy; fastcgi_temp_path fastcgi;
uwsgi_temp_path uwsgi; scgi_temp_path scgi; %s }"""


class Secure(Client):
    """Connects to loopback, under the class's name."""

    def __init__(self, port, authority):
        super().__init__(port)
        self.context = ssl.create_default_context()
        authority.configure_trust(self.context)

    def connection(self):
        connection = http.client.HTTPConnection(NAME, self.port)
        plain = socket.create_connection(("127.0.0.1", self.port), 30)
        connection.sock = self.context.wrap_socket(plain, server_hostname=NAME)
        return connection


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@pytest.fixture
def proxied(serve, tmp_path):
    if not (nginx := shutil.which("nginx") or shutil.which("/usr/sbin/nginx")):
        pytest.skip("nginx is not installed")
    port, authority = closed_port(), trustme.CA()
    site, certificate = serve(hosting=a_class(public_url=f"https://{NAME}:{port}")), authority.issue_cert(NAME)
    certificate.cert_chain_pems[0].write_to_path(tmp_path / "fullchain.pem")
    certificate.private_key_pem.write_to_path(tmp_path / "key.pem")
    (block,) = code_blocks("docs/hosting.md", "nginx")
    here = {"listen 443": f"listen 127.0.0.1:{port}", ":5173": f":{site.port}", "/etc/ssl/class": tmp_path.as_posix()}
    for printed, actual in here.items():
        assert printed in block
        block = block.replace(printed, actual)
    (tmp_path / "nginx.conf").write_text(AROUND % block, encoding="utf-8")
    with subprocess.Popen([nginx, "-p", tmp_path, "-c", "nginx.conf", "-e", "stderr"]) as child:
        try:
            eventually(lambda: is_listening(port))
            yield lambda: Secure(port, authority)
        finally:
            child.terminate()


def test_events_stream_through_nginx_as_they_happen(server, proxied, held, gate, tmp_path):
    server.script(held)
    student, teacher = proxied(), proxied()
    page = {"Origin": f"https://{NAME}:{student.port}"}
    assert student.post("/api/join", {"code": TOKEN}, page).headers["Set-Cookie"].endswith("; Secure")
    assert student.get("/api/state", {"X-Forwarded-For": "192.0.2.1"}).json()["takes_key"]
    teacher.post("/api/join", {"code": TEACHER}, page).read()
    assert teacher.get("/api/class").json()["students"][0]["address"] == "127.0.0.1"  # not what the student claimed

    reply = student.ask(mode="plain", headers=page)
    last = reply.events(until=of_type("text"))[-1]  # the model is still waiting at the gate
    reply.close()
    again = student.get(f"/api/runs/{reply.id}/events?plain={last['seq']}")
    gate.set()
    assert again.runs()["plain"]["answer"] == "First half. Second half."
    assert proxied().ask(headers=page).status == 401
    assert student.ask(headers={"Origin": "https://other.example"}).status == 403
    assert TOKEN not in (tmp_path / "access.log").read_text(encoding="utf-8")
