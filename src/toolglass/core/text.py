"""Bytes to text, for files as people save them."""

from toolglass.core.errors import ToolError
from toolglass.core.language import say

# Left to choose among all encodings, the library reads short GBK files as Korean.
_ENCODINGS = ["utf_8", "gb18030", "utf_16", "cp1252"]


class NotTextError(ToolError, ValueError):
    """The bytes are text in none of the usual encodings."""


def _read(data: bytes) -> tuple[str, str]:
    from charset_normalizer import from_bytes

    # These settings switch off its judgement of how tidy the text looks, which takes UTF-8 that is rich in symbols for
    # GBK, and sparse GBK for Windows-1252. What is left is the first of the encodings in which all the bytes are valid.
    best = from_bytes(
        data,
        cp_isolation=_ENCODINGS,
        preemptive_behaviour=False,
        steps=1,
        chunk_size=1,
        threshold=9,
        language_threshold=1.1,
    ).best()
    if best is None:
        raise NotTextError(
            say(
                "This is not text in UTF-8, GBK, UTF-16 or Windows-1252.",
                "这不是 UTF-8、GBK、UTF-16 或 Windows-1252 编码的文本。",
            )
        )
    return str(best), best.encoding


def decode(data: bytes) -> str:
    """The text, without a byte order mark. Raises `NotTextError`."""
    return _read(data)[0]


def encoding_of(data: bytes) -> str:
    """The name of the codec that `decode` uses for these bytes."""
    return _read(data)[1]
