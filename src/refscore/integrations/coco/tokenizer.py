"""pycocoevalcap's `PTBTokenizer`."""

import re
from collections.abc import Iterable, Mapping
from itertools import chain, islice, pairwise
from typing import Any

import numpy as np

from refscore._runtime.errors import InputError, InputTypeError
from refscore.integrations.coco.captions import REPAIR_ADVICE, CaptionScorer
from refscore.text.batch import Batch
from refscore.text.checks import as_list, check_texts
from refscore.text.inspection.inspector import unrepaired
from refscore.text.inspection.sample import Sample
from refscore.text.inspection.shapes import one_sided_lists
from refscore.text.tokenizers.ptb.tokenizer import PtbTokenizer
from refscore.text.tokenizers.ptb.words import NUMBER_LABELS

#: Each image's annotations, by its id. An annotation has its text under "caption".
Annotations = Mapping[Any, Iterable[Mapping[str, Any] | str]]

_PTB = PtbTokenizer()
# The last tokens whose full stop depends on what follows: "B." before "A dog", and "No." before "2 dogs".
_DOUBTFUL_END = re.compile(rf"[a-z]\.?|{'|'.join(NUMBER_LABELS)}")


class PTBTokenizer(CaptionScorer):
    """Lower-cases captions, splits them as the Penn Treebank does, and drops most punctuation."""

    def __init__(self, verbose: bool = True) -> None:
        """`verbose` silences the jar in some forks. Here nothing is printed anyway."""

    def tokenize(self, captions_for_image: Annotations) -> dict[Any, list[str]]:
        """Return each image's captions as tokens joined by spaces. An image with none is left out.

        >>> PTBTokenizer().tokenize({7: [{"caption": "The man's dog runs."}]})
        {7: ["the man 's dog runs"]}
        """
        groups = captions_by_image(captions_for_image)
        # Special tokens must be found now, because the scorers will see "<|im_end|>" as five tokens.
        if texts := Batch.check(_checked(groups)):
            images = [image for image, group in groups.items() for _ in group]
            self._warn(unrepaired(texts, REPAIR_ADVICE) | one_sided_lists(Sample(texts)), images)
        return tokenized(groups)


def captions_by_image(annotations: Annotations) -> dict[Any, list[Any]]:
    """Return the texts of each image's annotations."""
    if not isinstance(annotations, Mapping):
        kind = type(annotations).__name__
        raise InputTypeError(f"captions_for_image must be a dict of image id: [annotations], not {kind}.")
    return {image: _captions_of(image, group) for image, group in annotations.items()}


def tokenized(groups: Mapping[Any, list[Any]]) -> dict[Any, list[str]]:
    """Return the captions as tokens joined by spaces. An image with none is left out."""
    lines = iter(_tokenize_as_one_file(_checked(groups)))
    return {image: list(islice(lines, len(group))) for image, group in groups.items() if group}


def _captions_of(image: Any, annotations: object) -> list[Any]:
    listed = as_list(annotations, f"captions[{image!r}]")
    try:
        return [item if isinstance(item, str) else item["caption"] for item in listed]
    except (LookupError, TypeError):
        raise InputError(f'Each annotation of image {image!r} must be a dict with a "caption".') from None


def _checked(groups: Mapping[Any, list[Any]]) -> list[str]:
    try:
        return check_texts(list(chain.from_iterable(groups.values())), "captions")
    except (TypeError, ValueError):
        pass  # That error counts captions. The slower check below names the image.
    return [text for image, group in groups.items() for text in check_texts(group, f"captions[{image!r}]")]


def _tokenize_as_one_file(captions: list[str]) -> list[str]:
    """Tokenise as the jar does. It reads one file, so a line's start can change the end of the last."""
    tokens = _PTB.encode(captions)
    words = np.array(tokens.vocabulary, object)[tokens.ids].tolist()
    lines = [" ".join(words[start:stop]) for start, stop in pairwise(tokens.offsets.tolist())]
    doubtful = set(filter(_DOUBTFUL_END.fullmatch, tokens.vocabulary))
    for line, text in enumerate(lines):
        if text.rpartition(" ")[2] in doubtful and captions[line].rstrip().endswith("."):
            # The added word keeps the next caption's own full stop from being in doubt too.
            following = f"{_text_after(captions, line)} x"
            both = _PTB.split(f"{captions[line]} {following}")
            lines[line] = " ".join(both[: len(both) - len(_PTB.split(following))])
    return lines


def _text_after(captions: list[str], line: int) -> str:
    """Return the next caption that is not blank, with a space for each blank one before it."""
    for later in range(line + 1, len(captions)):
        if captions[later].strip():
            return " " * (later - line - 1) + captions[later]
    return ""
