"""A page of the history. It reads no run's own record, so their size makes no difference."""

import sqlite3
from itertools import groupby
from typing import Any

from toolglass.core.secrets import clean_text
from toolglass.runs.entry import Summary
from toolglass.runs.writing import searchable

_MAX_TERMS = 20
_MAX_LIMIT = 1 << 31


def _summary(sides: list[Any]) -> Summary:
    id, title, started_at, imported, name, _, model, _, _ = sides[-1]
    ending = next((side[7] for side in reversed(sides) if side[7] != "answered"), "answered")
    modes, calls = [side[5] for side in sides], sum(side[8] for side in sides)
    return Summary(id, title, started_at, model, modes, ending, calls, bool(imported), name)  # type: ignore[arg-type]


def summaries(
    db: sqlite3.Connection, *, owner: str | None, search: str, before: float | None, limit: int, handed_in: bool
) -> list[Summary]:
    given: dict[str, object] = {"owner": owner, "before": before, "limit": min(max(limit, 0), _MAX_LIMIT)}
    conditions = ["handed_in_as != ''" if handed_in else "true"]
    if owner is not None:
        conditions.append("owner = :owner")
    if before is not None:
        conditions.append("started_at < :before")
    for index, term in enumerate(clean_text(search).split()[:_MAX_TERMS]):
        given |= {f"typed{index}": term, f"term{index}": searchable(term)}
        conditions.append(
            f"(instr(lower(handed_in_as), lower(:typed{index})) "
            f"OR EXISTS (SELECT 1 FROM runs WHERE entry = entries.key AND instr(words, :term{index})))"
        )
    wanted = " AND ".join(conditions)
    rows = db.execute(
        f"""
        WITH newest AS (SELECT started_at FROM entries WHERE {wanted} ORDER BY started_at DESC LIMIT :limit),
             page AS (SELECT * FROM entries WHERE started_at IN newest AND {wanted})
        SELECT page.id, title, started_at, imported, handed_in_as, mode, model, stop_reason,
               (SELECT coalesce(sum(tool_calls), 0) FROM parts WHERE run = runs.key)
        FROM page CROSS JOIN runs ON runs.entry = page.key
        ORDER BY started_at DESC, page.key DESC, mode
        """,
        given,
    ).fetchall()
    return [_summary(list(sides)) for _, sides in groupby(rows, key=lambda row: row[0])]
