"""How much a description says, and which descriptions say the same. Word counts only: no model reads them."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping

_FILLER = re.compile(
    "a|an|the|this|that|it|its|of|for|to|in|on|at|by|from|with|and|or|is|are|be|as|about|up|you|your|when|can|will|"
    "use[ds]?|useful|using|needed|given|specific|specified|provided|some|any|all|various|general|generic|simple|misc|"
    "gets?|fetch(es)?|retrieves?|returns?|looks?|lookup|query|queries|finds?|obtains?|checks?|do|does|runs?|calls?|"
    "performs?|executes?|handles?|process(es)?|helps?|helper|works?|tool|function|method|utility|api|"
    "data|info|information|details?|stuff|things?|something|anything|values?|results?|input|output|tasks?|operations?|"
    "todo|tbd|fixme|description|docstring|here|my|test|foo|bar"
)
_CHINESE_FILLER = re.compile(
    "这是|这个|一个|一些|一下|某个|指定|给定|各种|相关|通用|用于|用来|可以|使用|获取|得到|查询|查找|返回|处理|执行|进行|"
    "调用|工具|函数|功能|方法|数据|信息|内容|东西|事情|结果|操作|任务|输入|输出|待补充|待定|测试|描述|的"
)
_HAN = re.compile("[\u4e00-\u9fff]+")
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[^\W_a-zA-Z\u4e00-\u9fff]+")
_ALIKE = 0.75
_COMPARED_PER_WORD = 30


def meaningful_words(text: str) -> set[str]:
    """Chinese has no spaces, so each pair of neighbouring characters counts as a word."""
    words = {word.lower() for word in _WORD.findall(text)}
    found = {word.removesuffix("s") or word for word in words if not _FILLER.fullmatch(word)}
    for run in _HAN.findall(_CHINESE_FILLER.sub(" ", text)):
        found |= {run[at : at + 2] for at in range(max(len(run) - 1, 1))}
    return found


def is_vague(description: str, name: str) -> bool:
    """Filler aside, it has one word at most, or two that only repeat the name."""
    words = meaningful_words(description)
    return len(words) < 2 or (len(words) == 2 and words <= meaningful_words(name))


def near_duplicates(descriptions: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    """Each tool that is named or described much like an earlier one, with that one."""
    words = {name: meaningful_words(text) for name, text in descriptions.items()}
    commonness = Counter(word for own in words.values() for word in own)
    by_name: dict[frozenset[str], str] = {}
    by_word: defaultdict[str, list[str]] = defaultdict(list)
    for name, own in words.items():
        # Two sets this alike share one of their rarest words, so only those are indexed.
        rarest = sorted(own, key=lambda word: (commonness[word], word))[: len(own) - math.ceil(_ALIKE * len(own)) + 1]
        others = (other for word in rarest for other in by_word[word][-_COMPARED_PER_WORD:])
        twin = next((other for other in others if _overlap(own, words[other]) >= _ALIKE), None)
        namesake = by_name.setdefault(frozenset(meaningful_words(name) or {name}), name)
        if twin or (namesake != name and _overlap(own, words[namesake]) >= _ALIKE / 3):
            yield name, twin or namesake
        for word in rarest:
            by_word[word].append(name)


def _overlap(one: set[str], other: set[str]) -> float:
    return len(one & other) / len(one | other) if one and other else 1.0
