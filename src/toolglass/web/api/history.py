"""Saved runs: listing, opening, exporting, importing, deleting and handing in."""

import math
from typing import Annotated

import msgspec
from aiohttp import web

from toolglass.core.jsonio import encode
from toolglass.core.run import Run
from toolglass.core.threads import in_thread
from toolglass.runs import MAX_IMPORT_BYTES, Entry, export_json, export_markdown, import_json
from toolglass.web.export import export_html
from toolglass.web.guards import json_response, read_bytes, read_json
from toolglass.web.refusal import Refusal, no_such_run
from toolglass.web.site import SITE, VISITOR
from toolglass.web.views import entry_view, wire_view

routes = web.RouteTableDef()


def _as_case(entry: Entry) -> str:
    from toolglass.evals import case_from_run

    return case_from_run(entry.runs[-1])


_EXPORTS = {"json": export_json, "md": export_markdown, "html": export_html, "yaml": _as_case}


class Named(msgspec.Struct):
    name: Annotated[str, msgspec.Meta(max_length=60)]


async def saved_entry(request: web.Request, id: str) -> Entry:
    """The visitor's own. The teacher may also open what was handed in."""
    store, visitor = request.app[SITE].store, request[VISITOR]

    def find() -> Entry | None:
        if (own := store.get(id, owner=visitor.owner)) or not visitor.is_host:
            return own
        return other if (other := store.get(id)) and other.handed_in_as else None

    if entry := await in_thread(find):
        return entry
    raise no_such_run()


def _encoded(body: bytes) -> web.Response:
    return web.Response(body=body, content_type="application/json")


@routes.get("/api/runs")
async def list_runs(request: web.Request) -> web.Response:
    site, visitor, query = request.app[SITE], request[VISITOR], request.query
    try:
        before = float(query.get("before", math.inf))
    except ValueError:
        raise Refusal(400, "before must be a time in seconds.", "before 必须是以秒为单位的时间。") from None
    handed_in = visitor.is_host and "handed_in" in query
    owner, search = None if handed_in else visitor.owner, query.get("search", "")[:200]
    found = await in_thread(
        lambda: site.store.list(
            owner=owner, search=search, before=before if math.isfinite(before) else None, handed_in=handed_in
        )
    )
    return json_response({"runs": found, "live": [summary.id for summary in found if summary.id in site.live]})


@routes.get("/api/runs/{id}")
async def show(request: web.Request) -> web.Response:
    live = request.app[SITE].live.get(id := request.match_info["id"])
    is_live = bool(live and live.visitor.owner == request[VISITOR].owner)  # noted first: it may end during the read
    entry = await saved_entry(request, id)
    return _encoded(await in_thread(lambda: encode(entry_view(entry) | {"live": is_live})))


@routes.get("/api/runs/{id}/wire/{side}")
async def wire(request: web.Request) -> web.Response:
    entry = await saved_entry(request, request.match_info["id"])
    live = request.app[SITE].live.get(entry.id)
    runs: list[Run] = live.runs if live else entry.runs
    if run := next((run for run in runs if run.mode == request.match_info["side"]), None):
        return _encoded(await in_thread(lambda: encode(wire_view(run))))
    raise no_such_run()


@routes.get("/api/runs/{id}/export.{kind:json|md|html|yaml}")
async def export(request: web.Request) -> web.Response:
    entry, kind = await saved_entry(request, request.match_info["id"]), request.match_info["kind"]
    body = await in_thread(lambda: _EXPORTS[kind](entry).encode())
    name = "".join(filter(str.isalnum, entry.id.encode("ascii", "ignore").decode()))[:8]
    headers = {"Content-Disposition": f'attachment; filename="toolglass-{name}.{kind}"'}
    return web.Response(body=body, content_type="application/octet-stream", headers=headers)


@routes.post("/api/import")
async def import_run(request: web.Request) -> web.Response:
    store, visitor = request.app[SITE].store, request[VISITOR]
    visitor.count(visitor.questions)
    body = await read_bytes(request, MAX_IMPORT_BYTES)
    return json_response({"id": await in_thread(lambda: store.save(import_json(body), owner=visitor.owner))})


@routes.delete("/api/runs/{id}")
async def delete(request: web.Request) -> web.Response:
    site, id = request.app[SITE], request.match_info["id"]
    if not await in_thread(lambda: site.store.delete(id, owner=request[VISITOR].owner)):
        raise no_such_run()
    if live := site.live.get(id):
        live.is_deleted = True
        live.cancel()
    site.recent.drop(id)
    return json_response({})


@routes.post("/api/runs/{id}/hand-in")
async def hand_in(request: web.Request) -> web.Response:
    store, visitor = request.app[SITE].store, request[VISITOR]
    if not (name := (await read_json(request, Named)).name.strip()):
        raise Refusal(400, "Type your name first.", "请先填写姓名。")
    if not await in_thread(lambda: store.hand_in(request.match_info["id"], name, owner=visitor.owner)):
        raise no_such_run()
    visitor.name = visitor.name or name
    request.app[SITE].hand_ins += 1
    return json_response({})
