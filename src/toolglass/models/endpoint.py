"""Which server a model name means, and which key may go there."""

import os
import re
from dataclasses import dataclass
from urllib.parse import urlsplit

from toolglass.core.errors import ConfigError
from toolglass.core.http import origin_of
from toolglass.core.language import say
from toolglass.core.secrets import Secret
from toolglass.core.settings import setting
from toolglass.models.providers import DEFAULT_MODEL, Provider, resolve


@dataclass(frozen=True)
class Endpoint:
    provider: Provider
    model: str
    base_url: str
    origin: str
    key: Secret

    @property
    def url(self) -> str:
        base, mark, query = self.base_url.partition("?")
        return f"{base.rstrip('/').removesuffix('/chat/completions')}/chat/completions{mark}{query}"

    @property
    def lacks_key(self) -> bool:
        return not self.key.value and bool(self.provider.key_variables) and self.is_providers_own

    @property
    def is_providers_own(self) -> bool:
        return re.fullmatch(self.provider.origins, self.origin) is not None


def is_embedded(name: str) -> bool:
    return name == "local" or name.startswith("local:")


def default_model_name() -> str:
    hosted = os.environ.get("DASHSCOPE_API_KEY", "").strip() or setting("API_KEY") or setting("BASE_URL")
    return setting("MODEL", DEFAULT_MODEL if hosted else "local")


def _check_address(base_url: str) -> None:
    try:
        parts = urlsplit(base_url)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and "@" not in parts.netloc
    except ValueError:
        usable = False
    if not usable or re.search(r"\s", base_url):
        raise ConfigError(
            say(
                "The base URL must look like https://host/v1, with no user name or password in it.",
                "接口地址应形如 https://host/v1，且不能包含用户名或密码。",
            )
        )


def _key_from_environment(endpoint: Endpoint) -> str:
    """TOOLGLASS_API_KEY belongs to the server that the other TOOLGLASS_* variables describe."""
    if (general := setting("API_KEY")) and endpoint.origin == configured_origin():
        return general
    variables = endpoint.provider.key_variables if endpoint.is_providers_own else ()
    return next(filter(None, (os.environ.get(variable, "").strip() for variable in variables)), "")


def configured_origin() -> str:
    _check_address(base_url := resolve(setting("MODEL", DEFAULT_MODEL), setting("BASE_URL"))[2])
    return origin_of(base_url)


def find_endpoint(name: str, base_url: str | None, api_key: str | Secret | None) -> Endpoint:
    if given := (base_url or setting("BASE_URL")).strip():
        _check_address(given)
    provider, model, base_url = resolve(name, given)
    endpoint = Endpoint(provider, model, base_url, origin_of(base_url), Secret(""))
    if not isinstance(api_key, Secret):
        api_key = Secret(_key_from_environment(endpoint) if api_key is None else api_key.strip())
    if not re.fullmatch(r"[!-~]*", api_key.value):
        raise ConfigError(
            say(
                "The API key holds a space or a character that no key has. Copy it again.",
                "API 密钥中含有空格或不该出现的字符，请重新复制。",
            )
        )
    return Endpoint(provider, model, base_url, endpoint.origin, api_key)
