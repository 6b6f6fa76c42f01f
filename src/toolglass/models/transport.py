"""Sending one request and hearing its reply, with retries for what is worth retrying."""

import asyncio
import random
from collections.abc import Mapping
from contextlib import suppress
from typing import TYPE_CHECKING

from toolglass.core.errors import ModelError
from toolglass.core.http import explain_failure, proxy_for, session
from toolglass.core.language import say
from toolglass.core.messages import AssistantMessage
from toolglass.models.assembly import Assembler
from toolglass.models.base import Listener, Request
from toolglass.models.chunks import broken_reply
from toolglass.models.endpoint import Endpoint
from toolglass.models.failures import from_response
from toolglass.models.silence import Silence

if TYPE_CHECKING:
    from aiohttp import StreamReader

_CONNECT_SECONDS = 10.0
_FIRST_WAIT_SECONDS = 0.5
_LONGEST_WAIT_SECONDS = 60.0
_ERROR_BODY_BYTES = 65_536


class Transport:
    def __init__(self, endpoint: Endpoint, headers: Mapping[str, str], silence: float, retries: int) -> None:
        self.endpoint = endpoint
        self._url = endpoint.url
        self._silence = silence
        self._retries = retries
        key = {"Authorization": f"Bearer {endpoint.key.value}"} if endpoint.key.value else {}
        given = {"Content-Type": "application/json", **key, **headers}
        self._headers = {name.title(): value for name, value in given.items()}

    async def send(self, body: bytes, request: Request, listener: Listener) -> AssistantMessage:
        attempt = 0
        while True:
            try:
                return await self._attempt(body, Assembler(request, listener, self.endpoint.key.value))
            except ModelError as error:
                backoff = _FIRST_WAIT_SECONDS * 2**attempt * random.uniform(0.75, 1.25)
                wait = min(backoff, _LONGEST_WAIT_SECONDS) if error.retry_after is None else error.retry_after
                # Each silence has already cost its whole timeout, so it gets one more try only.
                allowed = min(self._retries, 1) if error.kind == "timeout" else self._retries
                if not error.retryable or attempt >= allowed or wait > _LONGEST_WAIT_SECONDS:
                    raise
                listener.retry(str(error), wait)
            attempt += 1
            await asyncio.sleep(wait)

    async def _attempt(self, body: bytes, assembler: Assembler) -> AssistantMessage:
        import aiohttp

        opened = await session()
        began, silence = False, Silence(self._silence)
        try:
            async with (
                silence.limited(),
                opened.post(
                    self._url,
                    data=body,
                    headers=self._headers,
                    proxy=proxy_for(self._url),
                    allow_redirects=False,  # the key is for this origin alone
                    timeout=aiohttp.ClientTimeout(total=None, connect=_CONNECT_SECONDS),
                ) as response,
            ):
                if response.status != 200:
                    raise from_response(
                        response.status,
                        await _beginning(response.content),
                        response.headers.get("Retry-After"),
                        self.endpoint.origin,
                    )
                began, content = True, response.content
                silence.heard(chunk=False)
                while piece := await content.readany():
                    silence.heard(chunk=assembler.feed(piece))
                    if assembler.done and not content.at_eof():
                        await _drain_briefly(content)
                        break
        except (aiohttp.ClientError, OSError) as error:
            if not assembler.finish_reason:  # after the finish, only the token counts can be missing
                raise (_silent(silence.exceeded) if silence.exceeded else self._failure(error, began)) from None
        return assembler.finish()

    def _failure(self, error: Exception, began: bool) -> ModelError:
        import aiohttp

        if began:
            return broken_reply(say("the connection was lost", "连接已断开"))
        kind, why = explain_failure(error, self._url)
        return ModelError(why, kind, retryable=kind != "tls" and not isinstance(error, aiohttp.InvalidURL))


def _silent(seconds: float) -> ModelError:
    why = say(f"The model was silent for {seconds:g} s.", f"模型 {seconds:g} 秒没有响应。")
    return ModelError(why, "timeout", retryable=True)


async def _beginning(content: StreamReader) -> bytes:
    try:
        return await content.readexactly(_ERROR_BODY_BYTES)
    except asyncio.IncompleteReadError as short:
        return short.partial


async def _drain_briefly(content: StreamReader) -> None:
    """Reading to the end keeps the connection for the next request, but is not worth a long wait."""
    with suppress(TimeoutError):
        async with asyncio.timeout(1):
            while await content.readany():
                pass
