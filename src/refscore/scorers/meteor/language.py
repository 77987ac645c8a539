"""The tools that METEOR applies to one language: tokenizer, stemmer, function words and paraphrases."""

import gzip
from collections.abc import Callable
from functools import lru_cache, partial
from pathlib import Path

from refscore._runtime.errors import InputError
from refscore._runtime.locks import cached_property
from refscore._runtime.messages import Option
from refscore.scorers.meteor.normalizer import Normalizer
from refscore.scorers.meteor.options import BUCKWALTER, FULL_LANGUAGES, NO_LANGUAGE, MeteorOptions, Settings
from refscore.scorers.meteor.paraphrases import ParaphraseTable, no_paraphrases
from refscore.scorers.meteor.resources import english_paraphrases, jar_member, paraphrases_in
from refscore.text.batch import Batch
from refscore.text.lexicon.porter import stem
from refscore.text.lexicon.snowball.stemmers import meteor_stem, snowball_release, snowball_stem
from refscore.text.tokenizers.base import Tokenizer
from refscore.text.tokenizers.registry import choose_tokenizer, segmenters
from refscore.text.tokenizers.wrappers import Lowercased
from refscore.text.tokens import Tokens


class Language:
    """Whatever needs a file is loaded on first use."""

    def __init__(self, variant: str, options: MeteorOptions, settings: Settings, *, raw: bool) -> None:
        self._options = options
        self._settings = settings
        self._raw = raw
        #: Runs before the normaliser. None if the normaliser takes the raw text.
        self.tokenizer = _choose_tokenizer(variant, options, settings, raw)
        if options.lowercase is False and self.tokenizer and not self.tokenizer.keeps_case:
            raise InputError(
                f"The {self.tokenizer.name} tokenizer always lower-cases: ",
                Option("lowercase", False),
                " needs another one.",
            )

    def tokenize(self, batch: Batch) -> Tokens:
        """Return the tokens that are aligned, for the batch's distinct texts."""
        if self.tokenizer is None:
            return batch.tokens(self.normalizer)
        tokens = batch.tokens(self.tokenizer)
        if self._settings.normalize:
            return self.normalizer.encode_tokens(tokens)
        return tokens.rename(list(map(str.lower, tokens.vocabulary))) if self._settings.lowercase else tokens

    @cached_property
    def normalizer(self) -> Normalizer:
        language = self._settings.language
        prefixes = self._word_list(f"nonbreaking/{FULL_LANGUAGES[language]}.prefixes")
        drops = bool(self._options.drop_punctuation)
        # Text of any script comes to the English normaliser, since that is the default.
        keeps_letters = language == "en" and not self._raw
        normalizer = Normalizer(language, prefixes, drop_punctuation=drops, keeps_letters=keeps_letters)
        if not self._raw:
            others = segmenters(words_only=drops)
            normalizer.by_script = {script: Lowercased(each) for script, each in others.items()}
        return normalizer

    @property
    def stemmer_name(self) -> str | None:
        """For the signature. None where the variant and the language settle the stems."""
        chosen = self._settings
        is_current = chosen.task is None and chosen.language != "en" and "stem" in chosen.stages
        return snowball_release(chosen.language) if is_current else None

    def stems(self, words: list[str]) -> list[str]:
        """Return the stem of each word: the word itself if there is no stem stage."""
        return list(map(self._stemmer, words)) if "stem" in self._settings.stages else words

    @cached_property
    def function_words(self) -> frozenset[str]:
        chosen = self._settings.function_words
        if isinstance(chosen, str):
            return frozenset(self._word_list(f"function/{FULL_LANGUAGES[chosen]}.words").split())
        return chosen

    def paraphrases(self) -> ParaphraseTable:
        """Return the table. A user's own is looked at each time, since the file may have been rewritten."""
        if self._settings.table is not None:
            return paraphrases_in(self._settings.table)
        return self._english_paraphrases if "paraphrase" in self._settings.stages else no_paraphrases()

    @cached_property
    def _english_paraphrases(self) -> ParaphraseTable:
        return english_paraphrases(self._settings.resources)

    @cached_property
    def _stemmer(self) -> Callable[[str], str]:
        language = self._settings.language
        if language == BUCKWALTER:
            table = _arabic_stems(self._settings.resources)
            return lambda word: table.get(_java_hash(word), word)
        if self._settings.task is not None:
            return partial(meteor_stem, language)
        return stem if language == "en" else partial(snowball_stem, language)

    def _word_list(self, name: str) -> str:
        return jar_member(name, self._settings.resources).decode()


def _choose_tokenizer(
    variant: str, options: MeteorOptions, settings: Settings, raw: bool
) -> Tokenizer | None:
    if settings.language in (NO_LANGUAGE, BUCKWALTER):
        return choose_tokenizer(options.tokenizer or "none", None, "none", raw=raw)
    if variant == "coco":
        return choose_tokenizer(options.tokenizer, settings.language, "ptb", words_only=True, raw=raw)
    if settings.normalize and options.tokenizer is None:
        return None
    if variant == "1.5" and (options.normalize is False or settings.task == "universal"):
        usual = "none"
    else:
        usual = "nltk" if settings.language == "en" else "intl"
    return choose_tokenizer(options.tokenizer, settings.language, usual, raw=raw)


@lru_cache(maxsize=1)
def _arabic_stems(resources: Path | None) -> dict[int, str]:
    """Read the table whose lines start with a word, a count and the word's commonest stem.

    Meteor files each word under its hash, so words that collide all get the stem of the last.
    """
    lines = gzip.decompress(jar_member("stem/arabic-buckwalter-reduced.gz", resources)).splitlines()
    return {_java_hash(fields[0].decode()): fields[2].decode() for fields in map(bytes.split, lines)}


def _java_hash(word: str) -> int:
    value = 0
    for character in word:
        value = (31 * value + ord(character)) & 0xFFFFFFFF
    return value
