"""Choosing a tokenizer from the `tokenizer=` and `lang=` options."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from refscore.errors import InputError, unknown_name
from refscore.locks import NO_FORK
from refscore.text.languages import language_code
from refscore.text.morphemes import JapaneseMecabTokenizer, KiwiTokenizer, KoreanMecabTokenizer
from refscore.text.mteval import ChineseTokenizer, InternationalTokenizer, Tokenizer13a
from refscore.text.pieces import MODEL_SUFFIXES, PieceTokenizer
from refscore.text.plain import CharacterTokenizer, FunctionTokenizer, TokenizerFunction, WhiteSpaceTokenizer
from refscore.text.tokenizer import Tokenizer
from refscore.text.words import AsciiWordTokenizer, UnicodeWordTokenizer
from refscore.text.wrappers import WordsOnly

#: The type of every scorer's `tokenizer` option.
TokenizerOption = str | Path | TokenizerFunction | None


# These two have many patterns to compile, so they are imported only when they are asked for.
def _ptb() -> Tokenizer:
    with NO_FORK:
        from refscore.text.ptb.tokenizer import PtbTokenizer

    return PtbTokenizer()


def _nltk() -> Tokenizer:
    with NO_FORK:
        from refscore.text.treebank import TreebankTokenizer

    return TreebankTokenizer()


TOKENIZERS: dict[str, Callable[[], Tokenizer]] = {
    "13a": Tokenizer13a,
    "intl": InternationalTokenizer,
    "zh": ChineseTokenizer,
    "char": CharacterTokenizer,
    "none": WhiteSpaceTokenizer,
    "ptb": _ptb,
    "nltk": _nltk,
    "ascii": AsciiWordTokenizer,
    "unicode": UnicodeWordTokenizer,
    "ja-mecab": JapaneseMecabTokenizer,
    "ko-mecab": KoreanMecabTokenizer,
    "ko-kiwi": KiwiTokenizer,
    "flores200": partial(PieceTokenizer.published, "flores200"),
    "flores101": partial(PieceTokenizer.published, "flores101"),
    # sacreBLEU's first name for it.
    "spm": partial(PieceTokenizer.published, "flores101"),
}

_BY_LANGUAGE = {"zh": "zh", "ja": "ja-mecab", "ko": "ko-mecab"} | dict.fromkeys(
    ("th", "lo", "km", "my"), "char"
)
_SEGMENTERS = {*_BY_LANGUAGE.values(), "ko-kiwi"}


def choose_tokenizer(
    tokenizer: TokenizerOption, lang: str | None, default: str, *, words_only: bool = False
) -> Tokenizer:
    """Return the named tokenizer, else the usual one for a language that needs its own, else `default`.

    `words_only` is for metrics that ignore case and punctuation: it makes the tokenizers of those
    languages do so too.
    """
    usual = _BY_LANGUAGE.get(language_code(lang), default) if lang is not None else default
    if callable(tokenizer):
        return FunctionTokenizer(tokenizer)
    name = usual if tokenizer is None else tokenizer
    if isinstance(name, Path) or name.endswith(MODEL_SUFFIXES):
        return PieceTokenizer(Path(name).expanduser())
    if name not in TOKENIZERS:
        other = f" Or give the path of a SentencePiece model, which ends in {' or '.join(MODEL_SUFFIXES)}."
        raise InputError(unknown_name("tokenizer", name, TOKENIZERS), other)
    chosen = TOKENIZERS[name]()
    return WordsOnly(chosen) if words_only and name in _SEGMENTERS else chosen
