"""How OpenAI-compatible servers differ, as data."""

import re
from dataclasses import dataclass, field
from typing import Any

from toolglass.core.http import origin_of


@dataclass(frozen=True)
class Provider:
    name: str
    base_url: str = ""
    origins: str = "(?!)"
    """A pattern for the origins that are this provider's. Its key variables go to no others."""
    key_variables: tuple[str, ...] = ()
    models: str = "(?!)"
    """A pattern for the model names that imply this provider."""
    context_window: int = 65_536
    max_tokens_field: str = "max_tokens"
    takes_tool_choice: bool = True
    with_tools: dict[str, Any] = field(default_factory=dict)
    """Fields to send whenever tools are."""
    with_tools_by_model: dict[str, dict[str, Any]] = field(default_factory=dict)
    with_forced_tool: dict[str, Any] = field(default_factory=dict)
    """Fields without which a forced `tool_choice` is refused."""
    needs_reasoning_back: bool = False
    throttle_codes: tuple[str, ...] = ()
    """Error codes that sound like an empty account but clear within a minute."""


_DASHSCOPE_ORIGINS = r"https://(?:(?:dashscope(?:-intl|-us)?|[\w-]+\.dashscope)|[\w-]+\.[\w-]+\.maas)\.aliyuncs\.com"
_NO_THINKING = {"thinking": {"type": "disabled"}}


def _dashscope(name: str, host: str, models: str = "(?!)") -> Provider:
    return Provider(
        name,
        f"https://{host}.aliyuncs.com/compatible-mode/v1",
        _DASHSCOPE_ORIGINS,
        ("DASHSCOPE_API_KEY",),
        models,
        131_072,
        with_tools={"parallel_tool_calls": True},
        with_forced_tool={"enable_thinking": False},
        throttle_codes=("insufficient_quota", "Throttling.AllocationQuota"),
    )


PROVIDERS = {
    provider.name: provider
    for provider in (
        _dashscope("dashscope", "dashscope", r"qwen|qwq"),
        _dashscope("dashscope-intl", "dashscope-intl"),
        _dashscope("dashscope-us", "dashscope-us"),
        _dashscope("dashscope-hk", "cn-hongkong.dashscope"),
        Provider(
            "openai",
            "https://api.openai.com/v1",
            r"https://api\.openai\.com",
            ("OPENAI_API_KEY",),
            r"gpt-|o\d",
            128_000,
            max_tokens_field="max_completion_tokens",
            with_tools_by_model={r"gpt-5\.[4-9]": {"reasoning_effort": "none"}},
        ),
        Provider(
            "deepseek",
            "https://api.deepseek.com",
            r"https://api\.deepseek\.com",
            ("DEEPSEEK_API_KEY",),
            r"deepseek-",
            128_000,
            with_forced_tool=_NO_THINKING,
            needs_reasoning_back=True,
        ),
        Provider(
            "gemini",
            "https://generativelanguage.googleapis.com/v1beta/openai",
            r"https://generativelanguage\.googleapis\.com",
            ("GEMINI_API_KEY", "GOOGLE_API_KEY"),
            r"gemini-",
            1_000_000,
        ),
        Provider(
            "anthropic",
            "https://api.anthropic.com/v1",
            r"https://api\.anthropic\.com",
            ("ANTHROPIC_API_KEY",),
            r"claude-",
            200_000,
        ),
        Provider(
            "kimi",
            "https://api.moonshot.cn/v1",
            r"https://api\.moonshot\.(?:cn|ai)",
            ("MOONSHOT_API_KEY",),
            r"kimi-|moonshot-",
            128_000,
            with_forced_tool=_NO_THINKING,
            needs_reasoning_back=True,
        ),
        Provider(
            "glm",
            "https://open.bigmodel.cn/api/paas/v4",
            r"https://(?:open\.bigmodel\.cn|api\.z\.ai)",
            ("ZHIPUAI_API_KEY", "ZAI_API_KEY"),
            r"glm-",
            128_000,
            takes_tool_choice=False,
        ),
        Provider("openrouter", "https://openrouter.ai/api/v1", r"https://openrouter\.ai", ("OPENROUTER_API_KEY",)),
        Provider(
            "ollama", "http://localhost:11434/v1", r"http://.+:11434", context_window=4096, takes_tool_choice=False
        ),
        Provider("vllm", "http://localhost:8000/v1"),
        Provider("llamacpp", "http://localhost:8080/v1", with_tools={"parallel_tool_calls": True}),
    )
}
DEFAULT_MODEL = "qwen-plus"
GENERIC = Provider("generic")


def provider_at(origin: str) -> Provider:
    return next((provider for provider in PROVIDERS.values() if re.fullmatch(provider.origins, origin)), GENERIC)


def resolve(name: str, base_url: str) -> tuple[Provider, str, str]:
    """The provider, model name and base URL meant by `qwen-plus` or `ollama:qwen3`, with or without an address."""
    prefix, _, rest = name.partition(":")
    if rest and prefix in PROVIDERS:
        return PROVIDERS[prefix], rest, base_url or PROVIDERS[prefix].base_url
    if base_url:
        return provider_at(origin_of(base_url)), name, base_url
    provider = next((p for p in PROVIDERS.values() if re.match(p.models, name)), PROVIDERS["dashscope"])
    return provider, name, provider.base_url
