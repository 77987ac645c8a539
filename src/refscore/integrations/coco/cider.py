"""pycocoevalcap's `Cider`, and the two classes of self-critical training's pyciderevalcap."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from refscore._runtime.errors import InputError, warn
from refscore._runtime.kernels import Floats
from refscore.core.scorer import Scorer
from refscore.integrations.coco.captions import COUNTED_ORDERS, Captions, CaptionScorer, with_mean
from refscore.scorers.cider_d.idf import IdfTable
from refscore.scorers.cider_d.scorer import CiderDScorer
from refscore.text.batch import Batch

#: "corpus", a table, an IDF file, or the name of the pickle that one was converted from.
Frequencies = str | os.PathLike[str] | IdfTable


class Cider(CaptionScorer):
    """CIDEr-D. By default the document frequencies are those of the references being scored.

    pycocoevalcap ignores `test` and `refs`, and so does this.
    """

    _variant: ClassVar[str] = "coco"

    def __init__(
        self,
        test: object = None,
        refs: object = None,
        n: int = 4,
        sigma: float | None = 6.0,
        df: Frequencies = "corpus",
    ) -> None:
        self._n, self._sigma = n, sigma
        self._options = {"n": min(n, COUNTED_ORDERS), "sigma": sigma}
        fixed = {"tokenizer": "none", "idf": _table(df), "use_stemmer": False, "raw": True}
        self._scorer: Scorer[Any] = CiderDScorer(self._variant, **fixed, **self._options)

    def compute_score(self, gts: Captions, res: Captions | Sequence[Any]) -> tuple[np.float64, Floats]:
        """Return the mean score, and the score of each image.

        `res` may be a list of {"image_id": id, "caption": [text]}. Each item is then scored, in its order.
        """
        if isinstance(res, list | tuple):
            gts, res = _by_position(gts, res)
        return self._score_rows(self._rows(gts, res))  # type: ignore[arg-type]

    def method(self) -> str:
        return "CIDEr"

    def _score_rows(self, rows: Batch) -> tuple[np.float64, Floats]:
        # Scripts set these two, since COCOEvalCap and its copies take no options.
        if (options := {"n": min(self._n, COUNTED_ORDERS), "sigma": self._sigma}) != self._options:
            self._scorer, self._options = self._scorer.with_options(**options), options
        if len(rows) == 1 and self._scorer.needs_corpus_pass:
            warn(
                "CIDEr is always 0 for a single image, as in pycocoevalcap: it weighs an n-gram by how few"
                " images have it. Score all images in one call, or use refscore.CiderDScorer(idf=corpus)."
            )
            return with_mean(np.zeros(1))
        scores = np.array(self._warnings.score(self._scorer, rows).scores)
        if self._n > COUNTED_ORDERS:
            warn(
                f"As in pycocoevalcap, n={self._n} counts no n-grams longer than {COUNTED_ORDERS} and only"
                f" lowers the score. refscore.CiderDScorer(n={self._n}) counts them."
            )
            scores *= COUNTED_ORDERS / self._n
        return with_mean(scores)


class CiderD(Cider):
    """The same, with pyciderevalcap's order of arguments."""

    def __init__(self, n: int = 4, sigma: float = 6.0, df: Frequencies = "corpus") -> None:
        super().__init__(n=n, sigma=sigma, df=df)

    def method(self) -> str:
        return "CIDEr-D"


class PlainCider(Cider):
    """pyciderevalcap's `Cider`, which neither clips counts nor penalises length."""

    _variant = "paper"

    def __init__(self, n: int = 4, df: Frequencies = "corpus") -> None:
        super().__init__(n=n, sigma=None, df=df)


def _table(df: Frequencies) -> IdfTable | Path | None:
    if not isinstance(df, str | os.PathLike):
        return df
    if df == "corpus":
        return None
    # A bare name stands for data/NAME.p there.
    path = Path(df)
    path = path.with_suffix(".idf") if path.suffix in (".idf", ".p", ".pkl") else Path("data", f"{path}.idf")
    if not path.is_file():
        raise InputError(
            f"df={str(df)!r} needs the file {path}. refscore loads no pickle, since one can run any code."
            " Convert yours once, with refscore.IdfTable.from_counts(document_frequency, ref_len).save(...)."
        )
    return path


def _by_position(gts: Captions, res: Sequence[Any]) -> tuple[Captions, Captions]:
    """An image may have several captions in the list, so each is keyed by its position too."""
    references, captions = {}, {}
    for at, item in enumerate(res):
        if not isinstance(item, Mapping) or not {"image_id", "caption"} <= item.keys():
            raise InputError(f'res[{at}] must be a dict with "image_id" and "caption", not {item!r:.80}.')
        if item["image_id"] not in gts:
            raise InputError(f"gts lacks the image {item['image_id']!r} of res[{at}].")
        key = (item["image_id"], at) if item["image_id"] in captions else item["image_id"]
        references[key], captions[key] = gts[item["image_id"]], item["caption"]
    return references, captions
