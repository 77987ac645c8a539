"""Tuples in Chinese. Noun phrases are reduced from left to right, and then the clause is read."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

from refscore.scorers.spice.chinese_words import (
    USUAL_FORM,
    Tagged,
    category,
    kind_of,
    read_words,
    senses,
    tagger,
)
from refscore.scorers.spice.language import LETTERS
from refscore.scorers.spice.reader import SceneTuple
from refscore.scorers.spice.tagged import TaggedReader
from refscore.scorers.spice.word_classes import WordClasses

# These keep the work in proportion to the text when a model repeats itself.
_MAX_CLAUSE_WORDS = 60
_MAX_CONJUNCTS = 6
_BEINGS = ("人", "孩", "孩子", "者", "员", "狗", "猫")

# Adjectives, then nouns, of which the last is the head. In 头发很长的女人 the adjective is a predicate.
_NOUN_PHRASE = re.compile("(?<=N)A(?=D)|(?:A(?:D?C?A)*D?)?N+|X[VA]?|.")
# What stands before 的 and a noun. A count, as in 一个穿红衣的男人, shows where the clause starts.
_AFTER_COUNT = re.compile("(?<=Q)[AD]*[VPBEN][^Q]*(?=DN$)")
# Without a count, it starts at a verb that has no subject of its own.
_WITHOUT_COUNT = re.compile("(?:(?:^|(?<=C))(?:PNL?|NL|[BE]N)?|(?<=[VPBE])(?:EN)?)V[^V]*V?N?(?=DN$)")
_PLACE_OR_OWNER = re.compile("(?:(?:^P)?NL|N[VA]?|R|V|L)(?=DN$)")


@dataclass(slots=True)
class _Phrase:
    """A word of one of the classes in `chinese_words`. A noun phrase lists the heads of its conjuncts."""

    kind: str
    words: list[str]


def chinese_tuples(text: str) -> list[SceneTuple]:
    """Return the objects, attributes and relations in a caption."""
    scene = _Scene()
    clause: list[Tagged] = []
    for kind, word in read_words(text):
        if kind != ",":
            clause.append((kind, word))
        if clause and (kind == "," or len(clause) == _MAX_CLAUSE_WORDS):
            scene.read_clause(clause)
            clause = []
    return list(dict.fromkeys([tuple(map(USUAL_FORM.get, found, found)) for found in scene.tuples]))


CHINESE = TaggedReader(LETTERS["zh"], tagger, 1, chinese_tuples, WordClasses(senses, category))


def _classes(phrases: list[_Phrase]) -> str:
    return "".join([phrase.kind for phrase in phrases])


class _Scene:
    """A caption's tuples so far, and what one clause hands to the next."""

    def __init__(self) -> None:
        self.tuples: list[SceneTuple] = []
        self._subject: list[str] = []
        # Places that were named before the thing that is there, as in 草地上有一只狗.
        self._places: list[tuple[str, list[str]]] = []

    def read_clause(self, words: list[Tagged]) -> None:
        stack: list[_Phrase] = []
        phrases = list(self._noun_phrases(words))
        classes = _classes(phrases)
        for at, phrase in enumerate(phrases):
            if phrase.kind == "L" and _classes(stack[-2:]) == "ND":  # 桌子的上面 is 桌子上.
                stack.pop()
            stack.append(phrase)
            if phrase.kind == "N":
                self._reduce(stack, classes[at + 1 :])
        if classes.endswith("NQ"):  # 狗两只
            self._add(stack[-2].words, list(filter(None, stack[-1].words)))
        self._subject = self._predicate(self._subject, stack, is_main=True)

    def _add(self, *parts: list[str]) -> None:
        self.tuples += product(*parts)

    def _noun_phrases(self, words: list[Tagged]) -> Iterator[_Phrase]:
        for found in _NOUN_PHRASE.finditer("".join([kind for kind, _ in words])):
            span = words[found.start() : found.end()]
            kind, word = span[-1]
            if span[0][0] == "X":
                # A negation becomes part of its verb, so that 没戴 does not match 戴.
                kind, word = ("V", word) if kind == "X" else (kind, span[0][1][0] + word)
            if kind not in "NH":
                yield _Phrase(kind, [word])
                continue
            nouns: list[str] = []
            for kind, word in span:
                if kind in "NH":
                    is_suffix = nouns and len(word) == 1 and word not in "人狗"  # 足球服
                    nouns.append(nouns.pop() + word if is_suffix else word)
            head = nouns[-1:]
            self.tuples += (head[0],), (kind_of(head[0]),)
            if len(span) > 1:
                self._add(head, [word for kind, word in span if kind == "A"] + nouns[:-1])
            yield _Phrase("N", head)

    def _reduce(self, stack: list[_Phrase], following: str) -> None:
        """Fold into the noun on top of the stack whatever modifies it or is joined to it."""
        noun = stack[-1]
        while len(stack) > 1 and stack[-2].kind in "QARCND":
            classes = _classes(stack)
            if classes.endswith("QN"):
                self._add(noun.words, list(filter(None, stack.pop(-2).words)))
            elif classes.endswith(("AN", "RN")):
                modifier = stack.pop(-2)
                self._add(noun.words, modifier.words if modifier.kind == "A" else [])
            elif classes.endswith("NCN"):
                noun.words = (stack[-3].words + noun.words)[-_MAX_CONJUNCTS:]
                del stack[-3:-1]
            elif classes.endswith("PNN") and len(stack) > 3:  # 在城里一条街上
                self._add(noun.words, stack.pop(-2).words)
            elif classes.endswith("DN"):
                start = self._modifier_start(classes, following)
                self._modify(noun.words, stack[start:-2])
                del stack[start:-1]
            else:
                return

    def _modifier_start(self, classes: str, following: str) -> int:
        found = _AFTER_COUNT.search(classes) or _WITHOUT_COUNT.search(classes)
        # In 他站着，抓着孩子的手 the first verb is the main one, and its subject is the last clause's.
        if found and found.start() == 0 and self._subject and "V" not in following:
            found = _WITHOUT_COUNT.search(classes, 1)
        found = found or _PLACE_OR_OWNER.search(classes)
        return found.start() if found else len(classes) - 2

    def _modify(self, noun: list[str], modifier: list[_Phrase]) -> None:
        classes = _classes(modifier)
        if classes == "N" and noun[0].endswith(_BEINGS) and not modifier[0].words[0].endswith(_BEINGS):
            self._add(noun, ["有"], modifier[0].words)  # 长头发的女孩
        elif classes == "N":
            self._add(modifier[0].words, ["有"], noun)
        elif classes == "NV":  # In 男人骑的马, the noun is the verb's object.
            self._add(modifier[0].words, modifier[1].words, noun)
        elif classes == "NA":  # 灯光昏暗的房间
            self._add(modifier[0].words, modifier[1].words)
            self._add(noun, ["有"], modifier[0].words)
        else:
            waiting, self._places = self._places, []
            self._predicate(
                noun,
                [_Phrase("P", ["在"])] * (classes[:2] == "NL" and classes[-1] != "N") + modifier,
                is_main=False,
            )
            self._places = waiting

    def _predicate(self, subject: list[str], phrases: list[_Phrase], *, is_main: bool) -> list[str]:
        """Add what the phrases say of the subject, or of one that they name. Return the last subject."""
        classes = f" {_classes(phrases)}  "
        verb: list[str] = []
        moved: list[str] = []
        agent: list[str] = []
        for at, phrase in enumerate(phrases):
            before, after, words = classes[at], classes[at + 2], phrase.words
            if phrase.kind == "V" and (moved or agent):
                self._add(agent or subject, words, moved or subject)
                agent = []
            elif phrase.kind == "V" and after == "N" and (classes[at + 3] != "L" or len(words[0]) == 1):
                verb = words
            elif phrase.kind in "VA" and words[0] not in "是有":
                self._add(subject, words)
            elif phrase.kind != "N":
                continue
            elif before == "P" or after == "L":
                marker = phrases[at - 1].words[0] if before == "P" else "在"
                label = _relation(marker, phrases[at + 1].words[0] if after == "L" else "")
                if before == "V" and verb:
                    self._add(subject, verb)
                # In 在公园里，男孩…… and in 嘴里叼着球, the place is that of the next noun.
                if subject and before in "PV" and (at > 1 or not is_main or "V" in classes[:6]):
                    self._add(moved or subject, [label], words)
                else:
                    self._places = [*self._places[-1:], (label, words)]
            elif before == "B":
                moved = words
            elif before == "E":
                agent = words
            elif before == "C" and subject:
                self._add(subject, ["和"], words)
            else:
                if (
                    before == "V"
                    and subject
                    and not (verb == ["有"] and is_main and (self._places or at == 1))
                ):
                    self._add(subject, verb, words)
                elif is_main:
                    subject = words
                    if before == "V" and self._places and verb not in (["有"], ["是"]):  # 墙上挂着地图
                        self._add(words, verb)
                for label, place in self._places:
                    self._add(words, [label], place)
                self._places = []
        return subject


def _relation(preposition: str, side: str) -> str:
    """Name a relation as grammars do: 在…上 stands round its noun."""
    preposition = {"到": "在", "于": "在", "朝": "向", "往": "向"}.get(preposition, preposition)
    return f"{preposition}…{side}" if side else preposition
