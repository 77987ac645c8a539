"""From pycocoevalcap's dictionaries, keyed by image, to checked rows."""

from collections.abc import Mapping, Sequence
from typing import Any

from refscore.errors import InputError, InputTypeError
from refscore.text.batch import Batch
from refscore.text.checks import check_texts

#: Each image's captions, by its id.
Captions = Mapping[Any, Sequence[str]]


def rows_of(gts: Captions, res: Captions) -> Batch:
    """Return one row per image, in the order of `gts`. Errors name the image."""
    _check_images(gts, res)
    groups, candidates = list(gts.values()), [res[image] for image in gts]
    if set(map(type, groups + candidates)) == {list} and set(map(len, candidates)) == {1}:
        try:
            return Batch.check([candidate for (candidate,) in candidates], groups)
        except (TypeError, ValueError):
            pass  # That error counts rows. The slower check below names the image.
    predictions, references = zip(*(_checked_row(gts, res, image) for image in gts), strict=True)
    return Batch.check(predictions, references)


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
