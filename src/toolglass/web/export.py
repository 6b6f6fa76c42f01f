"""A saved run as one HTML file, drawn by the page's own modules."""

import base64
import html
import json
import re
from pathlib import Path

from toolglass.core.jsonio import to_json
from toolglass.runs import Entry
from toolglass.web.views import entry_view, wire_view

STATIC = Path(__file__).parent / "static"
_IMPORT = re.compile(r'(?<=from ")\./([\w-]+\.js)(?=")')


def _data_url(media_type: str, text: str) -> str:
    return f"data:{media_type};charset=utf-8;base64,{base64.b64encode(text.encode()).decode()}"


def _modules(name: str, found: dict[str, str]) -> dict[str, str]:
    """A module and all that it imports. A data URL has no folder, so they find each other through an import map."""
    if name not in found:
        source = (STATIC / name).read_text(encoding="utf-8")
        found[name] = _data_url("text/javascript", _IMPORT.sub(r"\1", source))
        for imported in _IMPORT.findall(source):
            _modules(imported, found)
    return found


def export_html(entry: Entry) -> str:
    import hashlib

    modules = _modules("exported.js", {})
    import_map = json.dumps({"imports": modules})
    digest = base64.b64encode(hashlib.sha256(import_map.encode()).digest()).decode()
    policy = f"default-src 'none'; script-src data: 'sha256-{digest}'; style-src data:; img-src data:; base-uri 'none'"
    style = "".join((STATIC / name).read_text(encoding="utf-8") for name in ("base.css", "run.css"))
    view = entry_view(entry) | {"wires": {run.mode: wire_view(run) for run in entry.runs}}
    data = to_json(view).replace("<", "\\u003c")
    return f"""<!doctype html>
<html lang="{"zh-CN" if entry.runs[0].lang == "zh" else "en"}">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{html.escape(entry.question[:80])} · toolglass</title>
<link rel="stylesheet" href="{_data_url("text/css", style)}">
<script type="importmap">{import_map}</script>
<script type="module" src="{_data_url("text/javascript", 'import "exported.js";')}"></script>
</head>
<body>
<main id="main"></main>
<script type="application/json" id="saved">{data}</script>
</body>
</html>
"""
