"""The language of the text that we write: Chinese or English."""

import locale
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Literal

Lang = Literal["zh", "en"]
type Localized = str | Mapping[str, str]
"""One text for every language, or a text for each: `{"en": ..., "zh": ...}`."""

_current: ContextVar[Lang | None] = ContextVar("toolglass_lang", default=None)


def has_chinese(text: str) -> bool:
    return not text.isascii() and re.search("[\u4e00-\u9fff]", text) is not None


def _from_locale_name(name: str) -> Lang:
    return "zh" if name.lower().startswith(("zh", "chinese")) else "en"


def chosen_lang() -> Lang | None:
    """The language that somebody asked for, if anybody did."""
    if lang := _current.get():
        return lang
    name = os.environ.get("TOOLGLASS_LANG")
    return _from_locale_name(name) if name else None


def current_lang() -> Lang:
    return chosen_lang() or _from_locale_name(locale.getlocale()[0] or "")


def lang_for(question: str) -> Lang:
    return chosen_lang() or ("zh" if has_chinese(question) else "en")


@contextmanager
def speaking(lang: Lang | None) -> Iterator[None]:
    token = _current.set(lang)
    try:
        yield
    finally:
        _current.reset(token)


def say(en: str, zh: str) -> str:
    """Pick the wording for the current language. Both stand side by side so that neither goes stale."""
    return zh if current_lang() == "zh" else en


def localize(text: Localized) -> str:
    if isinstance(text, str):
        return text
    return text.get(current_lang()) or next(iter(text.values()), "")
