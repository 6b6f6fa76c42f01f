"""`tools` and `model`, which need no model server."""

import json

import pytest

from toolglass.builtin import calculate


def test_list_and_show(toolglass):
    assert "汇率换算" in toolglass("tools", "list", "--lang", "zh").stdout
    assert json.loads(toolglass("tools", "show", "calculate").stdout) == calculate.schema


@pytest.mark.parametrize("arguments", ['{"expression": "2^10"}', "expression=2^10"])
def test_call(toolglass, arguments):
    done = toolglass("tools", "call", "calculate", arguments)
    assert (done.returncode, done.stdout) == (0, "2^10 = 1024\n")


@pytest.mark.parametrize(
    ("arguments", "status", "why"),
    [
        (["calculate", "expression=1/0", "--lang", "zh"], 1, "除数不能为零"),
        (["calculate", "expresion=1"], 1, "Valid parameters: expression"),
        (["calculate", "{expression: 1}"], 2, "name=value"),
        (["calc"], 2, "The tools are: calculate"),
    ],
)
def test_a_failed_call(toolglass, arguments, status, why):
    done = toolglass("tools", "call", *arguments)
    assert done.returncode == status
    assert why in done.stdout + done.stderr


def test_a_module_of_plain_functions_and_values_read_by_the_schema(toolglass, tmp_path):
    source = (
        'from os.path import join\ndef label(code: str, copies: int):\n    """Label."""\n    return [code] * copies'
    )
    (tmp_path / "shop.py").write_text(source)
    listed = json.loads(toolglass("tools", "list", "--json", "--no-basic", cwd=tmp_path, TOOLGLASS_TOOLS="shop").stdout)
    done = toolglass("tools", "call", "label", "code=007", "copies=2", "--tools", tmp_path / "shop.py")

    assert [tool["name"] for tool in listed] == ["label"]
    assert done.stdout == '["007","007"]\n'


def test_the_self_test_passes(services, toolglass):
    done = toolglass("tools", "test")
    assert (done.returncode, done.stdout.splitlines()[-1]) == (0, "4/4 passed")


def test_the_self_test_says_what_failed(toolglass):
    done = toolglass("tools", "test")
    assert (done.returncode, done.stdout.splitlines()[-1]) == (1, "2/4 passed")
    assert "FAIL get_weather: Error: Cannot reach" in done.stdout


def test_pull_explains_an_unreachable_hub(toolglass):
    done = toolglass("model", "pull")
    assert done.returncode == 1
    assert "HF_ENDPOINT" in done.stderr


def test_every_command_has_help(toolglass):
    names = [line.split()[0] for line in toolglass("--help").stdout.partition("Commands:\n")[2].splitlines()]
    assert len(names) == 11
    assert all(f"Usage: toolglass {name}" in toolglass(name, "--help").stdout for name in names)
