import pytest
from support.labelled_answers import cases, made_run, run_of

from toolglass.agent.provenance import pair_figures


@pytest.mark.parametrize(
    ("bare", "tool", "expected"),
    [
        ("100 × 6789 = 678,800", "It is 678900.", [("678,800", "678900", False)]),
        ("It is 5.", "It is 678900.", [("5", "678900", False)]),
        ("First 40 × 2 = 600000, so the total is 678,900", "= 678900", [("678,900", "678900", True)]),
        ("汇率约7.2，即720元", "712.34 CNY (1 USD = 7.1234 CNY)", [("7.2", "7.1234", False), ("720", "712.34", False)]),
        ("About 26°C, humidity 70%", "26.3°C, humidity 80%, rain 10%", [("26", "26.3", True), ("70%", "80%", False)]),
        ("Today is June 3, 2024.", "2026-03-05 15:04", [("June 3, 2024", "2026-03-05", False)]),
        ("It is 3:04 PM", "2026-03-05 15:04", [("3:04 PM", "15:04", True)]),
        ("Oslo 5°C, Rome 20°C", "Rome 22°C, Oslo -1°C", [("5", "-1", False), ("20", "22", False)]),
        ("Oslo is 5°C", "Rome is 22°C", []),
        ("My training ends on June 3, 2024.", "2026-03-05", []),
        ("Try these 3 sites.", "There are 4", []),
        ("Call 12121.", "气温 26°C", []),
        ("20-25°C", "26°C", []),
        ("通常在25°C", "26°C", []),
        ("25°C", "26°C now, 28°C later", []),
        ("30% chance of rain", "humidity 80%", []),
        ("I cannot know.", "26°C", []),
    ],
)
def test_pairs(bare, tool, expected):
    react = made_run("100, 6789?", tool, ("look", {"cities": ["Oslo", "Rome"]}, tool))
    pairs = pair_figures(made_run("100, 6789?", bare, mode="plain"), react)
    assert [(pair.bare, pair.tool, pair.agree) for pair in pairs] == expected


@pytest.mark.parametrize("case", [case for case in cases("independent") if "bare" in case])
def test_labelled_pairs(case):
    pairs = pair_figures(made_run(case["q"], case["bare"], mode="plain"), run_of(case))
    assert [[pair.bare, pair.tool] for pair in pairs] == case["pairs"]


def test_an_untraced_figure_is_not_the_tools():
    assert pair_figures(made_run("?", "25°C"), made_run("?", "26°C", ("look", {}, "26°C", False))) == []
