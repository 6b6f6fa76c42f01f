"""A request that the server turns down, with the reason to show."""

from toolglass.core.errors import ToolglassError
from toolglass.core.language import say


class Refusal(ToolglassError):
    def __init__(self, status: int, en: str, zh: str, *, retry_after: int | None = None) -> None:
        super().__init__(say(en, zh))
        self.status, self.retry_after = status, retry_after


def no_such_run() -> Refusal:
    """Also the answer for another visitor's run, so that its existence stays unknown."""
    return Refusal(404, "There is no such run.", "没有这条运行记录。")
