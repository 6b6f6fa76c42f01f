import asyncio
import copy
import dataclasses
import pickle
import threading
from decimal import Decimal

import msgspec
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from support.docs import run_examples
from support.labelled_answers import made_run, score
from support.model_server import calls, one_round

from toolglass import Agent, Run, UserMessage
from toolglass.agent import provenance
from toolglass.agent.provenance import trace
from toolglass.builtin import calculate

PADDING = "Nothing to see in row 777777.\n" * 1500


def sources(run):
    return [(figure.text, figure.source, *figure.assumed) for figure in trace(run)]


@pytest.mark.parametrize("part", ["tuning", "held_out", "independent"])
def test_labelled_answers(part):
    counts, mistakes = score(part)
    assert counts["right"] == counts["linked"] >= 0.98 * counts["supported"], mistakes


@pytest.mark.parametrize(
    ("question", "answer", "expression", "result", "expected"),
    [
        ("899元打八五折", "764.15", "899 * 0.85", "764.15", [("764.15", "1")]),
        ("714 of 840?", "85%", "714 / 840 * 100", "85", [("85%", "1")]),
        ("What share is 17?", "34%", "17 * 2 / 100 * 100", "34", [("34%", "1", "2", "100")]),
        ("At 7.2?", "720元", "7.2 * 100", "720", [("720", "1", "100")]),
        ("?", "$3.48T, $2m, a 2T disk", "", "3.48e12 2000000", [("3.48T", "1"), ("2m", "1"), ("2", None)]),
        ("?", "共三千五，十万火急，一五一十", "", "3500", [("三千五", "1")]),
        ("?", "Order SO-20260314-0087", "", "87", []),
    ],
)
def test_idioms_of_answers(question, answer, expression, result, expected):
    assert sources(made_run(question, answer, ("calculate", {"expression": expression}, result))) == expected


@pytest.mark.parametrize("padding", ["", PADDING], ids=["small", "large"])
@pytest.mark.parametrize(
    ("answer", "result", "evidence"),
    [
        ("1,234.50", "1234.5", "1234.5"),
        ("1234567", "total 1,234,567.", "1,234,567"),
        ("１，２３４", "共１２３４个", "１２３４"),
        ("12000", "约1.2万", "1.2万"),
        ("1亿2000万", "120000000", "120000000"),
        ("12.3%", "0.1234", "0.1234"),
        ("0.6", "60%", "60%"),
        ("零下5度", "-5°C", "-5"),
        ("_42_", "42", "42"),
        ("200", "a,100,200", "200"),
        ("3月5日", "2026-03-05", "2026-03-05"),
        ("2026", "on 5 March 2026", "5 March 2026"),
        ("3:30 PM", "15:30:12", "15:30:12"),
        ("晚上12点", "00:00", "00:00"),
        ("3.11.7", "Python 3.11.7", "3.11.7"),
        ("5", "-5", None),
        ("-5", "5", None),
        ("-25", "20-25", None),
        ("720", "718.9", None),
        ("7.2", "17.25", None),
        ("12", "2026-12-12 12:12", None),
        ("3 days", "3°C", None),
        ("100美元", "100 EUR", None),
        ("100%", "1", None),
        ("about 100", "140", None),
        ("2023", "2022.8", None),
        ("3:30 AM", "15:30", None),
        ("2025-03-05", "2026-03-05", None),
        ("5733", '"\\u6df1\\u5733"', None),
        ("42", "id 42fa9c, item B42", None),
        ("1" * 50 + "2", "1" * 51, None),
    ],
)
def test_what_supports_a_figure(answer, result, evidence, padding):
    [figure] = trace(made_run("?", answer, ("look", {}, f"{padding}{result}\n{padding}")))
    assert (figure.source, figure.evidence) == (("1", evidence) if evidence else (None, ""))


@pytest.mark.parametrize(
    "answer",
    ["1. a\n2) b\n(3) c\n**4.** d\n５、e", "GPT-4, H2O, PM2.5 [1]", "十分重要，一般要两三天", "http://a.test/5"],
)
def test_what_is_no_figure(answer):
    assert trace(made_run("?", answer)) == []


@pytest.mark.parametrize(
    ("argument", "echo", "answer"),
    [
        (7.2, "7.20", "7.2"),
        (1e6, "1,000,000", "100万"),
        (0.05, "5%", "5%"),
        (7.2345, "7.23", "7.23"),
        ([[9]], "9", "9"),
    ],
)
def test_an_echo_supports_nothing(argument, echo, answer):
    assert sources(made_run("?", answer, ("note", {"x": argument}, f"Noted {echo}"))) == [(answer, None)]


def test_a_real_result_outweighs_an_invented_one():
    guess, real = ("calculate", {"expression": "100*7.2"}, "100*7.2 = 720"), ("rate", {}, "7.2, so 720")
    assert sources(made_run("100?", "7.2, 720", guess, real)) == [("7.2", "2"), ("720", "2")]


