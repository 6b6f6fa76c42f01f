"""A new picture from a service that speaks OpenAI's images protocol."""

import base64
import re
from dataclasses import dataclass

import msgspec

from toolglass.builtin.web_kit.guard import Guard
from toolglass.core.errors import ConfigError, ToolError
from toolglass.core.fetch import fetch
from toolglass.core.http import origin_of
from toolglass.core.language import say
from toolglass.core.secrets import Secret, redact
from toolglass.core.settings import setting

SECONDS = 180.0


class _Made(msgspec.Struct):
    b64_json: str | None = None
    url: str | None = None


class _Reply(msgspec.Struct):
    data: list[_Made]


@dataclass(frozen=True)
class Generator:
    url: str
    model: str
    key: Secret

    async def draw(self, prompt: str, size: str | None) -> bytes:
        from toolglass.builtin.web_kit.download import download, web_address

        body = {name: value for name, value in {"model": self.model, "prompt": prompt, "size": size}.items() if value}
        headers = {"Authorization": f"Bearer {self.key.value}"} if self.key.value else None
        response = await fetch(self.url, json=body, headers=headers, timeout=SECONDS)
        where = origin_of(self.url)
        if response.status != 200:
            why = f"HTTP {response.status} {redact(response.body[:2000].decode(errors='replace'))[:300]}".strip()
            raise ToolError(say(f"{where} made no image: {why}", f"{where} 没有生成图片：{why}"))
        for made in response.json(_Reply).data:
            if made.b64_json:
                try:
                    return base64.b64decode(made.b64_json.rpartition(",")[2])
                except ValueError:
                    break
            if made.url:
                guard = Guard(f"{where} {setting('WEB_ALLOW')}")
                return (await download(web_address(made.url), guard)).body
        raise ToolError(say(f"The reply of {where} holds no image.", f"{where} 返回的内容里没有图片。"))


def configured_generator(base_url: str | None, model: str | None, api_key: str | None) -> Generator | None:
    configured = setting("IMAGE_URL")
    if not (base_url := base_url or configured):
        return None
    if not re.match(r"https?://[^/\s]", base_url):
        raise ConfigError(
            say(
                "TOOLGLASS_IMAGE_URL must be an address such as https://api.openai.com/v1.",
                "TOOLGLASS_IMAGE_URL 应为 https://api.openai.com/v1 这样的地址。",
            )
        )
    if api_key is None:
        # A key goes only to the service that it was set for.
        api_key = setting("IMAGE_API_KEY") if origin_of(configured or base_url) == origin_of(base_url) else ""
    url = base_url.rstrip("/").removesuffix("/images/generations") + "/images/generations"
    return Generator(url, model or setting("IMAGE_MODEL"), Secret(api_key))
