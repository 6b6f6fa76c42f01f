"""Faults in tool definitions that can be seen without a model, each with its fix."""

import re
from collections.abc import Iterator
from typing import Any, Literal

from toolglass.agent.history import BYTES_PER_TOKEN
from toolglass.core.errors import ToolDefinitionError
from toolglass.core.jsonio import Record, encode
from toolglass.core.language import say
from toolglass.evals.descriptions import is_vague, near_duplicates
from toolglass.tools.names import is_legal, wire_name
from toolglass.tools.tool import AnyTool
from toolglass.tools.toolkit import Toolkit, ToolSource

_MAX_TOOLS = 128
_MAX_DESCRIPTION = 1024
_COSTLY_TOKENS = 800
_PORTABLE_NAME = re.compile(r"[a-zA-Z0-9_.-]{1,64}")
_CHOICES = ("anyOf", "oneOf", "allOf")
_TYPED_BY = {"type", "enum", "const", "$ref", "properties", *_CHOICES}

# For each code: how bad it is, what is wrong, and what to do. `{}` stands for the finding's detail.
_RULES: dict[str, tuple[Literal["error", "warning"], tuple[str, str], tuple[str, str]]] = {
    "bad-definition": (
        "error",
        ("Bad definition. {}", "定义有误。{}"),
        ("Correct that, and check again.", "请先改正，再重新检查。"),
    ),
    "missing-description": (
        "error",
        ("It has no description.", "没有描述。"),
        ("Add a docstring that says what it does and when to use it.", "请添加文档字符串，说明它做什么、何时使用。"),
    ),
    "vague-description": (
        "warning",
        ("The description “{}” is vague: it says little beyond the name.", "描述“{}”太含糊，几乎没有名称之外的信息。"),
        ("Say what it acts on, what it returns and when to use it.", "请写明它处理什么、返回什么、何时使用。"),
    ),
    "long-description": (
        "warning",
        (
            "The description has {} characters; some providers refuse over 1024.",
            "描述有 {} 个字符，部分服务商的上限是 1024。",
        ),
        ("Shorten it, and move details to the parameters.", "请缩短，把细节移到参数说明中。"),
    ),
    "near-duplicate": (
        "warning",
        ("It is a near-duplicate of {}, so a model may confuse them.", "与 {} 几乎重复，模型容易混淆。"),
        ("Merge the two, or say in each when to choose it.", "请合并两者，或分别写明何时选用。"),
    ),
    "undescribed-parameter": (
        "warning",
        ("Parameter {} has no description.", "参数 {} 没有说明。"),
        (
            "Describe it, with an example, under Args: in the docstring or in Field(description=...).",
            "请在文档字符串的 Args: 下或 Field(description=...) 中说明，并举例。",
        ),
    ),
    "untyped-parameter": (
        "warning",
        ("Parameter {} has no type.", "参数 {} 没有类型。"),
        ("Annotate it, such as str, int or list[str].", "请加上类型注解，如 str、int 或 list[str]。"),
    ),
    "renamed": (
        "warning",
        ("Providers refuse this name, so the model sees it as {}.", "服务商不接受此名称，模型看到的是 {}。"),
        (
            "Set name= to at most 64 letters, digits, _ and -. Put the name for people in label=.",
            "请用 name= 指定名称（字母、数字、_ 和 -，至多 64 个），中文名可放在 label= 中。",
        ),
    ),
    "parameter-name": (
        "warning",
        ("Some providers refuse the parameter name {}.", "部分服务商不接受参数名 {}。"),
        ("Use at most 64 English letters, digits and _.", "请使用英文字母、数字和 _，至多 64 个。"),
    ),
    "array-without-items": (
        "error",
        (
            "Some providers refuse {}: an array needs one schema in items.",
            "部分服务商会拒绝 {}：数组的 items 应是单个 schema。",
        ),
        (
            "Use list[str] or the like, or a parameter for each member.",
            "请改用 list[str] 之类，或把各成员拆成单独的参数。",
        ),
    ),
    "type-beside-anyof": (
        "error",
        ("Some providers refuse {}: it has type beside anyOf.", "部分服务商会拒绝 {}：type 与 anyOf 并列。"),
        ("Move type into each choice.", "请把 type 移到每个分支里。"),
    ),
    "choice-at-root": (
        "error",
        ("Some providers refuse {} at the top of a schema.", "部分服务商不接受 schema 顶层的 {}。"),
        ("Make the parameters optional and check them in the function.", "请把参数设为可选，在函数内部检查。"),
    ),
    "unknown-required": (
        "error",
        ("{} is required but is not among the properties.", "{} 是必填项，却不在 properties 中。"),
        ("Add it to properties, or take it out of required.", "请把它加入 properties，或从 required 中删除。"),
    ),
    "reference": (
        "warning",
        ("{} uses $ref, which some providers refuse or ignore.", "{} 使用了 $ref，部分服务商会拒绝或忽略。"),
        ("Write the type out. Flatten one that refers to itself.", "请把类型直接写出；递归类型请改为平铺结构。"),
    ),
    "costly": (
        "warning",
        ("It adds about {} tokens to every request.", "它使每次请求多出约 {} 个 token。"),
        ("Shorten its texts and long lists of choices.", "请精简说明文字和过长的选项列表。"),
    ),
    "too-many-tools": (
        "error",
        ("There are {} tools; some providers refuse over 128.", "共有 {} 个工具，部分服务商的上限是 128。"),
        ("Give each agent only the tools that it needs.", "请只给每个智能体提供它需要的工具。"),
    ),
}


