"""The `mcpServers` file that MCP clients share."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, urlsplit

import msgspec

from toolglass.core.errors import ConfigError
from toolglass.core.language import say
from toolglass.core.secrets import Secret, is_secret_name
from toolglass.core.text import decode

type Source = str | os.PathLike[str] | Mapping[str, Any]
_Scalar = str | int | float | bool
_VARIABLE = re.compile(r"\$\{(?:env:)?(\w+)(?::-([^}]*))?\}")
_CREDENTIAL = re.compile(r"(auth|authorization|key|token|secret|password|cookie)$", re.IGNORECASE)


class _Entry(msgspec.Struct, rename="camel"):
    command: str = ""
    args: list[_Scalar] = []
    env: dict[str, _Scalar] = {}
    cwd: str = ""
    url: str = ""
    headers: dict[str, str] = {}
    type: str = ""
    disabled: bool = False
    needs_approval: bool | list[str] | None = None


class ServerSpec:
    """One server, with its variables filled in. Its credentials are masked for as long as this lives."""

    def __init__(self, name: str, entry: _Entry, folder: Path) -> None:
        self.name, self.needs_approval = name, entry.needs_approval
        self.command, self.url = self._filled(entry.command), self._filled(entry.url)
        self.args = [self._filled(value) for value in entry.args]
        self.env = {key: self._filled(value) for key, value in entry.env.items()}
        self.headers = {key: self._filled(value) for key, value in entry.headers.items()}
        self.cwd = folder / Path(self._filled(entry.cwd)).expanduser() if entry.cwd else None
        if bool(self.command) == bool(self.url):
            raise ValueError(say('it needs either "command" or "url"', '需要 "command" 和 "url" 之一'))
        address = urlsplit(self.url)
        if self.url and not (address.scheme in ("http", "https") and address.hostname and address.port != 0):
            raise ValueError(say('"url" must begin with http:// or https://', '"url" 必须以 http:// 或 https:// 开头'))
        self.is_sse = entry.type == "sse" or (not entry.type and address.path.rstrip("/").endswith("/sse"))
        named = [*self.headers.items(), *parse_qsl(address.query), *zip(self.args, self.args[1:], strict=False)]
        named += [(flag, value) for flag, _, value in (argument.partition("=") for argument in self.args)]
        hidden = [value.rpartition(" ")[2] for key, value in named if _CREDENTIAL.search(key)]
        hidden += [value for key, value in self.env.items() if is_secret_name(key)]
        self._secrets = [Secret(value) for value in (*hidden, address.password or "")]

    @staticmethod
    def _filled(value: _Scalar) -> str:
        def look_up(match: re.Match[str]) -> str:
            found = os.environ.get(match[1]) or match[2]
            if found is None and match[1] not in os.environ:
                raise ValueError(say(f"the variable {match[1]} is not set", f"环境变量 {match[1]} 未设置"))
            return found or ""

        return _VARIABLE.sub(look_up, value) if isinstance(value, str) else msgspec.json.encode(value).decode()


def read_servers(source: Source) -> list[ServerSpec]:
    """The enabled servers of a file, or of the same content as a mapping."""
    if isinstance(source, Mapping):
        where, folder, servers = "mcpServers", Path.cwd(), source.get("mcpServers", source)
    else:
        path = Path(source).expanduser().absolute()
        where, folder, servers = str(path), path.parent, _read(path)
    if not isinstance(servers, Mapping):
        raise ConfigError(say(f'{where} has no "mcpServers" object.', f'{where} 中没有 "mcpServers" 对象。'))
    specs = []
    for name, written in servers.items():
        try:
            if not (entry := msgspec.convert(written, _Entry)).disabled:
                specs.append(ServerSpec(name, entry, folder))
        except (ValueError, msgspec.ValidationError) as error:
            raise ConfigError(
                say(f"{where}, server {name!r}: {error}.", f"{where}，服务器 {name!r}：{error}。")
            ) from None
    return specs


def _read(path: Path) -> Any:
    import json  # unlike msgspec, it names the line of a mistake

    try:
        content = json.loads(decode(path.read_bytes()))
    except (OSError, ValueError, RecursionError) as error:
        why = getattr(error, "strerror", None) or error
        raise ConfigError(say(f"Cannot read {path}: {why}", f"无法读取 {path}：{why}")) from None
    return content.get("mcpServers", content.get("servers")) if isinstance(content, dict) else None
