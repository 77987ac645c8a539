"""METEOR's options, and the settings that they come to for a variant, language and task."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

from refscore._runtime.errors import InputError
from refscore._runtime.messages import Option
from refscore.scorers.meteor.pairs import STAGES
from refscore.scorers.meteor.resources import find_in
from refscore.text.languages import language_code
from refscore.text.lexicon.snowball.stemmers import SNOWBALL_LANGUAGES
from refscore.text.tokenizers.registry import TokenizerOption


@dataclass(frozen=True)
class MeteorOptions:
    """An option that is None takes the value usual for the variant, language and task."""

    lang: str = "en"
    tokenizer: TokenizerOption = None
    lowercase: bool | None = None
    stages: Sequence[Literal["exact", "stem", "synonym", "paraphrase"]] | None = None
    alpha: float | None = None
    beta: float | None = None
    gamma: float | None = None
    # The rest are for Meteor 1.5 only.
    delta: float | None = None
    weights: Sequence[float] | None = None
    task: Literal["rank", "adq", "hter", "util", "li", "tune", "universal"] | None = None
    normalize: bool | None = None
    drop_punctuation: bool | None = None
    characters: bool | None = None
    function_words: Literal["en", "cs", "fr", "de", "es", "ru"] | Sequence[str] | None = None
    paraphrases: str | os.PathLike[str] | None = None
    resources: str | os.PathLike[str] | None = None


_ONLY_IN_1_5 = (
    "delta", "weights", "task", "normalize", "drop_punctuation", "characters", "function_words",
    "paraphrases", "resources",
)  # fmt: skip


class Parameters(NamedTuple):
    alpha: float
    beta: float
    gamma: float
    delta: float
    #: One for each of `STAGES`.
    weights: tuple[float, ...]


_CLASSIC = Parameters(0.9, 3.0, 0.5, 0.5, (1.0, 1.0, 1.0, 0.0))
_TUNED = {
    ("en", "rank"): Parameters(0.85, 0.20, 0.60, 0.75, (1.0, 0.6, 0.8, 0.6)),
    ("en", "adq"): Parameters(0.75, 1.40, 0.45, 0.70, (1.0, 1.0, 0.6, 0.8)),
    ("en", "hter"): Parameters(0.40, 1.50, 0.35, 0.55, (1.0, 0.2, 0.6, 0.8)),
    ("en", "util"): Parameters(0.65, 0.10, 0.55, 0.65, (1.0, 0.0, 0.0, 0.8)),
    ("cs", "rank"): Parameters(0.95, 0.20, 0.60, 0.80, (1.0, 0.0, 0.0, 0.4)),
    ("fr", "rank"): Parameters(0.90, 1.40, 0.60, 0.65, (1.0, 0.2, 0.0, 0.4)),
    ("de", "rank"): Parameters(0.95, 1.00, 0.55, 0.55, (1.0, 0.8, 0.0, 0.2)),
    ("es", "rank"): Parameters(0.65, 1.30, 0.50, 0.80, (1.0, 0.8, 0.0, 0.6)),
    ("ru", "rank"): Parameters(0.75, 1.40, 0.70, 0.50, (1.0, 0.5, 0.0, 0.5)),
}
_FOR_ANY_LANGUAGE = {
    "li": Parameters(0.75, 1.40, 0.70, 0.50, (1.0, 0.5, 0.5, 0.5)),
    "tune": Parameters(0.50, 1.00, 0.50, 0.50, (1.0, 0.5, 0.5, 0.5)),
    "universal": Parameters(0.70, 1.40, 0.30, 0.70, (1.0, 0.0, 0.0, 0.6)),
}

#: The languages for which Meteor 1.5 has a normaliser, function words and paraphrases, by its name for them.
FULL_LANGUAGES = {
    "en": "english",
    "cs": "czech",
    "fr": "french",
    "de": "german",
    "es": "spanish",
    "ru": "russian",
}
#: Meteor's name for Arabic in reduced Buckwalter transliteration, and the name for text of no language.
BUCKWALTER, NO_LANGUAGE = "ar-bw-red", "other"
_OTHER_CODES = {
    "cz": "cs", "ces": "cs", "dan": "da", "deu": "de", "spa": "es", "fin": "fi", "fra": "fr", "hun": "hu",
    "ita": "it", "nld": "nl", "nb": "no", "nob": "no", "nor": "no", "por": "pt", "ron": "ro", "rus": "ru",
    "se": "sv", "swe": "sv", "tur": "tr", "cze": "cs", "dut": "nl", "fre": "fr", "ger": "de", "rum": "ro",
}  # fmt: skip


@dataclass(frozen=True)
class Settings:
    """The options with every default filled in."""

    language: str
    #: None unless the variant is Meteor 1.5's.
    task: str | None
    stages: tuple[str, ...]
    parameters: Parameters
    lowercase: bool
    normalize: bool
    #: The language whose list of function words applies, or the words themselves.
    function_words: str | frozenset[str]
    #: The paraphrase table, unless it is the official English one or is not used.
    table: Path | None
    resources: Path | None

    @classmethod
    def of(cls, variant: str, options: MeteorOptions) -> "Settings":
        """Work out the settings, refusing options that do not go together."""
        language = _language(options.lang)
        resources = None if options.resources is None else Path(options.resources).expanduser().absolute()
        if variant in ("1.5", "coco"):
            task = options.task or ("rank" if language in FULL_LANGUAGES else "li")
            usual = _task_parameters(language, task, options)
            table = _table(language, options, resources)
            normalize = _normalizes(variant, language, task, options)
        else:
            for name in _ONLY_IN_1_5:
                if getattr(options, name) is not None:
                    raise InputError(
                        f"{name} is an option of the variants '1.5' and 'coco', not {variant!r}."
                    )
            task, usual, table, normalize = None, _CLASSIC, None, False
        stages = _stages(language, task, table, options.stages)
        # Case tells symbols apart, and Buckwalter's letters.
        is_cased = language in (NO_LANGUAGE, BUCKWALTER)
        lowercase = not is_cased if options.lowercase is None else options.lowercase
        parameters = _parameters(usual, stages, options)
        table = table if "paraphrase" in stages else None
        function_words = frozenset() if task is None else _function_words(language, options.function_words)
        return cls(language, task, stages, parameters, lowercase, normalize, function_words, table, resources)

    def for_any_language(self, options: MeteorOptions) -> Parameters:
        """Return the parameters of Meteor 1.5's task "li", with those that the options set."""
        return _parameters(_FOR_ANY_LANGUAGE["li"], self.stages, options)


