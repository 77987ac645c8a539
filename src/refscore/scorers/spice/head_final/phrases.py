"""Grouping a sentence's words into noun phrases, each with its particle, and predicates."""

from dataclasses import dataclass, field, replace
from typing import cast, get_args

from refscore.scorers.spice.head_final.vocabulary import Role, Vocabulary, Word

_ROLES = get_args(Role)
_STOP = Word("stop")


@dataclass(slots=True)
class Phrase:
    """A noun. The earlier parts of a compound are among its attributes, as in English."""

    noun: str
    attributes: list[str]
    role: Role | None = None
    particle: str = ""
    place: str = ""
    #: The nouns that "and" joins to this one.
    others: list[str] = field(default_factory=list)
    has_relative_clause: bool = False

    @property
    def nouns(self) -> list[str]:
        return [*self.others, self.noun]


def phrases_of(words: list[Word], vocabulary: Vocabulary) -> list[Phrase | Word]:
    """Return a sentence's noun phrases and its predicates, which stay words, in order."""
    found: list[Phrase | Word] = []
    attributes: list[str] = []  # Colours and counts that wait for their noun.
    for before, word, after in zip([_STOP, *words], words, [*words[1:], _STOP], strict=False):
        last = found[-1] if found else None
        phrase = last if isinstance(last, Phrase) else None
        if word.kind == "count":
            if phrase and _counts_backwards(phrase, word, after):
                phrase.attributes.append(word.text)
            elif word.counter and after.kind in ("subject", "topic", "object"):
                # The counter stands for its noun, or is one: 개 also means "dog".
                noun = vocabulary.people[1] if word.counter == vocabulary.people[0] else word.counter
                found.append(Phrase(noun, [*attributes, word.text]))
                attributes = []
            elif word.counter or word.text != "1":  # 한 alone is an article.
                attributes.append(word.text)
        elif word.kind == "noun" and _is_bare(phrase) and _lacks_counter(before):
            continue  # Any noun can serve as a counter: 피자 두 조각.
        elif word.kind == "noun" and word.text in vocabulary.empty_nouns:
            if isinstance(last, Word) and last.kind == "verb":
                last.is_attributive = False
            elif phrase and phrase.role == "of":
                phrase.role = None
        elif (
            word.kind == "noun" and vocabulary.is_color(word.text) and after.kind not in ("subject", "object")
        ):
            attributes.append(word.text)
        elif word.kind == "noun":
            if phrase and phrase.role in (None, "of") and not attributes and vocabulary.is_place(word.text):
                phrase.role, phrase.place = None, word.text
                continue
            if phrase and _is_bare(phrase) and before.kind == "noun":
                attributes += [*phrase.attributes, phrase.noun]
                found.pop()
            found.append(Phrase(word.text, attributes))
            attributes = []
        elif word.kind in ("verb", "adjective"):
            is_plain_object = phrase and phrase.role in ("object", None) and not phrase.attributes
            if phrase and is_plain_object and word.text == vocabulary.do:
                word.text = phrase.noun + word.text
                found.pop()
            found.append(word)
        elif phrase and word.kind == "together" and phrase.role == "and":
            phrase.role, phrase.particle = "oblique", vocabulary.along_with
        elif phrase and not attributes and phrase.role is None and word.kind in _ROLES:
            phrase.role, phrase.particle = cast(Role, word.kind), word.text
        elif phrase and word.kind == "of" and before.kind in ("oblique", "together"):
            phrase.role, phrase.place = "of", phrase.place or phrase.particle  # 公園での, 해변에서의
        elif word.kind == "copula" and phrase and phrase.role is None and _has_subject(found):
            found.pop()
            found += [
                replace(word, kind="adjective", text=text) for text in (*phrase.attributes, phrase.noun)
            ]
    # A colour or a count that no noun follows is said of the subject.
    return found + [Word("adjective", text) for text in attributes]


def _counts_backwards(phrase: Phrase, count: Word, after: Word) -> bool:
    """Tell whether a count belongs to the noun before it, as in 개 두 마리가 and 犬が二匹いる."""
    if phrase.role is None:
        return not phrase.place and (bool(count.counter) or after.kind != "adjective")
    has_own_noun = after.kind == "of" or (count.is_attributive and after.kind in ("noun", "adjective"))
    return phrase.role in ("subject", "topic", "object") and not has_own_noun


def _lacks_counter(word: Word) -> bool:
    return word.kind == "count" and word.is_attributive and not word.counter


def _is_bare(phrase: Phrase | None) -> bool:
    return phrase is not None and phrase.role is None and not phrase.place


def _has_subject(found: list[Phrase | Word]) -> bool:
    return any(isinstance(each, Phrase) and each.role in ("subject", "topic") for each in found)
