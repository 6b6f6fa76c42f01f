"""Handing a message to a mail server, always over verified TLS."""

import ssl
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from toolglass.core.errors import ToolError
from toolglass.core.language import say
from toolglass.core.secrets import Secret
from toolglass.core.threads import in_thread

_SILENCE_SECONDS = 20.0
_UPLOAD_SECONDS = 240.0


@dataclass(frozen=True)
class Server:
    host: str
    port: int
    starttls: bool
    user: str
    password: Secret
    ca_file: str | None

    async def send(self, sender: str, recipients: Sequence[str], message: bytes) -> None:
        """To all of the recipients or to none, so that a corrected call sends nobody a second copy."""
        import aiosmtplib

        client = aiosmtplib.SMTP(
            hostname=self.host,
            port=self.port,
            use_tls=not self.starttls,
            start_tls=self.starttls,
            tls_context=await in_thread(lambda: ssl.create_default_context(cafile=self.ca_file)),
            local_hostname="[127.0.0.1]",  # a computer's own name is private, and may not be ASCII
            timeout=_SILENCE_SECONDS,
        )
        handing_over = False
        try:
            await client.connect()
            if self.password.value:
                await client.login(self.user or sender, self.password.value)
            await client.mail(sender)
            for recipient in recipients:
                await client.rcpt(recipient)
            handing_over = True
            await client.data(message, timeout=_UPLOAD_SECONDS)
            with suppress(aiosmtplib.SMTPException, OSError):
                await client.quit(timeout=2)
        except (aiosmtplib.SMTPException, OSError) as error:
            if handing_over and not isinstance(error, aiosmtplib.SMTPDataError):
                raise ToolError(
                    say(
                        f"The connection broke while sending ({error}). The message may have gone: do not repeat it.",
                        f"发送途中连接中断（{error}）。邮件可能已经发出，请勿重复发送。",
                    )
                ) from None
            raise ToolError(say("Nothing was sent. ", "邮件未发送。") + self._explain(error)) from None
        finally:
            client.close()

    def _explain(self, error: Exception) -> str:
        import aiosmtplib

        where = f"{self.host}:{self.port}"
        if isinstance(error, aiosmtplib.SMTPResponseException):
            said = f"{error.code} {error.message}"[:300]
            if isinstance(error, aiosmtplib.SMTPAuthenticationError):
                return say(
                    f"{where} refused the login ({said}). Check TOOLGLASS_SMTP_USER and TOOLGLASS_SMTP_PASSWORD; "
                    "QQ, 163 and Gmail want an authorisation code or app password, not the account's password.",
                    f"{where} 拒绝登录（{said}）。请检查 TOOLGLASS_SMTP_USER 和 TOOLGLASS_SMTP_PASSWORD；"
                    "QQ、163 和 Gmail 邮箱要填授权码，而不是登录密码。",
                )
            what = error.recipient if isinstance(error, aiosmtplib.SMTPRecipientRefused) else say("it", "此邮件")
            return say(f"{where} refused {what}: {said}", f"{where} 拒绝了 {what}：{said}")
        return say(
            f"No verified TLS session with {where}: {error}. Check the host and port (465 for TLS, 587 for STARTTLS). "
            "For a private certificate, set TOOLGLASS_SMTP_CA_FILE.",
            f"无法与 {where} 建立经过验证的 TLS 会话：{error}。请检查主机和端口（TLS 用 465，STARTTLS 用 587）。"
            "如使用私有证书，请设置 TOOLGLASS_SMTP_CA_FILE。",
        )
