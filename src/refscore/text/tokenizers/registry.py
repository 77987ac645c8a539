"""Choosing a tokenizer from the `tokenizer=` and `lang=` options."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from refscore._runtime.errors import InputError, unknown_name
from refscore._runtime.locks import NO_FORK
from refscore.text.languages import language_code
from refscore.text.tokenizers.base import Tokenizer
from refscore.text.tokenizers.morphemes import KiwiTokenizer, MecabTokenizer
from refscore.text.tokenizers.mteval import ChineseTokenizer, InternationalTokenizer, Tokenizer13a
from refscore.text.tokenizers.pieces import MODEL_SUFFIXES, PieceTokenizer
from refscore.text.tokenizers.plain import (
    CharacterTokenizer,
    FunctionTokenizer,
    TokenizerFunction,
    WhiteSpaceTokenizer,
)
from refscore.text.tokenizers.words import AsciiWordTokenizer, UnicodeWordTokenizer
from refscore.text.tokenizers.wrappers import Syllables, WordsOnly
from refscore.text.unspaced import Script

#: The type of every scorer's `tokenizer` option.
TokenizerOption = str | Path | TokenizerFunction | None


# These two have many patterns to compile, so they are imported only when they are asked for.
def _ptb(*, keeps_letters: bool = False) -> Tokenizer:
    with NO_FORK:
        from refscore.text.tokenizers.ptb.tokenizer import PtbTokenizer

    return PtbTokenizer(keeps_letters=keeps_letters)


def _nltk() -> Tokenizer:
    with NO_FORK:
        from refscore.text.tokenizers.treebank import TreebankTokenizer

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
    "ja-mecab": partial(MecabTokenizer, "ja"),
    "ko-mecab": partial(MecabTokenizer, "ko"),
    "ko-kiwi": KiwiTokenizer,
    "flores200": partial(PieceTokenizer.published, "flores200"),
    "flores101": partial(PieceTokenizer.published, "flores101"),
    "spBLEU-1K": partial(PieceTokenizer.published, "spBLEU-1K"),
    # sacreBLEU's first name for it.
    "spm": partial(PieceTokenizer.published, "flores101"),
}

_BY_LANGUAGE = {"zh": "zh", "ja": "ja-mecab", "ko": "ko-mecab"} | dict.fromkeys(
    ("th", "lo", "km", "my"), "char"
)
_LANGUAGE_OF = {"zh": "zh", "ja-mecab": "ja", "ko-mecab": "ko", "ko-kiwi": "ko"}


def choose_tokenizer(
    tokenizer: TokenizerOption, lang: str | None, default: str, *, words_only: bool = False, raw: bool = False
) -> Tokenizer:
    """Return the named tokenizer. Without a name, return the language's own if it needs one, or `default`.

    Unless `raw` is set, `default` hands rows that are written without spaces to tokenizers that split them.
    Set `words_only` for a metric that ignores case and punctuation, so that those tokenizers do so too.
    """
    language = None if lang is None else language_code(lang)
    if callable(tokenizer):
        return FunctionTokenizer(tokenizer)
    if tokenizer is not None:
        return _named(tokenizer, words_only, raw)
    if language in _BY_LANGUAGE:
        chosen = _named(_BY_LANGUAGE[language], words_only, raw)
        chosen.language = language
        return chosen
    chosen = _named(default, words_only, raw)
    if default == "unicode" and not raw:  # It splits the other scripts itself.
        chosen.by_script = {Script.SOUTH_EAST_ASIAN: WordsOnly(CharacterTokenizer())}
    elif default != "ascii" and not raw:
        chosen.by_script = segmenters(words_only=words_only)
    return chosen


def segmenters(*, words_only: bool = False) -> dict[int, Tokenizer]:
    """Return the tokenizer for each script that is written without spaces. None of them needs an extra."""
    plain: dict[int, Tokenizer] = {
        Script.CHINESE: ChineseTokenizer(),
        Script.TIBETAN: Syllables(InternationalTokenizer()),
        Script.JAPANESE: CharacterTokenizer(),
        Script.SOUTH_EAST_ASIAN: CharacterTokenizer(),
    }
    return {script: WordsOnly(each) for script, each in plain.items()} if words_only else plain


def language_of(tokenizer: TokenizerOption) -> str | None:
    """Return the one language that a tokenizer is for, if there is one."""
    return _LANGUAGE_OF.get(tokenizer) if isinstance(tokenizer, str) else None


def _named(name: str | Path, words_only: bool, raw: bool) -> Tokenizer:
    if isinstance(name, Path) or name.endswith(MODEL_SUFFIXES):
        return PieceTokenizer(Path(name).expanduser())
    if name not in TOKENIZERS:
        other = f" Or give the path of a SentencePiece model, which ends in {' or '.join(MODEL_SUFFIXES)}."
        raise InputError(unknown_name("tokenizer", name, TOKENIZERS), other)
    chosen = _ptb(keeps_letters=not raw) if name == "ptb" else TOKENIZERS[name]()
    return WordsOnly(chosen) if words_only and name in (*_LANGUAGE_OF, "char") else chosen
