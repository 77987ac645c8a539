"""SPIDEr (Liu et al., 2017): the mean of CIDEr-D and SPICE."""

from collections.abc import Mapping
from typing import Any, ClassVar

from refscore._runtime.errors import InputError, unknown_name
from refscore.core.blend import Blend, Term
from refscore.core.options import share_out
from refscore.core.scorer import Scorer
from refscore.scorers.cider_d.scorer import CiderDScorer
from refscore.scorers.spice.scorer import SpiceScorer

_PARTS: tuple[type[Scorer[Any]], ...] = (CiderDScorer, SpiceScorer)


class SpiderScorer(Blend):
    """It takes the options of both metrics."""

    name = "spider"
    variants: ClassVar[Mapping[str, Mapping[str, object]]] = {"coco": {}}

    def __init__(self, variant: str | None = None, **options: Any) -> None:
        if variant not in (None, *self.variants):
            raise InputError(unknown_name("spider variant", variant, self.variants))
        shares = share_out(options, [part.option_types() for part in _PARTS], self.name)
        terms = [
            Term(part("coco", **share), part.name, 0.5) for part, share in zip(_PARTS, shares, strict=True)
        ]
        super().__init__(terms, self.name, "SPIDEr")

    @classmethod
    def option_types(cls) -> dict[str, Any]:
        return {name: kind for part in _PARTS for name, kind in part.option_types().items()}
