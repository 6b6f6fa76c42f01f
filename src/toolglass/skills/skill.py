"""What a skill is."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from pathlib import Path

from toolglass.core.errors import ConfigError
from toolglass.core.language import Localized, say
from toolglass.tools.toolkit import Toolkit, ToolSource


@dataclass(frozen=True, slots=True)
class Grant:
    """What the host has let one skill have."""

    workspace: Path | None = None
    allowed: Mapping[str, str | Toolkit] = field(default_factory=dict)
    kits: Mapping[str, Toolkit] = field(default_factory=dict)
    withheld: Mapping[str, str] = field(default_factory=dict)
    """Each kit that the skill asks for and does not get, with the reason."""


@dataclass(frozen=True, eq=False)
class Skill:
    """It never changes and holds no state of a run, so agents can share it."""

    name: str
    description: str
    """What it does and when to use it. This is all that a model sees before activating it."""
    instructions: str = field(default="", repr=False)
    tools: ToolSource = ()
    """Its own tools. Only a skill built in Python can have any."""
    _: KW_ONLY
    kits: Sequence[str] = ()
    """The kits that it asks for. It gets those that the host allows."""
    files: Mapping[str, str | Path] = field(default_factory=dict, repr=False)
    """Reference files by name: the text itself, or a `Path` that is read on demand."""
    pinned: bool = False
    """Active from the start, for a model too small to choose."""
    label: Localized = ""
    examples: Sequence[str] = field(default=(), repr=False)
    path: Path | None = field(default=None, repr=False)
    grant: Grant | None = field(default=None, repr=False)
    """Set by `load_skills`."""

    def __post_init__(self) -> None:
        if not all(isinstance(text, str) and text.strip() for text in (self.name, self.description)):
            raise ConfigError(say("A skill needs a name and a description.", "技能必须有名称和描述。"))
        if not isinstance(self.tools, Toolkit):
            object.__setattr__(self, "tools", Toolkit(self.tools))
        kits = self.kits.replace(",", " ").split() if isinstance(self.kits, str) else self.kits
        object.__setattr__(self, "kits", tuple(dict.fromkeys(kits)))

    @property
    def toolkits(self) -> list[Toolkit]:
        """All that activation brings: its own tools, then those of the kits that it was granted."""
        return [self.tools, *(self.grant.kits.values() if self.grant else ())]

    @property
    def withheld(self) -> Mapping[str, str]:
        return self.grant.withheld if self.grant else {}
