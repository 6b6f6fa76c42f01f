"""Noticing a model that goes round in circles."""

from collections.abc import Iterable, Mapping
from typing import Any

import msgspec

from toolglass.core.jsonio import encode

_WARN_AT, _STOP_AT = 2, 3


def identity(tool: str, arguments: Mapping[str, Any]) -> tuple[str, bytes]:
    """Equal for calls that differ only in the order of their keys."""
    return tool, msgspec.json.encode(msgspec.json.decode(encode(arguments)), order="sorted")


class Repeats:
    """Counts consecutive rounds that brought nothing new. The same call with a new result is progress."""

    def __init__(self) -> None:
        self._seen: set[tuple[tuple[str, bytes], int]] = set()
        self._stale = 0

    def note(self, calls: Iterable[tuple[str, Mapping[str, Any], str]]) -> None:
        found = {(identity(tool, arguments), hash(result)) for tool, arguments, result in calls}
        self._stale = self._stale + 1 if found <= self._seen else 0
        self._seen |= found

    @property
    def deserves_warning(self) -> bool:
        return self._stale >= _WARN_AT

    @property
    def is_hopeless(self) -> bool:
        return self._stale >= _STOP_AT
