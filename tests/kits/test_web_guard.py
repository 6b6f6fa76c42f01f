"""The guard's decisions. Nothing here opens a connection or asks a name server."""

import pytest

from toolglass import ConfigError, ToolError
from toolglass.builtin.web_kit.download import web_address
from toolglass.builtin.web_kit.guard import Guard

PRIVATE = ["10.0.0.1", "172.16.0.1", "192.168.1.1", "100.64.0.1", "198.18.0.1", "fc00::1", "fec0::1"]
LOCAL = ["127.0.0.1", "127.9.9.9", "0.0.0.0", "::1", "::", "169.254.1.1", "fe80::1", "fe80::1%eth0"]
METADATA = ["169.254.169.254", "100.100.100.200", "168.63.129.16", "192.0.0.192", "fd00:ec2::254"]
WRAPPED = ["::ffff:127.0.0.1", "::ffff:10.0.0.1", "::10.0.0.1", "64:ff9b::a9fe:a9fe", "2002:a00:1::", "2001::1"]
MULTICAST = ["224.0.1.1", "255.255.255.255", "ff0e::1"]


@pytest.mark.parametrize("address", [*PRIVATE, *LOCAL, *METADATA, *WRAPPED, *MULTICAST])
def test_refused(address):
    assert not Guard().permits("site.example", 80, address)


@pytest.mark.parametrize("address", ["93.184.215.14", "172.32.0.1", "2606:2800:21f::1", "64:ff9b::5db8:d70e"])
def test_public(address):
    assert Guard().permits("site.example", 443, address)


@pytest.mark.parametrize(
    ("allow", "permitted"),
    [
        *[(allow, True) for allow in ("Wiki.LAN", "wiki.lan:8080", "10.1.2.3", "10.1.2.3:8080", "a.lan，10.0.0.0/8")],
        *[(allow, True) for allow in (["http://wiki.lan:8080/"], ("::1", "wiki.lan."))],
        *[(allow, False) for allow in ("", "lan", "wiki.lan:80", "http://wiki.lan", "10.1.2.4", "192.168.0.0/16")],
    ],
)
def test_the_host_can_allow(allow, permitted):
    assert Guard(allow).permits("wiki.lan", 8080, "10.1.2.3") is permitted


@pytest.mark.parametrize("allow", ["*", "wiki.lan:port", "10.0.0.0/33", "http://wiki.lan/only/this", [""]])
def test_an_entry_that_would_not_mean_what_it_says(allow):
    with pytest.raises(ConfigError, match="Cannot allow"):
        Guard(allow)


async def test_only_a_names_permitted_addresses_are_used(monkeypatch):
    async def look_up(host, _port):
        return {"mixed.example": ["10.0.0.1", "93.184.215.14"], "inside.example": ["10.0.0.1"]}[host]

    monkeypatch.setattr("toolglass.builtin.web_kit.guard.look_up", look_up)
    assert await Guard().addresses("mixed.example", 80) == ["93.184.215.14"]
    with pytest.raises(ToolError, match=r"inside.example \(10.0.0.1\) is a private"):
        await Guard().addresses("inside.example", 80)


@pytest.mark.parametrize(
    "text",
    ["file:///a.txt", "ftp://a.example", "javascript:go()", "data:,x", "", "http://", "http://a:99999", "two words"],
)
def test_only_web_addresses(text):
    with pytest.raises(ToolError, match="not an http"):
        web_address(text)


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        (" a.example/文#top", "https://a.example/%E6%96%87"),
        ("a.example:8443/x", "https://a.example:8443/x"),
        ("HTTP://A.example/?q=a%26b", "http://a.example/?q=a%26b"),
    ],
)
def test_addresses_as_people_write_them(text, meant):
    assert str(web_address(text)) == meant
