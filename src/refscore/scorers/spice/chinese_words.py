"""Cutting Chinese text into words, each with the one-letter class that the grammar in `chinese` reads.

N noun, A adjective, V verb, Q count, P preposition, L place noun (上, 旁边), D 的, C "and", B 把, E 被,
R pronoun, X negation, H part of the body before a place noun (嘴里), and "," for the end of a clause.

Some classes never leave this module. M (adverb) and Z (aspect: 着, 了) are dropped. The neighbours decide
about "?" (verb or noun), W (noun, unless it stands where a verb must) and K (verb, or the ending of one).
"""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache, lru_cache
from importlib.metadata import version
from typing import Any

from refscore._runtime.extras import require
from refscore.scorers.spice.head_final.vocabulary import number_of
from refscore.text.patterns import unicode_pattern

#: A class and a dictionary form.
Tagged = tuple[str, str]

_HUES = "红橙橘黄绿青蓝紫黑白灰棕褐粉金银"
_NUMERALS = dict(zip("一二三四五六七八九十", range(1, 11), strict=True)) | {"两": 2, "百": 100, "千": 1000}
# Nouns that also end the names of their kinds, as in 足球. 黑狗 is a black dog, but 黑板 is no black board.
_KINDS = "狗犬猫马牛羊猪熊鸟鱼车船球花树草山河湖溪浪雪水墙路床裙帽鞋裤衣服衫椅桌"
_BODY_PARTS = "手嘴口头脸背肩脚腿怀"
_COUNTERS = "个只名位条头匹辆架艘台张把件顶双对副座栋间棵朵根块片颗支本杯瓶碗盘群堆排队些种场面堵幅扇列串束"
# The dictionary fuses counts and colours with their neighbours, so they are cut out before tagging.
_COUNT_OR_COLOUR = re.compile(
    rf"(?:[另这那每某该]?(?<![第唯统周])([{''.join(_NUMERALS)}几]{{1,5}}|[0-9]{{1,4}})"
    rf"|[另这那每某]|(?<=[有着了])(?=[个棵辆]))[大小]?([{_COUNTERS}])"
    rf"|[深浅淡暗亮鲜]?([{_HUES}]{{1,3}}(?:色|相间)|[彩米]色|咖啡色)"
)
_CLOSED_CLASSES = {
    "D": "的 之",
    "C": "和 与 及 以及 跟 同 、 或 或者",
    "B": "把 将",
    "E": "被",
    "Z": "着 了 过 起来 下来 上来 出来 过来 下去 上去 出去 过去 住",
    "X": "不 没 没有",
    "K": "出 起 进 入 掉 完 成 开",
    "M": "正 一起 一边 边 很 较 非常 都 也 还 们 地 得 试图 准备 要 想 去 来 进行 好 等 相间 颜色",
    "P": "在 从 向 往 朝 对 沿 用 给 为 到 于",
    "R": "他 她 它 他们 她们 它们 自己 我 我们 你",
    "Q": "许多 很多 不少",
    "N": " ".join(_KINDS) + " 户外 室外 室内",
    "A": "男 女 年长 年老 年幼",
    ",": ", 。 . ; : ! ? 时 时候 而 并 并且 但 但是 同时 然后",
}
_CLOSED = {word: kind for kind, words in _CLOSED_CLASSES.items() for word in words.split()}
# Jieba's tags by their first letter.
_CLASSES = dict.fromkeys("nstjekgq", "N") | dict.fromkeys("abz", "A") | dict.fromkeys("il", "?")
_CLASSES |= {"v": "V", "p": "P", "vn": "?", "zg": "?", "q": "?"}
_SIDES = dict.fromkeys("中内间", "里") | dict.fromkeys("边侧近围", "旁") | {"顶": "上"}
_PLACE = re.compile(
    r"(.*?)(?:[之面]?([上下前后里外中内旁左右])[面边方间]?|[身一两]?([边侧])|附(近)|周(围)|之(间)|(顶)[部端])"
)
# The dictionary lists phrases such as 骑着马 and 又高又大 too.
_BOUNDARY = re.compile("(?<=着)(?![装陆火急])|又")
_ENDING = re.compile("(.+?)([着了过到在向给住起进入出上下]|[起上下进出过][来去])")
# Formal and short forms, each after its everyday word.
_SAME_WORDS = """男人 男子 男士 男性, 女人 女子 女士 女性 妇女, 孩子 小孩 小孩子 儿童, 人 人们 有人 某人,
    狗 犬, 穿 身穿, 衣服 衣 服, 衬衫 衫, 裙子 裙, 帽子 帽, 裤子 裤,
    椅子 椅, 桌子 桌, 头发 发, 空中 空"""
