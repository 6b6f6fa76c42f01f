"""What students are not told about the teacher's machine."""

from toolglass.core.events import Event
from toolglass.core.language import say
from toolglass.core.steps import Observation


def drop_traceback(event: Event) -> None:
    """A traceback holds the teacher's paths and source. The run shares the step, so it is not saved either."""
    step = event.step if event.type == "step" else event.observation if event.type == "result" else None
    if isinstance(step, Observation):
        step.traceback = None


def store_trouble() -> str:
    """The store's own messages name its file."""
    return say(
        "The server cannot save or read runs just now; its disk may be full. Tell your teacher.",
        "服务器暂时无法保存或读取运行记录，可能是磁盘已满。请告诉老师。",
    )
