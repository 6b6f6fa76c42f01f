"""Writing to a terminal or a pipe. Text from users, models and tools stays text."""

import io
import json
import re
import shutil
import sys
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from typing import Any, TextIO

import click

from toolglass.core.jsonio import to_json
from toolglass.core.language import say
from toolglass.core.secrets import redact

# Control characters can rewrite the screen, and direction overrides can disguise what is being approved.
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_status_width = 0
_results: TextIO | None = None


def prepare_streams() -> None:
    for stream in (sys.stdout, sys.stderr, sys.stdin):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")  # a cp936 pipe cannot hold every character


@contextmanager
def json_only() -> Iterator[None]:
    """Keep stdout for `print_json`. Whatever a user's tool prints goes to stderr meanwhile."""
    global _results
    _results = sys.stdout
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        _results = None


def safe(text: str) -> str:
    return _CONTROLS.sub(lambda found: ascii(found[0])[1:-1], redact(text).replace("\r\n", "\n"))


def styled(text: str, **style: Any) -> str:
    """`style` is that of `click.style`. Colours are dropped where the output is not a terminal."""
    return click.style(safe(text), **style) if style else safe(text)


def line(*parts: str, err: bool = False) -> None:
    """Print parts that came from `styled`."""
    status("")
    click.echo("".join(parts), err=err)


def out(text: str = "", *, err: bool = False, **style: Any) -> None:
    line(styled(text, **style), err=err)


def error(text: str) -> None:
    line(styled(say("Error: ", "错误："), fg="red", bold=True), styled(text), err=True)


def print_json(value: Any) -> None:
    text, stdout = to_json(value), _results or sys.stdout
    if not (text.isascii() or stdout.isatty()):
        # Escapes mean the same in every encoding, and a pipe's reader may assume any.
        text = re.sub(r"[^\x00-\x7f]+", lambda found: json.dumps(found[0])[1:-1], text)
    status("")
    click.echo(_CONTROLS.sub(lambda found: f"\\u{ord(found[0]):04x}", text), stdout)


def width_of(text: str) -> int:
    return sum(2 if unicodedata.east_asian_width(character) in "WF" else 1 for character in text)


def status(text: str) -> None:
    """One passing line on a terminal's stderr, which shows the end of `text`. Empty text removes it."""
    global _status_width
    if not (text or _status_width) or not sys.stderr.isatty():
        return
    room = shutil.get_terminal_size().columns - 2
    text = " ".join(safe(text[-room:]).split())
    while width_of(text) > room:
        text = text[1:]
    click.echo(f"\r{' ' * _status_width}\r{click.style(text, dim=True)}", nl=False, err=True)
    _status_width = width_of(text)


_last_progress: tuple[str, int] | None = None


def progress(text: str, done: int = 0, total: int = 0) -> None:
    """A bar on a terminal; in a log, a line for each tenth."""
    global _last_progress
    share = min(done / total, 1.0) if total > 1_000_000 else None
    shown = text if share is None else f"{text} [{'#' * int(share * 20):.<20}] {done / 1e6:.0f}/{total / 1e6:.0f} MB"
    if sys.stderr.isatty():
        status(shown)
    elif (stage := (text, int((share or 0) * 10))) != _last_progress:
        _last_progress = stage
        out(shown, err=True)


def verdict(ok: bool, text: str) -> None:
    mark = styled(say("ok   ", "通过 "), fg="green") if ok else styled(say("FAIL ", "失败 "), fg="red", bold=True)
    line(mark, styled(text).replace("\n", "\n     "))
