"""How students find the server: its addresses on the local network, and a QR code."""

import io
import ipaddress
from urllib.parse import quote

from toolglass.core.secrets import Secret


def lan_addresses(bound: str) -> list[str]:
    """The likeliest first. A VPN or a virtual machine adds addresses that students cannot reach."""
    if bound not in ("0.0.0.0", "::", ""):
        return [f"[{bound}]" if ":" in bound else bound]
    import ifaddr

    found = [ipaddress.IPv4Address(ip.ip) for adapter in ifaddr.get_adapters() for ip in adapter.ips if ip.is_IPv4]
    usable = [str(address) for address in found if not (address.is_loopback or address.is_link_local)]
    usable.sort(key=lambda address: (not address.startswith(("192.168.", "10.")), address.endswith(".1")))
    return usable or ["127.0.0.1"]


def joining_link(url: str, secret: Secret) -> str:
    """The secret is in the fragment, which browsers do not send, so no proxy's log holds it."""
    return f"{url}/#join={quote(secret.value, safe='')}"


def qr_data_url(link: str) -> str:
    import segno

    return segno.make(link, micro=False).png_data_uri(scale=8, border=3)


def qr_text(link: str, encoding: str) -> str:
    """For a dark terminal, in characters that `encoding` has. GBK lacks the half blocks, and its full one is wide."""
    import segno

    code, compact = segno.make(link, micro=False), io.StringIO()
    code.terminal(compact, compact=True, border=2)
    drawings = [compact.getvalue()] + [
        "".join("".join(cells[dark] for dark in row) + "\n" for row in code.matrix_iter(border=2))
        for cells in (("█", "\u3000"), ("##", "  "))
    ]
    return next(text for text in drawings if text.encode(encoding, "replace").decode(encoding) == text)
