"""Known secrets, removed by value from whatever is shown, saved or handed to a model or a subprocess."""

import json
import os
import re
import threading
from functools import cache, lru_cache
from typing import Any
from urllib.parse import quote
from weakref import WeakSet

MASK = "[hidden]"
# Shorter values are placeholders such as "ollama"; masking them would garble ordinary text.
_MIN_LENGTH = 8
_SECRET_NAME = re.compile(r"(?:^|_)(?:API_?KEY|KEY|TOKEN|SECRET|PASSWORD|PASSWD)$|PGPASSWORD", re.IGNORECASE)
_living: WeakSet[Secret] = WeakSet()
_lock = threading.Lock()


class Secret:
    """A value that is masked everywhere for as long as this object lives, and never prints."""

    __slots__ = ("__weakref__", "spellings", "value")

    def __init__(self, value: str) -> None:
        self.value = value
        self.spellings = {value, json.dumps(value, ensure_ascii=False)[1:-1], quote(value, "", errors="replace")}
        """Also as it appears inside JSON and inside a URL."""
        if len(value) >= _MIN_LENGTH:
            with _lock:
                _living.add(self)
                _spellings.cache_clear()

    def __repr__(self) -> str:
        return MASK


def new_secret() -> Secret:
    """Its start is fixed and unlike prose, since a stream holds back any text that might begin a secret."""
    return Secret("_tg" + os.urandom(16).hex())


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


@lru_cache(maxsize=1)
def _spellings(_count: int) -> tuple[str, ...]:
    """Kept until a secret is added, which clears it, or dies, which changes the count."""
    return tuple(sorted({text for secret in _living for text in secret.spellings}, key=len, reverse=True))


def known_secrets() -> tuple[str, ...]:
    """Longest first, so that one secret inside another leaves no remainder."""
    _from_environment()
    with _lock:
        return _spellings(len(_living))


def _masked(text: str, secrets: tuple[str, ...]) -> str:
    for value in secrets:
        text = text.replace(value, MASK)
    return text


def redact(text: str) -> str:
    return _masked(text, known_secrets())


def _encodable(text: str) -> str:
    return text if text.isascii() else text.encode("utf-8", "replace").decode()


def clean_text(text: str) -> str:
    """Outside text made safe to keep: no secrets, and no lone surrogates, which UTF-8 cannot hold."""
    return redact(_encodable(text))


def clean_value(value: Any) -> Any:
    """A copy of nested lists and dictionaries with `clean_text` applied to all the text in them."""
    secrets = known_secrets()

    def clean(item: Any) -> Any:
        if isinstance(item, str):
            return _masked(_encodable(item), secrets)
        if isinstance(item, dict):
            return {clean(name): clean(child) for name, child in item.items()}
        return list(map(clean, item)) if isinstance(item, list | tuple) else item

    return clean(value)
