"""Marks that a model or a pipeline left in the text, and that would be scored as words."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from refscore.messages import Option
from refscore.text.cleaning.chat import BARE_CONVERSATION, REASONING, SPECIAL_TOKENS
from refscore.text.cleaning.markdown import MARKDOWN
from refscore.text.cleaning.pipelines import MOSES, SENTENCE_MARKS, SUBWORDS
from refscore.text.inspection.sample import Notices, Sample, spread


class _Mark(NamedTuple):
    patterns: Sequence[str]
    description: str
    #: Whether people write it too. Then it is a sign only where the row's references have none.
    is_also_text: bool = False


#: By the name of the repair that removes them.
_MARKS = {
    "special-tokens": _Mark(SPECIAL_TOKENS, "Special tokens or chat headers, such as </s> or <|im_end|>,"),
    "reasoning": _Mark(REASONING, "Reasoning blocks or answer tags, such as <think>,"),
    "markdown": _Mark(MARKDOWN, "Code fences or Markdown marks", is_also_text=True),
    "subwords": _Mark(SUBWORDS, "Subword pieces, marked by @@, ##, ▁ or Ġ,"),
    "moses": _Mark(MOSES, "Moses escapes, such as &apos; or @-@,", is_also_text=True),
    "sentence-marks": _Mark(SENTENCE_MARKS, "Sentence marks, such as <n> or <t>,"),
}
#: For each first character, the kinds and the patterns that start with it.
_BY_START: dict[str, list[tuple[str, str]]] = defaultdict(list)
for _kind, _mark in _MARKS.items():
    for _pattern in _mark.patterns:
        _BY_START[_pattern.lstrip("\\")[0]].append((_kind, _pattern))

# Up to about this many characters are searched whole. Beyond that, marks are first looked for in a sample.
_PREDICTION_CHARACTERS, _REFERENCE_CHARACTERS = 300_000, 50_000
_SAMPLE_SHARE = 0.15
# One row of thousands may have a tag, which can ruin that row. Other marks come in numbers, or cost little.
_TAG_START = "<"
_PIECE = 64
_compiled = cache(re.compile)


def marks(sample: Sample) -> Notices:
    """Return a notice for each kind of mark in the predictions, or else in the references."""
    batch = sample.batch
    notices: Notices = {}
    found = _find(batch.predictions, _PREDICTION_CHARACTERS, seeks_tags=True)
    if any(map(BARE_CONVERSATION.match, sample.predictions)):
        bare = sample.rows(lambda text, _: BARE_CONVERSATION.match(text))
        found["special-tokens"] = sorted({*found.get("special-tokens", ()), *bare})
    in_references = _find(batch.references, _REFERENCE_CHARACTERS, seeks_tags=False)
    for kind, mark in _MARKS.items() if found or in_references else ():
        rows = found.get(kind)
        if rows and mark.is_also_text:
            groups = batch.reference_groups()
            rows = [row for row in rows if kind not in _search(groups[row])]
        repair = Option("clean", kind)
        if rows:
            sign = f"{mark.description} are scored as words"
            notices |= sample.report(kind, "predictions", rows, sign, "Use ", repair, ".")
        elif kind in in_references and not mark.is_also_text:
            ends = batch.reference_offsets[1:]
            rows = sorted(set(ends.searchsorted(in_references[kind], "right").tolist()))
            sign = f"{mark.description} in the references are scored as words"
            fix = "Remove them first: ", repair, " repairs only predictions."
            notices |= sample.report(kind, "references", rows, sign, *fix)
    return notices


def _find(texts: list[str], characters: int, *, seeks_tags: bool) -> dict[str, list[int]]:
    if len(texts) <= _PIECE:
        return _search(texts)
    most = characters * len(texts[::_PIECE]) // (sum(map(len, texts[::_PIECE])) + 1)
    if len(texts) <= most:
        return _search(texts)
    rows = spread(len(texts), max(int(most * _SAMPLE_SHARE), _PIECE))
    found = _search(list(map(texts.__getitem__, rows.tolist())))
    tagged = "\n".join([text for text in texts if _TAG_START in text] if seeks_tags else ())
    return _search(texts) if found or _any_pattern(_TAG_START).search(tagged) else {}


def _search(texts: list[str]) -> dict[str, list[int]]:
    """Return the positions of the texts that have each kind of mark.

    Looking for one character is many times faster than any pattern, so few texts meet a pattern at all.
    """
    found: dict[str, set[int]] = {}
    for first in range(0, len(texts), _PIECE):
        piece = texts[first : first + _PIECE]
        joined = "\n".join(piece)
        for start in filter(joined.__contains__, _BY_START):
            for kind, pattern in _BY_START[start] if _has_mark(joined, start) else ():
                for at, text in enumerate(piece, first):
                    if _compiled(pattern).search(text):
                        found.setdefault(kind, set()).add(at)
    return {kind: sorted(places) for kind, places in found.items()}


def _has_mark(text: str, start: str) -> bool:
    match, at = _any_pattern(start).match, text.find(start)
    while at >= 0 and not match(text, at):
        at = text.find(start, at + 1)
    return at >= 0


@cache
def _any_pattern(start: str) -> re.Pattern[str]:
    return re.compile("|".join(pattern for _, pattern in _BY_START[start]), re.MULTILINE)
