"""Which of an answer's numbers are claims, and which only count its own lists and footnotes."""

import re
from collections.abc import Iterator
from itertools import islice

from toolglass.agent.provenance.mention import Mention
from toolglass.agent.provenance.reading import add_context, narrowed, read

MAX_FIGURES = 5000
_LABEL = re.compile(
    r"^[ \t>#*+-]*+(?:[(（](\d{1,3})[)）]|(\d{1,3})(?:[)）]|、(?!\d+[、和])|\.(?!\d)(?=[ *]*+\S)))"
    r"|^#++ [* ]*+(\d{1,2}(?:\.\d{1,2})++) "
    r"|(?:\b(?:Step|Option|Method|Tip|Day|Part)|步骤|方案|方法|选项) ?(\d{1,2})(?!\d|\.\d)"
    r"|第 ?(\d{1,2}) ?[步点]|(?<![=:] )[\[【]\^?(\d{1,2})[\]】]|(\d)\ufe0f?\u20e3",
    re.MULTILINE,
)
_INLINE_ITEM = re.compile(r"(?<![\w.(（])[(（]?(\d{1,2})(?:[)）、]|\. )(?= ?[^\d\s=+*/×÷^)-])")
_ROW_NUMBER = re.compile(r"^ *\|[ *]*(\d{1,4})[ *]*\|")
_NUMBERED_HEADER = re.compile(r" *\|[ *]*(?:#|no\.?|rank|step|序号|排名|名次|步骤)[ *]*\|", re.IGNORECASE)


def _inline_numbering(line: str) -> Iterator[int]:
    """Within a line, only 1, 2, 3 in turn are a list."""
    items: list[int] = []
    for found in _INLINE_ITEM.finditer(line):
        if int(found[1]) == len(items) + 1:
            items.append(found.start(1))
    yield from items if len(items) > 1 else ()


def _numbering(text: str) -> Iterator[int]:
    for found in _LABEL.finditer(text):
        yield found.start(found.lastindex or 0)
    offset, in_numbered_table = 0, False
    for line in text.split("\n"):
        yield from (offset + start for start in _inline_numbering(line))
        in_numbered_table = "|" in line and (in_numbered_table or _NUMBERED_HEADER.match(line) is not None)
        if in_numbered_table and (row := _ROW_NUMBER.match(line)):
            yield offset + row.start(1)
        offset += len(line) + 1


def figures_in(answer: str) -> list[Mention]:
    text = narrowed(answer)
    mentions = list(islice(read(text), 2 * MAX_FIGURES))
    if not mentions:
        return []
    labels = set(_numbering(text[: mentions[-1].end + 100]))
    figures = [mention for mention in mentions if mention.start not in labels][:MAX_FIGURES]
    end = 0
    for figure in figures:
        figure.start, end = max(figure.start, end), figure.end  # in 三百分之一, two numbers claim the 百
        add_context(figure, text)
    return figures
