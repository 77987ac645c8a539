"""pycocoevalcap's inner scorers, to which scripts add one image at a time with `+=`."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np

from refscore._runtime.errors import InputError, unknown_name
from refscore._runtime.kernels import Floats
from refscore.core.result import Result
from refscore.integrations.coco.cider import Cider, Frequencies
from refscore.integrations.coco.rows import COUNTED_ORDERS, Captions, refuse_overriding
from refscore.integrations.coco.scorers import Bleu

_Self = TypeVar("_Self", bound="_Accumulator")
_REFERENCE_LENGTHS: dict[str, Callable[[list[int]], Any]] = {"shortest": min, "average": np.mean}


class _Accumulator:
    def __init__(self, test: str | None, refs: Sequence[str] | None) -> None:
        #: The texts themselves, where pycocoevalcap holds their n-grams.
        self.ctest: list[Any] = []
        self.crefs: list[Sequence[str]] = []
        self.cook_append(test, refs)

    def cook_append(self, test: str | None, refs: Sequence[str] | None) -> None:
        """Add an image's caption and references."""
        if refs is not None:
            self.ctest.append(test)
            self.crefs.append(refs)

    def size(self) -> int:
        """Return the number of images."""
        return len(self.crefs)

    def clear(self) -> None:
        """Forget the images."""
        self.ctest, self.crefs = [], []

    def __iadd__(self: _Self, other: "tuple[Any, Any] | _Accumulator") -> _Self:
        for row in [other] if isinstance(other, tuple) else list(zip(other.ctest, other.crefs, strict=True)):
            self.cook_append(*row)
        return self

    def _captions(self) -> tuple[Captions, Captions]:
        return dict(enumerate(self.crefs)), {at: [text] for at, text in enumerate(self.ctest)}


class CiderScorer(_Accumulator):
    """CIDEr-D. `df_mode` is `CiderD`'s `df`."""

    def __init__(
        self,
        test: str | None = None,
        refs: Sequence[str] | None = None,
        n: int = 4,
        sigma: float = 6.0,
        *,
        df_mode: Frequencies = "corpus",
    ) -> None:
        super().__init__(test, refs)
        self.n, self.sigma = n, sigma
        self._cider = Cider(n=n, sigma=sigma, df=df_mode)
        self._frequencies: defaultdict[tuple[str, ...], float] = defaultdict(float)

    @property
    def document_frequency(self) -> dict[tuple[str, ...], float]:
        """What `compute_doc_freq` counted. To score with other frequencies, pass `df_mode`."""
        return self._frequencies

    def compute_doc_freq(self) -> None:
        """Count the images whose references have each n-gram, as scripts do that prepare a table."""
        counts: Counter[tuple[str, ...]] = Counter()
        for group in self.crefs:
            counts.update({ngram for text in group for ngram in _ngrams(text.split())})
        self._frequencies = defaultdict(float, {ngram: float(count) for ngram, count in counts.items()})

    def compute_score(self, option: object = None, verbose: int = 0) -> tuple[np.float64, Floats]:
        """Return the mean score, and the score of each image."""
        refuse_overriding(self, CiderScorer, "compute_doc_freq", "compute_cider")
        self._cider._n, self._cider._sigma = self.n, self.sigma
        return self._cider.compute_score(*self._captions())


class CiderDScorer(CiderScorer):
    """The same, with pyciderevalcap's order of arguments."""

    def __init__(
        self,
        df_mode: Frequencies = "corpus",
        test: str | None = None,
        refs: Sequence[str] | None = None,
        n: int = 4,
        sigma: float = 6.0,
    ) -> None:
        super().__init__(test, refs, n, sigma, df_mode=df_mode)


def _ngrams(words: list[str]) -> list[tuple[str, ...]]:
    return [
        tuple(words[at : at + n]) for n in range(1, COUNTED_ORDERS + 1) for at in range(len(words) - n + 1)
    ]


class BleuScorer(_Accumulator):
    """BLEU-1 to BLEU-n."""

    def __init__(self, test: str | None = None, refs: Sequence[str] | None = None, n: int = 4) -> None:
        super().__init__(test, refs)
        self.n = n
        self._bleu = Bleu(n)

    def compute_score(
        self, option: str | None = None, verbose: int = 0
    ) -> tuple[list[float], list[list[float]]]:
        """Return what `Bleu.compute_score` does. `option` names the reference length that brevity goes by."""
        self._bleu._n = self.n
        option = option or ("average" if self.size() == 1 else "closest")
        if option == "closest":
            return self._bleu.compute_score(*self._captions(), verbose)
        if option not in _REFERENCE_LENGTHS:
            raise InputError(unknown_name("option", option, ["closest", *_REFERENCE_LENGTHS]))
        rows, scorer = self._bleu._rows(*self._captions()), self._bleu._scorer
        statistics, choose = scorer.measure(rows), _REFERENCE_LENGTHS[option]
        lengths = np.array(
            [choose([len(text.split()) for text in group]) for group in self.crefs], np.float64
        )
        result = Result(
            scorer, replace(statistics, columns={**statistics.columns, "reference_length": lengths})
        )
        return self._bleu._report(result, rows, verbose)
