"""Asking a question, watching it, deciding on its calls and stopping it."""

import asyncio
from contextlib import aclosing
from typing import Annotated, Any, Literal

import msgspec
from aiohttp import web

from toolglass.core.events import Finished
from toolglass.core.language import Lang, lang_for, speaking
from toolglass.core.messages import Message
from toolglass.core.run import Mode
from toolglass.core.threads import in_thread
from toolglass.runs import Entry
from toolglass.web.api.history import saved_entry
from toolglass.web.guards import is_private, json_response, read_json
from toolglass.web.hosting.door import Visitor
from toolglass.web.journal import Journal, frame
from toolglass.web.markdown import answer_tree
from toolglass.web.question import Question
from toolglass.web.refusal import Refusal, no_such_run
from toolglass.web.site import SITE, VISITOR, Site
from toolglass.web.views import pairs_of

routes = web.RouteTableDef()
_STALLED_SECONDS = 30.0
_PIECE_BYTES = 1 << 16
_MOST_WATCHERS = 16
_BATCHING_SECONDS_PER_QUESTION, _LONGEST_BATCHING = 0.001, 0.3
_SIDES: dict[str, tuple[Mode, ...]] = {"compare": ("plain", "react"), "react": ("react",), "plain": ("plain",)}
Short = Annotated[str, msgspec.Meta(max_length=2000)]


class Asked(msgspec.Struct):
    question: str = ""
    mode: Literal["compare", "react", "plain"] = "compare"
    lang: Lang | None = None
    after: Short | None = None
    step: bool = False
    model: Short | None = None
    base_url: Short | None = None
    api_key: Short | None = None
    off: frozenset[str] = frozenset()
    descriptions: dict[str, Short] = {}


class Verdict(msgspec.Struct):
    call_id: str
    allow: bool
    arguments: dict[str, Any] | None = None


def _check_room(site: Site, visitor: Visitor, question: str) -> None:
    if len(site.live) >= site.config.max_live_questions:
        raise Refusal(503, "The server is full. Try again in a moment.", "服务器已满，请稍后再试。", retry_after=5)
    if not (limits := visitor.limits):
        return
    if len(question) > (most := limits.question_characters):
        raise Refusal(413, f"A question may have at most {most} characters.", f"问题最多 {most} 个字符。")
    if visitor.live >= (most := limits.concurrent_questions):
        en = f"You already have {most} questions running. Wait for one, or stop it."
        raise Refusal(429, en, f"你已有 {most} 个问题在运行，请等待或停止其中一个。", retry_after=5)


def _history(earlier: Entry | None, mode: Mode) -> list[Message]:
    """Each side goes on from its own answers, so the bare model never reads what the tools found."""
    run = earlier and (earlier.side(mode) or (earlier.runs[0] if mode == "react" else None))
    return run.messages if run else []


@routes.post("/api/runs")
async def ask(request: web.Request) -> web.StreamResponse:
    site, visitor, asked = request.app[SITE], request[VISITOR], await read_json(request, Asked)
    await site.shelf.refresh()
    earlier = await saved_entry(request, asked.after) if asked.after else None
    with speaking(asked.lang or lang_for(asked.question)):
        if asked.api_key and not is_private(request):
            raise Refusal(403, "A key can only be entered over HTTPS.", "只能通过 HTTPS 提交密钥。")
        _check_room(site, visitor, asked.question)
        name, base_url, key = ((text or "").strip() for text in (asked.model, asked.base_url, asked.api_key))
        model = site.model_for(visitor, name, base_url, key)
        question = Question(visitor, site.saving, asked.after, site.config.unwatched_seconds)
        tools = site.shelf.arranged(asked.off, asked.descriptions)
        agent = site.agent(model, tools, approve=question.approve, review=question.review if asked.step else None)
        streams = {
            mode: agent.stream(asked.question, mode=mode, history=_history(earlier, mode))
            for mode in _SIDES[asked.mode]
        }
        visitor.count(visitor.questions)

    def forget() -> None:
        del site.live[question.id]
        visitor.live -= 1
        if not question.is_deleted:
            site.recent.add(question.journal)

    question.start(streams, forget)
    site.live[question.id] = question
    visitor.live += 1
    visitor.asked += 1
    return await _send(request, question.journal, {})


