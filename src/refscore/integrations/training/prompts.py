"""An evaluation set's prompts, images, references and sources, checked before training starts."""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from refscore._runtime.errors import InputError, InputTypeError, unknown_name
from refscore._runtime.messages import Option, Place
from refscore.core.driver import Scorers, uses_sources
from refscore.integrations.training.conversations import in_blocks, is_conversation, texts_of
from refscore.text.batch import Batch
from refscore.text.checks import as_list

_USUAL_COLUMNS: dict[str, tuple[str, ...]] = {
    "prompt": ("prompt", "prompts", "messages"),
    "reference": ("references", "reference", "completion"),
    "source": ("sources", "source"),
    "image": ("images", "image"),
    # A column named "lang" may as well hold the prompts' language as the answers'.
    "lang": (),
}


class Prompt(NamedTuple):
    """What the model is given for one row."""

    row: int
    #: A text, a list of chat messages, or None for a model that takes an image alone.
    content: Any
    images: list[Any]
    #: From the columns "tools" and "chat_template_kwargs", which TRL renders the training rows with.
    template_options: dict[str, Any]


class PromptSet:
    """A dataset's prompts, references and sources. Images are read only when a batch needs them."""

    def __init__(self, dataset: Any, scorers: Scorers, chosen: Mapping[str, str | None]) -> None:
        self._dataset = dataset = _as_table(dataset)
        names = _column_names(dataset)
        found = {role: _find(role, chosen[role], names) for role in _USUAL_COLUMNS}
        self._image_column = found["image"]
        if not found["prompt"] and not found["image"]:
            raise _missing("prompt", names)
        #: Each row's language, if its column was named.
        self.lang = _column(dataset, found["lang"]) if found["lang"] else None
        given = _column(dataset, found["prompt"]) if found["prompt"] else None
        #: None for a row that has only an image.
        self.contents: list[Any] = [None] * len(dataset) if given is None else _questions(given)
        if not self.contents:
            raise InputError("The dataset has no rows.")

        references = None
        if found["reference"]:
            references = texts_of(_column(dataset, found["reference"]), "references", "assistant")
        elif given is not None and all(map(_is_answered, given)):
            references = texts_of(given, "references", "assistant")
        elif any(scorer.needs_references for scorer in scorers):
            raise _missing("reference", names)
        sources = None
        if uses_sources(scorers) and found["source"]:
            sources = texts_of(_column(dataset, found["source"]), "sources", "user")
        #: The references and sources, with empty predictions.
        self.rows = Batch.check([""] * len(self.contents), references, sources)
        if self.rows.references and all(map(_gives_away, self.contents, self.rows.reference_groups())):
            raise InputError(
                f"Each text in the column {found['prompt']!r} ends with its reference, so the model would be"
                " shown the answers. Name the column of bare prompts with ",
                Option("prompt_column"),
                ".",
            )

    def __len__(self) -> int:
        return len(self.contents)

    def prompt(self, row: int) -> Prompt:
        """Return a row's prompt, with a place in its messages for each of its images."""
        content, cells = self.contents[row], self._dataset[row]
        images = cells.get(self._image_column) if self._image_column else None
        images = [] if images is None else list(images) if isinstance(images, list | tuple) else [images]
        if not isinstance(content, list):
            return Prompt(row, content, images, {})
        options, tools = _without_nones(cells.get("chat_template_kwargs") or {}), cells.get("tools")
        if tools := json.loads(tools) if isinstance(tools, str) else _without_nones(tools):
            options["tools"] = tools
        return Prompt(row, *_with_images(_without_nones(content), images), options)


def _as_table(dataset: Any) -> Any:
    """Return a `datasets.Dataset` as it is, and anything else as a list of dicts."""
    if isinstance(getattr(dataset, "column_names", None), list) and hasattr(dataset, "select"):
        return dataset
    if hasattr(dataset, "iloc"):
        return list(map(_without_arrays, dataset.to_dict("records")))
    if isinstance(dataset, Mapping) and all(isinstance(column, list | tuple) for column in dataset.values()):
        if len(set(map(len, dataset.values()))) > 1:
            raise InputError("The dataset's columns differ in length.")
        return [dict(zip(dataset, row, strict=True)) for row in zip(*dataset.values(), strict=True)]
    is_rows = isinstance(dataset, Iterable) or hasattr(dataset, "__getitem__")
    rows = list(dataset) if is_rows else [dataset]
    if not all(isinstance(row, Mapping) for row in rows):
        raise InputTypeError(f"dataset must be one split, or a list of dicts, not {dataset!r:.80}.")
    return rows


def _without_arrays(value: Any) -> Any:
    """A frame that was read from Parquet holds its lists as arrays of objects."""
    if isinstance(value, dict):
        return {key: _without_arrays(each) for key, each in value.items()}
    is_list = isinstance(value, np.ndarray) and value.dtype == object
    return list(map(_without_arrays, value)) if is_list else value


def _column_names(dataset: Any) -> list[str]:
    if isinstance(dataset, list):
        return list(dict.fromkeys(name for row in dataset for name in row))
    return list(dataset.column_names)


def _column(dataset: Any, name: str) -> list[Any]:
    return [row.get(name) for row in dataset] if isinstance(dataset, list) else as_list(dataset[name], name)


def _find(role: str, chosen: str | None, names: Sequence[str]) -> str | None:
    if chosen is not None and chosen not in names:
        raise InputError(unknown_name(f"{role}_column", chosen, names))
    return chosen or next((name for name in _USUAL_COLUMNS[role] if name in names), None)


def _missing(role: str, names: Sequence[str]) -> InputError:
    return InputError(
        f"The dataset has no column of {role}s, such as {_USUAL_COLUMNS[role][0]!r}. It has:"
        f" {', '.join(names) or 'no rows'}. Name it with ",
        Option(f"{role}_column"),
        ".",
    )


def _is_answered(item: Any) -> bool:
    return is_conversation(item) and item[-1].get("role") == "assistant"


def _questions(column: list[Any]) -> list[Any]:
    """Return the prompts. A conversation loses its last answer, which the model must not see."""
    questions = [item[:-1] if _is_answered(item) else item for item in column]
    for row, item in enumerate(questions):
        if not (is_conversation(item) or (isinstance(item, str) and item)):
            raise InputTypeError(
                Place("prompts", row), f" must be a text or a list of chat messages, not {item!r:.80}."
            )
        if isinstance(item, str) != isinstance(questions[0], str):
            raise InputError(Place("prompts", row), " mixes chat messages and plain texts in one column.")
    return questions


def _gives_away(content: Any, references: list[str]) -> bool:
    answers = [text.strip() for text in references if text.strip() and text != content]
    return isinstance(content, str) and content.rstrip().endswith(tuple(answers))


def _with_images(messages: list[Any], images: list[Any]) -> tuple[list[Any], list[Any]]:
    if not images and not any(isinstance(message.get("content"), list) for message in messages):
        return messages, []
    messages = in_blocks(messages)
    places = [block for message in messages for block in message["content"] if block.get("type") == "image"]
    if not places:
        asker = next((message for message in messages if message.get("role") == "user"), messages[0])
        asker["content"][:0] = [{"type": "image"} for _ in images]
    inline = [block[key] for block in places for key in ("image", "path", "url") if key in block]
    return messages, images or inline


def _without_nones(value: Any) -> Any:
    """Drop keys whose value is None. Arrow adds them to messages, and they mislead chat templates."""
    if isinstance(value, Mapping):
        return {key: _without_nones(each) for key, each in value.items() if each is not None}
    return list(map(_without_nones, value)) if isinstance(value, list) else value
