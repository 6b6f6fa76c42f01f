"""Results too long for the model: it gets the beginning, and a tool for reading on."""

from toolglass.agent.history import BYTES_PER_TOKEN
from toolglass.core.errors import ToolError
from toolglass.core.language import say
from toolglass.tools.tool import AnyTool, Tool

MAX_CHARACTERS = 16_000
_NOTE_ROOM = 300
_LEAST_BYTES = 900


class LongResults:
    def __init__(self, context_window: int, reader_name: str) -> None:
        self._window_bytes = context_window // 3 * BYTES_PER_TOKEN
        self._name = reader_name
        self._whole: dict[str, str] = {}
        self.sharers = 1
        """How many results of one reply share the room."""

    def __bool__(self) -> bool:
        return bool(self._whole)

    def _fitting(self, text: str, spare: int) -> str:
        room = max(self._window_bytes // self.sharers, _LEAST_BYTES) - spare
        return text[: MAX_CHARACTERS - spare].encode()[:room].decode(errors="ignore")

    def for_model(self, call_id: str, text: str) -> str:
        if len(text) * 4 <= _LEAST_BYTES or len(self._fitting(text, 0)) == len(text):
            return text
        self.keep(call_id, text)
        return self._page(call_id, 0)

    def keep(self, call_id: str, text: str) -> None:
        self._whole[call_id] = text

    def _page(self, call_id: str, offset: int) -> str:
        whole = self._whole[call_id]
        page = self._fitting(whole[offset : offset + MAX_CHARACTERS], _NOTE_ROOM + len(call_id))
        end, total = offset + len(page), len(whole)
        if end >= total:
            return page
        call = f'{self._name}(call_id="{call_id}", offset={end})'
        return page + say(
            f"\n[Truncated: characters {offset} to {end} of {total}. To read on, call {call}.]",
            f"\n[已截断：共 {total} 个字符，以上为第 {offset} 至 {end} 个。要继续阅读，请调用 {call}。]",
        )

    def reader(self) -> AnyTool:
        async def read_result(call_id: str, offset: int) -> str:
            """Read more of a tool result that was truncated.

            Args:
                call_id: The id in the truncation note.
                offset: The first character to read.
            """
            if call_id not in self._whole:
                known = ", ".join(self._whole)
                raise ToolError(say(f"The truncated results are: {known}.", f"被截断的结果有：{known}。"))
            if not 0 <= offset < (total := len(self._whole[call_id])):
                raise ToolError(say(f"offset must be from 0 to {total - 1}.", f"offset 应在 0 至 {total - 1} 之间。"))
            return self._page(call_id, offset)

        # Sequential, so that it never starts early: the size of a page depends on how many calls the reply has.
        label = {"en": "Read on", "zh": "继续阅读"}
        return Tool(read_result, name=self._name, read_only=True, sequential=True, label=label)
