"""Tool search on the pooled functions of BFCL: recall, tokens saved and speed.

    python benchmarks/tool_search.py BFCL_FOLDER [--tuning-only]

Every fourth question of each file is held out: the search was developed on the others.
"""

import argparse
import json
import statistics
import time
from pathlib import Path

from toolglass import Agent, Tool
from toolglass.agent.search.index import ToolIndex
from toolglass.testing import ScriptedModel

CATEGORIES = ("simple_python", "multiple", "parallel", "parallel_multiple")
TYPES = {"dict": "object", "float": "number", "tuple": "array", "any": "string"}


def lines_of(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def as_json_schema(node):
    if not isinstance(node, dict):
        return node
    return {k: TYPES.get(v, v) if k == "type" and isinstance(v, str) else as_json_schema(v) for k, v in node.items()}


def pooled(folder):
    """The first function of each name, and each question as: 1 if held out, text, the names that it needs."""
    functions, questions = {}, []
    for category in CATEGORIES:
        name = f"BFCL_v4_{category}.json"
        cases = zip(lines_of(folder / name), lines_of(folder / "possible_answer" / name), strict=True)
        for number, (case, answer) in enumerate(cases):
            for function in case["function"]:
                functions.setdefault(function["name"], function)
            needed = {name for call in answer["ground_truth"] for name in call}
            questions.append((int(number % 4 == 3), case["question"][0][-1]["content"], needed))
    for case in lines_of(folder / "BFCL_v4_irrelevance.json"):  # no question needs these, but they compete
        for function in case["function"]:
            functions.setdefault(function["name"], function)
    return list(functions.values()), questions


def as_tools(functions, suffix=""):
    return [
        Tool(lambda **_: None, name=f["name"] + suffix, description=f["description"], args_schema=schema)
        for f in functions
        if (schema := as_json_schema(f["parameters"]))
    ]


def timed(work):
    began = time.perf_counter()
    return work(), (time.perf_counter() - began) * 1000


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--tuning-only", action="store_true", help="leave the held-out questions unseen")
    options = parser.parse_args()
    functions, questions = pooled(options.folder)
    questions = [question for question in questions if not (options.tuning_only and question[0])]
    tools = as_tools(functions)
    index = ToolIndex(tuple(tools))
    found, times = zip(*(timed(lambda text=text: index.search(text, 10)) for _, text, _ in questions), strict=True)
    print(f"{len(tools)} tools; a query takes {statistics.median(times):.2f} ms, at most {max(times):.2f} ms")
    for title, parts in (("tuning", {0}), ("held out", {1}), ("all", {0, 1})):
        pairs = zip(questions, found, strict=True)
        hits = [needed <= {tool.name for tool in top} for (part, _, needed), top in pairs if part in parts]
        if hits:
            print(f"{title}: all needed tools in the first 10 for {sum(hits)}/{len(hits)}, {statistics.mean(hits):.1%}")

    def definition_bytes(agent, question):
        return len(json.dumps(agent.run(question).setups[0].fields["tools"]))

    model = ScriptedModel(otherwise="Done.")
    searching = Agent(model, tools)
    sent = statistics.mean(definition_bytes(searching, text) for _, text, _ in questions)
    whole = definition_bytes(Agent(model, tools, max_tools=None), "?")
    print(f"definitions: {sent:,.0f} bytes in place of {whole:,}, {1 - sent / whole:.1%} less")

    for count in (100, 1000, 10_000):
        many = [tool for copy in range(count // len(functions) + 1) for tool in as_tools(functions, f"_{copy}")][:count]
        _, first = timed(lambda many=many: Agent(model, many))
        agent, again = timed(lambda many=many: Agent(model, many))
        runs = [timed(lambda text=text, agent=agent: agent.run(text))[1] for _, text, _ in questions[:50]]
        print(f"{count} tools: Agent() {first:.0f} ms, again {again:.1f} ms; a run {statistics.median(runs):.1f} ms")


if __name__ == "__main__":
    main()
