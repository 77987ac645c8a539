"""Reading tuples off noun phrases and predicates. Particles give the roles, so word order is free."""

from itertools import groupby
from typing import NamedTuple

from refscore.scorers.spice.head_final.phrases import Phrase, phrases_of
from refscore.scorers.spice.head_final.vocabulary import Vocabulary, Word
from refscore.scorers.spice.reader import SceneTuple

# Lists of subjects and of objects multiply, so a longer sentence is read in pieces.
_MAX_SENTENCE_WORDS = 100
_SUBJECTS = ("subject", "topic")


class _Clause(NamedTuple):
    #: None in a caption without a verb.
    predicate: Word | None
    arguments: list[Phrase]


def tuples_of(words: list[Word], vocabulary: Vocabulary) -> list[SceneTuple]:
    """Return the objects, attributes and relations in a caption's words."""
    tuples = []
    for is_stop, group in groupby(words, lambda word: word.kind == "stop"):
        sentence = [] if is_stop else list(group)
        for start in range(0, len(sentence), _MAX_SENTENCE_WORDS):
            phrases = phrases_of(sentence[start : start + _MAX_SENTENCE_WORDS], vocabulary)
            tuples += _Sentence(vocabulary).read(phrases)
    return tuples


class _Sentence:
    """Reads from left to right. Whatever comes before its head waits in one of the lists."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        self.tuples: list[SceneTuple] = []
        self.subject: Phrase | None = None
        #: Phrases that wait for a predicate.
        self.arguments: list[Phrase] = []
        #: Attributive predicates, and phrases with "of" or "and", that wait for a noun.
        self.modifiers: list[Phrase | Word] = []
        #: Clauses that wait for a subject.
        self.clauses: list[_Clause] = []

    def read(self, items: list[Phrase | Word]) -> list[SceneTuple]:
        for position, item in enumerate(items):
            rest = items[position + 1 :]
            if isinstance(item, Phrase):
                self._add_phrase(item, rest)
            elif rest and (item.is_attributive or _starts_a_series(item, rest[0])):
                self.modifiers.append(item)
            else:
                self._add_predicate(item)
        # A caption without a verb is about its subject, or else its last noun that is not a place.
        heads = [phrase for phrase in self.arguments if phrase.role != "oblique" and not phrase.place]
        heads.sort(key=lambda phrase: phrase.role in _SUBJECTS)
        if subject := self.subject or (heads[-1] if heads else None):
            places = [each for each in self.arguments if each.role == "oblique" or each.place]
            self._say(subject, [*self.clauses, _Clause(None, places)])
        return self.tuples

    def _add_phrase(self, phrase: Phrase, rest: list[Phrase | Word]) -> None:
        self.tuples += [(phrase.noun,), *((phrase.noun, attribute) for attribute in phrase.attributes)]
        after = rest[0] if rest else None
        is_in_relative_clause = isinstance(after, Word) and after.kind == "verb" and after.is_attributive
        modifiers, self.modifiers = self.modifiers, []
        # Nouns are joined last, as what modifies this one does not modify those before it.
        for modifier in sorted(modifiers, key=lambda each: isinstance(each, Phrase)):
            if isinstance(modifier, Word):
                self._add_relative_clause(modifier, phrase, rest)
                phrase.has_relative_clause |= modifier.kind == "verb"
            elif modifier.role == "and" and modifier.has_relative_clause and is_in_relative_clause:
                self.modifiers.append(modifier)  # 모자를 쓴 남자와 가방을 든 여자
            elif modifier.role == "and" and (phrase.role != "oblique" or not self.arguments):
                phrase.others += modifier.nouns
            elif modifier.role == "and":  # 男が犬と公園で遊ぶ
                self.arguments.append(modifier)
            elif modifier.place:
                self._relate(phrase, modifier.place, modifier)
            else:
                self._relate(modifier, self.vocabulary.of, phrase)
        if phrase.role in ("of", "and") and (isinstance(after, Phrase) or (after and after.is_attributive)):
            self.modifiers.append(phrase)
        else:
            self.arguments.append(phrase)

    def _add_relative_clause(self, predicate: Word, head: Phrase, rest: list[Phrase | Word]) -> None:
        waiting = self.arguments
        is_main = not rest or (head.role in _SUBJECTS and not head.place)
        subjects = [position for position, each in enumerate(waiting) if each.role in _SUBJECTS]
        # A subject is the clause's own if no later verb needs it.
        is_spare = len(subjects) > 1 or not _needs_a_subject([head, *rest])
        has_subject = subjects and waiting[subjects[-1]].role == "subject" and is_spare
        if has_subject and (predicate.kind == "verb" or subjects[-1] == len(waiting) - 1):
            subject, *own = waiting[subjects[-1] :]
            if all(each.role != "object" for each in own):
                del waiting[subjects[-1] :]
                if predicate.kind == "adjective":  # 머리가 긴 여자
                    self._relate(head, self.vocabulary.of, subject)
                elif head.role == "oblique" or head.place:  # 꽃이 핀 정원에서
                    self._relate(subject, self.vocabulary.at, head)
                else:  # 남자가 읽는 책
                    own.append(Phrase(head.noun, [], "object"))
                self._say(subject, [_Clause(predicate, own)])
                return
        own = []
        # Before any other noun, all but the nearest argument may belong to a later verb.
        while predicate.kind == "verb" and waiting and waiting[-1].role not in _SUBJECTS:
            if own and (not is_main or own[0].role == waiting[-1].role == "object"):
                break
            own.append(waiting.pop())
        self._say(head, [_Clause(predicate, own)])
        if predicate.kind == "verb":
            self._say(head, self.clauses)
            self.clauses = []

    def _add_predicate(self, predicate: Word) -> None:
        arguments, self.arguments = self.arguments, []
        subjects = [each for each in arguments if each.role == "subject"]
        subjects = subjects or [each for each in arguments if each.role == "topic" and not each.place][:1]
        if not subjects and not self.subject:  # Captions often leave the particle out.
            subjects = [each for each in arguments if each.role is None and not each.place][:1]
        self.subject = subjects[-1] if subjects else self.subject
        self.clauses.append(_Clause(predicate, [each for each in arguments if each is not self.subject]))
        if self.subject:
            self._say(self.subject, self.clauses)
            self.clauses = []

    def _say(self, subject: Phrase, clauses: list[_Clause]) -> None:
        """Add what some clauses say of their subject. A predicate without an object is an attribute."""
        vocabulary = self.vocabulary
        for predicate, arguments in clauses:
            label = predicate.text if predicate and predicate.text not in vocabulary.existentials else ""
            if predicate and predicate.is_negated:
                label = vocabulary.negation.format(predicate.text)
            is_transitive = False
            for each in arguments:
                if each.place or each.role == "oblique":
                    self._relate(subject, each.place or each.particle, each)
                elif each.role == "and":
                    self._relate(subject, vocabulary.along_with, each)
                elif predicate and predicate.kind == "adjective":  # 코끼리는 코가 길다
                    self._relate(each, vocabulary.of, subject)
                else:
                    self._relate(subject, label or vocabulary.at, each)
                    is_transitive = True
            if label and not is_transitive:
                self.tuples += [(noun, label) for noun in subject.nouns]

    def _relate(self, subject: Phrase, label: str, target: Phrase) -> None:
        self.tuples += [(first, label, second) for first in subject.nouns for second in target.nouns]


def _needs_a_subject(items: list[Phrase | Word]) -> bool:
    """Tell whether a main predicate, or an object's verb, comes before any subject does."""
    has_object = False
    for item in items:
        if isinstance(item, Phrase):
            if item.role in _SUBJECTS and not item.place:
                return False
            has_object |= item.role == "object"
        elif not item.is_attributive or (has_object and item.kind == "verb"):
            return True
    return has_object


def _starts_a_series(word: Word, after: Phrase | Word) -> bool:
    """Tell whether an adjective shares the noun of the next one, as in 작고 하얀 개."""
    return isinstance(after, Word) and word.kind == after.kind == "adjective" and after.is_attributive
