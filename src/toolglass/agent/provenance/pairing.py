"""The bare model's figure beside the tool's, where they plainly answer the same thing. In doubt, there is no pair."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from toolglass.agent.provenance.figures import figures_in
from toolglass.agent.provenance.matching import supports
from toolglass.agent.provenance.mention import EXACT, Mention
from toolglass.agent.provenance.sources import QUESTION, Source
from toolglass.agent.provenance.tracing import subject_at, trace
from toolglass.agent.provenance.units import units_fit
from toolglass.core.jsonio import Record
from toolglass.core.run import Run

_MAX_FIGURES = 60  # in longer answers nothing is plain
_MAX_CHARACTERS = 50_000
_TOPICS = re.compile(
    r"(?P<humidity>humid|湿度)|(?P<rain>rain|precip|降[水雨])|(?P<high>\bhighs?\b|最高)|(?P<low>\blows?\b|最低)"
    r"|(?P<feels>feels|体感)|(?P<average>average|typical|usual|平均|通常|一般)"
    r"|(?P<aside>cut-?off|training|knowledge|last update|example|e\.g\.|截[至止]|训练|知识|例如|比如)",
    re.IGNORECASE,
)
_CLAUSE_END = re.compile(r"[。;；!?！？\n，]|[.,] ")
_RESULT = re.compile(r"(?:[=≈]|\\approx|\\boxed|\bis|equals|等于|[是为得])(?:[ *$:：{]|\\(?:math|text)bf)*$")


class Pair(Record):
    bare: str
    tool: str
    agree: bool
    """One is the other, or a rounding of it."""


class _Claim(NamedTuple):
    text: str
    mention: Mention
    topic: str
    subject: str
    is_result: bool


def _claims(run: Run, starts: set[int], names: Iterable[str]) -> list[_Claim]:
    claims: dict[object, _Claim] = {}
    for mention in figures_in(run.answer[:_MAX_CHARACTERS]):
        if mention.start not in starts or mention.in_range or mention.kind == "code":
            continue
        if mention.value == 1 and mention.unit.startswith("money"):  # only the base of a rate
            continue
        clause = _CLAUSE_END.split(run.answer[max(mention.start - 80, 0) : mention.start])[-1]
        topics = [str(found.lastgroup) for found in _TOPICS.finditer(clause)]
        if "aside" in topics:
            continue
        subject = "" if _is_amount(mention) else subject_at(run.answer, mention.start, names)[1]
        text, topic = run.answer[mention.start : mention.end], topics[-1] if topics else ""
        claim = _Claim(text, mention, topic, subject, _RESULT.search(clause) is not None)
        claims.setdefault((mention.value, mention.negative, mention.readings, topic, subject), claim)
    return list(claims.values())[: _MAX_FIGURES + 1]


def _is_amount(mention: Mention) -> bool:
    return mention.kind == "number" and (not mention.unit or mention.unit.startswith("money"))


def _may_match(bare: _Claim, tool: _Claim, *, alone: bool) -> bool:
    one, other = bare.mention, tool.mention
    if one.kind != other.kind or (bare.subject and tool.subject and bare.subject != tool.subject):
        return False
    if bare.topic != tool.topic:
        return False
    if one.kind == "date":
        return all(key[2] and key[3] for key in (*one.readings, *other.readings))
    if one.kind == "time":
        return True
    if not (_is_amount(one) and _is_amount(other)):
        return bool(one.unit and other.unit) and units_fit(one.unit, other.unit)
    if not units_fit(one.unit, other.unit) or bool(one.readings and one.unit) != bool(other.readings and other.unit):
        return False
    # Size tells a total from a rate.
    small, large = sorted((one.value, other.value))
    return large <= EXACT.multiply(small, 2) or (alone and bare.is_result and tool.is_result and not other.unit)


def pair_figures(plain: Run, react: Run) -> list[Pair]:
    """Each pair is a figure that the bare model gave unaided, and the only traced one that could be its counterpart."""
    unaided = {figure.start for figure in plain.provenance or trace(plain) if figure.source is None}
    traced = {figure.start for figure in react.provenance or trace(react) if figure.source not in (None, QUESTION)}
    names = sorted({name for action in react.actions for name in Source("", "", 0, 0, "", action.arguments).names})
    bares, tools = _claims(plain, unaided, names[:_MAX_FIGURES]), _claims(react, traced, names[:_MAX_FIGURES])
    if max(len(bares), len(tools)) > _MAX_FIGURES:
        return []
    alone = len(bares) == len(tools) == 1
    links = [(bare, tool) for bare in bares for tool in tools if _may_match(bare, tool, alone=alone)]
    if len(tools) == 1 and len(links) > 1 and all(bare.is_result and not bare.mention.unit for bare, _ in links):
        links = links[-1:]  # working shown step by step ends on its result
    return [
        Pair(bare.text, tool.text, supports(tool.mention, bare.mention) or supports(bare.mention, tool.mention))
        for bare, tool in links
        if sum(one is bare or other is tool for one, other in links) == 1
    ]
