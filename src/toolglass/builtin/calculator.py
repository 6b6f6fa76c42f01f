"""The calculator."""

from toolglass.builtin.arithmetic import MAX_DIGITS, exact_text, show
from toolglass.builtin.expression import MAX_LENGTH, evaluate, normalized
from toolglass.core.errors import ToolError
from toolglass.core.language import say
from toolglass.tools.decorator import tool


@tool(
    read_only=True,
    label={"en": "Calculator", "zh": "数学计算"},
    reason={
        "en": "A model predicts digits and can get them wrong; a calculator works them out.",
        "zh": "模型是在预测数字，可能出错；计算器才是真的在算。",
    },
)
def calculate(expression: str) -> str:
    """Evaluate an arithmetic expression exactly.

    Args:
        expression: Such as (2 + 3) * 4^2 or sqrt(2).
    """
    if len(expression) > MAX_LENGTH:
        raise ToolError(say(f"The expression is over {MAX_LENGTH} characters.", f"算式超过 {MAX_LENGTH} 个字符。"))
    text = normalized(expression)
    try:
        value = evaluate(text)
    except ToolError:
        raise
    except ZeroDivisionError:
        raise ToolError(say("Cannot divide by zero.", "除数不能为零。")) from None
    except OverflowError:
        raise ToolError(
            say(
                f"A number here is too large, or too close to zero, to work with (the limit is {MAX_DIGITS} digits).",
                f"数值太大或太接近零，无法计算（上限为 {MAX_DIGITS} 位）。",
            )
        ) from None
    except ValueError:
        raise ToolError(say("This is undefined for real numbers.", "此算式在实数范围内没有定义。")) from None
    return f"{text} {'≈' if exact_text(value) is None else '='} {show(value)}"
