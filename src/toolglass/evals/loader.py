"""From a file to a `Suite`. Anything that could be misread is an error that names the case."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import Any

from toolglass.agent.agent import checked_question
from toolglass.core.errors import ConfigError
from toolglass.core.jsonio import to_json
from toolglass.core.language import say
from toolglass.core.messages import AssistantMessage, Message, SystemMessage, ToolCall, ToolMessage, UserMessage
from toolglass.evals.bfcl import is_bfcl, read_bfcl
from toolglass.evals.files import read_text
from toolglass.evals.lossless_yaml import read_yaml
from toolglass.evals.matching import as_text
from toolglass.evals.suite import Case, Fixture, Pattern, Suite

_BUNDLED = Path(__file__).with_name("suites")
_SUITE_KEYS = ("name", "description", "tools", "system", "run", "allow", "results", "cases")
_CASE_KEYS = ("id", "question", "calls", "then", "may", "forbid", "answer", "history", "results", "tags")
_OUTCOMES = ("returns", "fails")
_SPEAKERS: dict[str, type[UserMessage | AssistantMessage | SystemMessage]] = {
    "user": UserMessage,
    "assistant": AssistantMessage,
    "system": SystemMessage,
}


def load_suite(source: str | PathLike[str]) -> Suite:
    """A YAML suite, a BFCL file, or `"basic"` for the bundled suite."""
    path = _BUNDLED / "basic.yaml" if source == "basic" else Path(source).expanduser()
    with within(str(source)):
        text = read_text(path)
        suite = read_bfcl(text, path) if is_bfcl(text) else _suite(read_yaml(text), path)
        if not suite.cases:
            raise ConfigError(say("it has no cases.", "没有任何用例。"))
        [(id, count)] = Counter(case.id for case in suite.cases).most_common(1)
        if count > 1:
            raise ConfigError(say(f"{count} cases have the id {id!r}.", f"有 {count} 个用例的 id 都是 {id!r}。"))
    return suite


@contextmanager
def within(place: str) -> Iterator[None]:
    """Say where a `ConfigError` arose."""
    try:
        yield
    except ConfigError as error:
        raise ConfigError(f"{place}{say(': ', '：')}{error}") from None


def _expected(en: str, zh: str, found: Any) -> ConfigError:
    shown = to_json(found)[:100]
    return ConfigError(say(f"expected {en}, but found {shown}.", f"应为{zh}，实际是 {shown}。"))


def _fields(given: Any, known: tuple[str, ...]) -> dict[str, Any]:
    keys = ", ".join(known)
    if not isinstance(given, dict):
        raise _expected(f"a mapping ({keys})", f"映射（{keys}）", given)
    for key, value in given.items():
        if key not in known:
            raise ConfigError(say(f"unknown key {key!r}. Use: {keys}.", f"未知的键 {key!r}。可用：{keys}。"))
        if value is None:
            raise ConfigError(say(f"{key} has no value. Write [] for none.", f"{key} 没有值。如果没有，请写 []。"))
    return given


def _listed(given: Any) -> list[Any]:
    return given if isinstance(given, list) else [given]


def _text(given: Any) -> str:
    if given is None or isinstance(given, dict | list) or not as_text(given).strip():
        raise _expected("text (try quotes around it)", "文本（可以试试加引号）", given)
    return as_text(given)


def _texts(given: Any) -> list[str]:
    return [_text(item) for item in _listed(given)]


def _suite(given: Any, path: Path) -> Suite:
    fields = _fields({"cases": given} if isinstance(given, list) else given or {}, _SUITE_KEYS)
    if (mode := fields.get("run", "choice")) not in ("choice", "whole"):
        raise _expected("run: choice or run: whole", " run: choice 或 run: whole", mode)
    cases = []
    for number, case in enumerate(_listed(fields.get("cases", [])), 1):
        label = case.get("id", number) if isinstance(case, dict) else number
        with within(say(f"case {label}", f"用例 {label}")):
            cases.append(_case(_fields(case, _CASE_KEYS), number))
    tools = _texts(fields.get("tools", []))
    return Suite(
        name=_text(fields.get("name", path.stem)),
        cases=cases,
        mode=mode,
        tools=[str(path.absolute().parent / name) if name.endswith(".py") else name for name in tools],
        system=_text(fields["system"]) if "system" in fields else "",
        allow=_texts(fields.get("allow", [])),
        fixtures=_fixtures(fields.get("results", [])),
    )


def _case(fields: dict[str, Any], number: int) -> Case:
    if "question" not in fields:
        raise ConfigError(say("it has no question.", "缺少 question。"))
    calls: dict[str, list[Pattern]] = {}
    fixtures: list[Fixture] = []
    for key in ("calls", "then", "may", "forbid"):
        with within(key):
            entries = [] if fields.get(key) == "none" else [_entry(item) for item in _listed(fields.get(key, []))]
        calls[key] = [pattern for pattern, _ in entries]
        fixtures += [fixture for _, fixture in entries if fixture]
    case = Case(
        id=_text(fields.get("id", number)),
        question=checked_question(_text(fields["question"])),
        calls=calls["calls"] if "calls" in fields else None,
        then=calls["then"],
        may=calls["may"],
        forbid=calls["forbid"],
        answer=[_texts(None if part == [] else part) for part in _listed(fields.get("answer", []))],
        history=[m for place, turn in enumerate(_listed(fields.get("history", []))) for m in _turn(turn, place)],
        fixtures=fixtures + _fixtures(fields.get("results", [])),
        tags=_texts(fields.get("tags", [])),
    )
    if case.then and not case.calls:
        raise ConfigError(say("then needs calls before it.", "then 之前需要有 calls。"))
    if not case.is_scored_in("whole"):
        raise ConfigError(
            say(
                "it expects nothing. Add calls (calls: [] for no call), forbid or answer.",
                "没有任何期望。请添加 calls（不应调用工具则写 calls: []）、forbid 或 answer。",
            )
        )
    return case


def _entry(given: Any) -> tuple[Pattern, Fixture | None]:
    """`name`, or `name: {arguments}` with `returns:` or `fails:` beside it for a fixed result."""
    if not isinstance(given, dict):
        return Pattern(_text(given)), None
    outcomes = [key for key in list(given)[1:] if key in _OUTCOMES]
    name, arguments = next(iter(given.items()), ("", None))
    if len(given) != 1 + len(outcomes[:1]) or not isinstance(arguments, dict | None):
        raise _expected("a call such as get_weather: {city: Paris}", "形如 get_weather: {city: 北京} 的调用", given)
    pattern = Pattern(name, arguments or {})
    return pattern, Fixture(pattern, as_text(given[outcomes[0]]), outcomes == ["returns"]) if outcomes else None


def _fixture(given: Any) -> Fixture:
    if fixture := _entry(given)[1]:
        return fixture
    raise _expected("returns or fails beside the call", "调用旁边带有 returns 或 fails", given)


def _fixtures(given: Any) -> list[Fixture]:
    with within("results"):
        if isinstance(given, dict) and not given.keys() & set(_OUTCOMES):
            return [Fixture(Pattern(name), as_text(result)) for name, result in given.items()]
        return [_fixture(item) for item in _listed(given)]


def _turn(given: Any, place: int) -> list[Message]:
    with within("history"):
        if isinstance(given, dict) and given.keys() == {"role", "content"}:
            given = {_text(given["role"]): given["content"]}
        if isinstance(given, dict) and len(given) == 1 and (role := next(iter(given))) in _SPEAKERS:
            return [_SPEAKERS[role](_text(given[role]))]
        if not (isinstance(given, dict) and given.keys() & set(_OUTCOMES)):
            raise _expected(
                "user:, assistant:, or a call with returns", " user:、assistant: 或带 returns 的调用", given
            )
        done = _fixture(given)
        call = ToolCall(f"call{place:05}", done.call.tool, done.call.arguments)
        return [AssistantMessage(tool_calls=[call]), ToolMessage(done.text, call.id, done.ok)]