USUAL_FORM = {word: words.split()[0] for words in _SAME_WORDS.split(",") for word in words.split()}
_CATEGORIES = {
    "color": f"[{_HUES}彩米]色|咖啡色",
    "cardinality": "[0-9]+",
    "size": "[巨高矮瘦]?[大小]型?|[高矮胖瘦长短]{1,2}",
}

# Jieba gives a word the same tag in every sentence. Each pattern ends at a word that must be of this class.
_CONTEXTS = (
    ("(?:[?P]|(?<![V?])N)(?=Z)", "V"),
    ("(?<=[V?])[LK]", "M"),  # 跳下
    ("K", "V"),
    ("^[?V](?=M*VZ|MP)", "N"),  # The subject.
    ("(?<=[NLM])[NW](?=[QR][^D])|(?<=[PC][QAD]{0,4}N)W(?=,)|(?<=[NL]M|NL|MP)[NW](?=,)", "V"),
    ("(?<=MP)[NW](?=[NWQAR][^L]{0,9},)|W(?=Z)|(?<=NP)W(?=,)", "V"),
    ("W|(?<=[NW]C)A(?=,)", "N"),
    ("(?<=[QDA])[?V](?=[LC,]|P[^N])|(?<=[DA])[?V](?![ZNAQD])|(?<=[PZN])[?V](?=L)", "N"),
    (
        "(?<=A)[?V](?=N)|(?<=Q)[?V](?=N[^D,]{0,30},)",
        "N",
    ),  # 一个冲浪运动员, with no 的 to end a relative clause
    ("(?<=[QDAVZBE])[?](?![NAQ])|(?<=VP)[?](?!N)|(?<=[PC])[?](?=[VP])", "N"),
    ("[?]", "V"),
    ("(?<![VZ])P(?=V)", "M"),  # 在 before a verb marks only its aspect.
)


def read_words(text: str) -> list[Tagged]:
    """Return the words of a text in simplified characters. The last one ends a clause."""
    text = unicodedata.normalize("NFKC", text).replace("\n", "。")
    # Text may come already cut into words, in another way than jieba's.
    text = re.sub("(?<![a-zA-Z]) | (?![a-zA-Z])", "", text)
    # OpenCC leaves 著 alone, as simplified writing has it too, in a few words.
    text = re.sub("(?<![显名])著(?![名作])", "着", _simplifier().convert(text))
    parts = _COUNT_OR_COLOUR.split(text)
    words = _tag(parts[0])
    for start in range(1, len(parts), 4):
        number, counter, colour, rest = parts[start : start + 4]
        if colour:
            words += _colours(colour)
        else:
            words.append(("Q", _count(number, counter)))
        words += _tag(rest)
    words.append((",", ""))
    classes = _settle("".join([kind for kind, _ in words]))
    return [(kind, word) for kind, (_, word) in zip(classes, words, strict=True) if kind not in "MZ"]


def _settle(classes: str) -> str:
    for context, kind in _CONTEXTS:
        classes = unicode_pattern(context).sub(kind, classes)
    return classes


def kind_of(noun: str) -> str:
    """Return what a compound is a kind of, as 球 for 足球, or else the noun itself."""
    return USUAL_FORM.get(noun[-1], noun[-1]) if noun[-1] in _KINDS else noun


@lru_cache(maxsize=1 << 16)
def senses(word: str) -> frozenset[str]:
    """Return a word and the shorter words that mean the same: 奔跑 is 跑, and 中年男人 is a 男人."""
    if word == "在":  # 在公园 leaves out the place noun of 在公园里.
        return frozenset(("在…上", "在…里"))
    if len(word) == 2 and all(_is(part, "v", "zg") for part in (word, *word)):
        return frozenset((word, *word))
    stem = word[:-1] if len(word) > 1 and word[-1] in "子儿地面" else word
    return frozenset((word, stem, word[-2:] if _is(word[-2:], "n") and "…" not in word else word))


@lru_cache(maxsize=1 << 16)
def category(words: tuple[str, ...]) -> str | None:
    """Tell whether an attribute is a colour, a count or a size."""
    return next((name for name, pattern in _CATEGORIES.items() if re.fullmatch(pattern, words[0])), None)


@cache
def tagger() -> str:
    """Return the libraries' names and versions, or say how to install them."""
    _jieba(), _simplifier()
    return f"zh-rjieba-{version('rjieba')}-opencc-{version('opencc')}"


@lru_cache(maxsize=1 << 10)
def _count(number: str | None, counter: str) -> str:
    """Return a count in digits. 一个 is only an article, and 两群 and 三四个 are no counts of the noun."""
    if not number or counter in "群堆排队些种" or re.search("[一二两三四五六七八九]{2}", number):
        return ""
    count = number_of(number, _NUMERALS)
    return "" if count == "1" else count


