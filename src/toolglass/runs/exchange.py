"""The JSON file that takes a saved run to another machine."""

import os
from typing import Any

import msgspec

from toolglass.core.errors import ConfigError
from toolglass.core.jsonio import Record, from_json
from toolglass.core.language import say
from toolglass.core.run import Comparison, Run
from toolglass.core.text import NotTextError, decode
from toolglass.runs.entry import Entry, Savable, as_entry
from toolglass.runs.masking import masked, masked_json
from toolglass.runs.validation import flaw_in

FORMAT = 1
MAX_IMPORT_BYTES = 100 << 20
_NAME = "toolglass-run"


class _Export(Record):
    format: str
    version: int
    entry: Entry


class _Outline(Record):
    """Enough to tell what kind of file this is."""

    format: Any = None
    version: Any = None
    react: msgspec.Raw = msgspec.Raw()
    steps: msgspec.Raw = msgspec.Raw()


def export_json(entry: Savable) -> str:
    return masked_json(_Export(_NAME, FORMAT, as_entry(entry))).decode()


def _text(given: str | bytes) -> str:
    if len(given) > MAX_IMPORT_BYTES:
        limit = MAX_IMPORT_BYTES >> 20
        raise ConfigError(say(f"The file is larger than {limit} MB.", f"文件超过了 {limit} MB。"))
    try:
        return given.removeprefix("\ufeff") if isinstance(given, str) else decode(given)
    except NotTextError as error:
        raise ConfigError(str(error)) from None


def _runs(text: str) -> list[Run]:
    outline = from_json(text, _Outline)
    if outline.format == _NAME:
        if isinstance(outline.version, int) and outline.version > FORMAT:
            raise ConfigError(
                say(
                    f"A newer toolglass exported this file (format {outline.version}). Upgrade to import it.",
                    f"此文件由更新版本的 toolglass 导出（格式 {outline.version}），请升级后再导入。",
                )
            )
        return from_json(text, _Export).entry.runs
    if outline.react or outline.steps:
        return as_entry(Comparison.from_json(text) if outline.react else Run.from_json(text)).runs
    raise ConfigError(
        say(
            "This is not a toolglass run. Import an exported run, or the output of ask --json or compare --json.",
            "这不是 toolglass 的运行记录。请导入导出的记录，或 ask --json、compare --json 的输出。",
        )
    )


def import_json(text: str | bytes) -> Entry:
    """Read an export, or the output of `ask --json` or `compare --json`. Nothing is saved, and nothing in it runs."""
    from toolglass.agent.provenance import trace

    runs = sorted(_runs(_text(text)), key=lambda run: run.mode)
    if flaw := flaw_in(runs):
        raise ConfigError(say(f"This file is damaged: {flaw} is not valid.", f"此文件已损坏：{flaw} 无效。"))
    entry = masked(Entry(os.urandom(8).hex(), runs[0].question, runs[0].started_at, runs, imported=True))
    for run in entry.runs:
        run.provenance = trace(run)  # a file's own claims about its figures prove nothing
    return entry
