"""Reading a skill's folder. Nothing in it is ever run."""

import os
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from toolglass.core.errors import ConfigError
from toolglass.core.language import say
from toolglass.core.text import decode
from toolglass.skills.skill import Skill

MAX_FILE_BYTES = 2_000_000
MAX_FRONT_MATTER = 32_000
MAX_FILES = 500
_MAX_NAME = 64
_SKIPPED_FOLDERS = ("node_modules", "__pycache__")
_FENCE = re.compile(r"^---[ \t]*$", re.MULTILINE)
_FIELD = re.compile(r"([\w-]+):((?:[ \t].*)?)")
_QUOTED = re.compile(r"""(?:"(?:[^"\\]|\\.)*+"|'(?:[^']|'')*+')(?:\s+#.*)?""")


class SkillError(ConfigError):
    """A skill cannot be loaded. The message has its path and the cause."""

    def __init__(self, path: Path, cause: str) -> None:
        super().__init__(say(f"Cannot load the skill {path}: {cause}", f"无法加载技能 {path}：{cause}"))
        self.path, self.cause = path, cause


def manifest_in(folder: Path) -> Path | None:
    return next((path for name in ("SKILL.md", "skill.md") if (path := folder / name).is_file()), None)


def read_text(path: Path) -> str:
    """Raises `OSError` or `ValueError`."""
    with path.open("rb") as file:
        data = file.read(MAX_FILE_BYTES + 1)
    if len(data) > MAX_FILE_BYTES:
        limit = MAX_FILE_BYTES // 1_000_000
        raise ValueError(say(f"the file is larger than {limit} MB.", f"文件超过了 {limit} MB。"))
    return decode(data).replace("\r\n", "\n")


def cause_of(error: Exception) -> str:
    return getattr(error, "strerror", None) or str(error)


def read_skill(manifest: Path) -> Skill:
    try:
        return _read_skill(manifest.parent.resolve() / manifest.name)
    except (OSError, ValueError) as error:
        raise SkillError(manifest, cause_of(error)) from None


def _read_skill(manifest: Path) -> Skill:
    before, *parts = _FENCE.split(read_text(manifest), maxsplit=2)
    if before.strip() or len(parts) < 2:
        raise ValueError(
            say(
                "it must begin with front matter between two lines of ---.",
                "文件开头必须是位于两行 --- 之间的元数据（front matter）。",
            )
        )
    fields = _front_matter(before + parts[0])
    name, description = _text(fields, "name") or manifest.parent.name, _text(fields, "description")
    if not description:
        raise ValueError(say("its front matter has no description.", "元数据中缺少 description。"))
    if len(name) > _MAX_NAME:
        raise ValueError(say(f"its name is longer than {_MAX_NAME} characters.", f"名称超过了 {_MAX_NAME} 个字符。"))
    metadata = fields["metadata"] if isinstance(fields.get("metadata"), dict) else {}
    kits = metadata.get("kits", "")
    if not all(isinstance(kit, str) for kit in kits) or isinstance(kits, dict):
        raise ValueError(say("metadata.kits must name kits, as in `files data`.", "metadata.kits 应为工具包名称。"))
    return Skill(
        name,
        description,
        parts[1].strip(),
        kits=kits,
        files=dict(islice(_files(manifest), MAX_FILES)),
        label={lang: _text(metadata, f"label-{lang}") or name for lang in ("en", "zh")},
        examples=[text for lang in ("en", "zh") if (text := _text(metadata, f"example-{lang}"))],
        path=manifest.parent,
    )


def _text(fields: dict[str, Any], key: str) -> str:
    if not isinstance(value := fields.get(key, ""), str):
        raise ValueError(say(f"{key} must be text.", f"{key} 必须是文本。"))
    return " ".join(value.split())


def _front_matter(text: str) -> dict[str, Any]:
    import yaml

    if len(text) > MAX_FRONT_MATTER:
        limit = f"{MAX_FRONT_MATTER:,}"
        raise ValueError(say(f"its front matter is longer than {limit} characters.", f"元数据超过了 {limit} 个字符。"))
    try:
        # The base loader builds only text, lists and mappings, so `name: 2024` and `name: no` stay as written.
        fields = yaml.load(_with_prose_quoted(text), yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError) as error:
        mark, problem = getattr(error, "problem_mark", None), getattr(error, "problem", None) or error
        where = say(f"line {mark.line + 1}: ", f"第 {mark.line + 1} 行：") if mark else ""
        raise ValueError(where + say(f"not valid YAML ({problem}).", f"YAML 有误（{problem}）。")) from None
    if not isinstance(fields, dict):
        raise ValueError(say("its front matter must be lines of `key: value`.", "元数据应为若干行 `key: value`。"))
    return fields


def _with_prose_quoted(text: str) -> str:
    """In unquoted prose YAML would refuse a `: ` and drop what follows a ` #`. Lines keep their numbers."""
    lines = text.split("\n")
    start = 0
    while start < len(lines):
        end = start + 1
        while end < len(lines) and lines[end][:1] in ("", " ", "\t"):
            end += 1
        found = _FIELD.fullmatch(lines[start])
        value = " ".join([found[2], *lines[start + 1 : end]]).strip() if found else ""
        if found and _is_prose(found[1], found[2].strip(), value):
            quoted = value.replace("'", "''")
            lines[start:end] = [f"{found[1]}: '{quoted}'", *[""] * (end - start - 1)]
        start = end
    return "\n".join(lines)


def _is_prose(key: str, first_line: str, value: str) -> bool:
    if key in ("name", "metadata") or value[:1] in ("", "|", ">") or _QUOTED.fullmatch(value):
        return False
    # Other clients' fields, such as `argument-hint: [file] [line]`, are of no use here and must not stop the load.
    return key == "description" or bool(first_line)


def _files(manifest: Path) -> Iterator[tuple[str, Path]]:
    """The files beside the manifest, without hidden ones, licences and links that lead out."""
    root = manifest.parent
    for parent, folders, names in os.walk(root):
        folders[:] = sorted(name for name in folders if not name.startswith(".") and name not in _SKIPPED_FOLDERS)
        for name in sorted(names):
            path = Path(parent, name)
            if path != manifest and not name.upper().startswith("LICENSE") and is_shown(path, root):
                yield path.relative_to(root).as_posix(), path


def is_shown(path: Path, root: Path) -> bool:
    real = Path(os.path.realpath(path))
    inside = real.is_relative_to(root) and not any(part.startswith(".") for part in real.relative_to(root).parts)
    return inside and real.is_file()
