"""Which addresses a model may reach: the public internet, and what the host has allowed."""

import asyncio
import re
import socket
from collections.abc import Iterable
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network
from urllib.parse import urlsplit

from toolglass.core.errors import ConfigError, ToolError
from toolglass.core.language import say

type Address = IPv4Address | IPv6Address
_NAT64 = IPv6Network("64:ff9b::/96")
_GLOBAL_UNICAST = IPv6Network("2000::/3")
# Cloud providers' internal services at addresses that `is_global` passes, on some or all versions of Python.
_CLOUD_INTERNAL = (IPv4Network("168.63.129.16/32"), IPv4Network("192.0.0.0/24"))


def _unwrapped(address: Address) -> Address:
    """The IPv4 address that an IPv6 one stands for, if any."""
    if isinstance(address, IPv4Address):
        return address
    if address in _NAT64:
        return IPv4Address(address.packed[-4:])
    return address.ipv4_mapped or address.sixtofour or address


def _is_public(address: Address) -> bool:
    if isinstance(address, IPv6Address):
        return address.is_global and address in _GLOBAL_UNICAST
    return address.is_global and not address.is_multicast and not any(address in net for net in _CLOUD_INTERNAL)


async def look_up(host: str, port: int) -> list[str]:
    found = await asyncio.get_running_loop().getaddrinfo(host, port, type=socket.SOCK_STREAM)
    return list(dict.fromkeys(str(entry[4][0]) for entry in found))


class Guard:
    """`allow` holds host names, addresses, either with a port, and networks. A string is split at commas."""

    def __init__(self, allow: str | Iterable[str] = ()) -> None:
        self._networks: list[IPv4Network | IPv6Network] = []
        self._hosts: set[tuple[str, int | None]] = set()
        for entry in allow.replace(",", " ").replace("，", " ").split() if isinstance(allow, str) else allow:
            try:
                self._networks.append(ip_network(entry, strict=False))
            except ValueError:
                self._hosts.add(_host_and_port(entry))

    def _names(self, host: str, port: int) -> bool:
        host = host.lower().rstrip(".")
        return (host, None) in self._hosts or (host, port) in self._hosts

    def permits(self, host: str, port: int, address: str) -> bool:
        """Whether `host` may be reached at this one of its addresses."""
        real = _unwrapped(ip_address(address))
        allowed = self._names(host, port) or self._names(str(real), port)
        return allowed or _is_public(real) or any(real in network for network in self._networks)

    async def addresses(self, host: str, port: int) -> list[str]:
        """The host's permitted addresses. Connect to these: a second look-up could give others."""
        found = await look_up(host, port)
        if permitted := [address for address in found if self.permits(host, port, address)]:
            return permitted
        where = host if host in found else f"{host} ({found[0]})"
        raise ToolError(
            say(
                f"Refused: {where} is a private or local address. Only the user can allow it, in TOOLGLASS_WEB_ALLOW.",
                f"已拒绝：{where} 是内网或本机地址。只有用户可以通过 TOOLGLASS_WEB_ALLOW 放行。",
            )
        )


def _host_and_port(entry: str) -> tuple[str, int | None]:
    try:
        parts = urlsplit(entry if "://" in entry else f"//{entry}")
        host = (parts.hostname or "").rstrip(".").encode("idna").decode()
        if re.fullmatch(r"[\w.:-]+", host) and parts.path in ("", "/"):
            return host, parts.port or {"http": 80, "https": 443}.get(parts.scheme)
    except ValueError:
        pass
    raise ConfigError(
        say(
            f"Cannot allow {entry!r}. Give a host (wiki.lan), a host and port (localhost:8000) or a network "
            "(10.0.0.0/8).",
            f"无法放行 {entry!r}。请填写主机（wiki.lan）、主机和端口（localhost:8000）或网段（10.0.0.0/8）。",
        )
    )
