"""Health, joining, and what the page polls: the server's state and the teacher's view."""

import time
from typing import Annotated, Any

import msgspec
from aiohttp import web

from toolglass.core.secrets import redact
from toolglass.models.model import Model
from toolglass.web.api.history import Named
from toolglass.web.guards import admit, is_private, json_response, read_json
from toolglass.web.hosting.invitation import joining_link, qr_data_url
from toolglass.web.refusal import Refusal
from toolglass.web.site import SITE, VISITOR, Site

routes = web.RouteTableDef()
_PRESENT_SECONDS = 75  # a browser slows a hidden tab's timers to one a minute


class Joining(msgspec.Struct):
    code: str
    name: Annotated[str, msgspec.Meta(max_length=60)] = ""


@routes.get("/api/health")
async def health(_: web.Request) -> web.Response:
    return json_response({"status": "ok"})


@routes.post("/api/join")
async def join(request: web.Request) -> web.Response:
    joining = await read_json(request, Joining)
    if (door := request.app[SITE].door) and (visitor := admit(request, door, joining.code.strip())):
        visitor.name = joining.name.strip() or visitor.name
    return json_response({})


@routes.post("/api/name")
async def rename(request: web.Request) -> web.Response:
    request[VISITOR].name = (await read_json(request, Named)).name.strip()
    return json_response({})


def _model_state(model: Model, *, for_host: bool) -> dict[str, Any]:
    if not model.engine:
        return {"name": model.name, "origin": model.endpoint.origin * for_host, "lacks_key": model.endpoint.lacks_key}
    status = model.engine.status
    progress = {"stage": status.stage, "text": redact(status.describe()), "done": status.done, "total": status.total}
    return {"name": status.name or "local", "origin": "", "lacks_key": False, "engine": progress}


def _approvals(site: Site) -> list[dict[str, Any]]:
    return [
        {"id": question.id, "student": question.visitor.name or question.visitor.owner[:6]}
        | {"question": question.runs[0].question, "call": waiting.call}
        for question in site.live.values()
        for waiting in question.waiting.values()
        if waiting.required and not question.visitor.is_host
    ]


@routes.get("/api/state")
async def state(request: web.Request) -> web.Response:
    site, visitor = request.app[SITE], request[VISITOR]
    await site.shelf.refresh()
    return json_response(
        {
            "role": "local" if site.door is None else "teacher" if visitor.is_host else "student",
            "name": visitor.name,
            "lang": site.config.lang,
            "model": _model_state(site.config.model, for_host=visitor.is_host),
            "takes_key": is_private(request),
            "tools_version": site.shelf.version,
            "tool_errors": site.shelf.errors if visitor.is_host else [],
            "approvals": len(_approvals(site)) if visitor.is_host else 0,
        }
    )


@routes.get("/api/class")
async def classroom(request: web.Request) -> web.Response:
    site = request.app[SITE]
    if not (request[VISITOR].is_host and site.door and site.queue):
        raise Refusal(403, "Only the teacher can see this.", "只有老师可以查看。")
    queue, now = site.queue, time.monotonic()
    students = [
        {"name": s.name or s.owner[:6], "address": s.address, "live": s.live, "asked": s.asked, "tokens": s.tokens}
        for s in sorted(site.door.students.values(), key=lambda student: (student.name, student.owner))
        if s.live or now - s.last_seen < _PRESENT_SECONDS
    ]
    view = {
        "students": students,
        "queue": {"running": queue.running, "waiting": queue.waiting, "limit": queue.limit},
        "tokens": {"spent": queue.spent, "budget": queue.budget},
        "approvals": _approvals(site),
        "hand_ins": site.hand_ins,
        "unsaved": site.saving.trouble,
    }
    if "invitation" in request.query and site.class_urls:
        link = joining_link(site.class_urls[0], site.door.token)
        view["invitation"] = {"url": site.class_urls[0], "link": link, "code": site.door.code, "qr": qr_data_url(link)}
    return json_response(view)
