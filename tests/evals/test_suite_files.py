import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from toolglass import ConfigError
from toolglass.evals import load_suite
from toolglass.evals.lossless_yaml import read_yaml
from toolglass.evals.matching import as_text

TRAPS = "no yes No on off NO True 010 0x1F 0o7 1_000 12:30 1.10 1e3 +86 .5 -0 .inf 2026-01-02 ~ = 5 2.5 true"


@pytest.mark.parametrize("written", TRAPS.split())
def test_a_value_stays_as_typed(suite_of, written):
    [case] = suite_of(f"- question: {written}\n  calls:\n  - t:\n      p: {written}\n  answer: {written}").cases
    assert (case.question, as_text(case.calls[0].arguments["p"]), case.answer) == (written, written, [[written]])


@given(st.from_regex(r"[+-]?[0-9][0-9_.:eEx-]{0,24}[0-9]", fullmatch=True))
def test_no_number_like_text_changes(written):
    assert as_text(read_yaml(f"a: {written}")["a"]) == written


@given(st.text("ab:-[]{},#&*!|>'\" \n?<0", max_size=30))
def test_any_text_is_read_or_refused(text):
    try:
        value = read_yaml(text)
    except ConfigError as error:
        assert str(error)
    else:
        assert json.loads(json.dumps(value)) == value


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "gbk", "utf-16"])
def test_encodings_give_the_same_case(suite_of, encoding):
    text = "cases:\r\n\r\n  - question: 深圳的天气？\r\n    calls:\r\n      - get_weather: {city: 深圳}\r\n"
    [case] = suite_of(text, encoding).cases
    assert (case.question, case.calls[0].arguments) == ("深圳的天气？", {"city": "深圳"})


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("- question: Where is order #12?\n  calls: []", "line 1: YAML drops"),
        ("- question: 订单 #12 在哪？\n  calls: []", "line 1: YAML drops"),
        ("- question: What does # mean?\n  calls: []", "line 1: YAML drops"),
        ("- question: q\n  answer: [83,810,205]", "line 2: a comma splits"),
        ("- question: q\n  calls: []\n  calls: [t]", "line 3: 'calls' appears twice"),
        ("- question: Note: this\n  calls: []", "in quotes"),
        ("- question: !!python/name:os.getcwd x\n  calls: []", "begins with !"),
        ("- question: *bold\n  calls: []", "begins with *"),
        ("- question: q\n  calls:", "calls has no value"),
        ("- question: q\n  call: []", "case 1: unknown key 'call'"),
        ("- question: q", "expects nothing"),
        ("- calls: []", "no question"),
        ("- {question: q, then: [t]}", "then needs calls"),
        ("- {question: q, answer: ['']}", "expected text"),
        ("- {question: q, answer: [[]]}", "expected text"),
        ("- question: q\n  calls:\n  - t:\n    city: Paris", "expected a call"),
        ("- {id: a, question: q, calls: []}\n- {id: a, question: r, calls: []}", "2 cases have the id 'a'"),
        ("- {question: q, calls: []}\n---\n- {question: r, calls: []}", "several documents"),
        ("run: yes\ncases: []", "run: choice"),
        ("", "no cases"),
        ("[" * 60 + "]" * 60, "deeply nested"),
        ("a0: &a0 x\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40)), "too large"),
    ],
    ids=lambda value: value[:30],
)
def test_what_could_be_misread_is_refused(suite_of, text, cause):
    with pytest.raises(ConfigError, match=f"suite.yaml: .*{re.escape(cause)}"):
        suite_of(text)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(ConfigError, match=r"absent\.yaml: cannot read"):
        load_suite(tmp_path / "absent.yaml")


def test_comments_anchors_and_history(suite_of):
    first, second = suite_of("""
        - &one
          question: q  # a comment
          calls: none # another
          history:
            - user: hi
            - calculate: {expression: 1+1}
              returns: 2
            - {role: assistant, content: two}
        - {<<: *one, question: r}
    """).cases
    assert (first.question, first.calls, second.question) == ("q", [], "r")
    assert [(m.role, m.content) for m in second.history] == [
        ("user", "hi"),
        ("assistant", ""),
        ("tool", "2"),
        ("assistant", "two"),
    ]


def test_samples_are_seeded_and_nested():
    suite = load_suite("basic")
    small, large, other = ({c.id for c in suite.sample(*how).cases} for how in [(10, 1), (30, 1), (10, 2)])
    assert len(small) == 10 and small < large and small != other
    assert suite.sample(1000).cases == suite.cases
