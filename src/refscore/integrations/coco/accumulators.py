"""pycocoevalcap's inner scorers, to which scripts add one image at a time with `+=`."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np

from refscore._runtime.errors import InputError, unknown_name
from refscore._runtime.kernels import Floats
from refscore.core.result import Result
from refscore.integrations.coco.captions import Captions, CaptionScorer
from refscore.integrations.coco.cider import Cider
from refscore.integrations.coco.scorers import Bleu

_Self = TypeVar("_Self", bound="_Accumulator")
_REFERENCE_LENGTHS: dict[str, Callable[[list[int]], Any]] = {"shortest": min, "average": np.mean}


class _Accumulator(CaptionScorer):
    def __init__(self, test: str | None = None, refs: Sequence[str] | None = None, n: int = 4) -> None:
        self.n = n
        self._images: list[tuple[Any, Any]] = [] if refs is None else [(test, refs)]

    def __setattr__(self, name: str, value: object) -> None:
        if name in ("document_frequency", "ref_len", "crefs", "ctest"):
            raise AttributeError(f"refscore would ignore {name}. Add images with +=, or use CiderD(df=...).")
        super().__setattr__(name, value)

    def __iadd__(self: _Self, other: "tuple[Any, Any] | _Accumulator") -> _Self:
        self._images += [other] if isinstance(other, tuple) else other._images
        return self

    def _captions(self) -> tuple[Captions, Captions]:
        references = {at: group for at, (_, group) in enumerate(self._images)}
        return references, {at: [text] for at, (text, _) in enumerate(self._images)}


class CiderScorer(_Accumulator):
    """CIDEr-D."""

    def __init__(
        self, test: str | None = None, refs: Sequence[str] | None = None, n: int = 4, sigma: float = 6.0
    ) -> None:
        super().__init__(test, refs, n)
        self.sigma = sigma

    def compute_score(self, option: object = None, verbose: int = 0) -> tuple[np.float64, Floats]:
        """Return the mean score, and the score of each image."""
        return Cider(n=self.n, sigma=self.sigma).compute_score(*self._captions())


class BleuScorer(_Accumulator):
    """BLEU-1 to BLEU-n."""

    def compute_score(
        self, option: str | None = None, verbose: int = 0
    ) -> tuple[list[float], list[list[float]]]:
        """Return what `Bleu.compute_score` does. `option` names the reference length that brevity goes by."""
        bleu, (gts, res) = Bleu(self.n), self._captions()
        option = option or ("average" if len(gts) == 1 else "closest")
        if option == "closest":
            return bleu.compute_score(gts, res, verbose)
        if option not in _REFERENCE_LENGTHS:
            raise InputError(unknown_name("option", option, ["closest", *_REFERENCE_LENGTHS]))
        rows, choose = self._rows(gts, res), _REFERENCE_LENGTHS[option]
        statistics = bleu._scorer.measure(rows)
        lengths = [choose([len(text.split()) for text in group]) for group in gts.values()]
        columns = {**statistics.columns, "reference_length": np.array(lengths, np.float64)}
        return bleu._report(Result(bleu._scorer, replace(statistics, columns=columns)), rows, verbose)
