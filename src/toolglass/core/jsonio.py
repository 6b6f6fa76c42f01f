"""JSON for messages, events, runs and tool results."""

from collections.abc import ItemsView, KeysView, ValuesView
from typing import Any, Self

import msgspec

from toolglass.core.errors import ConfigError
from toolglass.core.language import say


def _plain(value: Any) -> Any:
    from pydantic_core import to_jsonable_python

    if isinstance(value, KeysView | ValuesView | ItemsView):
        return list(value)
    # NumPy and pandas values know their own plain form.
    return to_jsonable_python(value, fallback=lambda odd: odd.tolist() if hasattr(odd, "tolist") else str(odd))


encode = msgspec.json.Encoder(enc_hook=_plain, decimal_format="number").encode


def to_json(value: Any) -> str:
    """Compact JSON with non-ASCII characters left as they are."""
    return encode(value).decode()


def from_json[T](text: str | bytes, kind: type[T]) -> T:
    try:
        return msgspec.json.decode(text, type=kind)
    except (msgspec.DecodeError, RecursionError, UnicodeError) as error:
        raise ConfigError(say(f"Cannot read this JSON: {error}", f"无法读取此 JSON：{error}")) from None


def is_deeper_than(limit: int, value: Any) -> bool:
    """Decoders stop only when the C stack is full, far past what Python's own recursion can walk."""
    level = [value]
    for _ in range(limit + 1):
        holders = [item for item in level if isinstance(item, dict | list)]
        if not holders:
            return False
        level = [item for holder in holders for item in (holder.values() if isinstance(holder, dict) else holder)]
    return True


class RoundTrips:
    """A value that round-trips through JSON."""

    __slots__ = ()

    def to_json(self) -> str:
        return to_json(self)

    def to_dict(self) -> dict[str, Any]:
        return msgspec.json.decode(encode(self), type=dict[str, Any])

    @classmethod
    def from_json(cls, text: str | bytes) -> Self:
        return from_json(text, cls)


class Record(msgspec.Struct, RoundTrips):
    pass
