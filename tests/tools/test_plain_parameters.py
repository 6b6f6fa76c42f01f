"""Plain parameters are handled without Pydantic, and nobody can tell."""

import json
import subprocess
import sys
from inspect import Parameter, Signature
from typing import Annotated, Literal

from hypothesis import given, settings
from hypothesis import strategies as st

from toolglass import ArgumentError, tool

HINTS = [str, int, float, bool, Literal["a", "b"]]
VALUES = (
    st.none() | st.booleans() | st.integers() | st.floats() | st.sampled_from(["a", "c", "7", "", "\ud800", 10**400])
)
FIELDS = st.tuples(st.sampled_from([*HINTS, *(hint | None for hint in HINTS)]), st.just(Parameter.empty) | VALUES)


def made(fields, wrap):
    def echo(**values):
        return values

    echo.__doc__ = "Echo.\n\nArgs:\n    y: The second." if "y" in fields else "Echo."
    echo.__signature__ = Signature(
        [
            Parameter(name, Parameter.KEYWORD_ONLY, annotation=wrap(hint), default=default)
            for name, (hint, default) in fields.items()
        ]
    )
    echo.__wrapped__ = lambda y=None: None
    echo.__wrapped__.__signature__ = echo.__signature__
    return tool(echo)


def outcome(echo, arguments):
    try:
        return repr(echo.invoke(arguments))
    except (ArgumentError, UnicodeError) as error:
        return str(error)


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.dictionaries(st.sampled_from("zyx"), FIELDS), st.dictionaries(st.sampled_from("wxyz"), VALUES, max_size=3))
def test_schemas_values_and_errors_are_those_of_pydantic(fields, arguments):
    plain, full = made(fields, lambda hint: hint), made(fields, lambda hint: Annotated[hint, object()])

    assert json.dumps(plain.schema) == json.dumps(full.schema)
    assert outcome(plain, arguments) == outcome(full, arguments)


def test_the_basic_tools_load_and_run_without_pydantic():
    code = """
import sys
from toolglass import Agent, Model
from toolglass.builtin import basic, calculate
Agent(Model("m", base_url="http://127.0.0.1:9/v1"), basic())
print(calculate.invoke({"expression": "6 * 7"}), [name for name in sys.modules if "pydantic" in name])
"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True).endswith("= 42 []\n")
