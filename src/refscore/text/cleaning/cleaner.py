"""From the value of `clean=` to a function on one text."""

from collections.abc import Callable, Iterable, Mapping

from refscore.errors import InputError, InputTypeError, unknown_name
from refscore.text.cleaning.chat import without_reasoning, without_special_tokens
from refscore.text.cleaning.markdown import without_markdown
from refscore.text.cleaning.pipelines import detokenized, joined_subwords, with_line_breaks

Repair = Callable[[str], str]

#: In the order in which they run, which is from the outermost wrapping inwards.
REPAIRS: dict[str, Repair] = {
    "reasoning": without_reasoning,
    "special-tokens": without_special_tokens,
    "subwords": joined_subwords,
    "sentence-marks": with_line_breaks,
    "moses": detokenized,
    "markdown": without_markdown,
}
_GROUPS = {"llm": ("reasoning", "special-tokens", "markdown")}


class Cleaner:
    """Applies the named repairs in their fixed order, and then the user's functions in the order given."""

    def __init__(self, clean: object) -> None:
        items = _items(clean)
        asked = {name for item in items if isinstance(item, str) for name in _names(item)}
        names = [name for name in REPAIRS if name in asked]
        #: The user's own steps.
        self.functions: list[Repair] = list(filter(callable, items))  # type: ignore[arg-type]
        self.steps = (*map(REPAIRS.__getitem__, names), *self.functions)
        #: For the signature. None if there is nothing to do.
        self.name = "+".join(names + ["custom"] * len(self.functions)) or None

    def __call__(self, text: str) -> str:
        for step in self.steps:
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
