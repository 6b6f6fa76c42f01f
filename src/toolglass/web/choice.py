"""The model that a request names, and which key goes with it."""

import os
import re

from toolglass.core.secrets import Secret
from toolglass.models.endpoint import Endpoint, is_embedded
from toolglass.models.model import Model
from toolglass.web.config import Config
from toolglass.web.refusal import Refusal

# A key is masked in everyone's runs while it is in use, so a word or a tool's name must not pass for one.
_LIKE_A_KEY = re.compile(r"(?=sk-|\D*\d)(?=[^A-Za-z]*[A-Za-z])[\w.=+-]{16,}", re.ASCII)


def hosts_choice(config: Config, name: str, base_url: str, key: str) -> Model:
    """The server's own key goes to the server's own origin and nowhere else."""
    ours = config.model
    if not base_url and not ours.engine and name == ours.name:
        base_url = ours.endpoint.base_url
    base_url = base_url or config.base_url or ""

    def model_with(api_key: str | Secret | None) -> Model:
        return Model(name, base_url=base_url, api_key=api_key, protocol=config.protocol)

    model = model_with(key or None)
    if key or model.engine or ours.engine:
        return model
    there, own = model.endpoint, ours.endpoint
    if there.origin == own.origin:
        return model_with(own.key)
    if not own.key.value or there.key.value != own.key.value:
        return model
    variables = there.provider.key_variables if there.is_providers_own else ()
    model = model_with(next(filter(lambda found: found not in ("", own.key.value), map(_variable, variables)), ""))
    if model.endpoint.lacks_key:
        raise Refusal(
            400,
            f"The server's key goes only to {own.origin}. Enter a key for {there.origin}, or restart with --model.",
            f"服务器的密钥只会发往 {own.origin}。请填写用于 {there.origin} 的密钥，或用 --model 重新启动。",
        )
    return model


def _variable(name: str) -> str:
    return os.environ.get(name, "").strip()


def students_choice(config: Config, name: str, base_url: str, key: str) -> Model:
    """A student's own key, at the class's provider."""
    ours = config.model
    if base_url or is_embedded(name) or not key:
        raise Refusal(
            403,
            "Only the teacher can choose the server, and another model needs your own key.",
            "只有老师可以选择服务器；使用其他模型需要你自己的密钥。",
        )
    if not _LIKE_A_KEY.fullmatch(key):
        raise Refusal(400, "That does not look like an API key. Copy it again.", "这不像是 API 密钥，请重新复制。")
    there = (Model("qwen-plus", api_key="") if ours.engine else ours).endpoint
    if not (ours.engine or name == ours.name or there.key.value or there.lacks_key):  # any key would pass there
        raise Refusal(403, "Only the teacher can choose a model on this server.", "只有老师可以选择此服务器上的模型。")
    retries = 3 if bills_by_key(there) else 0  # the queue does its own retrying
    return Model(name, base_url=there.base_url, api_key=Secret(key), protocol=config.protocol, max_retries=retries)


def bills_by_key(endpoint: Endpoint) -> bool:
    """Any other server may ignore the key, so a made-up one must not be a way round the queue and the budget."""
    return endpoint.is_providers_own and bool(endpoint.provider.key_variables)
