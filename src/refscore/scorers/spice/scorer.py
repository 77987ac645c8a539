"""SPICE (Anderson et al., 2016): the F1 of the tuples that a caption and its references have in common."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import Any, ClassVar, Literal

from refscore._runtime.errors import InputError, InputTypeError
from refscore._runtime.extras import missing_package
from refscore._runtime.kernels import Floats
from refscore._runtime.messages import CountedWarning, Option, Part, Place
from refscore.core.candidate_pairs import Pairs
from refscore.core.options import variant_only
from refscore.core.scorer import Scorer
from refscore.core.statistics import Measurement, Sums
from refscore.neural.encoder import Encoder, load_encoder
from refscore.scorers.spice.builtin.parser import BuiltinParser
from refscore.scorers.spice.conllu import ConlluReader
from refscore.scorers.spice.dependency_parser import DependencyParser, installed_version
from refscore.scorers.spice.english import EnglishReader
from refscore.scorers.spice.language import check_language
from refscore.scorers.spice.measures import count_columns, mean_scores, tuple_details
from refscore.scorers.spice.reader import CaptionReader
from refscore.scorers.spice.rules import RULES_VERSION
from refscore.scorers.spice.scene import SceneGraph, merge_tuples
from refscore.scorers.spice.soft import DEFAULT_ENCODER, PRECISION_WEIGHT, TUPLE_WEIGHT, blend, measure_soft
from refscore.scorers.spice.spacy_parser import DEFAULT_MODEL, SpacyParser
from refscore.scorers.spice.stanza_parser import NOT_INSTALLED, StanzaParser
from refscore.text.batch import Batch

_BUILTIN_PARSER = BuiltinParser()


@dataclass(frozen=True)
class SpiceOptions:
    #: "en" says that every reference is English. By default, each row's are looked at.
    lang: str | None = None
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
    #: The rules that read tuples off a tree. The built-in parser makes no tree, and gives official tuples.
    rules: Literal["official", "paper"] = variant_only("paper")
    #: Whether to match tuples by their embeddings, and not by WordNet's synonyms.
    soft: bool = variant_only(False)

    def __post_init__(self) -> None:
        parser, stanza = Option("parser", self.parser), Option("parser", "stanza")
        if not re.fullmatch(r"auto|cpu|mps|cuda(:[0-9]+)?", self.device or "auto"):
            raise InputError(
                Option("device"), f' must be "cpu", "cuda", "cuda:N" or "mps", not {self.device!r}.'
            )
        if self.model is not None and self.parser in ("builtin", "conllu"):
            raise InputError(parser, " takes no model: leave out ", Option("model"), ".")
        if self.model_dir is not None and self.parser != "stanza":
            advice = ". Give a spaCy pipeline's folder as "
            raise InputError(Option("model_dir"), " is for ", stanza, advice, Option("model"), ".")
        if (self.encoder or self.revision) and not self.soft:
            raise InputError(Option("encoder" if self.encoder else "revision"), ' is for the variant "soft".')
        if self.parser == "builtin" and self.rules == "paper" and not self.soft:
            cause = (
                'The variant "paper" reads its tuples off a tree, and the built-in parser makes none. Use '
            )
            raise InputError(cause, stanza, " or ", Option("parser", "spacy"), ".")


class SpiceScorer(Scorer[SpiceOptions]):
    """SPICE for English captions. The model card in metrics/spice describes the variants and options."""

    name = "spice"
    options_class = SpiceOptions
    variants: ClassVar[Mapping[str, Mapping[str, object]]] = {
        "coco": {"parser": "builtin", "rules": "official"},
        "paper": {},
        "soft": {"soft": True},
    }

    def __init__(self, variant: str | None = None, **options: Any) -> None:
        if options.get("parser") is None and (options.get("model") or options.get("model_dir")):
            options["parser"] = "stanza"
        super().__init__(variant, **options)
        self._check_language([])
        self._reader = _choose_reader(self.options, self.raw)

    @classmethod
    def readiness(cls) -> list[tuple[str, bool, str]]:
        others = [(f"spice, parser={name}", *shared_parser(name).status()) for name in ("stanza", "spacy")]
        return [("spice, parser=builtin", True, "ships with refscore; the default of variant coco"), *others]

    def check_rows(self, batch: Batch) -> None:
        self.check_columns(batch)
        batch = self.repaired(batch)
        self._reader.check(batch.predictions + batch.references, batch.place_of)
        self._check_language(_reference_groups(batch))

    def scene_graph(self, text: str) -> SceneGraph:
        """Return the objects, attributes and relations that SPICE finds in one caption."""
        if not isinstance(text, str):
            raise InputTypeError(f"scene_graph takes one caption as a string, not a {type(text).__name__}.")
        texts = self.repaired(Batch.check([text])).predictions
        (parsed,) = self._reader.read(texts, lambda _: "text")
        self._check_language([("text", texts)])
        return SceneGraph.from_tuples(merge_tuples(parsed.tuples))

    def formulas(self, sums: Sums, *, segments: bool = False) -> Mapping[str, Floats]:
        return mean_scores(sums) | (blend(sums) if self.options.soft else {})

    def _measure(self, batch: Batch) -> Measurement:
        warnings, texts = self._check_language(_reference_groups(batch)), batch.distinct.texts
        parsed = dict(zip(texts, self._reader.read(texts, batch.place_of), strict=True))
        rows = [
            (parsed[prediction], [parsed[text] for text in references])
            for prediction, references in zip(batch.predictions, batch.reference_groups(), strict=True)
        ]
        columns = count_columns(rows)
        if not self.options.soft:
            return Measurement(columns, warnings, partial(tuple_details, rows))
        soft = measure_soft(rows, self._encoder, self.options.progress_bar)
        details = partial(tuple_details, rows, soft.details)
        return Measurement({**columns, **soft.columns}, {**warnings, **soft.warnings}, details)

    def _check_language(self, rows: Iterable[tuple[Part, Sequence[str]]]) -> dict[CountedWarning, int]:
        # Ready-made parses may be in any language, and `raw` takes any text for English.
        return {} if self.raw or self.options.parser == "conllu" else check_language(self.options.lang, rows)

    def _settings(self) -> Mapping[str, object]:
        settings: dict[str, object] = {"parser": self._reader.signature, "rules": RULES_VERSION}
        if self.options.soft:
            settings |= {"encoder": self._encoder.signature, "weights": (TUPLE_WEIGHT, PRECISION_WEIGHT)}
        return settings

    @property
    def _encoder(self) -> Encoder:
        options = self.options
        return load_encoder(options.encoder or DEFAULT_ENCODER, options.revision, options.device)


def _choose_reader(options: SpiceOptions, raw: bool) -> CaptionReader:
    if options.parser == "conllu":
        return ConlluReader(options.rules)
    if options.parser == "builtin":
        # This parser is so quick that filling a cache would be a large part of its time.
        return EnglishReader(_BUILTIN_PARSER, "official", False, options.progress_bar, raw)
    model = options.model and os.path.expanduser(options.model)
    if model and options.parser == "spacy" and (os.sep in model or not isinstance(options.model, str)):
        model = os.path.abspath(model)  # Otherwise spaCy would prefer an installed pipeline of that name.
    folder = options.model_dir and os.path.abspath(os.path.expanduser(options.model_dir))
    parser = shared_parser(options.parser, model or None, folder or None, options.device)
    return EnglishReader(parser, options.rules, options.cache, options.progress_bar, raw)


def _reference_groups(batch: Batch) -> Iterable[tuple[Part, Sequence[str]]]:
    # `mbr` has already checked each input's texts together, because a single sample may be odd.
    if not isinstance(batch, Pairs):
        for row, group in enumerate(batch.reference_groups(), batch.first_row):
            yield Place("references", row), group


@cache
def shared_parser(
    name: str, model: str | None = None, model_dir: str | None = None, device: str | None = None
) -> DependencyParser:
    """Return this process's one parser with these settings. It loads its model when it first parses."""
    if name == "spacy":
        return SpacyParser(model or DEFAULT_MODEL, device)
    return StanzaParser(model, model_dir, device)


def require_some_parser() -> None:
    """Say what to install if neither parser's library is there."""
    if installed_version("stanza") is None and installed_version("spacy") is None:
        raise missing_package("stanza", NOT_INSTALLED)
