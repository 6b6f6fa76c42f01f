"""A response body as typed chunks, whether it is a server-sent event stream or one JSON document."""

from typing import Any

import msgspec
from msgspec import Struct

from toolglass.core.errors import ModelError
from toolglass.core.language import say

MAX_REPLY_BYTES = 200_000_000


class FunctionDelta(Struct, gc=False):
    name: str | None = None
    arguments: Any = None


class CallDelta(Struct, gc=False):
    index: int | None = None
    id: str | None = None
    function: FunctionDelta | None = None
    extra_content: Any = None


class Delta(Struct, gc=False):
    content: str | list[dict[str, Any]] | None = None
    refusal: str | None = None
    reasoning_content: str | None = None
    reasoning: str | None = None
    reasoning_details: list[dict[str, Any]] | None = None
    tool_calls: list[CallDelta] | None = None
    extra_content: Any = None


class Counts(Struct, gc=False):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    total_tokens: int | None = None


class Choice(Struct, gc=False):
    delta: Delta | None = None
    message: Delta | None = None
    finish_reason: str | None = None
    usage: Counts | None = None


class Chunk(Struct, gc=False):
    choices: list[Choice] | None = None
    usage: Counts | None = None
    error: Any = None
    # Some gateways put a failure at the top level, under HTTP 200.
    code: Any = None
    message: Any = None


_decode = msgspec.json.Decoder(Chunk, strict=False).decode


def broken_reply(why: object) -> ModelError:
    return ModelError(
        say(f"The model's reply broke off: {why}", f"模型的回复中断了：{why}"), "broken_reply", retryable=True
    )


class ChunkReader:
    """Takes the body in pieces of any size."""

    def __init__(self) -> None:
        self._pieces: list[bytes] = []
        self._event: list[bytes] = []  # the data lines of an event that spans several
        self._size = 0
        self._streamed: bool | None = None
        self.done = False

    @property
    def is_document(self) -> bool:
        return self._streamed is False

    def feed(self, piece: bytes) -> list[Chunk]:
        self._size += len(piece)
        if self._size > MAX_REPLY_BYTES:
            limit = MAX_REPLY_BYTES // 1_000_000
            raise ModelError(say(f"The reply is over {limit} MB.", f"回复超过 {limit} MB。"), "broken_reply")
        if self._streamed is None and (first := piece.lstrip(b" \r\n\t\xef\xbb\xbf")):
            # Judged by content, since some servers label a stream as JSON and others ignore `stream`.
            self._streamed, piece = first[:1] not in b"{[<", first
        if self._streamed is not None:
            self._pieces.append(piece)
        if not self._streamed or b"\n" not in piece:
            return []
        *lines, rest = b"".join(self._pieces).split(b"\n")
        self._pieces = [rest] if rest else []
        return self._read(lines)

    def end(self) -> list[Chunk]:
        body = b"".join(self._pieces)
        if self._streamed:
            return self._read([body, b""])
        if body.startswith(b"<"):
            raise ModelError(
                say(
                    "The server sent a web page, not a model's reply. Check the base URL; it usually ends in /v1.",
                    "服务器返回的是网页，而不是模型的回复。请检查接口地址，它通常以 /v1 结尾。",
                )
            )
        return [_whole(body.strip().removeprefix(b"[").removesuffix(b"]"))] if body else []

    def _read(self, lines: list[bytes]) -> list[Chunk]:
        chunks = []
        for line in lines:
            if line[:5] == b"data:":
                if self._event:
                    self._event.append(line[5:])
                    continue
                try:
                    chunks.append(_decode(line[5:]))
                except msgspec.DecodeError, UnicodeError, RecursionError:
                    data = line[5:].strip()
                    self.done = self.done or data == b"[DONE]"
                    if data not in (b"", b"[DONE]"):
                        self._event.append(data)
            elif self._event and not line.strip():
                chunks.append(_whole(b"\n".join(self._event)))
                self._event = []
        return chunks


def _whole(data: bytes) -> Chunk:
    try:
        return _decode(data)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise broken_reply(error) from None