def _headers(id: str, sides: list[Mode]) -> dict[str, str]:
    return {
        "Content-Type": "text/event-stream; charset=utf-8",
        "X-Accel-Buffering": "no",  # or nginx would hold the events back
        "X-Toolglass-Id": id,
        "X-Toolglass-Sides": ",".join(sides),
    }


async def _send(request: web.Request, journal: Journal, seen: dict[str, int]) -> web.StreamResponse:
    live = request.app[SITE].live
    response = web.StreamResponse(headers=_headers(journal.id, journal.sides))
    try:
        await response.prepare(request)
        async with aclosing(journal.watch(seen)) as batches:
            async for batch in batches:
                for at in range(0, len(batch), _PIECE_BYTES):  # so that a slow link is not taken for a stalled one
                    async with asyncio.timeout(_STALLED_SECONDS):
                        await response.write(batch[at : at + _PIECE_BYTES])
                if not journal.is_closed:  # the fuller the hall, the more events share a write
                    await asyncio.sleep(min(len(live) * _BATCHING_SECONDS_PER_QUESTION, _LONGEST_BATCHING))
    except ConnectionError, TimeoutError:
        if request.transport:
            request.transport.abort()
    return response


def own_question(request: web.Request) -> Question | None:
    question = request.app[SITE].live.get(request.match_info["id"])
    return question if question and question.visitor.owner == request[VISITOR].owner else None


@routes.get("/api/runs/{id}/events")
async def rejoin(request: web.Request) -> web.StreamResponse:
    """`?plain=SEQ&react=SEQ` name the last events seen. Of a question long ended, only `finished` is sent."""
    question = own_question(request)
    journal = question.journal if question else request.app[SITE].recent.get(request.match_info["id"])
    if journal and journal.owner == request[VISITOR].owner:
        if len(journal.watchers) >= _MOST_WATCHERS:
            raise Refusal(429, "Too many tabs are watching this run.", "查看此运行的标签页太多。", retry_after=5)
        try:
            seen: dict[str, int] = {side: int(request.query[side]) for side in journal.sides if side in request.query}
        except ValueError:
            raise Refusal(400, "A seq must be a whole number.", "seq 必须是整数。") from None
        return await _send(request, journal, seen)
    entry = await saved_entry(request, request.match_info["id"])

    def endings() -> bytes:
        pairs = pairs_of(entry.runs)
        return b"".join(
            frame(Finished(run, run_id=run.id, seq=-1), run.mode, tree=answer_tree(run), pairs=pairs)
            for run in entry.runs
        )

    sides = [run.mode for run in entry.runs]
    return web.Response(body=await in_thread(endings), headers=_headers(entry.id, sides))


@routes.post("/api/runs/{id}/cancel")
async def cancel(request: web.Request) -> web.Response:
    if not (question := own_question(request)):
        raise no_such_run()
    question.cancel()
    return json_response({})


@routes.post("/api/runs/{id}/decision")
async def decide(request: web.Request) -> web.Response:
    visitor, verdict = request[VISITOR], await read_json(request, Verdict)
    question = request.app[SITE].live.get(request.match_info["id"]) if visitor.is_host else own_question(request)
    if question is None:
        raise no_such_run()
    waiting = question.waiting.get(verdict.call_id)
    if waiting is None or waiting.decision.done():
        raise Refusal(409, "That call is no longer waiting.", "该调用已不在等待。")
    if waiting.required and not visitor.is_host:
        raise Refusal(403, "Only the teacher can decide on this call.", "只有老师可以批准此调用。")
    waiting.decision.set_result(verdict.allow and (True if verdict.arguments is None else verdict.arguments))
    return json_response({})
