"""Real providers' replies, from public test fixtures. Each gives the same outcome however its bytes are split."""

import csv
import json
import random

import pytest
from support.material import data_folder
from support.model_server import Reply
from support.replies import assemble, made, split

from toolglass import Agent, ModelError, tool

FOLDER = data_folder("recorded")
with (FOLDER / "index.tsv").open(encoding="utf-8") as index:
    ROWS = list(csv.DictReader(index, delimiter="\t", quoting=csv.QUOTE_NONE))


def each(rows):
    return pytest.mark.parametrize("row", rows, ids=lambda row: row["file"])


def body_of(row):
    body = (FOLDER / row["file"]).read_bytes()
    if row["file"].endswith(".jsonl"):
        return b"".join(b"data: %b\n\n" % line for line in [*body.splitlines(), b"[DONE]"])
    return body


def splittings(body):
    yield from (split(body, size) for size in (len(body), 1, 2, 7, 64))
    yield split(b"\xef\xbb\xbf" + body.replace(b"\r\n", b"\n").replace(b"\n", b"\r\n"), 1)
    chance = random.Random(0)
    for _ in range(10):
        cuts = sorted(chance.sample(range(len(body)), 20))
        yield [body[start:end] for start, end in zip([0, *cuts], [*cuts, len(body)], strict=True)]


@each([row for row in ROWS if not row["error"]])
def test_the_expected_calls(row):
    expected, seen = json.loads(row["expected_tool_calls"]), set()
    for pieces in splittings(body_of(row)):
        reply = assemble(pieces, tools=[call["name"] for call in expected])
        assert made(reply) == [(call["name"], call["arguments"]) for call in expected]
        assert reply.finish_reason == row["finish_reason"]
        for call, wanted in zip(reply.tool_calls, expected, strict=True):
            assert call.id and call.id == (wanted["id"] or call.id) and not call.repairs
        seen.add((reply.content, reply.reasoning, repr(reply.usage), repr(reply.extra)))
    assert len(seen) == 1


@each([row for row in ROWS if not row["error"]])
def test_a_whole_run_over_http(row, server):
    expected = json.loads(row["expected_tool_calls"])
    tools = [tool(lambda **_: "ok", name=name, description="Do.") for name in {call["name"] for call in expected}]
    run = Agent(server.script(Reply(split(body_of(row), 500)), "Done.").model(), tools).run("Go.")

    assert run.answer == "Done."
    assert [message.content for message in run.messages if message.role == "tool"] == ["ok"] * len(expected)


@each([row for row in ROWS if row["error"]])
def test_the_expected_error(row, server):
    for size in (7, 100_000):
        server.script(Reply(split(body_of(row), size), int(row["http_status"])))
        with pytest.raises(ModelError) as caught:
            server.model(max_retries=0).invoke("Go.")
        assert caught.value.code == row["error"]


@each([row for row in ROWS if row["error"] and row["http_status"] == "200"])
def test_an_error_in_a_stream_is_found_however_it_is_split(row):
    for pieces in splittings(body_of(row)):
        with pytest.raises(ModelError, match=row["error"]):
            assemble(pieces)
