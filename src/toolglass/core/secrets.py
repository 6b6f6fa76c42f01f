"""Known secrets, removed by value from whatever is shown, saved or handed to a model or a subprocess."""

import os
import re
import threading
from functools import cache
from weakref import WeakSet

MASK = "[hidden]"
# Shorter values are placeholders such as "ollama"; masking them would garble ordinary text.
_MIN_LENGTH = 8
_SECRET_NAME = re.compile(r"(?:^|_)(?:API_?KEY|KEY|TOKEN|SECRET|PASSWORD|PASSWD)$|PGPASSWORD", re.IGNORECASE)
_living: "WeakSet[Secret]" = WeakSet()
_lock = threading.Lock()


class Secret:
    """A value that is masked everywhere for as long as this object lives, and never prints."""

    __slots__ = ("__weakref__", "value")

    def __init__(self, value: str) -> None:
        self.value = value
        if len(value) >= _MIN_LENGTH:
            with _lock:
                _living.add(self)

    def __repr__(self) -> str:
        return MASK


def is_secret_name(name: str) -> bool:
    """Whether an environment variable of this name is taken to hold a secret."""
    return _SECRET_NAME.search(name) is not None


@cache
def _from_environment() -> tuple[Secret, ...]:
    # A plain word such as "postgres" is too likely to appear in honest output.
    return tuple(
        Secret(value)
        for name, value in os.environ.items()
        if is_secret_name(name) and (len(value) >= 16 or not (value.isalpha() or value.isdigit()))
    )


def rescan_environment() -> None:
    _from_environment.cache_clear()


def known_secrets() -> list[str]:
    """Longest first, so that one secret inside another leaves no remainder."""
    _from_environment()
    with _lock:
        return sorted({secret.value for secret in _living}, key=len, reverse=True)


def redact(text: str) -> str:
    for value in known_secrets():
        text = text.replace(value, MASK)
    return text


def clean_text(text: str) -> str:
    """Outside text made safe to keep: no secrets, and no lone surrogates, which UTF-8 cannot hold."""
    return redact(text if text.isascii() else text.encode("utf-8", "replace").decode())
