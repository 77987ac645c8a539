"""Korean words, from the morphemes of mecab-ko. Its tags are those of the Sejong corpus."""

import re
from collections.abc import Hashable, Iterator
from functools import lru_cache, partial
from typing import NamedTuple
from unicodedata import normalize

from refscore.scorers.spice.head_final.clauses import tuples_of
from refscore.scorers.spice.head_final.vocabulary import Kind, Vocabulary, Word, number_of
from refscore.scorers.spice.language import LETTERS
from refscore.scorers.spice.reader import SceneTuple
from refscore.scorers.spice.tagged import TaggedReader
from refscore.scorers.spice.word_classes import WordClasses
from refscore.text.tokenizers.morphemes import mecab_name, tag_morphemes

_VOCABULARY = Vocabulary(
    colors="빨갛다/빨강/빨간색/빨강색/붉다/붉은색/적색 파랗다/파랑/파란색/파랑색/푸르다/푸른색/청색"
    " 노랗다/노랑/노란색/노랑색/황색 하얗다/하양/하얀색/희다/흰색/백색"
    " 검다/검정/검은색/검정색/까맣다/까만색/흑색"
    " 초록/초록색/녹색 분홍/분홍색/핑크/핑크색 주황/주황색/오렌지색"
    " 보라색/자주색 회색/잿빛 금색/금빛 은색/은빛 흑백",
    color_suffix="색",
    not_colors=("검색", "수색", "탐색", "염색", "채색", "모색", "안색", "기색"),
    sizes="크다/커다랗다/대형 작다/조그맣다/자그마하다/소형 거대하다 길다/기다랗다 짧다 높다 낮다 넓다 좁다",
    places="위/위쪽 아래/아래쪽/밑 앞/앞쪽 뒤/뒤쪽/뒤편 옆/곁 안/안쪽/속/내부 밖/바깥"
    " 근처/주변/주위/부근 사이 가운데/한가운데/중앙 너머 건너편/맞은편 왼쪽 오른쪽",
    # The last four pairs have forms in common, which the tagger cannot tell apart.
    synonyms="에/에서/위/위쪽 에/에서/안/안쪽/속/내부 남자/남성/사내 여자/여성/여인 아이/어린이/아동/애"
    " 사람/인간/누구/누군가 기차/열차"
    " 소년/남자아이 소녀/여자아이 개/강아지 차/자동차 들다/듣다 날다/나다 물다/묻다 쓰다/쓸다",
    empty_nouns=("모습", "장면", "광경", "것", "중", "채", "수", "동안", "때", "색", "색깔", "무리", "떼"),
    existentials=("있다", "계시다", "보이다", "위하다"),
    at="에",
    of="의",
    along_with="와",
    people=("명", "사람"),
    negation="안 {}",
    do="하다",
)
_NUMERALS = {
    numeral: value
    for values, numerals in (
        (range(1, 10), "하나/한/일 둘/두/이 셋/세/삼 넷/네/사 다섯/오 여섯/육 일곱/칠 여덟/팔 아홉/구"),
        (range(10, 100, 10), "열/십 스물/스무 서른 마흔 쉰 예순 일흔 여든 아흔"),
        ((100, 1000, 10_000), "백 천 만"),
    )
    for value, entry in zip(values, numerals.split(), strict=True)
    for numeral in entry.split("/")
}
_COUNTING_DETERMINERS = {*_NUMERALS, "여러", "몇"} - {"이"}
_KINDS: dict[str, Kind] = {
    "NNG": "noun", "NNP": "noun", "NNB": "noun", "NNBC": "noun", "NP": "noun", "SL": "noun", "SH": "noun",
    "XR": "noun", "UNKNOWN": "noun", "VV": "verb", "VA": "adjective", "VCP": "copula", "JKS": "subject",
    "JKC": "object", "JKO": "object", "JKG": "of", "JC": "and", "SC": "and", "JKB": "oblique", "SF": "stop",
}  # fmt: skip
_PARTICLES: dict[str, Kind] = {
    **dict.fromkeys(("은", "는", "ᆫ", "도", "만"), "topic"),
    **dict.fromkeys(("와", "과", "랑", "이랑", "하고", "및", "그리고"), "and"),
    **dict.fromkeys(("함께", "같이"), "together"),
}
_PLAIN_PARTICLES = {"으로": "로", "한테": "에게", "께": "에게", "에다": "에"}
# These are stems, and also irregular forms of rarer ones: 불어 is from 불다 more often than from 붇다.
_COMMON_STEMS = ("가", "들", "물", "불", "쓰", "안", "자")
# A syllable that ends in ㅂ, before 니다. The ending 습니다 leaves its stem alone.
_POLITE_ENDING = re.compile(f"(?!습)([{''.join(map(chr, range(ord('갑'), ord('힣'), 28)))}])니다")


class _Morpheme(NamedTuple):
    text: str
    tag: str
    kind: Kind | None = None
    #: A stem as the caption spells it, if the dictionary gives another form.
    spelling: str = ""
    is_action: bool = False


@lru_cache(maxsize=1 << 15)
def _morphemes(line: str) -> list[_Morpheme]:
    """Undo contractions: 빨간 is 빨갛 and ㄴ. A compound noun stays whole."""
    text, _, fields = line.partition("\t")
    tag, meaning, _, _, form, *_, parts = fields.split(",")
    # 공 is a ball more often than a zero, and 아이 a child more often than a cry.
    if tag == "IC" or (tag == "NR" and len(text) == 1 and text not in (*_NUMERALS, "몇")):
        tag = "NNG"
    if form != "Inflect":
        return [_Morpheme(text, tag, _kind(text, tag), is_action=meaning == "행위")]
    spelling = "" if "+" in parts else text
    pairs = (part.split("/")[:2] for part in parts.split("+"))
    return [_Morpheme(text, tag, _kind(text, tag), spelling) for text, tag in pairs]


