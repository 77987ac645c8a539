"""A rule-based sentence splitter that follows NLTK's `sent_tokenize` on English.

NLTK runs Punkt (Kiss and Strunk, 2006) with tables learned from newspaper text. The decisions here are
Punkt's, with short word lists in place of those tables.
"""

import re
from collections.abc import Iterator
from itertools import pairwise

from refscore.text.lexicon.english_words import ABBREVIATIONS, FUNCTION_WORDS, SENTENCE_OPENERS

# Punctuation that cannot be part of a word, so a mark just before it may end a sentence without a space.
_BREAKERS = r"""!?;:*@"'(){}\[\]‘’“”«»"""
_CANDIDATE = re.compile(rf"[.?!](?=[{_BREAKERS}]|\s+\S)")
_UP_TO_LAST_SPACE = re.compile(r".*\s", re.DOTALL)
_FOLLOWER = re.compile(r"\s+(\S+)|.")
_CLOSERS = re.compile(r"""(["')\]}‘’“”«»]+)(?:\s+|(?=--)|$)""")

_DOTS_OR_DASHES = r"--+|\.\.+"
_WORD_END = rf"$|[\s{_BREAKERS}]|--|\.\."
_TOKEN = re.compile(rf"""{_DOTS_OR_DASHES}|[^\s"`(){{}}\[\]:;&#*@,-]\S*?(?=,?(?:{_WORD_END}))|\S""")
_NUMBER = re.compile(r"-?[.,]?\d[\d,.-]*")
_INITIAL = re.compile(r"[^\W\d]\.")
_NEVER_OPENS = frozenset(";:,.!?")

# The full stops and question marks of Chinese, Japanese, Indic scripts, Arabic, Urdu, Armenian, Ethiopic,
# Burmese and Khmer. None doubles as an abbreviation's dot, and none needs a space after it.
_OTHER_MARKS = "。｡！？।॥؟۔։።፧။។៕"
_HANGUL = "가-힣"
_KANA_AND_HAN = r"\u3040-\u30ff\u4e00-\u9fff"
_OTHER_END = re.compile(
    rf"""
    (?: [{_OTHER_MARKS}][{_OTHER_MARKS}!?]*
      | (?<=[{_KANA_AND_HAN}])[!?．]+               # only after a letter, as the dot may be a decimal point
      | (?<=[다요죠까])[.?!]+(?=[{_HANGUL}])        # a Korean verb ending, typed with no space after it
    )
    (?: [”’」』）》〉】〕)\]] | ["'](?!\w) )*
    """,
    re.VERBOSE,
)
# Japanese carries on with a particle after a quoted sentence.
_QUOTATIVE_PARTICLES = ("と", "って")
# After an ASCII mark, these show that Punkt's rules, which rely on spaces, would cut in the wrong place.
_EAST_ASIAN_SEQUEL = re.compile(rf"""[!?"')”’]+(?:[{_HANGUL}{_KANA_AND_HAN}]| (?:이?라[고며는]|하고))""")
_FIRST_EAST_ASIAN = "\u1100"


def split_sentences(text: str, *, all_scripts: bool = True) -> list[str]:
    """Split a text into sentences, dropping the white space between them. A line break alone ends none.

    With `all_scripts=False` only ".", "?" and "!" end a sentence, and every script is treated as NLTK's
    English model treats it.

    >>> split_sentences('Mr. Li asked: "Why?" Nobody knew. 我不知道。你呢？')
    ['Mr. Li asked: "Why?"', 'Nobody knew.', '我不知道。', '你呢？']
    """
    sentences = list(_split_at_ascii_marks(text, all_scripts))
    if all_scripts and not text.isascii():
        return [part for sentence in sentences for part in _split_at_other_marks(sentence)]
    return sentences


def _split_at_ascii_marks(text: str, all_scripts: bool) -> Iterator[str]:
    start = 0
    for word_start, end in _candidates(text):
        if all_scripts and _EAST_ASIAN_SEQUEL.match(text, end):
            continue
        follower = _FOLLOWER.match(text, end)
        assert follower is not None
        if not _holds_sentence_end(text[word_start : follower.end()], all_scripts):
            continue
        next_start = follower.start(1) if follower[1] else end
        if closers := _CLOSERS.match(text, next_start):
            end, next_start = closers.end(1), closers.end()
        if start < end:
            yield text[start:end]
        start = next_start
    if rest := text[start:].rstrip():
        yield rest


def _candidates(text: str) -> Iterator[tuple[int, int]]:
    """Yield the span from a word's start to the last mark in it that may end a sentence."""
    word_start = end = 0
    for mark in _CANDIDATE.finditer(text):
        if earlier_words := _UP_TO_LAST_SPACE.match(text, end, mark.start()):
            if end:
                yield word_start, end
            word_start = earlier_words.end()
        elif end == word_start + 1:
            # Punkt also tries a mark that starts a word, so "a ?! b" has two sentence ends.
            yield word_start, end
        end = mark.end()
    if end:
        yield word_start, end


def _holds_sentence_end(context: str, all_scripts: bool) -> bool:
    """Judge a candidate by its word and the next. As in Punkt, an end anywhere in those two counts."""
    tokens = _TOKEN.findall(context)
    return any(_ends_sentence(token, following, all_scripts) for token, following in pairwise(tokens))


def _ends_sentence(token: str, following: str, all_scripts: bool) -> bool:
    if token in ("?", "!", "."):
        return True
    if token[-1] != ".":
        return False
    word = token[:-1].lower()
    # One syllable of Korean or one Chinese character is a word, not an initial.
    is_initial = bool(_INITIAL.fullmatch(token)) and not (all_scripts and token >= _FIRST_EAST_ASIAN)
    if token.endswith("..") or word.rpartition("-")[2] in ABBREVIATIONS:
        return not is_initial and _is_capitalised(following, SENTENCE_OPENERS)
    if is_initial and following[0].isupper():
        return _is_capitalised(following, FUNCTION_WORDS)
    if is_initial or _NUMBER.fullmatch(word):
        return not (following[0].islower() or following in _NEVER_OPENS)
    return True


def _is_capitalised(token: str, words: frozenset[str]) -> bool:
    """Tell whether a token is one of the words, written with a capital."""
    return token[0].isupper() and token.lower().removesuffix(".") in words


def _split_at_other_marks(text: str) -> Iterator[str]:
    start = 0
    for mark in _OTHER_END.finditer(text):
        if mark[0][-1] in "」』）" and text.startswith(_QUOTATIVE_PARTICLES, mark.end()):
            continue
        yield text[start : mark.end()].lstrip()
        start = mark.end()
    if rest := text[start:].lstrip():
        yield rest
