"""A message that says exactly what was approved. No text can add a header or a recipient."""

import mimetypes
import re
from collections.abc import Sequence
from email import policy
from email.header import Header
from email.message import EmailMessage
from email.utils import formataddr, formatdate, make_msgid
from pathlib import Path
from typing import NamedTuple

from toolglass.core.errors import ToolError
from toolglass.core.language import say

_MAX_MB = 25
_MAX_HEADER = 500
_BREAKS = re.compile(r"[\x00-\x1f\x7f\x85\u2028\u2029]")
_ATOM = r"[A-Za-z0-9#$&'*+/=^_`{|}~-]+"
_ADDRESS = re.compile(rf"{_ATOM}(?:\.{_ATOM})*@[A-Za-z0-9-]+(?:\.[A-Za-z0-9-]+)*")
_NAMED = re.compile(r"([^<>@]*)<([^<>]*)>")
# Headers are encoded here and then left alone; 7-bit bodies suit every server.
_POLICY = policy.SMTP.clone(cte_type="7bit", refold_source="none")


class Mailbox(NamedTuple):
    name: str
    address: str


def _one_line(text: str) -> str:
    if _BREAKS.search(text) or len(text) > _MAX_HEADER:
        raise ToolError(
            say(
                f"{text[:100]!r} must be one line of at most {_MAX_HEADER} characters.",
                f"{text[:100]!r} 必须是不超过 {_MAX_HEADER} 个字符的单行文字。",
            )
        )
    return text


def mailbox(text: str) -> Mailbox:
    """Exactly one address, bare or as `Name <address>`."""
    named = _NAMED.fullmatch(_one_line(text.strip()))
    name, address = (named[1].strip().strip('"'), named[2].strip()) if named else ("", text.strip())
    local, _, domain = address.rpartition("@")
    try:
        address = f"{local}@{domain.encode('idna').decode()}"
    except UnicodeError:
        address = ""
    if not _ADDRESS.fullmatch(address) or "=?" in name:
        raise ToolError(
            say(
                f"{text!r} is not one email address. Write name@example.com, one to an item.",
                f"{text!r} 不是一个有效的邮箱地址。请写成 name@example.com，每项一个。",
            )
        )
    return Mailbox(name, address)


def _subject_header(subject: str) -> str:
    # Text that looks like an encoded word is encoded too, or the reader would decode it into something else.
    plain = _one_line(subject).isascii() and "=?" not in subject
    return Header(subject, "us-ascii" if plain else "utf-8", header_name="Subject").encode()


def compose(
    sender: Mailbox, to: Sequence[Mailbox], cc: Sequence[Mailbox], subject: str, body: str, files: Sequence[Path]
) -> bytes:
    if len(body) + sum(file.stat().st_size for file in files) > _MAX_MB * 1_000_000:
        raise ToolError(say(f"A message can hold at most {_MAX_MB} MB.", f"一封邮件最多 {_MAX_MB} MB。"))
    message = EmailMessage(_POLICY)
    for header, people in (("From", [sender]), ("To", to), ("Cc", cc)):
        if people:
            message.set_raw(header, ",\n ".join(map(formataddr, people)))
    message.set_raw("Subject", _subject_header(subject))
    message["Date"] = formatdate(localtime=True)
    message["Message-ID"] = make_msgid(domain=sender.address.rpartition("@")[2])
    message.set_content(body)
    for file in files:
        if "=?" in _one_line(file.name):
            raise ToolError(say(f"Rename {file.name!r} to attach it.", f"请先重命名 {file.name!r} 再添加为附件。"))
        kind, compression = mimetypes.guess_type(file.name)
        opaque = not kind or compression or kind.startswith(("message/", "multipart/"))
        maintype, _, subtype = ("application/octet-stream" if opaque else str(kind)).partition("/")
        message.add_attachment(file.read_bytes(), maintype=maintype, subtype=subtype, filename=file.name)
    return message.as_bytes()
