"""A function's docstring as a description and a text for each parameter."""

import inspect
import re
from typing import NamedTuple

from toolglass.core.errors import ToolDefinitionError

_HEADINGS = {
    "Args": "args|arguments|parameters|params|keyword args|keyword arguments|参数|参数说明|参数列表|入参|输入参数|參數",
    "Returns": "returns?|yields?|返回|返回值|返回结果|输出",
    "Raises": "raises?|异常|抛出|抛出异常",
    "Examples": "examples?|示例|例子",
}
_HEADING = re.compile(
    "(?:{})\\s*[:：]\\s*(?P<rest>.*)".format("|".join(f"(?P<{name}>{words})" for name, words in _HEADINGS.items())),
    re.IGNORECASE,
)
_ENTRY = re.compile(r"(?:[-*] +)?`?(\*{0,2}\w+)`?\s*(?:[(（].*?[)）])?\s*[:：]\s*(.*)")
_NUMPY = re.compile(r"^(?:Parameters|Returns|Raises|Yields|Examples|参数|返回值?)\n-{2,}$", re.MULTILINE)
_NUMPY_CHINESE = re.compile(r"^(参数|返回值?)\n-{2,}$", re.MULTILINE)
_REST = re.compile(r"^:(?:param|parameter|arg|argument|returns?|raises?|rtype)\b", re.MULTILINE)


class Doc(NamedTuple):
    description: str
    parameters: dict[str, str]


def read_docstring(text: str, tool: str) -> Doc:
    text = inspect.cleandoc(text)
    if _NUMPY.search(text) or _REST.search(text):
        return _read_numpy_or_rest(text, tool)
    return _read_google(text, tool)


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _read_google(text: str, tool: str) -> Doc:
    # Read here, not by docstring-parser: that drops unindented entries and text after a section without a word.
    description: list[str] = []
    entries: list[str] = []
    section = None
    for line in text.splitlines():
        heading = _HEADING.fullmatch(line.rstrip())
        title = next((name for name in _HEADINGS if heading and heading[name]), None)
        # "Example: 2 + 2" on one line is part of the description; "Args: city: where" is a section.
        # So is an opening line such as "Returns: the stock of a product".
        if heading and (not heading["rest"] or title == "Args" or (title != "Examples" and description)):
            section = title
            if section == "Args" and heading["rest"] and heading["rest"].lower().rstrip(".。") not in ("none", "无"):
                entries.append("    " + heading["rest"])
            continue
        if section and line[:1].strip() and (section != "Args" or any(_indent(entry) for entry in entries[:1])):
            section = None  # back at the margin: the section is over
        if section is None:
            description.append(line)
        elif section == "Args" and line.strip():
            entries.append(line)
    return Doc(re.sub(r"\n{3,}", "\n\n", "\n".join(description)).strip(), _read_entries(entries, tool))


def _read_entries(lines: list[str], tool: str) -> dict[str, str]:
    parameters: dict[str, str] = {}
    name = ""
    for line in lines:
        if name and _indent(line) > _indent(lines[0]):
            parameters[name] = f"{parameters[name]} {line.strip()}".strip()
        elif entry := _ENTRY.fullmatch(line.strip()):
            name = entry[1].lstrip("*")
            parameters[name] = entry[2]
        elif line.strip().lower().rstrip(".。") not in ("none", "无"):
            raise ToolDefinitionError(
                f"Tool {tool}: cannot read {line.strip()!r} in the docstring's Args section. Write 'name: what it is' "
                "and indent any further lines, or pass parse_docstring=False."
            )
    return parameters


def _read_numpy_or_rest(text: str, tool: str) -> Doc:
    from docstring_parser import DocstringStyle, ParseError, parse

    text = _NUMPY_CHINESE.sub(
        lambda found: "Parameters\n----------" if found[1] == "参数" else "Returns\n-------", text
    )
    text = re.sub(r"^((?::\w+ )?[\w ]+|:\w+)：", r"\1: ", text, flags=re.MULTILINE)
    try:
        doc = parse("\n" + text, DocstringStyle.NUMPYDOC if _NUMPY.search(text) else DocstringStyle.REST)
    except ParseError as error:
        raise ToolDefinitionError(f"Tool {tool}: cannot read the docstring: {error}") from None
    parameters = {
        name.strip().lstrip("*"): " ".join((entry.description or "").split())
        for entry in doc.params
        if entry.args[0] != "attribute"
        for name in entry.arg_name.split(",")
    }
    return Doc((doc.description or "").strip(), parameters)