def test_an_assumption_survives_a_long_chain():
    chain = [("calculate", {"expression": f"{n}+1"}, f"{n}+1 = {n + 1}") for n in range(5000, 6200)]
    assert sources(made_run("?", "6200", *chain)) == [("6200", "1200", "5000")]


def test_earlier_turns_are_sources_but_earlier_answers_are_not():
    first = made_run("I have 250", "", ("rate", {}, "7.1234"))
    first.messages[1].content = "Perhaps 999."
    run = made_run("And?", "250, 7.12, 999", history=first.messages)
    assert sources(run) == [("250", "question"), ("7.12", "1"), ("999", None)]


def test_a_number_that_a_person_typed_is_not_assumed(server):
    server.script(calls(("calculate", {"expression": "3*7.2*2"}, "c")), "42.6")
    run = Agent(server.model(), [calculate], review=lambda call: {"expression": "3*7.1*2"}).run("3?")
    assert [(figure.source, figure.assumed) for figure in run.provenance] == [("c", ["2"])]


def test_both_sides_are_traced_when_they_finish(server):
    server.otherwise = one_round("calculate", {"expression": "6*8"}, answer="😀 {}")
    both = Agent(server.model(), [calculate]).compare("6*8?")
    assert [(figure.text, figure.source) for figure in both.plain.provenance] == [("42", None)]
    assert (both.react.provenance[-1].start, both.react.provenance[-1].source) == (8, both.react.actions[0].call_id)
    assert Run.from_json(both.react.to_json()) == both.react


@pytest.mark.parametrize(
    "passed_on",
    [
        lambda run: run,
        lambda run: Run.from_json(run.to_json()),
        lambda run: msgspec.convert(msgspec.to_builtins(run), Run),
        lambda run: pickle.loads(pickle.dumps(run)),
        copy.deepcopy,
        dataclasses.replace,
    ],
)
def test_figures_are_those_of_the_finished_run_however_late_they_are_read(server, passed_on):
    run = Agent(server.script("It is 5, not 6.").model()).run("Is it 5?")
    run.messages[:] = [UserMessage("Or 6?")]
    figures = passed_on(run).provenance
    assert type(figures) is list
    assert [(figure.text, figure.source) for figure in figures] == [("5", "question"), ("6", None)]


def test_a_short_run_is_traced_once_and_only_if_asked(server, monkeypatch):
    traced = []
    monkeypatch.setattr(provenance, "trace", lambda run: traced.append(run.id) or [])
    run = Agent(server.script("It is 5.").model()).run("Go.")
    assert traced == []
    assert run.provenance is run.provenance
    assert traced == [run.id]


async def test_a_run_cancelled_while_it_is_traced_still_finishes(server, monkeypatch):
    began, release = threading.Event(), threading.Event()
    monkeypatch.setattr(provenance, "trace", lambda run: (began.set(), release.wait(10)))
    async with Agent(server.script("It is 5.").model()).stream(PADDING) as stream:
        await asyncio.to_thread(began.wait, 10)
        stream.cancel()
        last = [event async for event in stream][-1]
    release.set()
    assert (last.type, last.run.answer, last.run.provenance) == ("finished", "It is 5.", [])


PIECES = [
    *"0125,.-:/%点万亿十二零两年月日折 \n[(e^×~半",
    "000",
    "2026",
    "May",
    "pm",
    "10",
    "下午",
    "UTC+",
    "百分之",
    "{,}",
    "°C",
]
texts = st.lists(st.sampled_from(PIECES), max_size=25).map("".join)


@given(texts, texts)
@example("三百分之一", "")
def test_any_text_can_be_traced(answer, result):
    figures = trace(made_run("?", answer, ("look", {"x": answer[:5]}, result)))
    assert all(answer[f.start : f.end] == f.text != "" and f.evidence in result for f in figures)
    assert all(one.end <= other.start for one, other in zip(figures, figures[1:], strict=False))  # noqa: RUF007


@given(st.decimals(min_value=10, max_value=10**15, places=4), st.integers(1, 3))
def test_any_rounding_is_traced_and_no_other_number(value, places):
    def source(number):
        return trace(made_run("?", f"It is {number:,.{places}f}.", ("look", {}, str(value))))[0].source

    assert (source(value), source(value + Decimal(2).scaleb(-places))) == ("1", None)


def test_the_manual(server, monkeypatch):
    monkeypatch.setenv("TOOLGLASS_BASE_URL", server.url)
    server.otherwise = one_round("calculate", {"expression": "12345*6789"}, bare="It is 83,810,105.")
    assert run_examples("docs/provenance.md")["pairs"] == [provenance.Pair("83,810,105", "83810205", agree=False)]
