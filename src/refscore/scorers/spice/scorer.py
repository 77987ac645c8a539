"""SPICE (Anderson et al., 2016): the F1 of the tuples that a caption and its references have in common."""

import os
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from typing import Any, ClassVar, Literal

from refscore._runtime.errors import InputError, InputTypeError
from refscore._runtime.kernels import Floats
from refscore._runtime.messages import ROWS, CountedWarning, Option, Part, Place
from refscore.core.candidate_pairs import Pairs
from refscore.core.scorer import Scorer
from refscore.core.statistics import Measurement, Sums
from refscore.neural.encoder import Encoder, load_encoder
from refscore.scorers.spice.captions import MAX_CHARACTERS, Reading, sentences_of
from refscore.scorers.spice.conllu import read_conllu
from refscore.scorers.spice.extraction import RULES_VERSION, Rules, sentence_tuples, tree_tuples
from refscore.scorers.spice.language import has_latin_letters, language_of
from refscore.scorers.spice.measures import RowTuples, count_columns, mean_scores, tuple_details
from refscore.scorers.spice.parsers import Parser, parser_status, shared_parser
from refscore.scorers.spice.scene import SceneGraph, merge_tuples
from refscore.scorers.spice.soft import DEFAULT_ENCODER, PRECISION_WEIGHT, TUPLE_WEIGHT, blend, measure_soft
from refscore.scorers.spice.tree import Tree, sentence_text
from refscore.text.batch import Batch
from refscore.text.languages import language_code

_OTHER_METRIC = " SPICE parses only English. For other languages use cider_d."


@dataclass(frozen=True)
class SpiceOptions:
    #: "en" says that every reference is English. By default, each row's are looked at.
    lang: str | None = None
    #: Variant coco takes "builtin", unless a model is given.
    parser: Literal["builtin", "stanza", "spacy", "conllu"] = "stanza"
    #: A spaCy pipeline's name or folder, or a Stanza package's name.
    model: str | os.PathLike[str] | None = None
    #: A folder of Stanza models.
    model_dir: str | os.PathLike[str] | None = None
    #: The soft variant's sentence encoder, as a Hub id or a folder, and its revision on the Hub.
    encoder: str | os.PathLike[str] | None = None
    revision: str | None = None
    device: str | None = None
    cache: bool = True
    progress_bar: bool = True

    def __post_init__(self) -> None:
        if not re.fullmatch(r"auto|cpu|mps|cuda(:[0-9]+)?", self.device or "auto"):
            raise InputError(
                Option("device"), f' must be "cpu", "cuda", "cuda:N" or "mps", not {self.device!r}.'
            )
        if self.model is not None and self.parser in ("builtin", "conllu"):
            raise InputError(
                Option("parser", self.parser), " takes no model: leave out ", Option("model"), "."
            )
        if self.model_dir is not None and self.parser != "stanza":
            raise InputError(
                Option("model_dir"),
                " is for ",
                Option("parser", "stanza"),
                ". Give a spaCy pipeline's folder as ",
                Option("model"),
                ".",
            )


