"""`output=`: an answer of a given type."""

from dataclasses import dataclass
from datetime import date
from typing import Literal

import pytest
from pydantic import BaseModel, RootModel
from support.invariants import check_whole, results

from toolglass import Agent, Run
from toolglass.testing import ScriptedModel, call


class Trip(BaseModel):
    city: str
    day: date


@dataclass
class Point:
    x: int


WRITTEN, TRIP = {"city": "苏州", "day": "2030-01-31"}, Trip(city="苏州", day=date(2030, 1, 31))


def look():
    return "seen"


def test_a_wrong_answer_is_sent_back_and_a_right_one_ends_the_run():
    with ScriptedModel(call("look"), call("final_answer", city="苏州"), call("final_answer", WRITTEN)) as model:
        run = check_whole(Agent(model, [look], output=Trip).run("Where?"))

    assert (run.output, run.stop_reason, Trip.model_validate_json(run.answer)) == (TRIP, "answered", TRIP)
    assert "day: missing" in results(run)[1]
    assert Run.from_json(run.to_json()).output == WRITTEN


@pytest.mark.parametrize(
    ("kind", "written", "value"),
    [
        (int, "0", 0),
        (bool, False, False),
        (Literal["yes", "no"], "no", "no"),
        (list[Trip], [WRITTEN], [TRIP]),
        (Point, {"x": 1}, Point(1)),
        (RootModel[list[int]], [1], RootModel[list[int]]([1])),
    ],
)
def test_other_types(kind, written, value):
    assert Agent(ScriptedModel(call("final_answer", answer=written))).run("Well?", output=kind).output == value


def test_json_written_as_text_counts():
    model = ScriptedModel('```json\n{"city": "苏州", "day": "2030-01-31"}\n```')
    assert Agent(model, output=Trip).run("Where?").output == TRIP


def test_prose_is_answered_by_forcing_the_call():
    model = ScriptedModel("Suzhou, I think.", call("final_answer", WRITTEN))
    assert Agent(model, output=Trip).run("Where?").output == TRIP
    assert [request.tool_choice for request in model.requests] == [None, "final_answer"]


def test_an_answer_given_before_its_evidence_is_not_final():
    model = ScriptedModel([call("look"), call("final_answer", answer=1)], call("final_answer", answer=2))
    assert Agent(model, [look], output=int).run("Well?").output == 2


def test_the_best_answer_at_the_round_limit_is_typed_too():
    model = ScriptedModel(call("look"), call("final_answer", WRITTEN))
    run = Agent(model, [look], output=Trip, max_rounds=1).run("Where?")
    assert (run.output, run.stop_reason, model.requests[1].tools) == (TRIP, "max_rounds", ["final_answer"])


def test_a_model_that_never_complies_is_not_reported_as_having_answered():
    run = Agent(ScriptedModel(otherwise="No."), output=Trip, max_rounds=2).run("Where?")
    assert (run.output, run.stop_reason) == (None, "max_rounds")


def test_a_users_tool_keeps_the_name():
    def final_answer():
        return "theirs"

    run = Agent(ScriptedModel(call("final_answer"), call("final_answer_", answer=1)), [final_answer], output=int).run(
        "?"
    )
    assert (results(run)[0], run.output) == ("theirs", 1)
