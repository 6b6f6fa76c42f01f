"""Descriptions from docstrings, in the styles that people write."""

import pytest

from toolglass import Context, ToolDefinitionError, tool


def described(text, **options):
    def weather(city: str, days: int = 1): ...

    weather.__doc__ = text
    function = tool(weather, **options).schema["function"]
    found = {name: field.get("description") for name, field in function["parameters"]["properties"].items()}
    return function["description"], found["city"]


@pytest.mark.parametrize(
    "section",
    [
        "Args:\n    city: where to look",
        "Args:\n    city (str) : where to look\nReturns:\n    The weather.",
        "Args:\n    city (Optional(str), optional): where\n        to look\n    days: how long",
        "Arguments:\n\tcity:\n\t\twhere to look\n\nRaises:\n\tValueError: never",
        "Args:\ncity: where to look\ndays: how long",
        "Args: city: where to look",
        "Parameters:\n    - `city`: where to look",
        "参数：\n    city：where to look\n返回：\n    天气",
        "参数说明:\n    city（str）：where to look\n\n返回值：天气",
        "参数：\n\u3000\u3000city：where to look",
        "Parameters\n----------\ncity : str\n    where\n    to look\n\nReturns\n-------\nstr\n    The weather.",
        "参数\n----\ncity：str\n    where to look",
        ":param city: where to look\n:type city: str\n:returns: the weather",
        ":param str city：where to look",
    ],
)
def test_styles(section):
    assert described(f"Get the weather.\n\n{section}") == ("Get the weather.", "where to look")


@pytest.mark.parametrize(
    ("text", "description"),
    [
        ("Get it.\n\nUse this for today only.\n\nArgs:\n    city: where", "Get it.\n\nUse this for today only."),
        ("Get it.\n\nArgs:\n    city: where\n\nNever guess.", "Get it.\n\nNever guess."),
        ("Get it.\nExample: Oslo\n\nArgs:\n    city: where", "Get it.\nExample: Oslo"),
        ("Returns: the weather.\n\nArgs:\n    city: where", "Returns: the weather."),
        ("Get it.\n\nToday only.\n\n:param city: where", "Get it.\n\nToday only."),
    ],
)
def test_no_prose_is_lost(text, description):
    assert described(text) == (description, "where")


def test_parsing_can_be_turned_off():
    text = "Get it.\n\nArgs:\n    town - where"
    assert described(text, parse_docstring=False) == (text, None)


@pytest.mark.parametrize(
    ("section", "cause"),
    [("Args:\n    town: where", "'town'"), ("Args:\n    city - where", "city - where"), (":param town: x", "'town'")],
)
def test_a_faulty_section_is_named(section, cause):
    with pytest.raises(ToolDefinitionError, match=cause):
        described(f"Get it.\n\n{section}")


def test_a_documented_parameter_needs_a_type_and_an_undocumented_one_gets_none():
    def echo(text, other=1):
        """Echo."""

    assert tool(echo).schema["function"]["parameters"]["properties"] == {"text": {}, "other": {"default": 1}}
    echo.__doc__ = "Echo.\n\nArgs:\n    text: What to say."
    with pytest.raises(ToolDefinitionError, match="'text' is documented but has no type"):
        tool(echo)


def test_tools_without_parameters():
    def now():
        """Tell the time."""

    def whoami(context: Context[str]):
        """Name the user.

        Args:
            context: Ours.
        """

    def today():
        """今天的日期。

        参数：无
        """

    for function in (now, whoami, today):
        assert tool(function).schema["function"]["parameters"] == {"type": "object", "properties": {}}
