"""The worked examples that open every guided request. They never change, so the engine reads them once."""

from toolglass.core.messages import AssistantMessage, Message, ToolCall, ToolMessage, UserMessage

RULES = """Begin every reply by choosing the tool that the user's message needs, or none.
Copy values from the user's message exactly. Leave out an optional (?) parameter that the user did not give.
Tools:
find_book(title: string, year?: integer): Find a book in the library.
get_price(item: string, count?: integer): Get what an item costs in the shop.
opening_hours(branch?: string): Get when the shop is open.
work_out(formula: string): Do a sum."""
# The turn that lists the real tools needs a reply. Were it just "OK.", the model would say that to any request.
LAST_REQUEST, LAST_REPLY = "写一句关于大海的话。", "大海一望无际。"


def _calls(*calls: tuple[str, dict[str, object]], plan: str | None = None) -> AssistantMessage:
    return AssistantMessage(tool_calls=[ToolCall("", name, arguments) for name, arguments in calls], raw=plan)


def _result(text: str) -> ToolMessage:
    return ToolMessage(text, "")


def examples() -> list[Message]:
    """On imaginary tools, so that nothing here can pass for a real result."""
    return [
        UserMessage("红楼梦和西游记各在哪里？"),
        _calls(("find_book", {"title": "红楼梦"}), ("find_book", {"title": "西游记"})),
        _result("书架 B-172"),
        _result("书架 A-6"),
        AssistantMessage("红楼梦在书架 B-172，西游记在书架 A-6。"),
        UserMessage("What is 48 × 17?"),
        _calls(("work_out", {"formula": "48 * 17"})),
        _result("48 * 17 = 816"),
        AssistantMessage("48 × 17 = 816."),
        UserMessage("Who wrote Hamlet?"),
        AssistantMessage("William Shakespeare wrote Hamlet."),
        UserMessage("Find the price of 12 pens, then share it among 4 people."),
        _calls(("get_price", {"item": "pen", "count": 12}), plan="\nThen divide by 4"),
        _result("12 pens = 31.80 (1 pen = 2.65)"),
        _calls(("work_out", {"formula": "31.80 / 4"})),
        _result("31.80 / 4 = 7.95"),
        AssistantMessage("The 12 pens cost 31.80, which is 7.95 each."),
        UserMessage("中国最长的河是哪条？"),
        AssistantMessage("是长江。"),
        UserMessage("How much does a parcel of 5 books weigh?"),
        AssistantMessage("I have no tool that gives weights."),
        UserMessage("Look for Emma and Dracula. Also, when are you open?"),
        _calls(("find_book", {"title": "Emma"}), ("find_book", {"title": "Dracula"}), ("opening_hours", {})),
        _result("shelf C-9"),
        _result("not found"),
        _result("9:00-17:30"),
        AssistantMessage("Emma is on shelf C-9, and Dracula was not found. We are open 9:00-17:30."),
        UserMessage("买 3 个面包，再减去 5 元，要付多少？"),
        _calls(("get_price", {"item": "面包", "count": 3}), plan="\nThen subtract 5"),
        _result("3 个面包 = 36.75 元（1 个 = 12.25 元）"),
        _calls(("work_out", {"formula": "36.75 - 5"})),
        _result("36.75 - 5 = 31.75"),
        AssistantMessage("3 个面包 36.75 元，要付 31.75 元。"),
        UserMessage("When is the shop in Leeds open today?"),
        _calls(("opening_hours", {"branch": "Leeds"})),
        _result("8:30-16:00"),
        AssistantMessage("In Leeds it is open 8:30-16:00."),
        UserMessage("今天几点开门？"),
        _calls(("opening_hours", {})),
        _result("2031-03-09 08:30 至 16:00"),
        AssistantMessage("2031-03-09 08:30 开门。"),
        UserMessage("为什么物价会上涨？"),
        AssistantMessage("因为需求增加，或者成本变高。"),
    ]
