"""Who may come in. A visitor is a browser that once showed the class's token, its code, or the teacher's secret."""

import hashlib
import hmac
import re
import secrets
import time
import unicodedata
from dataclasses import dataclass, field

from toolglass.core.errors import ConfigError
from toolglass.core.language import say
from toolglass.core.secrets import Secret, new_secret
from toolglass.web.config import ClassConfig, Limits
from toolglass.web.hosting.rate import Rate
from toolglass.web.refusal import Refusal

_CODE_LETTERS = "23456789ABCDEFGHJKMNPQRSTUVWXYZ"  # none that looks like another on a projector
_UNGUESSABLE = 16
_GUESSES_EACH, _GUESSES_IN_ALL = 10, 300
_REMEMBERED = 5000


@dataclass(slots=True)
class Visitor:
    owner: str
    """Whose runs these are. The host's are those of the machine itself, whose owner is empty."""
    limits: Limits | None = None
    """None for the host."""
    name: str = ""
    address: str = ""
    last_seen: float = 0.0
    live: int = 0
    asked: int = 0
    tokens: int = 0
    questions: Rate = field(init=False)
    requests: Rate = field(init=False)

    def __post_init__(self) -> None:
        limits = self.limits or Limits()
        self.questions, self.requests = Rate(limits.questions_a_minute), Rate(limits.requests_a_minute)

    @property
    def is_host(self) -> bool:
        return self.limits is None

    def count(self, rate: Rate) -> None:
        if self.is_host:
            return
        if wait := rate.wait():
            en, zh = (
                f"That is too many in one minute. Try again in {wait} s.",
                f"一分钟内的请求太多，请 {wait} 秒后再试。",
            )
            raise Refusal(429, en, zh, retry_after=wait)
        rate.note()


def _same(given: str, wanted: str) -> bool:
    return hmac.compare_digest(given.encode(errors="replace"), wanted.encode())


def _as_code(typed: str) -> str:
    """A Chinese keyboard may type full-width letters."""
    return re.sub(r"[\s-]", "", unicodedata.normalize("NFKC", typed)).upper()


def _proof(secret: Secret, identity: str) -> str:
    return hmac.digest(secret.value.encode(), identity.encode(), "sha256").hex()[:32]


def _recall[T](known: dict[str, T], key: str, new: T | None = None) -> T | None:
    """Look up, or add. The longest unused entry makes room."""
    if (found := known.pop(key, new)) is not None:
        known[key] = found
    if len(known) > _REMEMBERED:
        del known[next(iter(known))]
    return found


class Door:
    def __init__(self, config: ClassConfig, host: Visitor) -> None:
        self._limits, self._host = config.limits, host
        self.token = Secret(config.token) if config.token else new_secret()
        self.teacher_secret = Secret(config.teacher_secret) if config.teacher_secret else new_secret()
        if self.token.value == self.teacher_secret.value:
            raise ConfigError(
                say("The teacher's secret must differ from the class's token.", "教师密钥不能与课堂令牌相同。")
            )
        if len(self.teacher_secret.value) < _UNGUESSABLE:
            raise ConfigError(
                say(
                    f"The teacher's secret needs at least {_UNGUESSABLE} characters.",
                    f"教师密钥至少需要 {_UNGUESSABLE} 个字符。",
                )
            )
        self.code = "".join(secrets.choice(_CODE_LETTERS) for _ in range(6))
        self.students: dict[str, Visitor] = {}
        self._guesses: dict[str, Rate] = {}
        self._all_guesses = Rate(_GUESSES_IN_ALL)

    def admit(self, given: str, address: str, old_cookie: str) -> str:
        """The cookie for whoever knows `given`. A browser that was here before keeps its identity, and so its runs."""
        shown = next((secret for secret in (self.teacher_secret, self.token) if _same(given, secret.value)), None)
        # A link cannot be guessed, so somebody else's guessing never locks its holder out.
        if shown is None or len(given) < _UNGUESSABLE:
            guesses = _recall(self._guesses, address, Rate(_GUESSES_EACH))
            assert guesses
            if wait := max(guesses.wait(), self._all_guesses.wait()):
                en, zh = (
                    f"Too many wrong codes. Wait {wait} s, or use the link.",
                    f"错误次数太多。请等待 {wait} 秒，或改用链接。",
                )
                raise Refusal(429, en, zh, retry_after=wait)
            if shown is None and not _same(_as_code(given), self.code):
                guesses.note()
                self._all_guesses.note()
                raise Refusal(401, "That code is wrong. Ask your teacher.", "加入码不正确，请询问老师。")
        identity = old_cookie.partition(".")[0]
        if not re.fullmatch("[0-9a-f]{32}", identity):
            identity = secrets.token_hex(16)
        return f"{identity}.{_proof(shown or self.token, identity)}"

    def visitor(self, cookie: str, address: str) -> Visitor | None:
        identity, _, proof = cookie.partition(".")
        if not identity.isascii():
            return None
        if _same(proof, _proof(self.token, identity)):
            owner = hashlib.sha256(identity.encode()).hexdigest()[:24]  # the identity itself is a credential
            student = _recall(self.students, owner) or _recall(self.students, owner, Visitor(owner, self._limits))
            assert student
            student.address, student.last_seen = address, time.monotonic()
            return student
        return self._host if _same(proof, _proof(self.teacher_secret, identity)) else None