def _language(lang: str) -> str:
    if lang in (BUCKWALTER, NO_LANGUAGE):
        return lang
    code = language_code(lang)
    return _OTHER_CODES.get(code, code)


def _task_parameters(language: str, task: str, options: MeteorOptions) -> Parameters:
    if task == "universal" and (options.paraphrases is None or options.function_words is None):
        raise InputError(
            Option("task", task),
            " needs your own ",
            Option("paraphrases"),
            " and ",
            Option("function_words"),
            ".",
        )
    parameters = _FOR_ANY_LANGUAGE.get(task) or _TUNED.get((language, task))
    if parameters is None:
        raise InputError(
            f"Meteor 1.5 has no {task!r} parameters for ",
            Option("lang", options.lang),
            ". Use ",
            Option("task", "li"),
            ".",
        )
    return parameters


def _function_words(language: str, given: str | Sequence[str] | None) -> str | frozenset[str]:
    if given is not None:
        return given if isinstance(given, str) else frozenset(map(str.lower, given))
    # The jar holds a list for each of `FULL_LANGUAGES`, yet reads the English one whatever the language.
    is_in_jar = language in (*FULL_LANGUAGES, *SNOWBALL_LANGUAGES, BUCKWALTER, NO_LANGUAGE)
    return "en" if is_in_jar else frozenset()