class SpiceScorer(Scorer[SpiceOptions]):
    """SPICE for English captions. The model card in metrics/spice describes the variants and options."""

    name = "spice"
    options_class = SpiceOptions
    variants: ClassVar[Mapping[str, Mapping[str, object]]] = {"coco": {}, "paper": {}, "soft": {}}
    local_options = ("device", "lang", "model", "model_dir", "progress_bar")

    def __init__(self, variant: str | None = None, **options: Any) -> None:
        super().__init__(variant, **options)
        if self.variant == "coco" and not self.given.keys() & {"parser", "model", "model_dir"}:
            self.options = replace(self.options, parser="builtin")
        self.safe_characters = 0 if self.options.parser == "conllu" else MAX_CHARACTERS
        lang = self.options.lang
        #: Whether to take any text for English. Ready-made parses may be in any language.
        self._reads_anything = self.raw or self.options.parser == "conllu"
        if lang is not None and language_code(lang) != "en" and not self._reads_anything:
            raise InputError(Option("lang", lang), " cannot be scored.", _OTHER_METRIC)
        if self.variant != "soft" and (self.options.encoder or self.options.revision):
            given = Option("encoder" if self.options.encoder else "revision")
            raise InputError(given, f' is for the variant "soft", not for {self.variant!r}.')
        if self.variant == "paper" and self.options.parser == "builtin":
            raise InputError(
                'The variant "paper" reads its tuples off a tree, and the built-in parser makes none. Use ',
                Option("parser", "stanza"),
                " or ",
                Option("parser", "spacy"),
                ".",
            )

    @classmethod
    def readiness(cls) -> list[tuple[str, bool, str]]:
        return [(f"spice, parser={name}", ready, detail) for name, ready, detail in parser_status()]

    def check_rows(self, batch: Batch) -> None:
        self.check_columns(batch)
        batch = self.repaired(batch)
        check = _trees_of if self.options.parser == "conllu" else _check_length
        for caption in chain(batch.predictions, batch.references):
            check(caption, batch.place_of)
        self._check_languages(batch)

    def scene_graph(self, text: str) -> SceneGraph:
        """Return the objects, attributes and relations that SPICE finds in one caption."""
        if not isinstance(text, str):
            raise InputTypeError(f"scene_graph takes one caption as a string, not a {type(text).__name__}.")
        (text,) = self.repaired(Batch.check([text])).predictions
        reading = self._read([text], lambda _: "text")[text]
        self._is_surely_english([text], "text")
        return SceneGraph.from_tuples(merge_tuples(reading.tuples))

    def formulas(self, sums: Sums, *, segments: bool = False) -> Mapping[str, Floats]:
        return mean_scores(sums) | (blend(sums) if self.variant == "soft" else {})

    def _measure(self, batch: Batch) -> Measurement:
        warnings = self._check_languages(batch)
        readings = self._read(batch.distinct.texts, batch.place_of)
        rows = [
            (readings[prediction], [readings[text] for text in references])
            for prediction, references in zip(batch.predictions, batch.reference_groups(), strict=True)
        ]
        tuples = [RowTuples(own.tuples, [other.tuples for other in others]) for own, others in rows]
        columns = count_columns(tuples)
        if self.variant != "soft":
            return Measurement(columns, warnings, partial(tuple_details, tuples))
        soft = measure_soft(rows, self._encoder, self.options.progress_bar)
        details = partial(tuple_details, tuples, soft.details)
        return Measurement({**columns, **soft.columns}, {**warnings, **soft.warnings}, details)

    def _check_languages(self, batch: Batch) -> dict[CountedWarning, int]:
        """Refuse references in another language, and count the rows in which it cannot be told."""
        if isinstance(batch, Pairs):  # `mbr` has checked each input's texts together, as one may be odd.
            return {}
        places = (Place("references", batch.first_row + row) for row in range(len(batch)))
        rows = zip(batch.reference_groups(), places, strict=True)
        unsure = [place for group, place in rows if not self._is_surely_english(group, place)]
        if not unsure:
            return {}
        sign = ", most words of the references are not in SPICE's English dictionary (first "
        fix = "). They are scored as English names. If they are another language, use cider_d."
        return {CountedWarning("unknown-words", "In ", ROWS, sign, unsure[0], fix): len(unsure)}

    def _is_surely_english(self, captions: Sequence[str], place: Part) -> bool:
        language = "en" if self._reads_anything or self.options.lang else language_of(captions)
        if language == "other":
            sign = f" is not English: {captions[0]!r:.80}.{_OTHER_METRIC} If it is English after all, pass "
            raise InputError(place, sign, Option("lang", "en"), ".")
        return language == "en"

    def _settings(self) -> Mapping[str, object]:
        parser = "conllu" if self.options.parser == "conllu" else self._parser.signature
        settings: dict[str, object] = {"parser": parser, "rules": RULES_VERSION}
        if self.variant == "soft":
            settings |= {"encoder": self._encoder.signature, "weights": (TUPLE_WEIGHT, PRECISION_WEIGHT)}
        return settings

    @property
    def _rules(self) -> Rules:
        return "official" if self.variant == "coco" or self.options.parser == "builtin" else "paper"

    @property
    def _encoder(self) -> Encoder:
        return load_encoder(
            self.options.encoder or DEFAULT_ENCODER, self.options.revision, self.options.device
        )

    @property
    def _parser(self) -> Parser:
        options = self.options
        model = options.model and os.path.expanduser(options.model)
        if model and options.parser == "spacy" and (os.sep in model or not isinstance(options.model, str)):
            model = os.path.abspath(model)  # Else spaCy would prefer an installed pipeline of that name.
        folder = options.model_dir and os.path.abspath(os.path.expanduser(options.model_dir))
        return shared_parser(options.parser, model or None, folder or None, options.device)

    def _read(self, captions: Sequence[str], place_of: Callable[[str], Part]) -> dict[str, Reading]:
        if self.options.parser == "conllu":
            return {caption: self._read_trees(caption, place_of) for caption in captions}
        for caption in captions:
            _check_length(caption, place_of)
        # In another script the parser would take marks and digits for objects.
        readable = [
            text if self.raw or text.isascii() or has_latin_letters(text) else "" for text in captions
        ]
        split = sentences_of(readable, as_coco=self._rules == "official")
        tuples = sentence_tuples(
            chain.from_iterable(split),
            self._parser,
            self._rules,
            use_cache=self.options.cache,
            progress_bar=self.options.progress_bar,
        )
        return {
            caption: Reading(
                caption, sentences, [found for sentence in sentences for found in tuples[sentence]]
            )
            for caption, sentences in zip(captions, split, strict=True)
        }

    def _read_trees(self, conllu: str, place_of: Callable[[str], Part]) -> Reading:
        trees = _trees_of(conllu, place_of)
        sentences = [sentence_text(tree) for tree in trees]
        tuples = [found for tree in trees for found in tree_tuples(tree, self._rules)]
        return Reading(" ".join(sentences), sentences, tuples)


def _check_length(caption: str, place_of: Callable[[str], Part]) -> None:
    if len(caption) > MAX_CHARACTERS:
        raise InputError(
            place_of(caption),
            f" has {len(caption):,} characters, over SPICE's limit of {MAX_CHARACTERS:,} for a caption.",
        )


def _trees_of(conllu: str, place_of: Callable[[str], Part]) -> list[Tree]:
    try:
        return read_conllu(conllu)
    except InputError as error:
        raise InputError(place_of(conllu), f", {error}.") from None
