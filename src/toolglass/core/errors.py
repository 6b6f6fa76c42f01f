"""The exception tree. Every message names the cause and is fit to show to a user."""

from importlib.util import find_spec
from typing import TYPE_CHECKING, Literal

from toolglass.core.language import say
from toolglass.core.secrets import redact

if TYPE_CHECKING:
    from toolglass.core.run import Run

ModelErrorKind = Literal[
    "key",  # missing, wrong, or for another region
    "billing",
    "rate_limit",
    "network",
    "tls",
    "timeout",
    "broken_reply",
    "context",
    "repetition",
    "filtered",
    "request",
    "server",
    "engine",  # the embedded model could not be fetched or started
    "no_answer",
]


class ToolglassError(Exception):
    """The base of every error that toolglass raises on purpose."""


class ConfigError(ToolglassError, ValueError):
    """A setting, option or input cannot be used."""


class ToolDefinitionError(ConfigError):
    """A function cannot be made into a tool."""


class ToolError(ToolglassError):
    """Raise this in a tool to tell the model, in your own words, why the call failed."""


class ArgumentError(ToolError, ValueError):
    """A call's arguments do not fit the tool."""


class ModelError(ToolglassError):
    """The model gave no usable reply. `run` holds what had happened by then."""

    def __init__(
        self,
        message: str,
        kind: ModelErrorKind = "request",
        *,
        status: int | None = None,
        code: str | None = None,
        retryable: bool = False,
        retry_after: float | None = None,
    ) -> None:
        super().__init__(redact(message))
        self.kind = kind
        self.status = status
        self.code = code
        self.retryable = retryable
        self.retry_after = retry_after
        self.run: Run | None = None


def require_extra(extra: str, *modules: str) -> None:
    """Raise with the exact install command unless the modules of an optional extra are present."""
    if missing := [name for name in modules if find_spec(name) is None]:
        names, command = ", ".join(missing), f'python -m pip install ".[{extra}]"'
        raise ConfigError(
            say(
                f"This needs {names}. In the toolglass folder, run: {command}",
                f"此功能需要 {names}。请在 toolglass 目录下运行：{command}",
            )
        )
