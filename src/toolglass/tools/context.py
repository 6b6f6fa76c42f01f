"""What a tool can ask for besides its arguments, and what it can return besides text."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from toolglass.core.steps import Artifact, Link


@dataclass(slots=True)
class Context[T = Any]:
    """Annotate a parameter with this type to receive it. The model never sees that parameter."""

    value: T
    """What the caller passed as `context=`."""
    call_id: str = ""
    run_id: str = ""
    state: dict[Any, Any] = field(default_factory=dict)
    """Shared by the calls of one run, and dropped with it."""
    on_progress: Callable[[str], None] | None = None

    def progress(self, text: str) -> None:
        """Tell whoever is watching how the call is going. Safe to call from any thread."""
        if self.on_progress:
            self.on_progress(text)


@dataclass(slots=True)
class Result:
    """Text for the model, with things that only people see."""

    text: str
    artifacts: Sequence[Artifact] = ()
    links: Sequence[Link] = ()
    pinned: bool = False
    """Keep this result when a long history is trimmed."""

    def __str__(self) -> str:
        return self.text
