"""SPICE (Anderson et al., 2016): the F1 of the tuples that a caption and its references have in common."""

import math
from collections import Counter
from collections.abc import Mapping
from functools import partial
from itertools import chain
from typing import Any, ClassVar

import numpy as np

from refscore._runtime.errors import InputTypeError
from refscore._runtime.kernels import Floats
from refscore._runtime.messages import CountedWarning, Place
from refscore.core.candidate_pairs import Pairs
from refscore.core.scorer import Scorer
from refscore.core.statistics import Measurement, SharedDetails, Sums
from refscore.neural.encoder import MULTILINGUAL_ENCODER, Encoder, load_encoder
from refscore.scorers.spice.language import Captions, rows_by_language
from refscore.scorers.spice.measures import count_columns, mean_scores, tuple_details
from refscore.scorers.spice.options import SpiceOptions
from refscore.scorers.spice.reader import CaptionReader, PlaceOf
from refscore.scorers.spice.readers import choose_reader, shared_parser
from refscore.scorers.spice.rules import RULES_VERSION
from refscore.scorers.spice.scene import SceneGraph, merge_tuples
from refscore.scorers.spice.soft import DEFAULT_ENCODER, PRECISION_WEIGHT, TUPLE_WEIGHT, blend, measure_soft
from refscore.text.batch import Batch
from refscore.text.languages import language_code


class SpiceScorer(Scorer[SpiceOptions]):
    """SPICE for captions. The model card in metrics/spice describes the languages, variants and options."""

    name = "spice"
    options_class = SpiceOptions
    variants: ClassVar[Mapping[str, Mapping[str, object]]] = {
        "coco": {"parser": "builtin", "rules": "official"},
        "paper": {},
        "soft": {"parser": "builtin", "soft": True},
    }

    def __init__(self, variant: str | None = None, **options: Any) -> None:
        if options.get("parser") is None and (options.get("model") or options.get("model_dir")):
            options["parser"] = "stanza"
        super().__init__(variant, **options)
        # `raw` takes any text for English.
        self._lang = language_code(self.options.lang) if self.options.lang and not self.raw else "en"
        self._reader = self._reader_of(self._lang)

    @classmethod
    def readiness(cls) -> list[tuple[str, bool, str]]:
        others = [(f"spice, parser={name}", *shared_parser(name).status()) for name in ("stanza", "spacy")]
        return [("spice, parser=builtin", True, "ships with refscore; the default of variant coco"), *others]

    def check_rows(self, batch: Batch) -> None:
        self.check_columns(batch)
        batch = self.repaired(batch)
        rows = _rows(batch)
        for lang, group in self._by_language(rows)[0].items():
            self._reader_of(lang).check(_texts([rows[row] for row in group]), batch.place_of)

    def scene_graph(self, text: str) -> SceneGraph:
        """Return the objects, attributes and relations that SPICE finds in one caption."""
        if not isinstance(text, str):
            raise InputTypeError(f"scene_graph takes one caption as a string, not a {type(text).__name__}.")
        texts = self.repaired(Batch.check([text])).predictions
        (lang,), _ = self._by_language([Captions("text", texts[0], texts)])
        reader = self._reader_of(lang)
        (parsed,) = reader.read(texts, lambda _: "text")
        return SceneGraph.from_tuples(merge_tuples(parsed.tuples, parsed.classes))

    def formulas(self, sums: Sums, *, segments: bool = False) -> Mapping[str, Floats]:
        return mean_scores(sums) | (blend(sums) if self.options.soft else {})

    def _measure(self, batch: Batch) -> Measurement:
        rows = _rows(batch)
        groups, warnings = self._by_language(rows)
        parts = [
            self._measure_language(lang, [rows[row] for row in group], batch.place_of)
            for lang, group in groups.items()
        ]
        order = np.argsort(list(chain(*groups.values())))
        return Measurement(
            {name: np.concatenate([one.columns[name] for one in parts])[order] for name in parts[0].columns},
            sum((Counter(part.warnings) for part in parts), Counter(warnings)),
            partial(SharedDetails(part.details for part in parts if part.details).at, order),
        )

    def _measure_language(self, lang: str, rows: list[Captions], place_of: PlaceOf) -> Measurement:
        reader, texts = self._reader_of(lang), _texts(rows)
        parsed = dict(zip(texts, reader.read(texts, place_of), strict=True))
        pairs = [(parsed[row.prediction], [parsed[text] for text in row.references]) for row in rows]
        columns, warnings = count_columns(pairs), {}
        if lang != self._lang:
            # Blocks may differ in their languages, so these join the signature as repairs do, but silently.
            fields = {"tagger": reader.signature}
            if self.options.soft:
                fields["tagger-encoder"] = self._encoder_of(lang).signature
            for field in fields.items():
                warnings[CountedWarning("lang", *field, signature=field, least_share=math.inf)] = len(rows)
        if not self.options.soft:
            return Measurement(columns, warnings, partial(tuple_details, pairs))
        soft = measure_soft(pairs, self._encoder_of(lang), self.options.progress_bar)
        details = partial(tuple_details, pairs, soft.details)
        return Measurement({**columns, **soft.columns}, {**warnings, **soft.warnings}, details)

    def _by_language(self, rows: list[Captions]) -> tuple[dict[str, list[int]], Counter[CountedWarning]]:
        if self.raw or self.options.parser == "conllu":
            return {self._lang: list(range(len(rows)))}, Counter()
        return rows_by_language(rows, self.options.lang and self._lang)

    def _settings(self) -> Mapping[str, object]:
        settings: dict[str, object] = {"parser": self._reader.signature}
        settings |= {"rules": RULES_VERSION} if self._lang == "en" else {"lang": self._lang}
        if self.options.soft:
            encoder = self._encoder_of(self._lang).signature
            settings |= {"encoder": encoder, "weights": (TUPLE_WEIGHT, PRECISION_WEIGHT)}
        return settings

    def _reader_of(self, lang: str) -> CaptionReader:
        return choose_reader(self.options, lang, raw=self.raw, is_parser_given="parser" in self.given)

    def _encoder_of(self, lang: str) -> Encoder:
        default = DEFAULT_ENCODER if lang == "en" else MULTILINGUAL_ENCODER
        return load_encoder(self.options.encoder or default, self.options.revision, self.options.device)


def _rows(batch: Batch) -> list[Captions]:
    pairs = enumerate(zip(batch.predictions, batch.reference_groups(), strict=True), batch.first_row)
    # `mbr` has already checked each input's texts together, because a single sample may be odd.
    return [
        Captions(None if isinstance(batch, Pairs) else Place("references", row), *pair) for row, pair in pairs
    ]


def _texts(rows: list[Captions]) -> list[str]:
    return list(dict.fromkeys(text for row in rows for text in (row.prediction, *row.references)))
