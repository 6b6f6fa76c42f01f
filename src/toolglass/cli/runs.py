"""`toolglass runs`: the saved runs."""

import sys
import time
from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

import click
import msgspec

from toolglass.cli import console
from toolglass.cli.options import Choices, shared_options
from toolglass.core.errors import ConfigError
from toolglass.core.language import say, speaking

if TYPE_CHECKING:
    from toolglass.core.steps import Step
    from toolglass.runs import Entry, RunStore, Summary

_SHORTEST_ID = 4
_QUESTION_LENGTH = 60
_LONGEST_PAUSE = 30.0  # a run may have waited an hour for an approval
_FORMATS = {".md": "markdown", ".markdown": "markdown", ".html": "html", ".htm": "html"}


@click.group()
def runs() -> None:
    """Saved runs. RUN is an id, its first characters, "last", or an exported JSON file."""


def _store() -> RunStore:
    from toolglass.runs import RunStore

    return click.get_current_context().with_resource(RunStore())


def _missing(name: str) -> ConfigError:
    return ConfigError(
        say(
            f"No saved run is {name!r}. See: toolglass runs list", f"没有运行记录 {name!r}。请查看：toolglass runs list"
        )
    )


def _id(store: RunStore, name: str) -> str:
    found = [summary.id for summary in store.list(limit=1)[:1]] if name == "last" else store.ids_beginning(name)
    if name in found:
        return name
    if not found:
        raise _missing(name)
    if len(found) > 1 or len(name) < _SHORTEST_ID:
        raise ConfigError(say(f"Give more of the id than {name!r}.", f"{name!r} 太短，请给出更完整的编号。"))
    return found[0]


def _read(file: BinaryIO) -> Entry:
    from toolglass.runs import MAX_IMPORT_BYTES, import_json

    try:
        return import_json(file.read(MAX_IMPORT_BYTES + 1))
    except ConfigError as error:
        raise ConfigError(f"{file.name}: {error}") from None


def _entry(name: str) -> Entry:
    if Path(name).suffix:
        if not Path(name).exists():
            raise ConfigError(say(f"There is no file {name}.", f"找不到文件 {name}。"))
        with Path(name).open("rb") as file:
            return _read(file)
    store = _store()
    if entry := store.get(_id(store, name)):
        return entry
    raise _missing(name)


def _when(started_at: float) -> str:
    return f"{datetime.fromtimestamp(started_at):%Y-%m-%d %H:%M}"


def _show_summary(summary: Summary) -> None:
    question = " ".join(summary.question.split())
    notes = ["compare" if len(summary.modes) > 1 else summary.modes[0], summary.model]
    notes += [summary.stop_reason] * (summary.stop_reason != "answered")
    notes += [say("imported", "已导入")] * summary.imported + [summary.handed_in_as] * bool(summary.handed_in_as)
    console.line(
        console.styled(summary.id, fg="yellow"),
        f"  {_when(summary.started_at)}  ",
        console.styled(question[:_QUESTION_LENGTH] + "…" * (len(question) > _QUESTION_LENGTH)),
        console.styled(f"  ({', '.join(notes)})", dim=True),
    )


@runs.command("list")
@click.argument("words", nargs=-1)
@click.option("--limit", type=click.IntRange(min=1), default=20, show_default=True)
@click.option("--handed-in", is_flag=True, help="Only those that students handed in.")
@shared_options
def list_runs(words: tuple[str, ...], limit: int, handed_in: bool, choices: Choices) -> None:
    """List or search runs. All WORDS must be in the question or answer."""
    found = _store().list(search=" ".join(words), limit=limit, handed_in=handed_in)
    if choices.json:
        console.print_json(found)
        return
    for summary in found:
        _show_summary(summary)
    if not found:
        console.out(say("No saved run was found.", "没有找到运行记录。"), err=True)


def _present(entry: Entry, wait: Callable[[float], object]) -> None:
    """`wait` is given the recorded seconds before each step."""
    from toolglass.cli.render import show_ending, show_heading, show_pairs, show_step

    for run in entry.runs:
        show_heading(run.mode, run.lang)
        clock = 0.0
        for step in run.steps:
            if step.kind != "input":
                wait(max(_shown_at(step) - clock, 0.0))
            clock = max(clock, _shown_at(step))
            show_step(step, run.lang)
        show_ending(run)
    if len(entry.runs) == 2:
        show_pairs(*entry.runs)


def _shown_at(step: Step) -> float:
    return step.started + step.duration


def _print_export(entry: Entry) -> None:
    from toolglass.runs import export_json

    console.print_json(msgspec.Raw(export_json(entry)))


