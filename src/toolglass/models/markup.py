"""Calls and reasoning that a model wrote into its text, by design or by accident."""

import json
import re
from collections.abc import Container, Iterator
from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple

from toolglass.core.language import say
from toolglass.core.messages import ToolCall
from toolglass.models.arguments import cut_off_problem, lenient_json, mend_json, read_call

# Where streaming must stop until the reply is whole. A leading newline also matches the start of the text.
THINKING_MARKERS = ("<think>",)
CALL_MARKERS: tuple[str, ...] = ("<tool_call>", "<function=", "\nAction:", "\nThought:", '\n{"name"', '\n[{"name"')
CALL_MARKERS += ("\nAction：", "\nThought：")
_LEAD = 3
_MAX_UNREADABLE = 100  # a model that has written this many broken calls in one reply is stuck

_THINKING = re.compile(r"\s*<think>(.*?)(?:</think>|\Z)", re.DOTALL)
_THINKING_END = re.compile(r"^</think>$", re.MULTILINE)
_CODE_OR_TAG = re.compile(
    r"```.*?(?:```|\Z)|`[^`\n]*`|(<tool_call>(?=\s*(?:[\[{]|<function=|```|\Z))|<function=)", re.DOTALL
)
_BLOCK_END = re.compile(r"</tool_call>|(?=<tool_call>)|\Z")
_FUNCTION = re.compile(r"\s*<function=([^<>\s]+)>(.*?)(</function>|(?=</tool_call>)|\Z)(?:\s*</tool_call>)?", re.DOTALL)
_PARAMETER = re.compile(r"<parameter=([^<>\s]+)>\n?(.*?)\n?(?:</parameter>|(?=<parameter=)|\Z)", re.DOTALL)
_NAME = re.compile(r"""["']name["']\s*:\s*["']([^"']+)""")
_INVENTED = re.compile(r"<tool_response>|^Observation\s*[:：]", re.MULTILINE)
_ACTION = re.compile(r"^Action\s*[:：][ \t]*(.*)\s*(^Action Input\s*[:：]\s*)?", re.MULTILINE)
_FINAL = re.compile(r"^Final Answer\s*[:：]\s*", re.MULTILINE)
_THOUGHT = re.compile(r"\A\s*Thought\s*[:：]\s*")


class Parsed(NamedTuple):
    content: str
    reasoning: str = ""
    calls: tuple[ToolCall, ...] = ()
    declined: bool = False
    """The model wrote that it needs no tool, but gave no answer."""


@lru_cache(maxsize=64)
def _any_lead(leads: frozenset[str]) -> re.Pattern[str]:
    """Matches wherever a marker may begin. Most deltas have no such place, and one search settles that."""
    cut_short = {re.escape(lead[:end]) + r"\Z" for lead in leads for end in range(1, len(lead))}
    return re.compile("|".join([*map(re.escape, leads), *cut_short]) or "(?!)")


class Gate:
    """Lets streamed text through up to the first marker, holding back what might be the start of one."""

    def __init__(self, markers: tuple[str, ...]) -> None:
        self._markers = markers
        self._may_match = _any_lead(frozenset(marker[:_LEAD] for marker in markers)).search
        self._held = "\n"
        self._skip = 1  # the newline above is ours
        self._closed = False
        self.passed: list[str] = []

    def feed(self, text: str) -> str:
        if self._closed:
            return ""
        text = self._held + text
        stop = len(text)
        for marker in self._markers if self._may_match(text) else ():
            if 0 <= (at := text.find(marker)) < stop:
                stop, self._closed = at, True
            # Judged by its first characters alone, so that what is held back tells nothing about the rest of a key.
            at = text.find(marker[0], max(len(text) - len(marker) + 1, 0))
            while 0 <= at < stop:
                if marker.startswith(text[at : at + _LEAD]):
                    stop, self._closed = at, False
                at = text.find(marker[0], at + 1)
        self._held, free = text[stop:], text[self._skip : stop]
        if stop:
            self._skip = 0
        self.passed.append(free)
        return free

    def rest_of(self, final: str) -> str:
        passed = "".join(self.passed)
        passed = passed if final.startswith(passed) else passed.lstrip()
        return final[len(passed) :] if final.startswith(passed) else ""


def split_thinking(text: str) -> Parsed:
    if thinking := _THINKING.match(text):
        return Parsed(text[thinking.end() :].lstrip(), thinking[1].strip())
    # Some chat templates write the opening tag into the prompt, so the reply holds only the closing one.
    end = _THINKING_END.search(text) if "</think>" in text and "<think>" not in text else None
    if end and not _in_code(text, end.start()):
        return Parsed(text[end.end() :].lstrip(), text[: end.start()].strip())
    return Parsed(text)


