"""The worked examples that open every guided request. They never change, so the engine reads them once."""

from toolglass.core.messages import AssistantMessage, Message, ToolCall, ToolMessage, UserMessage

RULES = """Begin every reply by choosing the tool that the user's message needs, or none.
Copy values from the user's message exactly. Leave out an optional (?) parameter that the user did not give.
Tools:
find_book(title: string, year?: integer): Find a book in the library.
get_price(item: string, count?: integer): Get what an item costs in the shop.
work_out(formula: string): Do a sum."""


def _calls(*calls: tuple[str, dict[str, object]], then: str = "answer") -> AssistantMessage:
    made = [ToolCall("", name, arguments) for name, arguments in calls]
    return AssistantMessage(tool_calls=made, raw=f"\nThen: {then}")


def _result(text: str) -> ToolMessage:
    return ToolMessage(text, "")


def examples() -> list[Message]:
    """On imaginary tools, so that nothing here can pass for a real result."""
    return [
        UserMessage("图书馆里有红楼梦吗？"),
        _calls(("find_book", {"title": "红楼梦"})),
        _result("红楼梦：3 本，书架 B-172"),
        AssistantMessage("图书馆里有 3 本红楼梦，在书架 B-172。"),
        UserMessage("Who wrote Hamlet?"),
        AssistantMessage("William Shakespeare wrote Hamlet."),
        UserMessage("Find the price of 12 pens, then share it among 4 people."),
        _calls(("get_price", {"item": "pen", "count": 12}), then="work_out"),
        _result("12 pens: 31.80"),
        _calls(("work_out", {"formula": "31.80 / 4"})),
        _result("31.80 / 4 = 7.95"),
        AssistantMessage("The 12 pens cost 31.80, which is 7.95 each."),
        UserMessage("为什么物价会上涨？"),
        AssistantMessage("因为需求增加，或者成本变高。"),
        UserMessage("How much does a parcel of 5 books weigh?"),
        AssistantMessage("I have no tool that gives weights."),
        UserMessage("Look for Emma and Dracula. Also, what does a lamp cost?"),
        _calls(("find_book", {"title": "Emma"}), ("find_book", {"title": "Dracula"}), ("get_price", {"item": "lamp"})),
        _result("shelf C-9"),
        _result("not found"),
        _result("24.50"),
        AssistantMessage("Emma is on shelf C-9, Dracula was not found, and a lamp costs 24.50."),
        UserMessage("买 3 个面包，再减去 5 元，要付多少？"),
        _calls(("get_price", {"item": "面包", "count": 3}), then="work_out"),
        _result("3 个面包：36.75 元"),
        _calls(("work_out", {"formula": "36.75 - 5"})),
        _result("36.75 - 5 = 31.75"),
        AssistantMessage("3 个面包 36.75 元，要付 31.75 元。"),
        UserMessage("简单介绍一下什么是快递。"),
        AssistantMessage("快递是把物品快速送到收件人手中的服务。"),
    ]
