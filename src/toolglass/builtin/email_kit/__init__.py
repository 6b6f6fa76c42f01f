"""Send email. A call's arguments are the whole message, so approving the call approves all of it."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from toolglass.builtin.email_kit.message import Mailbox, compose, mailbox
from toolglass.builtin.email_kit.smtp import Server
from toolglass.builtin.workspace import PathLike, Workspace
from toolglass.core.errors import ConfigError, ToolError, require_extra
from toolglass.core.language import say
from toolglass.core.secrets import Secret
from toolglass.core.settings import setting
from toolglass.core.threads import in_thread
from toolglass.tools.decorator import tool
from toolglass.tools.toolkit import Toolkit

_MAX_RECIPIENTS = 100
_TLS_PORTS = (465, 994)  # NetEase also listens on 994


def _server(
    host: str | None,
    port: int | None,
    user: str | None,
    password: str | None,
    starttls: bool | None,
    ca_file: PathLike | None,
) -> Server:
    configured = setting("SMTP_HOST")
    if not (host := host or configured):
        raise ConfigError(
            say(
                "The email kit needs a mail server. Set TOOLGLASS_SMTP_HOST (such as smtp.qq.com), "
                "TOOLGLASS_SMTP_USER (your address) and TOOLGLASS_SMTP_PASSWORD.",
                "email 工具包需要邮件服务器。请设置 TOOLGLASS_SMTP_HOST（如 smtp.qq.com）、"
                "TOOLGLASS_SMTP_USER（你的邮箱）和 TOOLGLASS_SMTP_PASSWORD（授权码）。",
            )
        )
    number = setting("SMTP_PORT", "465") if port is None else str(port)
    if not (number.isdecimal() and 0 < int(number) < 65536):
        raise ConfigError(say(f"The SMTP port {number!r} is not a port.", f"SMTP 端口 {number!r} 无效。"))
    if password is None:
        # A password goes only to the server that it was set for.
        password = setting("SMTP_PASSWORD") if configured in ("", host) else ""
    authority = os.fspath(ca_file or setting("SMTP_CA_FILE")) or None
    if authority and not Path(authority).is_file():
        raise ConfigError(say(f"The CA file {authority} does not exist.", f"CA 证书文件 {authority} 不存在。"))
    starttls = int(number) not in _TLS_PORTS if starttls is None else starttls
    return Server(host, int(number), starttls, user or setting("SMTP_USER"), Secret(password), authority)


def _sender(text: str) -> Mailbox:
    try:
        return mailbox(text)
    except ToolError:
        raise ConfigError(
            say(
                f"The sender {text!r} is not an address. Set TOOLGLASS_SMTP_USER or TOOLGLASS_SMTP_FROM to yours.",
                f"发件人 {text!r} 不是邮箱地址。请把 TOOLGLASS_SMTP_USER 或 TOOLGLASS_SMTP_FROM 设为你的邮箱。",
            )
        ) from None


def _listed(people: list[str] | str) -> list[str]:
    """Models often write the addresses as one string, sometimes with a list's brackets."""
    if not isinstance(people, str):
        return people
    return [person for part in re.split("[,;，；、]", people.strip("[] ")) if (person := part.strip(" \"'"))]


def _attached(workspace: Workspace | None, paths: Sequence[str]) -> list[Path]:
    if workspace:
        return list(dict.fromkeys(map(workspace.existing, paths)))
    if paths:
        raise ToolError(
            say(
                "Nothing was sent. Attachments need a workspace, which the user sets with --workspace.",
                "邮件未发送。添加附件需要工作区，请用户通过 --workspace 指定。",
            )
        )
    return []


def email(
    root: PathLike | None = None,
    *,
    host: str | None = None,
    port: int | None = None,
    user: str | None = None,
    password: str | None = None,
    sender: str | None = None,
    starttls: bool | None = None,
    ca_file: PathLike | None = None,
) -> Toolkit:
    """Attachments come from `root`. What is left out comes from the `TOOLGLASS_SMTP_*` settings."""
    require_extra("email", "aiosmtplib")
    server = _server(host, port, user, password, starttls, ca_file)
    author = _sender(sender or setting("SMTP_FROM") or server.user)
    workspace = None if root is None else Workspace(root)

    @tool(
        needs_approval=True,
        sequential=True,
        timeout=300,
        label={"en": "Send email", "zh": "发送邮件"},
        reason={
            "en": "A message only reaches someone if a mail server takes it.",
            "zh": "邮件要交给邮件服务器，对方才能收到。",
        },
        examples=["给 li@example.com 发邮件，提醒明早九点开会。", "Email sam@example.com that class moves to Friday."],
    )
    async def send_email(
        to: list[str] | str,
        subject: str,
        body: str,
        cc: list[str] | str | None = None,
        attachments: list[str] | None = None,
    ) -> str:
        """Send an email (发邮件).

        Args:
            to: Addresses.
            subject: One line.
            body: Plain text.
            cc: Addresses to copy.
            attachments: Paths in the workspace.
        """
        to, cc = _listed(to), _listed(cc or [])
        if not to or len(to) + len(cc) > _MAX_RECIPIENTS:
            raise ToolError(say(f"Give 1 to {_MAX_RECIPIENTS} recipients.", f"收件人应为 1 至 {_MAX_RECIPIENTS} 个。"))
        main, copied = [mailbox(text) for text in to], [mailbox(text) for text in cc]
        files = await in_thread(lambda: _attached(workspace, attachments or ()))
        message = await in_thread(lambda: compose(author, main, copied, subject, body, files))
        recipients = list(dict.fromkeys(person.address for person in (*main, *copied)))
        await server.send(author.address, recipients, message)
        everyone, names = ", ".join(recipients), ", ".join(file.name for file in files)
        return say(
            f"{server.host} accepted the message from {author.address} to {everyone}.",
            f"{server.host} 已接收由 {author.address} 发给 {everyone} 的邮件。",
        ) + (say(f" Attached: {names}.", f"附件：{names}。") if files else "")

    return Toolkit([send_email], name="email")