def _table(language: str, options: MeteorOptions, resources: Path | None) -> Path | None:
    if resources is not None and not resources.is_dir():
        raise FileNotFoundError(
            f"resources must be the folder of Meteor 1.5's files, and {resources} is not one."
        )
    if options.paraphrases is not None:
        table = Path(options.paraphrases).expanduser().absolute()
        if not table.is_file():
            raise FileNotFoundError(f"There is no paraphrase table at {table}.")
        return table
    if resources is None or language == "en" or language not in FULL_LANGUAGES:
        return None
    return find_in(resources, table_name(language))


def table_name(language: str) -> str:
    """Return the name of Meteor's paraphrase table for one of `FULL_LANGUAGES`."""
    return f"paraphrase-{'cz' if language == 'cs' else language}.gz"


def _normalizes(variant: str, language: str, task: str, options: MeteorOptions) -> bool:
    normalize = options.normalize
    if normalize is None:
        is_usual = language in FULL_LANGUAGES and task != "universal"
        normalize = bool(options.drop_punctuation) or (
            is_usual and (variant == "coco" or not options.tokenizer)
        )
    if normalize and language not in FULL_LANGUAGES:
        raise InputError(
            f"Meteor 1.5 can normalize or drop_punctuation only in {', '.join(FULL_LANGUAGES)}, not in ",
            Option("lang", options.lang),
            ".",
        )
    if normalize and options.lowercase is False:
        raise InputError(
            "Meteor 1.5's normaliser always lower-cases: ",
            Option("lowercase", False),
            " needs ",
            Option("normalize", False),
            ".",
        )
    if options.drop_punctuation and not normalize:
        raise InputError(
            "drop_punctuation is part of Meteor 1.5's normaliser, so it needs ",
            Option("normalize", True),
            ".",
        )
    return normalize


def _stages(
    language: str, task: str | None, table: Path | None, wanted: Sequence[str] | None
) -> tuple[str, ...]:
    is_1_5, has_tools = task is not None, task != "universal"
    applies = {
        "exact": True,
        "stem": has_tools and (language in SNOWBALL_LANGUAGES or (is_1_5 and language == BUCKWALTER)),
        "synonym": has_tools and language == "en",
        "paraphrase": is_1_5 and (language == "en" or table is not None),
    }
    available = tuple(stage for stage in STAGES if applies[stage])
    if wanted is None:
        return available
    for stage in wanted:
        if not applies[stage]:
            hint = (
                (" Name a table with ", Option("paraphrases"), ".")
                if is_1_5 and stage == "paraphrase"
                else ()
            )
            raise InputError(f"There is no {stage} stage here, only {', '.join(available)}.", *hint)
    if tuple(wanted) != tuple(stage for stage in STAGES if stage in wanted or stage == "exact"):
        raise InputError(f"stages must start with 'exact' and keep the order {', '.join(STAGES)}.")
    return tuple(wanted)


def _parameters(usual: Parameters, stages: tuple[str, ...], options: MeteorOptions) -> Parameters:
    values = usual._asdict()
    for name in ("alpha", "beta", "gamma", "delta"):
        value = getattr(options, name)
        if value is None:
            continue
        if value < 0 or (value > 1 and name != "beta"):
            raise InputError(
                f"{name} must be {'0 or more' if name == 'beta' else 'from 0 to 1'}, not {value}."
            )
        values[name] = value
    if options.weights is not None:
        if len(options.weights) != len(stages) or not all(0 <= weight <= 1 for weight in options.weights):
            raise InputError(f"weights needs a value from 0 to 1 for each stage: {', '.join(stages)}.")
        given = dict(zip(stages, options.weights, strict=True))
        values["weights"] = tuple(given.get(stage, 0.0) for stage in STAGES)
    return Parameters(**values)
