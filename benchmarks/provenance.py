"""Precision, recall and speed of provenance. Usage: python benchmarks/provenance.py [--mistakes]"""

import random
import sys
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))

from support.labelled_answers import made_run, score

from toolglass.agent.provenance import trace

SIZE = 5_000_000


def accuracy():
    for part in ("tuning", "held_out", "independent"):
        n, mistakes = score(part)
        print(
            f"{part}: {n['answers']} answers, {n['figures']} figures; "
            f"links: precision {n['right']}/{n['linked']} = {n['right'] / n['linked']:.1%}, "
            f"recall {n['right']}/{n['supported']} = {n['right'] / n['supported']:.1%}; "
            f"figures found {n['detected']}, spurious {n['found'] - n['detected']}; "
            f"assumed inputs right {n['right_assumed']}/{n['right']}"
        )
        if "--mistakes" in sys.argv:
            print("\n".join(mistakes))


def large_run(line, calls=1):
    """An answer of 1,000 figures, half of them from 5 MB of results."""
    chance, lines, size = random.Random(1), [], 0
    while size < SIZE:
        value = f"{chance.uniform(0, 1e6):.2f}"
        day = f"{chance.randint(2000, 2026)}-{chance.randint(1, 12):02}-{chance.randint(1, 28):02}"
        lines.append((value, line.format(n=len(lines), value=value, day=day)))
        size += len(lines[-1][1].encode())
    quoted = [f"{value} against {chance.uniform(2e6, 3e6):,.1f}" for value, _ in chance.sample(lines, 499)]
    results = [("read", {}, "".join(text for _, text in lines[part::calls])) for part in range(calls)]
    return made_run("What stands out?", f"On March 5, 2020 at 3:15 PM: {'; '.join(quoted)}.", *results)


def speed():
    weather = ("get_weather", {"city": "深圳"}, "深圳（2026-07-09 14:15）：多云，气温 31.4°C，湿度 78%，风速 12.6 km/h")
    product = ("calculate", {"expression": "12345*6789"}, "12345*6789 = 83810205")
    prose = "The branch reported takings of {value} after a quiet week, which its manager put down to the weather.\n"
    for name, run, repeats in [
        ("a product", made_run("12345 * 6789?", "It is 83,810,205.", product), 500),
        ("the weather", made_run("深圳天气？", "深圳多云，31.4℃，湿度78%，风速约13公里/小时。", weather), 500),
        ("5 MB of prose", large_run(prose), 1),
        ("5 MB of Chinese prose", large_run("该分店本周的营业额为{value}元，店长认为这与天气有一定的关系。\n"), 1),
        ("5 MB of CSV", large_run("{n},{day},{value}\n"), 1),
        ("5 MB of CSV in 500 calls", large_run("{n},{day},{value}\n", 500), 1),
    ]:
        began = time.process_time()
        for _ in range(repeats):
            figures = trace(run)
        spent = (time.process_time() - began) / repeats
        traced = sum(figure.source is not None for figure in figures)
        print(f"{name}: {spent * 1000:.2f} ms of CPU, {traced} of {len(figures)} figures traced")


if __name__ == "__main__":
    accuracy()
    speed()
