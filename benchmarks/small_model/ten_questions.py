"""The page's five example questions in both languages, and two that take two steps. Weather and rates are mocks."""

import os
import sys
from pathlib import Path

from toolglass import Agent
from toolglass.builtin import basic

QUESTIONS = [
    "请计算 12345 × 6789 等于多少？",
    "深圳现在的天气怎么样？",
    "100 美元现在能换多少人民币？",
    "现在北京时间是几点？星期几？",
    "用一句话解释什么是 ReAct？",
    "What is 12345 × 6789?",
    "What is the weather in Shenzhen now?",
    "How many Chinese yuan is 100 US dollars now?",
    "What time and weekday is it in Beijing now?",
    "Explain ReAct in one sentence.",
    "Convert 300 euros to yen, then divide by 4.",
    "把 100 美元换成人民币，再平均分给 3 个人",
]


def main():
    sys.path.insert(0, str(Path(__file__).parents[2] / "tests"))
    from support.services import Services

    with Services() as services:
        os.environ.update(services.environment)
        agent = Agent("local", basic())
        for question in sys.argv[1:] or QUESTIONS:
            run = agent.run(question)
            print(
                f"{run.duration:.0f} s", question, [action.text for action in run.actions], repr(run.answer), flush=True
            )


if __name__ == "__main__":
    main()
