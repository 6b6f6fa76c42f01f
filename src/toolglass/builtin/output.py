"""What a program printed, in bounded memory: its beginning, and its end, where the errors are."""

import re

from toolglass.builtin.paging import PAGE_CHARACTERS
from toolglass.core.language import say
from toolglass.core.secrets import redact

_SHOWN = PAGE_CHARACTERS // 2
# More is kept than shown, so that a secret which spans a cut is still whole when it is masked.
_KEPT = 2 * PAGE_CHARACTERS
_TERMINAL_CODES = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]|[\x00-\x08\x0b\x0c\x0e-\x1f\x7f]")


def _plain(text: str) -> str:
    return redact(_TERMINAL_CODES.sub("", text).replace("\r\n", "\n").replace("\r", "\n"))


class Output:
    def __init__(self) -> None:
        self._head = self._tail = ""
        self._length = 0

    def add(self, text: str) -> None:
        self._length += len(text)
        self._head += text[: _KEPT - len(self._head)]
        self._tail = (self._tail + text[-_KEPT:])[-_KEPT:]

    def text(self) -> str:
        head = _plain(self._head)
        if self._length <= _KEPT and len(head) <= PAGE_CHARACTERS:
            return head.rstrip()
        note = say(
            f"\n[The middle of {self._length} characters is left out. Print less to see it.]\n",
            f"\n[输出共 {self._length} 个字符，中间部分已省略。如需查看，请减少输出。]\n",
        )
        return head[:_SHOWN] + note + _plain(self._tail)[-_SHOWN:].rstrip()
