"""Questions, and what a model should do about each."""

import hashlib
from collections.abc import Callable
from typing import Any, Literal

from msgspec.structs import replace

from toolglass.core.jsonio import Record, to_json
from toolglass.core.messages import Message

EvalMode = Literal["choice", "whole", "plain"]
"""Score the first reply and run nothing; run to the answer; or ask without tools."""


class Pattern(Record):
    """A call as a suite describes it: a tool, and the values accepted for some of its parameters."""

    tool: str
    arguments: dict[str, Any] = {}

    def __str__(self) -> str:
        return f"{self.tool}({', '.join(f'{name}={to_json(value)}' for name, value in self.arguments.items())})"


class Fixture(Record):
    """A fixed result, given in place of running the tool."""

    call: Pattern
    text: str
    ok: bool = True


class Case(Record, kw_only=True):
    id: str
    question: str
    calls: list[Pattern] | None = None
    """What the first reply must call, in any order. Empty for no call; None where any calls will do."""
    then: list[Pattern] = []
    """Calls that depend on earlier results, and so appear only in whole runs."""
    may: list[Pattern] = []
    forbid: list[Pattern] = []
    answer: list[list[str]] = []
    """The answer must contain one text from each list."""
    history: list[Message] = []
    fixtures: list[Fixture] = []
    tags: list[str] = []
    functions: list[dict[str, Any]] | None = None
    """A BFCL case's own tools. Such a case is scored by BFCL's rules."""

    def is_scored_in(self, mode: EvalMode) -> bool:
        by_calls = mode != "plain" and (self.calls is not None or bool(self.forbid))
        return by_calls or (mode != "choice" and bool(self.answer))


class Suite(Record, kw_only=True):
    name: str
    cases: list[Case]
    mode: EvalMode = "choice"
    tools: list[str] = []
    """Kit names, modules and files, for a subject that brings no tools."""
    system: str = ""
    allow: list[str] = []
    """Tools that may run although they are not read-only."""
    fixtures: list[Fixture] = []
    """For calls that a case has no fixed result for."""

    @property
    def is_bfcl(self) -> bool:
        return any(case.functions is not None for case in self.cases)

    def only(self, wanted: Callable[[Case], object]) -> Suite:
        return replace(self, cases=[case for case in self.cases if wanted(case)])

    def sample(self, limit: int | None, seed: int = 0) -> Suite:
        """At most `limit` cases, in their order. A larger limit, or an edit to the suite, leaves most of them in."""
        ranked = sorted(self.cases, key=lambda case: hashlib.sha256(f"{seed}/{case.id}".encode()).digest())
        chosen = {case.id for case in ranked[:limit]}
        return self.only(lambda case: case.id in chosen)