def _colours(word: str) -> list[Tagged]:
    """黑白相间 and 黑白色 name two colours. In 粉红色 and 棕黄色 the first is a shade of the second."""
    hues = (
        word.removesuffix("相间")
        .removesuffix("色")
        .replace("粉红", "粉")
        .replace("橘", "橙")
        .replace("褐", "棕")
    )
    if hues[0] not in _HUES:
        return [("A", word)]
    return [("A", hue + "色") for hue in (hues if "相间" in word or "白" in hues else hues[-1])]


@cache
def _simplifier() -> Any:
    return require("opencc", "zh").OpenCC("t2s")


@cache
def _jieba() -> Any:
    return require("rjieba", "zh")


def _tag(text: str) -> list[Tagged]:
    if not text:
        return []
    # Jieba's guessing of new words is off, because it joins a noun to its verb: 人站, 狗用.
    tagged = [found for piece in _BOUNDARY.split(text) if piece for found in _jieba().tag(piece, False)]
    return [part for word, tag in tagged for part in _parts(word, tag)]


@lru_cache(maxsize=1 << 16)
def _parts(word: str, tag: str) -> tuple[Tagged, ...]:
    return tuple(_split(word, "n" if word == "有人" else tag))


def _split(word: str, tag: str) -> Iterator[Tagged]:
    """Class a word of the dictionary, which also lists whole phrases, such as 坐在, 水里 and 踢足球."""
    kind = _CLASSES.get(tag) or _CLASSES.get(tag[0], "M")
    if word in _CLOSED:
        yield _CLOSED[word], word
    elif word == "正在":
        yield from (("M", "正"), ("P", "在"))
    elif not word.strip(_HUES):
        yield from _colours(word)
    elif (place := _PLACE.fullmatch(word)) and (tag in ("f", "s", "i") or (place[1] and _is(place[1], "n"))):
        side = "".join(filter(None, place.groups()[1:]))
        if place[1] and _is(place[1], "v"):
            yield "V", place[1]
            return
        if place[1][-1:] in set(_BODY_PARTS) and (len(place[1]) == 1 or place[1][0] in _KINDS):
            yield from (*_tag(place[1][:-1]), ("H", place[1][-1]))
        elif place[1] not in "身边":
            yield from _tag(place[1]) if len(place[1]) > 1 else [("N", place[1])]
        yield "L", _SIDES.get(place[1] if place[1] == "边" else side, side)
    elif (verb := _ENDING.fullmatch(word)) and (kind != "N" or verb[2] in "着在") and kind != "A":
        # 穿过 is to cross, and not a tense of 穿, to wear.
        stem = word if verb[2] == "过" else verb[1]
        yield ("P" if _CLOSED.get(stem) == "P" or kind == "P" else "V"), stem
        if verb[2] in "在向到给":
            yield "P", verb[2]
        elif verb[2] == "着" and kind != "P":
            yield "Z", "着"
    elif kind in "NV?" and _is_phrase(word[0], word[1:]):
        yield from _tag(word[0])
        yield "N", word[1:]
    elif len(word) == 4 and tag[0] in "il" and not _is(word[2:], "n"):
        yield "A", word  # Idioms describe: 五颜六色.
    elif word.isalpha():
        # Jieba takes some nouns for verbs or adverbs, such as 跑道 and 相机. Their last character is a noun.
        if kind in "VM" and tag[0] in "vd" and len(word) > 1 and _is(word[-1], "n"):
            kind = "?"
        elif kind == "N" and word[-1] in "形状式型色制" and tag == "n" and len(word) > 1:
            kind = "A"
        elif kind == "N" and len(word) == 2 and _is(word[0], "v"):
            kind = "W"
        yield kind, word.lower().removesuffix("的")


def _is_phrase(first: str, rest: str) -> bool:
    """Tell whether a word is a noun after a colour, a size or a verb, as 小男孩 and 踢足球 are."""
    if first in _HUES + "大小":
        return (len(rest) == 1 and rest in _KINDS + "发云" and first + rest != "大衣") or (
            len(rest) > 1 and rest != "提琴" and _is(rest, "n")
        )
    return first in "打踢骑戴穿弹拉吹玩吃喝做看荡" and len(rest) > 1 and _is(rest, "n")


def _is(word: str, *tags: str) -> bool:
    """Tell whether the dictionary has the word, with a tag that starts with one of `tags`."""
    found = _jieba().tag(word, False)
    return len(found) == 1 and found[0][1].startswith(tags)
