"""The stages, parameters, tokenizer, stemmer and word lists that METEOR uses for a language and options."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from refscore._runtime.errors import InputError
from refscore._runtime.locks import cached_property
from refscore._runtime.messages import Option
from refscore.scorers.meteor import resources
from refscore.scorers.meteor.normalizer import Normalizer
from refscore.scorers.meteor.options import CLASSIC, FOR_ANY_LANGUAGE, TUNED, MeteorOptions, Parameters
from refscore.scorers.meteor.pairs import STAGES
from refscore.scorers.meteor.paraphrases import NO_PARAPHRASES, ParaphraseTable
from refscore.text.batch import Batch
from refscore.text.languages import language_code
from refscore.text.lexicon.porter import stem
from refscore.text.lexicon.snowball.stemmers import SNOWBALL_LANGUAGES, meteor_stem, snowball_stem
from refscore.text.tokenizers.base import Tokenizer
from refscore.text.tokenizers.registry import choose_tokenizer, segmenters
from refscore.text.tokenizers.wrappers import Lowercased
from refscore.text.tokens import Tokens

#: The languages for which Meteor 1.5 has a normaliser, function words and paraphrases, with its own names.
FULL_LANGUAGES = {
    "en": "english",
    "cs": "czech",
    "fr": "french",
    "de": "german",
    "es": "spanish",
    "ru": "russian",
}
# Meteor's code for Arabic in reduced Buckwalter transliteration.
_BUCKWALTER = "ar-bw-red"
# In these, "A" and "a" are different symbols, and only spaces separate words.
_SYMBOL_LANGUAGES = (_BUCKWALTER, "other")
_OTHER_CODES = {
    "cz": "cs", "ces": "cs", "dan": "da", "deu": "de", "spa": "es", "fin": "fi", "fra": "fr", "hun": "hu",
    "ita": "it", "nld": "nl", "nb": "no", "nob": "no", "nor": "no", "por": "pt", "ron": "ro", "rus": "ru",
    "se": "sv", "swe": "sv", "tur": "tr", "cze": "cs", "dut": "nl", "fre": "fr", "ger": "de", "rum": "ro",
}  # fmt: skip


class Settings:
    """Fills in every default, and refuses options that do not go together. Files are read on first use."""

    def __init__(self, options: MeteorOptions, lang: str, *, raw: bool) -> None:
        self._options, self._raw = options, raw
        self._folder = None if options.resources is None else Path(options.resources).expanduser().absolute()
        code = lang if lang in _SYMBOL_LANGUAGES else language_code(lang)
        self.language = _OTHER_CODES.get(code, code)
        #: Whether Meteor 1.5's formula, stemmers and word lists apply.
        self.is_official = options.aligner == "beam"
        self.task = options.task or ("rank" if self.language in FULL_LANGUAGES else "li")
        usual = self._task_parameters() if self.is_official else CLASSIC
        table = self._find_table()
        self.stages = self._choose_stages(has_table=table is not None)
        #: The paraphrase table, unless it is the official English one or is not used.
        self.table = table if "paraphrase" in self.stages else None
        self.parameters = self.overridden(usual)
        self.normalize = self.is_official and self._normalizes()
        self.lowercase = (
            self.language not in _SYMBOL_LANGUAGES if options.lowercase is None else options.lowercase
        )
        #: It runs before the normaliser, and is None if the normaliser takes the raw text.
        self.tokenizer = self._choose_tokenizer()
        if options.lowercase is False and self.tokenizer and not self.tokenizer.keeps_case:
            cause = f"The {self.tokenizer.name} tokenizer always lower-cases: "
            raise InputError(cause, Option("lowercase", False), " needs another one.")

    def overridden(self, usual: Parameters) -> Parameters:
        """Return the usual parameters, with those that the user gave in their place."""
        given = {name: value for name in usual._fields if (value := vars(self._options)[name]) is not None}
        if (weights := self._options.weights) is not None:
            if len(weights) != len(self.stages) or not all(0 <= weight <= 1 for weight in weights):
                raise InputError(
                    f"weights needs a value from 0 to 1 for each stage: {', '.join(self.stages)}."
                )
            by_stage = dict(zip(self.stages, weights, strict=True))
            given["weights"] = tuple(by_stage.get(stage, 0.0) for stage in STAGES)
        return usual._replace(**given)

    def tokenize(self, batch: Batch) -> Tokens:
        """Return the tokens that are aligned, for the batch's distinct texts."""
        if self.tokenizer is None:
            return batch.tokens(self.normalizer)
        tokens = batch.tokens(self.tokenizer)
        if self.normalize:
            return self.normalizer.encode_tokens(tokens)
        return tokens.rename(list(map(str.lower, tokens.vocabulary))) if self.lowercase else tokens

    @cached_property
    def normalizer(self) -> Normalizer:
        prefixes = resources.jar_member(f"nonbreaking/{FULL_LANGUAGES[self.language]}.prefixes", self._folder)
        drops = bool(self._options.drop_punctuation)
        # English is the default language, so its normaliser gets text of any script.
        keeps = self.language == "en" and not self._raw
        normalizer = Normalizer(self.language, prefixes.decode(), drop_punctuation=drops, keeps_letters=keeps)
        if not self._raw:
            others = segmenters(words_only=drops)
            normalizer.by_script = {script: Lowercased(each) for script, each in others.items()}
        return normalizer

    @cached_property
    def stem(self) -> Callable[[str], str]:
        """Gives a word's stem, or the word itself if there is no stem stage."""
        if "stem" not in self.stages:
            return str
        if self.language == _BUCKWALTER:
            return resources.arabic_stemmer(self._folder)
        if self.is_official:
            return partial(meteor_stem, self.language)
        return stem if self.language == "en" else partial(snowball_stem, self.language)

    @cached_property
    def function_list(self) -> str | frozenset[str]:
        """The language whose list of function words applies, or the words themselves."""
        if (given := self._options.function_words) is not None:
            return given if isinstance(given, str) else frozenset(map(str.lower, given))
        # The jar holds a list for each of `FULL_LANGUAGES`, yet reads the English one whatever the language.
        is_in_jar = self.language in (*FULL_LANGUAGES, *SNOWBALL_LANGUAGES, *_SYMBOL_LANGUAGES)
        return "en" if self.is_official and is_in_jar else frozenset()

    @cached_property
    def function_words(self) -> frozenset[str]:
        if not isinstance(self.function_list, str):
            return self.function_list
        words = resources.jar_member(f"function/{FULL_LANGUAGES[self.function_list]}.words", self._folder)
        return frozenset(words.decode().split())

    def paraphrases(self) -> ParaphraseTable:
        """Return the table. A user's own is looked at each time, since the file may have been rewritten."""
        return resources.paraphrases_in(self.table) if self.table else self._official_paraphrases

    @cached_property
    def _official_paraphrases(self) -> ParaphraseTable:
        return resources.english_paraphrases(self._folder) if "paraphrase" in self.stages else NO_PARAPHRASES

    def _task_parameters(self) -> Parameters:
        if self.task == "universal" and None in (self._options.paraphrases, self._options.function_words):
            needs = Option("paraphrases"), " and ", Option("function_words")
            raise InputError(Option("task", self.task), " needs your own ", *needs, ".")
        if parameters := FOR_ANY_LANGUAGE.get(self.task) or TUNED.get((self.language, self.task)):
            return parameters
        cause = f"Meteor 1.5 has no {self.task!r} parameters for "
        raise InputError(cause, Option("lang", self.language), ". Use ", Option("task", "li"), ".")

    def _find_table(self) -> Path | None:
        if self._folder is not None and not self._folder.is_dir():
            raise FileNotFoundError(f"resources must be a folder, and {self._folder} is not one.")
        if self._options.paraphrases is not None:
            table = Path(self._options.paraphrases).expanduser().absolute()
            if not table.is_file():
                raise FileNotFoundError(f"There is no paraphrase table at {table}.")
            return table
        if self._folder is None or self.language == "en" or self.language not in FULL_LANGUAGES:
            return None
        return resources.find_in(self._folder, resources.table_name(self.language))

    def _choose_stages(self, *, has_table: bool) -> tuple[str, ...]:
        language, wanted, has_tools = self.language, self._options.stages, self.task != "universal"
        applies = {
            "exact": True,
            "stem": has_tools
            and (language in SNOWBALL_LANGUAGES or (self.is_official and language == _BUCKWALTER)),
            "synonym": has_tools and language == "en",
            "paraphrase": self.is_official and (language == "en" or has_table),
        }
        available = tuple(stage for stage in STAGES if applies[stage])
        for stage in wanted or ():
            if not applies[stage]:
                cause = f"There is no {stage} stage here, only {', '.join(available)}."
                if self.is_official and stage == "paraphrase":
                    raise InputError(cause, " Name a table with ", Option("paraphrases"), ".")
                raise InputError(cause)
        in_order = [stage for stage in STAGES if stage == "exact" or stage in (wanted or ())]
        if wanted is not None and list(wanted) != in_order:
            raise InputError(f"stages must start with 'exact' and keep the order {', '.join(STAGES)}.")
        return tuple(wanted or available)

    def _normalizes(self) -> bool:
        options, normalize = self._options, self._options.normalize
        if normalize is None:
            is_usual = self.language in FULL_LANGUAGES and self.task != "universal"
            normalize = options.drop_punctuation or (
                is_usual and (options.coco_tokens or not options.tokenizer)
            )
        if normalize and self.language not in FULL_LANGUAGES:
            cause = (
                f"Meteor 1.5 can normalize or drop_punctuation only in {', '.join(FULL_LANGUAGES)}, not in "
            )
            raise InputError(cause, Option("lang", self.language), ".")
        if normalize and options.lowercase is False:
            cause = "Meteor 1.5's normaliser always lower-cases: "
            raise InputError(cause, Option("lowercase", False), " needs ", Option("normalize", False), ".")
        if options.drop_punctuation and not normalize:
            cause = "drop_punctuation is part of Meteor 1.5's normaliser, so it needs "
            raise InputError(cause, Option("normalize", True), ".")
        return normalize

    def _choose_tokenizer(self) -> Tokenizer | None:
        given = self._options.tokenizer
        if self.language in _SYMBOL_LANGUAGES:
            return choose_tokenizer(given or "none", None, "none", raw=self._raw)
        if self._options.coco_tokens:
            return choose_tokenizer(given, self.language, "ptb", words_only=True, raw=self._raw)
        if self.normalize and given is None:
            return None
        if self._options.normalize is False or self.task == "universal":
            return choose_tokenizer(given, self.language, "none", raw=self._raw)
        return choose_tokenizer(
            given, self.language, "nltk" if self.language == "en" else "intl", raw=self._raw
        )
