"""From pycocoevalcap's dictionaries, keyed by image, to checked and inspected rows."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from refscore._runtime.errors import InputError, InputTypeError, RefscoreWarning
from refscore._runtime.kernels import Floats
from refscore._runtime.locks import cached_property
from refscore._runtime.messages import Option
from refscore.integrations.first_warnings import FirstWarnings
from refscore.text.batch import Batch
from refscore.text.checks import check_texts
from refscore.text.inspection.inspector import inspect, unrepaired
from refscore.text.inspection.sample import WarningCounts
from refscore.text.inspection.shapes import empty_texts
from refscore.text.tokenizers.base import Tokenizer
from refscore.text.tokenizers.plain import WhiteSpaceTokenizer

#: Each image's captions, by its id.
Captions = Mapping[Any, Sequence[str]]
#: pycocoevalcap counts n-grams up to this length, whatever its n.
COUNTED_ORDERS = 4
REPAIR_ADVICE = "refscore's own scorers, such as refscore.CiderDScorer, repair that in the untokenised text."


class _AtSpaces(WhiteSpaceTokenizer):
    """Like `tokenizer="none"`, but it lets the inspection warn of text that has no spaces, as Chinese."""

    name = "white-space"
    splits_unspaced_text = False


class _Warnings(FirstWarnings):
    """A warning may name an option that these classes lack, so it also says which scorers have it."""

    def issue(self, warning: RefscoreWarning) -> None:
        if any(isinstance(part, Option) for part in warning.parts):
            whose = " These are options of refscore's own scorers, such as refscore.BleuScorer."
            warning.parts += (whose,)
            warning.args = (warning.worded(str),)
        super().issue(warning)


class CaptionScorer:
    """The base of all the classes. Each instance gives each warning once, and names the image."""

    def __init_subclass__(cls) -> None:
        """Refuse a subclass that overrides a step which pycocoevalcap calls and we do not."""
        theirs = {name for base in cls.__mro__ if CaptionScorer not in base.__bases__ for name in vars(base)}
        if steps := theirs & {"calc_score", "compute_doc_freq", "compute_cider"}:
            raise InputError(
                f"{cls.__name__} overrides {min(steps)}, which refscore does not call, so the score would not"
                " be yours. Use the real pycocoevalcap for this class."
            )

    @cached_property
    def _warnings(self) -> FirstWarnings:
        return _Warnings()

    def _rows(self, gts: Captions, res: Captions) -> Batch:
        rows = rows_of(gts, res)
        self._inspect(rows, _AtSpaces(), list(gts))
        return rows

    def _inspect(self, rows: Batch, tokenizer: Tokenizer, images: Sequence[Any]) -> None:
        warnings = unrepaired(rows, REPAIR_ADVICE) | inspect(rows, tokenizer, is_chosen=False)
        self._warn(warnings | empty_texts(rows, rows), images)

    def _warn(self, warnings: WarningCounts, images: Sequence[Any]) -> None:
        for warning in RefscoreWarning.all_of(warnings, len(images)):
            warning.move(lambda place: f"image {images[place.row or 0]!r}")
            self._warnings.issue(warning)


def with_mean(scores: Floats) -> tuple[np.float64, Floats]:
    """Return the corpus score and the images' scores, as `compute_score` does."""
    return scores.mean(), scores


def rows_of(gts: Captions, res: Captions) -> Batch:
    """Return one row per image, in the order of `gts`, for the caller to inspect. Errors name the image."""
    _check_images(gts, res)
    groups, candidates = list(gts.values()), [res[image] for image in gts]
    if set(map(type, groups + candidates)) == {list} and set(map(len, candidates)) == {1}:
        try:
            return replace(Batch.check([text for (text,) in candidates], groups), is_inspected=True)
        except (TypeError, ValueError):
            pass  # That error counts rows. The slower check below names the image.
    predictions, references = zip(*(_checked_row(gts, res, image) for image in gts), strict=True)
    return replace(Batch.check(predictions, references), is_inspected=True)


def some_ids(ids: Sequence[Any]) -> str:
    """List the first few ids, for an error message."""
    return ", ".join(map(repr, ids[:3])) + (f" and {len(ids) - 3:,} more" if len(ids) > 3 else "")


def _check_images(gts: Captions, res: Captions) -> None:
    """Refuse dictionaries that are empty, or are not of the same images."""
    for name, captions in (("gts", gts), ("res", res)):
        if not isinstance(captions, Mapping):
            raise InputTypeError(
                f"{name} must be a dict of image id: [captions], not {type(captions).__name__}."
            )
    if gts.keys() != res.keys():
        sides = {"res": [i for i in gts if i not in res], "gts": [i for i in res if i not in gts]}
        lacks = [f"{name} lacks {some_ids(ids)}" for name, ids in sides.items() if ids]
        raise InputError(f"gts and res must have the same image ids, but {' and '.join(lacks)}.")
    if not gts:
        raise InputError("There are no images to score.")


def _checked_row(gts: Captions, res: Captions, image: Any) -> tuple[str, list[str]]:
    references = check_texts(gts[image], f"gts[{image!r}]")
    candidates = check_texts(res[image], f"res[{image!r}]")
    if not references:
        raise InputError(f"gts[{image!r}] has no references; every image needs at least one.")
    if len(candidates) != 1:
        raise InputError(f"res[{image!r}] has {len(candidates)} captions; every image needs exactly one.")
    return candidates[0], references