def _kind(text: str, tag: str) -> Kind | None:
    return _PARTICLES[text] if tag[0] in "JM" and text in _PARTICLES else _KINDS.get(tag)


@lru_cache(maxsize=1 << 15)
def _stem(stem: _Morpheme, ending: str) -> str:
    """Return a verb's stem. The tagger takes 들고 for a form of 듣다, though no stem changes before 고."""
    initial = normalize("NFD", ending)[:1]
    loses_l = initial in "ᄂᄇᄉ" and normalize("NFD", stem.text) == normalize("NFD", stem.spelling) + "ᆯ"
    is_changed = loses_l or initial == "ᄋ"
    return (
        stem.text
        if not stem.spelling or (is_changed and stem.spelling not in _COMMON_STEMS)
        else stem.spelling
    )


@lru_cache(maxsize=1 << 10)
def _count(numerals: str) -> str:
    return number_of(numerals, _NUMERALS) or numerals


def _words(morphemes: list[_Morpheme]) -> Iterator[Word]:
    last, numerals, is_negated = Word("stop"), "", False
    edge = _Morpheme("", "")
    for before, morpheme, after in zip([edge, *morphemes], morphemes, [*morphemes[1:], edge], strict=False):
        text, tag, kind, _, _ = morpheme
        word = None
        if tag == "NNG" or (tag == "MM" and after is edge and text == "새"):  # "Bird", not "new".
            word = Word("noun", text)
        elif text == "나" and after.text == "는" and last.kind in ("object", "oblique"):  # "Flying", not "I".
            word = Word("verb", "날다", is_attributive=True)
        elif text == "는" and before.text == "나" and last.kind == "verb":
            continue
        elif tag in ("SN", "NR") or (tag == "MM" and text in _COUNTING_DETERMINERS):
            numerals += text
            if after.tag not in ("SN", "NR", "MM"):
                is_attributive = text not in ("하나", "둘", "셋", "넷")  # Before a noun these are shorter.
                word, numerals = Word("count", _count(numerals), is_attributive), ""
        elif tag == "NNBC" and last.kind == "count" and not last.counter:
            last.counter = text
        elif tag in ("XSV", "XSA") and last.kind == "noun":
            last.kind = "verb" if tag == "XSV" or before.is_action else "adjective"
            last.text += text + "다"
            last.is_negated, is_negated = is_negated, False
        elif tag in ("VV", "VA") and kind:
            text = _stem(morpheme, after.text) + "다"
            if not (tag == "VA" and after.text == "게"):  # That is an adverb.
                word = Word("verb" if text in ("있다", "없다") else kind, text, is_negated=is_negated)
            is_negated = False
        elif tag == "ETM":
            last.is_attributive = True
        elif tag == "VX" and text in ("않", "못하"):
            last.is_negated = True
        elif tag == "MAG" and text in ("안", "못"):
            is_negated = True
        elif kind and not (tag == "NP" and after.tag in ("JKG", "XSN")):
            word = Word(kind, _PLAIN_PARTICLES.get(text, text) if kind == "oblique" else text)
        if word:
            yield (last := word)


@lru_cache(maxsize=1 << 15)
def _senses(word: str) -> frozenset[Hashable]:
    """A compound also matches its head, as 집고양이 does 고양이. A head of one syllable is seldom a word."""
    lines = tag_morphemes("ko", word) if len(word) > 2 else []
    head = (
        lines[0].rpartition("+")[2].partition("/")[0] if len(lines) == 1 and ",Compound," in lines[0] else ""
    )
    return _VOCABULARY.senses(word) | _VOCABULARY.senses(head if len(head) > 1 else word)


def _tag(text: str) -> list[str]:
    text = normalize("NFKC", text).lower().rstrip(". ")
    # Without a full stop, the tagger does not expect the ending of a sentence.
    text += "." if text.endswith(("다", "요")) else ""
    lines = tag_morphemes("ko", text)
    # The dictionary lacks many polite forms, such as 탑니다, but has the plain ones: 탄다.
    if "니다" in text and any(re.match("니다\t|.*니다\t[NU]", line) for line in lines):
        return tag_morphemes("ko", _POLITE_ENDING.sub(lambda found: chr(ord(found[1]) - 13) + "다", text))
    return lines


def _tuples(text: str) -> list[SceneTuple]:
    morphemes: list[_Morpheme] = []
    for line in _tag(text):
        for morpheme in _morphemes(line):
            # The tagger splits the colours that it does not know, such as 오렌지색.
            is_noun = morpheme.tag[0] in "NX" and morphemes and morphemes[-1].tag[0] in "NIX"
            joined = morphemes[-1].text + morpheme.text if is_noun else ""
            if joined and _VOCABULARY.is_color(joined) and not _VOCABULARY.is_color(morpheme.text):
                morphemes[-1] = _Morpheme(joined, "NNG", "noun")
            else:
                morphemes.append(morpheme)
    return tuples_of(list(_words(morphemes)), _VOCABULARY)


KOREAN = TaggedReader(
    LETTERS["ko"], partial(mecab_name, "ko"), 1, _tuples, WordClasses(_senses, _VOCABULARY.category)
)
