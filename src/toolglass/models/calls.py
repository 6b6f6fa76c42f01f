"""Tool calls put together from their streamed pieces, however a provider numbers and labels them."""

import os
import re
from collections.abc import Callable, Mapping
from typing import Any

from toolglass.core.jsonio import to_json
from toolglass.core.messages import ToolCall
from toolglass.core.secrets import redact
from toolglass.models.arguments import read_call
from toolglass.models.chunks import CallDelta

_ESCAPE = re.compile(r"\\.", re.DOTALL)


def new_call_id() -> str:
    return "call_" + os.urandom(10).hex()


class _Draft:
    def __init__(self, id: str, index: int | None) -> None:
        self.id = id
        self.index = index
        self.name = ""
        self.pieces: list[str] = []
        self.extra: dict[str, Any] = {}
        self.call: ToolCall | None = None
        self.named_again = False
        self._scanned = self._depth = 0
        self._in_string = False

    def is_whole(self) -> bool:
        """Whether the text so far closes every brace that it opens. Each piece is scanned once."""
        if self.call:
            return True
        if not self.pieces or not self.pieces[-1].rstrip().endswith("}"):
            return False
        parts = _ESCAPE.sub("", "".join(self.pieces[self._scanned :])).split('"')
        bare = "".join(parts[self._in_string :: 2])
        self._depth += bare.count("{") - bare.count("}")
        self._scanned, self._in_string = len(self.pieces), self._in_string ^ (len(parts) % 2 == 0)
        return self._depth <= 0 and not self._in_string


class CallAssembler:
    def __init__(self, real_names: Mapping[str, str], on_complete: Callable[[ToolCall], None]) -> None:
        self._real_names = real_names
        self._on_complete = on_complete
        self._drafts: list[_Draft] = []
        self._by_id: dict[str, _Draft] = {}
        self._by_index: dict[int, _Draft] = {}
        self._owners: dict[str, _Draft] = {}
        self._announced = 0

    @property
    def _latest(self) -> _Draft | None:
        return self._drafts[-1] if self._drafts else None

    def add(self, delta: CallDelta, *, whole: bool = False) -> None:
        name = (delta.function and delta.function.name) or ""
        given = delta.function.arguments if delta.function else None
        piece = given if isinstance(given, str) else "" if given is None else to_json(given)
        draft = None if whole else self._find(delta, name, piece)
        if draft is None:
            if not (name or piece or delta.id or delta.extra_content):
                return
            earlier = self._latest if delta.index is None else self._by_index.get(delta.index)
            draft = _Draft("", delta.index)
            draft.name = earlier.name if earlier and earlier.named_again and not name else ""
            self._drafts.append(draft)
        if delta.index is not None:
            self._by_index[delta.index] = draft
        if delta.id and not draft.id:
            draft.id, self._by_id[delta.id] = delta.id, draft
        draft.named_again = bool(name and draft.name and not piece)
        draft.name = draft.name + name if self._continues_name(draft, name) else draft.name or name
        if delta.extra_content:
            draft.extra["extra_content"] = delta.extra_content
        if piece:
            draft.pieces.append(piece)
            if draft.call and piece.strip():
                draft.call = None
        self._announce()

    def _find(self, delta: CallDelta, name: str, piece: str) -> _Draft | None:
        """The call that a delta continues: by id, then by index, then the latest."""
        known = self._by_id.get(delta.id or "")
        at_index = self._by_index.get(delta.index) if delta.index is not None else None
        if at_index and at_index.id == delta.id:
            draft: _Draft | None = at_index
        elif known:
            draft = None if name and known.name and delta.index not in (None, known.index) else known
        else:
            draft = at_index or (self._latest if delta.index is None or not (name or delta.id) else None)
            if draft and delta.id and draft.id and name:
                return None
        if draft is None:
            return None
        if name and draft.name and name != draft.name and not self._continues_name(draft, name):
            return None
        # A second object under a repeated name is a second call, though nothing else tells them apart.
        begins_again = (name or draft.named_again) and piece.lstrip().startswith("{") and draft.is_whole()
        return None if begins_again else draft

    def _continues_name(self, draft: _Draft, name: str) -> bool:
        """A few servers stream even the name in pieces."""
        if not (name and draft.name) or draft.pieces or (name in self._real_names and draft.name in self._real_names):
            return False
        return any(known.startswith(draft.name + name) for known in self._real_names)

    def _announce(self) -> None:
        while self._announced < len(self._drafts):
            draft = self._drafts[self._announced]
            if not (draft.name and draft.is_whole()):
                return
            self._announced += 1
            self._on_complete(self._read(draft, cut_off=False))

    def _read(self, draft: _Draft, *, cut_off: bool) -> ToolCall:
        if draft.call is None:
            name = self._real_names.get(draft.name, draft.name) or "unknown"
            id = draft.id if draft.id and self._owners.setdefault(draft.id, draft) is draft else new_call_id()
            draft.call = read_call(id, redact(name), redact("".join(draft.pieces)), cut_off=cut_off)
            draft.call.extra = draft.extra
        return draft.call

    def finish(self, *, cut_off: bool) -> list[ToolCall]:
        return [self._read(draft, cut_off=cut_off and draft is self._drafts[-1]) for draft in self._drafts]
