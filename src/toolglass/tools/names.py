"""Tool names as providers accept them: letters, digits, `_` and `-`, at most 64."""

import re
import zlib
from collections.abc import Iterable

_LEGAL = re.compile(r"[a-zA-Z0-9_-]{1,64}")
_ILLEGAL = re.compile(r"[^a-zA-Z0-9_-]+")


def is_legal(name: str) -> bool:
    return _LEGAL.fullmatch(name) is not None


def _with_checksum(name: str) -> str:
    return f"{_ILLEGAL.sub('_', name).strip('_')[:55] or 'tool'}_{zlib.crc32(name.encode()):08x}"


def wire_name(name: str) -> str:
    """`math.sqrt` becomes `math_sqrt`. A name that would lose letters gains a checksum, to stay distinct."""
    return _ILLEGAL.sub("_", name) if name.isascii() and 0 < len(name) <= 64 else _with_checksum(name)


def wire_names(names: Iterable[str]) -> dict[str, str]:
    """A distinct legal name for each. Names that are already legal keep themselves."""
    names = list(names)
    taken = {name for name in names if is_legal(name)}
    if len(taken) == len(names):
        return dict(zip(names, names, strict=True))
    mapped = {}
    for name in names:
        wire = wire_name(name)
        while wire != name and wire in taken:
            wire = _with_checksum(name if wire == wire_name(name) else wire)
        taken.add(wire)
        mapped[name] = wire
    return mapped
