"""An answer's Markdown as a tree for the page to build. No HTML is ever sent, so none can be smuggled in."""

import re
from functools import cache
from typing import TYPE_CHECKING, Any

from toolglass.core.run import Run

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

type Node = str | list[Any]
"""Text, or `[tag, attributes, *children]`."""

_MAX_CHARACTERS = 200_000
_DEEPEST = 40  # the parser limits the nesting of blocks, but not that of emphasis
# Noncharacters, which carry each figure's number through the parser.
_OPEN, _THEN, _CLOSE = "\ufdd0", "\ufdd1", "\ufdd2"
_FIGURE = re.compile(f"{_OPEN}(\\d+){_THEN}(.*?){_CLOSE}", re.DOTALL)
_MARKS = re.compile(f"{_OPEN}\\d*{_THEN}?|[{_THEN}{_CLOSE}]|%EF%B7%90\\d*%EF%B7%91|%EF%B7%92")
_UNMARKED = str.maketrans(dict.fromkeys((_OPEN, _THEN, _CLOSE), "\ufffd"))


@cache
def markdown_parser() -> MarkdownIt:
    from markdown_it import MarkdownIt

    parser = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"]).disable("image")
    vars(parser)["normalizeLinkText"] = str  # shown as written: decoding it could forge a figure's marks
    return parser


def _marked(run: Run) -> str:
    answer, pieces, at = run.answer.translate(_UNMARKED), [], 0
    for number, figure in enumerate(run.provenance):
        if at <= figure.start < figure.end:
            pieces += [answer[at : figure.start], f"{_OPEN}{number}{_THEN}{answer[figure.start : figure.end]}{_CLOSE}"]
            at = figure.end
    return "".join(pieces) + answer[at:]


def _text(marked: str) -> list[Node]:
    parts = _FIGURE.split(marked)
    nodes: list[Node] = [_MARKS.sub("", parts[0])]
    for number, figure, following in zip(parts[1::3], parts[2::3], parts[3::3], strict=True):
        nodes += [["figure", {"number": int(number)}, _MARKS.sub("", figure)], _MARKS.sub("", following)]
    return [node for node in nodes if node]


def _build(tokens: list[Token], root: list[Node]) -> list[Node]:
    open_nodes = [root]
    for token in tokens:
        here = open_nodes[-1]
        if token.hidden:
            continue
        if token.nesting > 0 and len(open_nodes) > _DEEPEST:
            open_nodes.append(here)
        elif token.nesting > 0:
            kept = {
                name: _MARKS.sub("", str(value)) for name, value in token.attrs.items() if name in ("href", "start")
            }
            node: list[Any] = [token.tag, kept]
            here.append(node)
            open_nodes.append(node)
        elif token.nesting < 0:
            open_nodes.pop()
        elif token.children:
            _build(token.children, here)
        elif token.tag:
            here.append(["pre" if token.block and token.tag == "code" else token.tag, {}, *_text(token.content)])
        else:
            here += _text(token.content)
    return root


def answer_tree(run: Run) -> list[Node]:
    marked = _marked(run)
    if len(run.answer) > _MAX_CHARACTERS:
        return [["pre", {}, *_text(marked)]]
    return _build(markdown_parser().parse(marked), [])
