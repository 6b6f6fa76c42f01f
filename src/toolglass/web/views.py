"""What the page draws from, beyond the runs themselves."""

from collections.abc import Sequence
from typing import Any

from toolglass.agent.provenance import pair_figures
from toolglass.core.jsonio import encode
from toolglass.core.run import Run
from toolglass.models.wire import request_body
from toolglass.runs import Entry
from toolglass.web.markdown import answer_tree


def pairs_of(runs: Sequence[Run]) -> list[Any]:
    sides = {run.mode: run for run in runs}
    return pair_figures(sides["plain"], sides["react"]) if len(sides) == 2 else []


def entry_view(entry: Entry) -> dict[str, Any]:
    return {"entry": entry, "trees": {run.mode: answer_tree(run) for run in entry.runs}, "pairs": pairs_of(entry.runs)}


def wire_view(run: Run) -> dict[str, Any]:
    """Each round's exact request and reply. Rounds repeat their messages, so each stands once and is named by index."""
    indexes: dict[tuple[bytes, int], int] = {}
    messages: list[dict[str, Any]] = []
    rounds = []
    for round in list(run.rounds):
        sent, copies = [], dict[bytes, int]()
        for message in request_body(run, round)["messages"]:
            text = encode(message)
            copies[text] = copies.get(text, 0) + 1
            if (index := indexes.setdefault((text, copies[text]), len(messages))) == len(messages):
                messages.append(message)
            sent.append(index)
        reply = None if round.reply is None else run.messages[round.reply]
        rounds.append({"setup": round.setup, "sent": sent, "reply": reply, "retries": round.retries})
    setups = [{"origin": setup.origin, "fields": setup.fields} for setup in run.setups]
    return {"setups": setups, "messages": messages, "rounds": rounds}
