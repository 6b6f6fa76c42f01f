"""An answer's tree holds only harmless tags, and only the figures that were traced."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from toolglass.agent.provenance import trace
from toolglass.core.jsonio import encode
from toolglass.core.run import Run
from toolglass.web.markdown import answer_tree

TAGS = {"p", "a", "em", "strong", "s", "code", "pre", "blockquote", "ul", "ol", "li", "hr", "br", "figure"}
TAGS |= {"table", "thead", "tbody", "tr", "th", "td", *(f"h{level}" for level in range(1, 7))}
PIECES = ["*", "**", "_", "`", "```", "~~", "\n", "\n\n", " ", "    ", "> ", "- ", "1. ", "# ", "|", "|-|-|", "\\"]
PIECES += ["[", "](", "![", ")", "]: ", "<", ">", "<script>", "javascript:", "http://a.test/", "&#xFDD0;", "&#", ";"]
PIECES += ["42", "3.5%", "2026-06-08", "一百", "word", "字", "\ufdd0", "\ufdd1", "\ufdd2", "%EF%B7%90", "%EF%B7%91"]


def drawn(answer):
    run = Run(id="r", question="42?", mode="react", model="m", lang="en", started_at=0, answer=answer)
    run.provenance = trace(run)
    return run, answer_tree(run)


def elements(nodes):
    for node in nodes:
        if isinstance(node, list):
            yield node
            yield from elements(node[2:])


def text_of(nodes):
    return "".join(node if isinstance(node, str) else text_of(node[2:]) for node in nodes)


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=30).map("".join))
def test_any_answer_gives_a_harmless_tree(answer):
    run, tree = drawn(answer)
    assert not re.search("[\ufdd0-\ufdd2]", encode(tree).decode())
    for tag, attributes, *children in elements(tree):
        assert tag in TAGS
        assert attributes.keys() <= {"href", "start", "number"}
        assert not attributes.get("href", "").lower().startswith("javascript:")
        if tag == "figure":
            assert text_of(children).split() == run.provenance[attributes["number"]].text.split()


@given(st.lists(st.sampled_from(["42", "3.5", "word", "字", "<b>", "7%"]), min_size=1).map(" ".join))
def test_plain_text_loses_nothing(text):
    run, tree = drawn(f"So {text}")
    assert text_of(tree) == run.answer
    assert [node[1]["number"] for node in elements(tree) if node[0] == "figure"] == list(range(len(run.provenance)))


@pytest.mark.parametrize("answer", ["*" * 5000 + "deep" + "*" * 5000, "*a " * 2000 + "deep" + " a*" * 2000])
def test_deep_emphasis_can_still_be_sent(answer):
    assert b"deep" in encode(drawn(answer)[1])


def test_a_link_cannot_forge_a_figure():
    _, tree = drawn("<http://a.test/%EF%B7%90x%EF%B7%91y%EF%B7%92>")
    assert [node[0] for node in elements(tree)] == ["p", "a"]
