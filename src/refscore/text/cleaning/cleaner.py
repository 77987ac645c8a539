"""The named repairs of one text. Some are made by default, and `clean=` asks for the others."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence

from refscore._runtime.errors import InputError, InputTypeError, unknown_name
from refscore.text.cleaning.chat import (
    NLLB_TAG,
    REASONING,
    SPECIAL_TOKENS,
    last_answer,
    without_reasoning,
    without_special_tokens,
)
from refscore.text.cleaning.markdown import has_markdown, without_markdown
from refscore.text.cleaning.pipelines import SENTENCE_MARKS, detokenized, with_line_breaks
from refscore.text.cleaning.preamble import has_preamble, without_preamble
from refscore.text.cleaning.subwords import SUBWORDS, joined_subwords

Repair = Callable[[str], str]

#: The default repairs in the order in which they run, each with a pattern that finds the texts that need it.
_MARKS = {
    "reasoning": (without_reasoning, "|".join(REASONING)),
    "special-tokens": (without_special_tokens, "|".join([*SPECIAL_TOKENS, "startseq ", NLLB_TAG])),
    "subwords": (joined_subwords, "|".join(SUBWORDS)),
    "sentence-marks": (with_line_breaks, "|".join(SENTENCE_MARKS)),
}
#: What `clean=` can name, in the order in which it runs.
REPAIRS: dict[str, Repair] = {
    **{name: step for name, (step, _) in _MARKS.items()},
    "special-tokens": lambda text: last_answer(without_special_tokens(text)),
    "moses": detokenized,
    "markdown": without_markdown,
    "preamble": without_preamble,
}
_GROUPS = {"llm": ("reasoning", "special-tokens", "markdown", "preamble")}
#: These repairs skip a row whose references have the same marks, since there they are part of the answer.
_ALSO_TEXT = (without_markdown, has_markdown), (without_preamble, has_preamble)


def unmarked(text: str) -> tuple[str, list[str]]:
    """Return a text without the marks that are never content, and the kinds that it had."""
    kinds = []
    for kind, (step, pattern) in _MARKS.items():
        if re.search(pattern, text) and (repaired := step(text)) != text:
            text = repaired
            kinds.append(kind)
    return text, kinds


class Cleaner:
    """Applies the named repairs in their fixed order, and then the user's functions in the order given."""

    def __init__(self, clean: object) -> None:
        items = _items(clean)
        asked = {name for item in items if isinstance(item, str) for name in _names(item)}
        self.names = [name for name in REPAIRS if name in asked]
        functions: list[Repair] = list(filter(callable, items))  # type: ignore[arg-type]
        self.steps = (*map(REPAIRS.__getitem__, self.names), *functions)
        labels = [f"custom({getattr(each, '__qualname__', type(each).__qualname__)})" for each in functions]
        #: For the signature. None if there is nothing to do.
        self.name = "+".join(self.names + labels) or None

    def __call__(self, text: str, references: Sequence[str] = ()) -> str:
        for step in self.steps:
            if not any(step is repair and any(map(has, references)) for repair, has in _ALSO_TEXT):
                text = step(text)
        return text


def _items(clean: object) -> list[object]:
    if clean is None or clean is False:
        return []
    several = isinstance(clean, Iterable) and not isinstance(clean, str | bytes | Mapping)
    items = list(clean) if several else [clean]  # type: ignore[call-overload]
    if not all(isinstance(item, str) or callable(item) for item in items):
        raise InputTypeError(
            f"clean must be a repair's name such as 'llm', a function, or a list of them, not {clean!r:.80}."
        )
    return items


def _names(text: str) -> Iterable[str]:
    for name in text.lower().replace("_", "-").replace(",", " ").replace("+", " ").split():
        if name not in REPAIRS and name not in _GROUPS:
            raise InputError(unknown_name("repair", name, [*_GROUPS, *REPAIRS]))
        yield from _GROUPS.get(name, (name,))
