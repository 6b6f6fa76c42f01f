"""What the host chose when starting the server."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from toolglass.core.language import Lang
from toolglass.core.run import Protocol
from toolglass.models.model import Model
from toolglass.tools.toolkit import ToolSource
from toolglass.web.examples import Example


@dataclass(frozen=True)
class Limits:
    """What one student may ask of the server."""

    concurrent_questions: int = 2
    questions_a_minute: int = 12
    question_characters: int = 4000
    requests_a_minute: int = 600
    body_bytes: int = 2 << 20


@dataclass(frozen=True)
class ClassConfig:
    token: str = field(default="", repr=False)
    """Generated if empty, as is the teacher's secret."""
    teacher_secret: str = field(default="", repr=False)
    public_url: str = ""
    """The address that students use, where a proxy stands in front."""
    concurrency: int | None = None
    """Requests to the model at once."""
    token_budget: int | None = None
    limits: Limits = field(default_factory=Limits)


@dataclass(frozen=True)
class Config:
    model: Model
    base_url: str | None = None
    protocol: Protocol | None = None
    tool_sources: tuple[str, ...] = ()
    more_tools: ToolSource = ()
    basic: bool = True
    workspace: Path | None = None
    skills: tuple[str, ...] = ()
    allow_kits: Sequence[str] = ()
    pin_skills: bool = False
    lang: Lang | None = None
    examples: list[Example] | None = None
    hosting: ClassConfig | None = None
    """Without this, whoever reaches the server is its host, so it may listen on loopback only."""
    max_live_questions: int = 1000
    unwatched_seconds: float = 60.0
