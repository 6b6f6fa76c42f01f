"""One reply, put together from the bytes of a response."""

from functools import partial
from typing import Any

from toolglass.core.errors import ModelError
from toolglass.core.language import say
from toolglass.core.messages import AssistantMessage, Usage
from toolglass.core.secrets import clean_value, known_secrets, redact
from toolglass.models import markup
from toolglass.models.base import Listener, Request
from toolglass.models.calls import CallAssembler, new_call_id
from toolglass.models.chunks import Choice, Chunk, ChunkReader, Counts, Delta, broken_reply
from toolglass.models.failures import from_finish_reason, from_payload

DECLINED = "declined"
"""Our finish reason for a reply that says no tool is needed, and stops there."""


class Assembler:
    def __init__(self, request: Request, listener: Listener, key: str = "") -> None:
        self._setup = request.setup
        self._listener = listener
        self._real_names = {wire: name for name, wire in request.setup.names.items()}
        # A note means that tools were on offer earlier, so the model may still be writing calls.
        self._expects_calls = bool(self._real_names or request.note)
        secret = tuple(filter(None, {key, *known_secrets()}))
        self._text_gate = markup.Gate(secret + markup.THINKING_MARKERS + markup.CALL_MARKERS * self._expects_calls)
        self._reasoning_gate = markup.Gate(secret)
        self._reader = ChunkReader()
        self._calls = CallAssembler(self._real_names, listener.call)
        self._text: list[str] = []
        self._reasoning: list[str] = []
        self._reasoning_field = ""
        self._details: list[tuple[dict[str, Any], list[str]]] = []
        self._extra: dict[str, Any] = {}
        self._counts: Counts | None = None
        self._has_deltas = False
        self.finish_reason = ""

    @property
    def done(self) -> bool:
        return self._reader.done

    def feed(self, piece: bytes) -> bool:
        """Says whether this completed a chunk, which a keep-alive comment does not."""
        self._take(chunks := self._reader.feed(piece))
        return bool(chunks)

    def _take(self, chunks: list[Chunk]) -> None:
        """Chunks that arrive together are passed on as one delta, which is most of what makes streaming cheap."""
        text_from, reasoning_from = len(self._text), len(self._reasoning)
        for chunk in chunks:
            if chunk.error:
                raise from_payload(chunk.error, None, self._setup.origin)
            if chunk.choices:
                self._take_choice(chunk.choices[0])
            elif chunk.code and chunk.message and chunk.choices is None:
                raise from_payload({"code": chunk.code, "message": chunk.message}, None, self._setup.origin)
            self._counts = chunk.usage or self._counts
        if len(self._reasoning) > reasoning_from:
            self._tell_reasoning(self._reasoning_gate.feed("".join(self._reasoning[reasoning_from:])))
        if len(self._text) > text_from:
            self._tell_text(self._text_gate.feed("".join(self._text[text_from:])))

    def _take_choice(self, choice: Choice) -> None:
        if choice.message and self._reader.is_document:
            self._add(choice.message, whole=True)
            self.finish_reason = "stop"  # a whole document cannot have broken off
        elif choice.delta:
            self._has_deltas = True
            self._add(choice.delta, whole=False)
        elif choice.message and not self._has_deltas:  # after deltas, it only repeats them
            self._add(choice.message, whole=True)
        if choice.finish_reason and choice.finish_reason != "null":
            self.finish_reason = choice.finish_reason
        self._counts = choice.usage or self._counts

    def _tell_text(self, text: str) -> None:
        if text:
            self._listener.text(text)

    def _tell_reasoning(self, text: str) -> None:
        if text:
            self._listener.reasoning(text)

    def _add(self, delta: Delta, *, whole: bool) -> None:
        if content := delta.content or delta.refusal:
            if isinstance(content, str):
                self._text.append(content)
            else:
                self._text += [str(part.get("text") or "") for part in content]
                self._reasoning += [
                    t.get("text") or "" for part in content for t in part.get("thinking") or () if isinstance(t, dict)
                ]
        if delta.reasoning_content is not None:
            self._reasoning_field = "reasoning_content"
        elif delta.reasoning:
            self._reasoning_field = self._reasoning_field or "reasoning"
        if reasoning := delta.reasoning_content or delta.reasoning:
            self._reasoning.append(reasoning)
        if delta.reasoning_details:
            for detail in delta.reasoning_details:
                self._add_detail(detail)
        if delta.extra_content:
            self._extra["extra_content"] = delta.extra_content
        if delta.tool_calls:
            for call in delta.tool_calls:
                self._calls.add(call, whole=whole)

    def _add_detail(self, detail: dict[str, Any]) -> None:
        """A signature covers a whole block of reasoning, so the block's pieces must go back joined."""
        block = self._details[-1][0] if self._details else {}
        if detail.get("type") == block.get("type") == "reasoning.text" and detail.get("index") == block.get("index"):
            block.update({name: value for name, value in detail.items() if value})
        else:
            self._details.append((detail, []))
        if text := detail.get("text"):
            self._details[-1][1].append(text)

    def finish(self) -> AssistantMessage:
        try:
            last = self._reader.end()
        except ModelError:
            if not self.finish_reason:
                raise
            last = []  # past the finish, only the token counts can be missing
        self._take(last)
        if not self.finish_reason:
            raise broken_reply(say("it ended without a finish reason", "没有收到结束标记"))
        if error := from_finish_reason(self.finish_reason):
            raise error
        reply = AssistantMessage(
            redact("".join(self._text)),
            self._calls.finish(cut_off=self.finish_reason == "length"),
            redact("".join(self._reasoning)),
            self.finish_reason,
            _usage(self._counts),
            self._setup.origin,
            self._extra,
        )
        if self._reasoning_field:
            reply.extra[self._reasoning_field] = reply.reasoning
        if self._details:
            joined = [block | {"text": "".join(texts)} if texts else block for block, texts in self._details]
            reply.extra["reasoning_details"] = clean_value(joined)
        self._read_markup(reply)
        self._tell_reasoning(self._reasoning_gate.rest_of(reply.reasoning))
        self._tell_text(self._text_gate.rest_of(reply.content))
        return reply

    def _read_markup(self, reply: AssistantMessage) -> None:
        written = reply.content
        thinking = parsed = markup.split_thinking(written)
        reply.reasoning = reply.reasoning or thinking.reasoning
        if self._expects_calls:
            find = partial(markup.find_calls, tools=self._real_names)
            parsed = find(thinking.content)
            if not thinking.content.strip() and not reply.tool_calls and (hidden := find(reply.reasoning)).calls:
                parsed = markup.Parsed("", calls=hidden.calls)
                reply.reasoning = hidden.content
        reply.content, reply.reasoning = parsed.content, reply.reasoning or parsed.reasoning
        if reply.content != written:
            reply.raw = written
        if parsed.declined:
            reply.finish_reason = DECLINED
        if not reply.tool_calls:  # beside real calls, markup is their echo
            reply.tool_calls = list(parsed.calls)
            for call in reply.tool_calls:
                call.id, call.name = new_call_id(), self._real_names.get(call.name, call.name)
                if self._setup.protocol == "native":
                    call.repairs.insert(0, say("recovered from the model's text", "从模型的文字中恢复（recovered）"))


def _usage(counts: Counts | None) -> Usage | None:
    if counts is None:
        return None
    given, written = counts.prompt_tokens or 0, counts.completion_tokens or 0
    return Usage(given, written, counts.total_tokens or given + written)
