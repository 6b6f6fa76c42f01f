"""A run's messages as JSON. Every round sends them all again, but each is encoded once."""

from collections.abc import Callable, Sequence

from msgspec.structs import replace

from toolglass.core.jsonio import encode
from toolglass.core.messages import Message
from toolglass.core.run import Setup
from toolglass.models.wire import Wire

type Shape = Callable[[Setup, Sequence[Message], str], list[Wire]]


class Transcript:
    def __init__(self) -> None:
        self._setup: Setup | None = None
        self._messages: list[Message] = []
        self._json = b""

    def encoded(self, shape: Shape, setup: Setup, messages: Sequence[Message], note: str) -> bytes:
        """The same as encoding `shape(setup, messages, note)`."""
        # A text protocol merges neighbouring messages, and a note is not there in the next round.
        if note or setup.protocol != "native":
            return encode(shape(setup, messages, note))
        known = len(self._messages)
        added = messages[known:]
        is_sequel = setup is self._setup and self._json != b"[]" and list(messages[:known]) == self._messages
        if is_sequel and added and all(message.role != "system" for message in added):
            self._json = b"%b,%b" % (self._json[:-1], encode(shape(replace(setup, system=""), added, ""))[1:])
        else:
            self._json = encode(shape(setup, messages, ""))
        self._setup, self._messages = setup, list(messages)
        return self._json