def _in_code(text: str, place: int) -> bool:
    return text.count("```", 0, place) % 2 == 1


def find_calls(text: str, tools: Container[str]) -> Parsed:
    # Looking for a word first is many times quicker than the patterns, and most replies have none of these.
    tagged = _tagged(text) if "<tool_call>" in text or "<function=" in text else None
    react = _react(text, tools) if not tagged and ("Action" in text or "Final Answer" in text) else None
    return tagged or react or _bare_json(text, tools) or Parsed(text)


def _tagged(text: str) -> Parsed | None:
    calls: list[ToolCall] = []
    first = at = unreadable = 0
    while unreadable < _MAX_UNREADABLE and (found := _CODE_OR_TAG.search(text, at)):
        if calls and _INVENTED.search(text, at, found.start()):
            break  # whatever follows a made-up result rests on it
        at = found.end()
        if not found[1]:
            continue  # markup quoted as code is an example, not a call
        first = first if calls else found.start()
        if function := _FUNCTION.match(text, at if found[1] == "<tool_call>" else found.start()):
            calls.append(_xml_call(function))
            at = function.end()
        elif found[1] == "<tool_call>":
            block, at = _json_block(text, at)
            calls += block
            unreadable += any(call.problem for call in block)
    return Parsed(text[:first].strip(), calls=tuple(calls)) if calls else None


def _xml_call(function: re.Match[str]) -> ToolCall:
    name, body = function[1], function[2]
    if not function[3] and not function[0].endswith("</tool_call>"):
        return ToolCall("", name, {}, raw=body, problem=cut_off_problem())
    if "<parameter=" not in body:
        return read_call("", name, body)
    # Values stay text here; the argument check reads each by its declared type.
    return ToolCall("", name, dict(_PARAMETER.findall(body)))


def _json_block(text: str, start: int) -> tuple[list[ToolCall], int]:
    start += len(text[start : start + 100]) - len(text[start : start + 100].lstrip())
    with suppress(ValueError, RecursionError):
        # Decoded before looking for the closing tag, which an argument may contain.
        value, end = lenient_json.raw_decode(text, start)
        return list(_json_calls(value, [])), end
    closing = _BLOCK_END.search(text, start)
    assert closing
    body = text[start : closing.start()].strip()
    try:
        return list(_json_calls(*mend_json(body))), closing.end()
    except ValueError, RecursionError:
        name = _NAME.search(body)
        unread = read_call("", name[1] if name else "unknown", body, cut_off=True)
        return [unread], closing.end()


def _json_calls(value: Any, repairs: list[str]) -> Iterator[ToolCall]:
    for item in value if isinstance(value, list) else [value]:
        if isinstance(item, dict) and isinstance(item.get("name"), str):
            arguments = item.get("arguments", item.get("parameters"))
            call = read_call("", item["name"], arguments if isinstance(arguments, str) else json.dumps(arguments))
            call.repairs = repairs + call.repairs
            yield call
        else:
            problem = say('A call needs "name" and "arguments".', '调用必须包含 "name" 和 "arguments"。')
            yield ToolCall("", "unknown", {}, raw=json.dumps(item), problem=problem)


def _react(text: str, tools: Container[str]) -> Parsed | None:
    """The paper's notation. An answer that merely explains it names no real tool, and is left alone."""
    action, final = _ACTION.search(text), _FINAL.search(text)
    # "Action: none" is also a line of ordinary minutes and reports, so more of the notation must be there.
    meant = action and (action[2] or _THOUGHT.match(text) or not text[: action.start()].strip())
    name = action[1].strip(" \t\r`*\"'.") if action and meant and not _in_code(text, action.start()) else ""
    if action and name in tools:
        ends = [found.start() for mark in (_INVENTED, _FINAL, _ACTION) if (found := mark.search(text, action.end()))]
        call = read_call("", name, text[action.end() : min(ends, default=len(text))])
        return Parsed(_THOUGHT.sub("", text[: action.start()]).strip(), calls=(call,))
    declined = name.lower().partition(" (")[0] in ("none", "n/a", "无")
    if not (declined or (final and not action and _THOUGHT.match(text))):
        return None
    ending = action or final
    assert ending
    thought = _THOUGHT.sub("", text[: ending.start()]).strip()
    return Parsed(text[final.end() :].strip() if final else "", thought, declined=not final)


def _bare_json(text: str, tools: Container[str]) -> Parsed | None:
    if not text.lstrip().startswith(('{"name"', '[{"name"')):
        return None
    with suppress(ValueError, RecursionError):
        calls = tuple(_json_calls(lenient_json.decode(text), []))
        if all(call.name in tools for call in calls) and ('"arguments"' in text or '"parameters"' in text):
            return Parsed("", calls=calls)
    return None
