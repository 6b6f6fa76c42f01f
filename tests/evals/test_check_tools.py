import pytest

from toolglass import tool
from toolglass.builtin import basic
from toolglass.evals import check_tools

GOOD = "Count how many units of a product are in stock."


def made(name="stock", description=GOOD, **schema):
    return tool(lambda **_: None, name=name, description=description, args_schema={"type": "object", **schema})


def codes(*tools):
    return [finding.code for finding in check_tools(tools).findings]


def test_the_basic_tools_are_clean_and_priced():
    checked = check_tools(basic())
    assert checked.ok and not checked.findings
    assert all(40 < tokens < 200 for tokens in checked.tokens.values())


def test_a_bare_function():
    def f(x, items: list): ...

    checked = check_tools([f])
    assert not checked.ok and all(finding.fix for finding in checked.findings)
    assert [finding.problem for finding in checked.findings] == [
        "It has no description.",
        "Parameter x has no description.",
        "Parameter x has no type.",
        "Parameter items has no description.",
        "Parameter items[] has no type.",
    ]


@pytest.mark.parametrize(
    "text", ["Does stuff.", "TODO", "Get the stock.", "A helper function for data.", "查询相关数据"]
)
def test_vague(text):
    assert codes(made(description=text)) == ["vague-description"]


@pytest.mark.parametrize(
    "text", ["Add two numbers.", "Get the stock of a product.", "查询指定商品的库存数量", "Посчитать товары на складе"]
)
def test_short_but_clear(text):
    assert codes(made(description=text)) == []


@pytest.mark.parametrize(
    ("first", "second", "alike"),
    [
        (("a", "Get the current weather for a city."), ("b", "Fetch current weather in the given city"), True),
        (("a", "查询指定城市的当前天气"), ("b", "获取城市的当前天气信息"), True),
        (
            ("get_user", "Get a user's profile by email."),
            ("fetchUsers", "Profile and orders of an account email"),
            True,
        ),
        (("add", "Add two numbers."), ("subtract", "Subtract two numbers."), False),
        (
            ("read_file", "Read a text file in the workspace."),
            ("write_file", "Write a text file in the workspace."),
            False,
        ),
    ],
)
def test_near_duplicates(first, second, alike):
    assert ("near-duplicate" in codes(made(*first), made(*second))) is alike


@pytest.mark.parametrize(
    ("schema", "code"),
    [
        ({"type": "array"}, "array-without-items"),
        ({"anyOf": [{"type": "array", "prefixItems": [{"type": "string"}]}, {"type": "null"}]}, "array-without-items"),
        ({"type": "string", "anyOf": [{"maxLength": 1}, {"minLength": 3}]}, "type-beside-anyof"),
        ({"type": "object", "properties": {}, "required": ["gone"]}, "unknown-required"),
        ({"type": "object", "properties": {"城市": {"type": "string"}}}, "parameter-name"),
        ({"$ref": "#"}, "reference"),
        ({"enum": [f"choice {n}" for n in range(500)]}, "costly"),
    ],
)
def test_schemas(schema, code):
    assert codes(made(properties={"p": {"description": "A thing.", **schema}})) == [code]


def test_names_roots_counts_and_broken_definitions():
    def unsendable(lock: type(iter([]))):
        """Hold a door open for a while."""

    assert codes(made("查库存")) == ["renamed"]
    assert codes(made(oneOf=[{"required": ["a"]}])) == ["choice-at-root"]
    assert codes(unsendable) == ["bad-definition"]
    assert "too-many-tools" in codes(*(made(f"t{n}") for n in range(129)))
