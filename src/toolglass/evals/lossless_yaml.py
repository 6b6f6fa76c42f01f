"""YAML read so that every value is what its author typed.

Standard YAML turns `no` into false, `010` into 8, `1.10` into 1.1 and `12:30` into 750. Here a bare value becomes a
number, boolean or null only if JSON would write it back the same; anything else stays text.
"""

import re
from collections.abc import Iterator
from typing import Any

import yaml

from toolglass.core.errors import ConfigError
from toolglass.core.language import say

_MAX_DEPTH = 50
_MAX_SIZE = 50_000_000  # characters, with aliases written out
_VALUE_SIZE = 20
_WORDS = {"true": True, "false": False, "null": None, "": None}
_NUMBER = re.compile(r"-?[0-9]{1,30}(\.[0-9]{1,30})?")
_SWALLOWED = re.compile(r"[ \t]+#[^\s#]")
_MID_SENTENCE = re.compile(r"(?<![.?!。？！]) #")  # "What does # mean?"
_PROSE = ("question", "user", "assistant", "system")
_THOUSANDS = re.compile(r",[0-9]{3}(?![0-9])")


def read_yaml(text: str) -> Any:
    try:
        return _Reader(text).document()
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        hint = say("Put text that holds : # [ { or * in quotes.", "含有 : # [ { * 的文本请加引号。")
        raise _at(mark.line if mark else 0, f"{getattr(error, 'problem', None) or error}. {hint}") from None


def _at(line: int, why: str) -> ConfigError:
    return ConfigError(say(f"line {line + 1}: {why}", f"第 {line + 1} 行：{why}"))


def _bare(text: str) -> Any:
    if number := _NUMBER.fullmatch(text):
        value = float(text) if number[1] else int(text)
        return value if str(value) == text else text
    return _WORDS.get(text, text)


class _Reader:
    def __init__(self, text: str) -> None:
        self._lines = text.splitlines()
        self._events: Iterator[Any] = yaml.parse(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader))
        self._anchors: dict[str, tuple[Any, int]] = {}
        self._size = 0

    def document(self) -> Any:
        values = [self._value(next(self._events), 0) for e in self._events if isinstance(e, yaml.DocumentStartEvent)]
        if len(values := [value for value in values if value is not None]) > 1:
            raise ConfigError(say("it holds several documents. Remove the --- lines.", "含有多个文档，请删除 --- 行。"))
        return values[0] if values else None

    def _value(self, event: Any, depth: int, *, in_brackets: bool = False, prose: bool = False) -> Any:
        line, before = event.start_mark.line, self._size
        self._size += _VALUE_SIZE + len(getattr(event, "value", ""))
        if depth > _MAX_DEPTH or self._size > _MAX_SIZE:
            raise _at(line, say("the file is too large or too deeply nested.", "文件太大或嵌套太深。"))
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                raise _at(line, say("put text that begins with * in quotes.", "以 * 开头的文本请加引号。"))
            value, size = self._anchors[str(event.anchor)]
            self._size += size
            return value
        if event.tag:
            raise _at(line, say("put text that begins with ! in quotes.", "以 ! 开头的文本请加引号。"))
        if isinstance(event, yaml.ScalarEvent):
            value = event.value if event.style else self._unquoted(event, in_brackets, prose)
        elif isinstance(event, yaml.SequenceStartEvent):
            value = [self._value(item, depth + 1, in_brackets=bool(event.flow_style)) for item in self._members()]
        else:
            value = self._mapping(depth + 1, bool(event.flow_style))
        if event.anchor:
            self._anchors[event.anchor] = value, self._size - before
        return value

    def _members(self) -> Iterator[Any]:
        while not isinstance(event := next(self._events), yaml.CollectionEndEvent):
            yield event

    def _unquoted(self, event: Any, in_brackets: bool, prose: bool) -> Any:
        line, column = event.end_mark.line, event.end_mark.column
        written = self._lines[line] if line < len(self._lines) else ""
        if _SWALLOWED.match(written, column) or (prose and _MID_SENTENCE.match(written, column)):
            raise _at(
                line,
                say(
                    "YAML drops everything from # on. Put the text in quotes, or the comment on its own line.",
                    "YAML 会丢弃 # 之后的内容。请给文本加引号；若是注释，请另起一行。",
                ),
            )
        if in_brackets and event.value[-1:].isdigit() and _THOUSANDS.match(written, column):
            raise _at(
                line,
                say(
                    "a comma splits this number in two. Put it in quotes, or a space after the comma.",
                    "逗号会把这个数拆成两个。请加引号，或在逗号后加空格。",
                ),
            )
        return _bare(event.value)

    def _mapping(self, depth: int, in_brackets: bool) -> dict[str, Any]:
        found: dict[str, Any] = {}
        for key in self._members():
            line = key.start_mark.line
            if not isinstance(key, yaml.ScalarEvent):
                raise _at(line, say("a key must be plain text.", "键必须是普通文本。"))
            if key.value in found:
                raise _at(line, say(f"{key.value!r} appears twice.", f"{key.value!r} 出现了两次。"))
            found[key.value] = self._value(
                next(self._events), depth, in_brackets=in_brackets, prose=key.value in _PROSE
            )
        return {**found.pop("<<"), **found} if isinstance(found.get("<<"), dict) else found
