import json

import pytest
from support.material import data_folder
from support.model_server import calls

from toolglass import ConfigError
from toolglass.evals import Suite, evaluate, load_suite
from toolglass.evals.bfcl_rules import accepts, bfcl_mismatch
from toolglass.evals.suite import Pattern
from toolglass.testing import ScriptedModel, call


def array(kind):
    return {"type": "array", "items": {"type": kind}}


@pytest.mark.parametrize(
    ("declared", "accepted", "value", "verdict"),
    [
        ("float", [5.0], 5, True),
        ("integer", [5], 5.0, False),
        ("integer", [5], "5", False),
        ("integer", [1], True, False),
        ("string", ["-1.5"], "15", True),
        ("string", ["a", ""], "", True),
        ("string", ["a", ""], None, False),
        ("string", ["", None], None, True),
        ("string", [None, "A b"], "ab", False),
        (array("float"), [[1.0, 2.0]], [1, 2], False),
        (array("float"), [[1.0, 2.0], ""], [1, 2], True),
        (array("string"), [["a"], ""], [], True),
        (array("string"), [["a", "b"]], ["b", "a"], False),
        ("dict", [{"k": [1]}], {"k": 1.0}, True),
        ("dict", [{"k": ["A b"], "o": [1, ""]}], {"k": "ab"}, True),
        ("dict", [{"k": [1], "o": [1]}], {"k": 1}, False),
        ("dict", [{"k": [1]}], {"k": 1, "x": 1}, False),
        (array("dict"), [[{"k": [1]}, {"k": [2]}]], [{"k": 1}, {"k": 2}], True),
        (array("dict"), [[{"k": [1]}, {"k": [2]}]], [{"k": 2}, {"k": 1}], False),
        (array("array"), [[["A"]]], [["a"]], False),
        (array("integer"), ["data"], "data", True),
        ("any", ["It's"], 'it"s', True),
        ("float", [1.0], 10**400, False),
    ],
)
def test_values(declared, accepted, value, verdict):
    assert accepts({"type": declared} if isinstance(declared, str) else declared, accepted, value) is verdict


def test_parameters():
    schema = {"properties": {name: {"type": "integer"} for name in "abcd"}, "required": ["a"]}
    expected = Pattern("f", {"a": [1, ""], "b": [2], "c": [3, ""], "z": [1, ""]})
    assert not bfcl_mismatch(expected, {"a": 1, "b": 2}, schema)
    for wrong in ({"b": 2}, {"a": 1}, {"a": 1, "b": 2, "d": 0}, {"a": 1, "b": 2, "z": 1}):
        assert bfcl_mismatch(expected, wrong, schema)


@pytest.fixture
def bfcl_file(tmp_path):
    def write(category, truth):
        properties = {"x": {"type": "float"}, "pair": {"type": "tuple", "items": {"type": "any"}}}
        function = {"name": "math.f", "description": "F.", "parameters": {"type": "dict", "properties": properties}}
        case = {"id": f"{category}_0", "question": [[{"role": "user", "content": "q"}]], "function": [function]}
        path = tmp_path / f"BFCL_v4_{category}.json"
        path.write_text(json.dumps(case))
        if truth:
            (tmp_path / "possible_answer").mkdir()
            answer = {"id": case["id"], "ground_truth": [{"math.f": {"x": values}} for values in truth]}
            (tmp_path / "possible_answer" / path.name).write_text(json.dumps(answer))
        return path

    return write


def test_the_request_and_the_name_with_a_dot(server, bfcl_file):
    server.script(calls(("math_f", {"x": 1})))
    assert evaluate(bfcl_file("simple_python", [[1.0]]), server.model()).passed == 1
    [request] = server.requests
    assert request["messages"] == [{"role": "user", "content": "q"}]
    assert request["tools"][0]["function"]["parameters"] == {
        "type": "object",
        "properties": {"x": {"type": "number"}, "pair": {"type": "array", "items": {"type": "string"}}},
    }


@pytest.mark.parametrize(("written", "passed"), [("5", 1), ("5.0", 0), ('"5"', 0), ("null", 0)])
def test_types_reach_the_scorer_as_the_model_wrote_them(server, bfcl_file, written, passed):
    path = bfcl_file("multiple", [[5, ""]])
    path.write_text(path.read_text().replace("float", "integer"))
    server.script(calls(("math_f", f'{{"x": {written}}}')))
    assert evaluate(path, server.model()).passed == passed


@pytest.mark.parametrize(("given", "passed"), [([2, 1], 1), ([1, 2], 0), ([2, 1, 1], 0), ([2], 0), (["2", "1"], 0)])
def test_no_backtracking_no_surplus_and_no_mending(bfcl_file, given, passed):
    model = ScriptedModel([call("math.f", x=x) for x in given])
    assert evaluate(bfcl_file("parallel", [[1.0, 2.0], [1.0]]), model).passed == passed


@pytest.mark.parametrize(("reply", "passed"), [("No.", 1), (call("math.f", x=1), 0), (call("math.f", '{"x": "'), 1)])
def test_irrelevance(bfcl_file, reply, passed):
    assert evaluate(bfcl_file("irrelevance", None), ScriptedModel(reply)).passed == passed


@pytest.mark.parametrize(("category", "cause"), [("multiple", "answer file"), ("simple_java", "single-turn Python")])
def test_files_that_cannot_be_scored(bfcl_file, category, cause):
    with pytest.raises(ConfigError, match=cause):
        load_suite(bfcl_file(category, None))


def _written_out(value):
    if isinstance(value, dict):
        given = {key: [v for v in options if v != ""] for key, options in value.items()}
        return {key: options[0] for key, options in given.items() if options}
    return [_written_out(item) for item in value] if isinstance(value, list) else value


@pytest.mark.parametrize("category", ["simple_python", "multiple", "parallel", "parallel_multiple"])
def test_the_published_answers_pass(category):
    suite = load_suite(data_folder("bfcl") / f"BFCL_v4_{category}.json")

    def published(case, pattern):
        [schema] = [function["parameters"] for function in case.functions if function["name"] == pattern.tool]
        needed = {k: v for k, v in pattern.arguments.items() if "" not in v or k in schema.get("required", ())}
        return call(
            pattern.tool, {name: _written_out(next(v for v in values if v != "")) for name, values in needed.items()}
        )

    model = ScriptedModel(*([published(case, pattern) for pattern in case.calls] for case in suite.cases))
    report = evaluate(Suite(name=category, cases=suite.cases), model, concurrency=1)
    assert [(result.id, result.why) for result in report.failures] == []
