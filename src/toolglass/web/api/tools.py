"""The tools view: what is on offer, and running a tool by hand. Code is never accepted."""

from typing import Any

import msgspec
from aiohttp import web

from toolglass.agent.by_hand import call_by_hand
from toolglass.web.guards import json_response, read_json
from toolglass.web.refusal import Refusal
from toolglass.web.site import SITE, VISITOR

routes = web.RouteTableDef()


class ByHand(msgspec.Struct):
    name: str
    arguments: dict[str, Any] = {}


@routes.get("/api/tools")
async def describe(request: web.Request) -> web.Response:
    site = request.app[SITE]
    await site.shelf.refresh()
    skills = [{"name": skill.name, "description": skill.description, "kits": skill.kits} for skill in site.skills]
    return json_response({"tools": site.shelf.described(), "skills": skills, "examples": site.shelf.examples()})


@routes.post("/api/tools/call")
async def call(request: web.Request) -> web.Response:
    site, visitor, wanted = request.app[SITE], request[VISITOR], await read_json(request, ByHand)
    await site.shelf.refresh()
    if not (tool := site.shelf.tools.get(wanted.name)):
        raise Refusal(404, "There is no such tool.", "没有这个工具。")
    if tool.needs_approval and not visitor.is_host:
        raise Refusal(403, "Only the teacher can run this tool by hand.", "只有老师可以手动运行此工具。")
    visitor.count(visitor.questions)
    action, observation = await call_by_hand(tool, wanted.arguments)
    if not visitor.is_host:
        observation.traceback = None
    return json_response({"action": action, "observation": observation})