@runs.command()
@click.argument("run")
@shared_options
def show(run: str, choices: Choices) -> None:
    """Show a run's steps."""
    entry = _entry(run)
    if choices.json:
        _print_export(entry)
        return
    console.out(say(f"Recorded on {_when(entry.started_at)}", f"记录于 {_when(entry.started_at)}"), dim=True)
    _present(entry, lambda _: None)


def _document(entry: Entry, format: str) -> str:
    from toolglass.runs import export_json, export_markdown

    if format == "html":
        from toolglass.web.export import export_html

        return export_html(entry)
    return export_markdown(entry) if format == "markdown" else export_json(entry)


@runs.command()
@click.argument("run")
@click.option("-o", "--output", type=click.Path(dir_okay=False, path_type=Path), help="Default: standard output.")
@click.option("--format", type=click.Choice(["json", "markdown", "md", "html"]), help="Default: by the file's name.")
@shared_options
def export(run: str, output: Path | None, format: str | None, choices: Choices) -> None:
    """Write a run as JSON, Markdown or one HTML file."""
    entry = _entry(run)
    format = "markdown" if format == "md" else format or _FORMATS.get(output.suffix.lower() if output else "", "json")
    if output:
        output.parent.mkdir(parents=True, exist_ok=True)
        output.write_bytes(_document(entry, format).encode())
        console.out(say(f"Wrote {output}", f"已写入 {output}"), err=True)
    elif format == "json" or choices.json:
        _print_export(entry)
    elif sys.stdout.isatty():
        console.out(_document(entry, format))
    else:
        click.echo(_document(entry, format).encode(), nl=False)  # UTF-8 whatever the pipe's code page


@runs.command("import")
@click.argument("files", nargs=-1, required=True, type=click.File("rb"))
@shared_options
def import_runs(files: tuple[BinaryIO, ...], choices: Choices) -> None:
    """Save runs from files. These are exports, or the output of ask --json or compare --json."""
    entries = [_read(file) for file in files]  # all or none, so that trying again makes no doubles
    store = _store()
    ids = [store.save(entry) for entry in entries]
    if choices.json:
        console.print_json(ids)
    else:
        console.out("\n".join(ids))


def _next_step(_: float) -> None:
    console.status(say("Replay: press Enter for the next step", "回放：按回车键看下一步"))
    sys.stdin.readline()


def _check(entry: Entry, ignore: tuple[str, ...], choices: Choices) -> None:
    from toolglass.runs import replay

    difference = replay(entry, choices.agent() if choices.skills else choices.tools(), ignore=ignore)
    if choices.json:
        console.print_json({"difference": difference})
    else:
        same = say("Replay: the tools gave the recorded results.", "回放：工具的结果与记录一致。")
        console.verdict(not difference, say(f"Replay: {difference}", f"回放：{difference}") if difference else same)
    if difference:
        sys.exit(1)


@runs.command()
@click.argument("run")
@click.option("--step", is_flag=True, help="Wait for Enter before each step.")
@click.option("--speed", type=click.FloatRange(min=0.01), default=1.0, help="2 is twice the recorded pace.")
@click.option("--check", is_flag=True, help="Really run the tools again. Exits 1 at the first result that differs.")
@click.option("--ignore", multiple=True, metavar="TOOL", help="With --check: this tool's results may change.")
@shared_options
def replay(run: str, step: bool, speed: float, check: bool, ignore: tuple[str, ...], choices: Choices) -> None:
    """Play a run back, with no model."""
    entry = _entry(run)
    if check:
        _check(entry, ignore, choices)
        return
    if choices.json:
        _print_export(entry)
        return
    label: dict[str, Any] = {"fg": "magenta", "bold": True}
    with speaking(choices.lang or entry.runs[0].lang):
        when = _when(entry.started_at)
        opening = say(
            f"Replay of a run recorded on {when}. No model or tool is running.",
            f"回放：记录于 {when}，此刻没有运行任何模型或工具。",
        )
        console.out(opening, **label)
        _present(entry, _next_step if step else lambda seconds: time.sleep(min(seconds, _LONGEST_PAUSE) / speed))
        console.out(say("\nEnd of the replay.", "\n回放结束。"), **label)


@runs.command()
@click.argument("ids", nargs=-1, required=True)
@shared_options
def delete(ids: tuple[str, ...], choices: Choices) -> None:
    """Delete saved runs. If any id is unknown, none is deleted."""
    store = _store()
    deleted = [id for id in [_id(store, name) for name in ids] if store.delete(id)]
    if choices.json:
        console.print_json(deleted)
    else:
        console.out(say(f"Deleted {', '.join(deleted)}", f"已删除 {'、'.join(deleted)}"))