class Finding(Record):
    tool: str
    """Empty for a fault of the whole set."""
    code: str
    severity: Literal["error", "warning"]
    problem: str
    fix: str


class ToolsCheck(Record):
    ok: bool
    """There is no error, though there may be warnings."""
    findings: list[Finding]
    tokens: dict[str, int]
    """Roughly what each tool's definition adds to every request."""
    total_tokens: int


type Fault = tuple[str, object]


def check_tools(tools: ToolSource) -> ToolsCheck:
    toolkit, tokens = Toolkit(tools), dict[str, int]()
    twins = dict(near_duplicates({tool.name: tool.description for tool in toolkit}))
    findings = [_finding("", "too-many-tools", len(toolkit))] if len(toolkit) > _MAX_TOOLS else []
    for tool in toolkit:
        faults = list(_text_faults(tool))
        faults += [("near-duplicate", twins[tool.name])] if tool.name in twins else []
        try:
            faults += _schema_faults(tool.schema["function"]["parameters"], "")
            tokens[tool.name] = cost = len(encode(tool.schema)) // BYTES_PER_TOKEN
            faults += [("costly", cost)] if cost > _COSTLY_TOKENS else []
        except ToolDefinitionError as error:
            faults.append(("bad-definition", error))
        findings += [_finding(tool.name, code, detail) for code, detail in dict.fromkeys(faults)]
    return ToolsCheck(all(f.severity != "error" for f in findings), findings, tokens, sum(tokens.values()))


def unloadable(why: str) -> ToolsCheck:
    """The verdict on tools with a fault that stops them being defined at all."""
    return ToolsCheck(False, [_finding("", "bad-definition", why)], {}, 0)


def _finding(tool: str, code: str, detail: object) -> Finding:
    severity, problem, fix = _RULES[code]
    return Finding(tool, code, severity, say(*problem).format(detail), say(*fix))


def _text_faults(tool: AnyTool) -> Iterator[Fault]:
    if not tool.description.strip():
        yield "missing-description", ""
    elif is_vague(tool.description, tool.name):
        yield "vague-description", tool.description[:80]
    elif len(tool.description) > _MAX_DESCRIPTION:
        yield "long-description", len(tool.description)
    if not is_legal(tool.name):
        yield "renamed", wire_name(tool.name)


def _schema_faults(schema: Any, path: str) -> Iterator[Fault]:
    if not isinstance(schema, dict):
        return
    if not path:
        yield from (("choice-at-root", keyword) for keyword in (*_CHOICES, "enum", "not") if keyword in schema)
    elif "anyOf" in schema and "type" in schema:
        yield "type-beside-anyof", path
    if "$ref" in schema:
        yield "reference", path or "$ref"
    kinds, items = schema.get("type"), schema.get("items")
    if "array" in (kinds if isinstance(kinds, list) else [kinds]) and not isinstance(items, dict):
        yield "array-without-items", path
    if isinstance(items, dict):
        yield from _value_faults(items, f"{path}[]")
    for choice in (choice for keyword in _CHOICES for choice in schema.get(keyword, ())):
        yield from _schema_faults(choice, path) if path else ()
    if isinstance(properties := schema.get("properties"), dict):
        inside = f"{path}." if path else ""
        required = schema["required"] if isinstance(schema.get("required"), list) else []
        yield from (("unknown-required", inside + name) for name in required if name not in properties)
        for name, child in properties.items():
            if not _PORTABLE_NAME.fullmatch(name):
                yield "parameter-name", inside + name
            # The fields of a nested object are usually explained by the parameter that holds them.
            if not (path or (isinstance(child, dict) and str(child.get("description", "")).strip())):
                yield "undescribed-parameter", name
            yield from _value_faults(child, inside + name)


def _value_faults(schema: Any, path: str) -> Iterator[Fault]:
    if not (isinstance(schema, dict) and schema.keys() & _TYPED_BY):
        yield "untyped-parameter", path
    yield from _schema_faults(schema, path)
