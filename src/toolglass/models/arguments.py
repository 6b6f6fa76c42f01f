"""A call's argument text as a JSON object. Only slips with one reading are mended."""

import json
import re
from typing import Any

import msgspec

from toolglass.core.jsonio import is_deeper_than, to_json
from toolglass.core.language import say
from toolglass.core.messages import ToolCall

_MAX_NESTING = 100
_FENCE = re.compile(r"\A```(?:json)?|```\Z")
_STRING = r'"(?:[^"\\]++|\\.)*+(?:"|\\?\Z)'
_STRINGS = re.compile(_STRING, re.DOTALL)
_TRAILING_COMMA = re.compile(rf"({_STRING})|,(?=\s*+[}}\]])", re.DOTALL)
_PYTHON_TOKEN = re.compile(rf"""{_STRING}|'(?:[^'\\]++|\\.)*+(?:'|\\?\Z)|\b(?:True|False|None)\b""", re.DOTALL)


def _not_finite(word: str) -> Any:
    raise ValueError(f"{word} is not a finite number")


lenient_json = json.JSONDecoder(strict=False, parse_constant=_not_finite)


def _from_python(token: re.Match[str]) -> str:
    text = token[0]
    if text[0] != "'" or len(text) < 2 or text[-1] != "'":
        return {"True": "true", "False": "false", "None": "null"}.get(text, text)
    swaps = {"\\'": "'", '"': '\\"'}
    return '"' + re.sub(r'\\.|"', lambda found: swaps.get(found[0], found[0]), text[1:-1]) + '"'


def mend_json(text: str) -> tuple[Any, list[str]]:
    """The value and the repairs that it took. Raises `ValueError` or `RecursionError`."""
    repairs = []
    unfenced = _FENCE.sub("", text).strip()
    if unfenced != text:
        repairs.append(say("removed a code fence", "去掉了代码块标记"))
    text = _PYTHON_TOKEN.sub(_from_python, unfenced)
    if text != unfenced:
        repairs.append(say("read Python notation as JSON", "把 Python 写法读作 JSON"))
    tidy = _TRAILING_COMMA.sub(lambda found: found[1] or "", text)
    if tidy != text:
        repairs.append(say("dropped a trailing comma", "去掉了末尾多余的逗号"))
    value, end = lenient_json.raw_decode(tidy)
    if rest := tidy[end:].strip():
        if rest.strip("}] \n"):
            raise ValueError(f"unexpected text after the object: {rest[:40]}")
        repairs.append(say("dropped a surplus closing bracket", "去掉了多余的右括号"))
    return msgspec.json.decode(json.dumps(value)), repairs  # the second pass refuses what history cannot hold


def _looks_cut_off(text: str) -> bool:
    bare = _STRINGS.sub("", text)
    return bare.count("{") > bare.count("}")


def cut_off_problem() -> str:
    return say(
        "The call was cut off before its arguments were complete, so it did not run. Resend it, shorter if need be.",
        "调用在参数写完之前被截断（cut off），因此没有执行。请重新发送，必要时缩短内容。",
    )


def _read_object(text: str) -> tuple[dict[str, Any], list[str]]:
    repairs: list[str]
    try:
        value, repairs = msgspec.json.decode(text), []
    except msgspec.DecodeError:
        value, repairs = mend_json(text)
        repairs = repairs or [say("escaped a raw control character", "转义了原样写入的控制字符")]
    if isinstance(value, str) and value.lstrip().startswith("{"):
        value, repairs = (
            msgspec.json.decode(value),
            [*repairs, say("decoded twice-encoded JSON", "解码了重复编码的 JSON")],
        )
    if value is None:
        return {}, repairs
    if not isinstance(value, dict):
        raise ValueError("expected an object of named parameters")
    if text.count("{") + text.count("[") > _MAX_NESTING and is_deeper_than(_MAX_NESTING, value):
        raise ValueError(f"nested more than {_MAX_NESTING} deep")
    return value, repairs


def read_call(id: str, name: str, arguments: Any, *, cut_off: bool = False) -> ToolCall:
    """`cut_off` says that the reply hit its token limit, so missing arguments may simply not have been reached."""
    text = (arguments if isinstance(arguments, str) else to_json(arguments)).strip()
    if not text:
        return ToolCall(id, name, {}, problem=cut_off_problem() if cut_off else None)
    try:
        value, repairs = _read_object(text)
    except (ValueError, RecursionError, msgspec.DecodeError) as error:
        why = "nested too deeply" if isinstance(error, RecursionError) else error
        problem = say(
            f"The arguments are not a valid JSON object ({why}), so the call did not run. You wrote: {text[:200]}",
            f"参数不是有效的 JSON 对象（{why}），因此调用没有执行。你写的是：{text[:200]}",
        )
        return ToolCall(id, name, {}, raw=text, problem=cut_off_problem() if _looks_cut_off(text) else problem)
    return ToolCall(id, name, value, repairs, text if repairs else None)
