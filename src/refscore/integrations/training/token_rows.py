"""Reading what a Trainer hands to `compute_metrics`: rows of token ids, in any of its layouts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, takewhile
from typing import Any

import numpy as np
from numpy.typing import NDArray

from refscore._runtime.errors import InputError, warn
from refscore.integrations.distributed.collective import on_every_rank

Row = NDArray[np.int32]

#: The Trainer's padding, in labels, inputs and predictions alike. No tokenizer can decode it.
_IGNORED = -100
#: `generate`'s default limit, counted with and without the decoder's start token.
_DEFAULT_LENGTHS = (20, 21)
#: Predictions that are this many times as long as their labels have room for a prompt.
_PROMPTED_LENGTH = 1.1

_LOGITS = (
    "The predictions are logits, not generated token ids. Use Seq2SeqTrainer, with predict_with_generate=True"
    " in its Seq2SeqTrainingArguments. For a decoder-only model, use refscore.GenerationCallback."
)
_ASK_FOR_INPUTS = 'Set include_for_metrics=["inputs"] in the training arguments, so that it can be removed'
_MAYBE_PROMPTED = (
    "The predictions look like a decoder-only model's, which start with the prompt."
    f" {_ASK_FOR_INPUTS}. If they hold no prompt, pass strip_prompt=False."
)
_ANSWER_IN_PROMPT = (
    "The model's inputs already contain the labels, so it was shown the answers that it is scored on. For"
    " evaluation by generation, use refscore.GenerationCallback."
)
_CUT_SHORT = (
    "Generation stopped at {} tokens, before some predictions were as long as their labels, which lowers the"
    " scores. Raise generation_max_length in the training arguments."
)


@dataclass
class Generations:
    """One row of ids per example in each list, with the padding still in place."""

    predictions: list[Row]
    labels: list[Row]
    #: None unless the Trainer includes them, and they are token ids.
    inputs: list[Row] | None
    #: How many sequences were generated for each example. Only the first, the best beam, is kept.
    sequences: int

    @classmethod
    def read(cls, output: Any) -> "Generations":
        """Read an `EvalPrediction`, or a pair of predictions and labels."""
        is_pair = not hasattr(output, "label_ids")
        generated, targets = output[:2] if is_pair else (output.predictions, output.label_ids)
        predictions, labels = _rows(generated), _rows(targets)
        if predictions is None:
            raise InputError(_LOGITS)
        if targets is None:  # Raw references can stand in for them.
            labels = [row[:0] for row in predictions]
        if not labels:
            raise InputError("The labels must be token ids, one sequence for each example.")
        sequences, extra = divmod(len(predictions), len(labels))
        if extra or not sequences:
            raise InputError(_uneven(f"There are {len(predictions)} predictions for {len(labels)} labels."))
        inputs = _input_rows(getattr(output, "inputs", None), len(labels))
        return cls(predictions[::sequences], labels, inputs, sequences)

    @classmethod
    def join(cls, batches: Sequence["Generations"]) -> "Generations":
        """Put the batches of one evaluation end to end."""
        if len({batch.sequences for batch in batches}) > 1:
            raise InputError(_uneven("The batches differ in their number of predictions per label."))
        has_inputs = all(batch.inputs is not None for batch in batches)
        return cls(
            [row for batch in batches for row in batch.predictions],
            [row for batch in batches for row in batch.labels],
            [row for batch in batches for row in batch.inputs or ()] if has_inputs else None,
            batches[0].sequences,
        )

    def answers(self, tokenizer: Any, strip_prompt: bool | None) -> list[Row]:
        """Return the predictions without any prompt. `strip_prompt=None` finds out if there is one."""
        answers = (
            self.predictions if strip_prompt is False else self._without_prompts(tokenizer, strip_prompt)
        )
        _warn_if_cut_short(self.predictions, answers, self.labels, tokenizer)
        return answers

    def unknown_share(self, tokenizer: Any) -> float:
        """Return the share of the labels' tokens that are the unknown token."""
        unknown = np.count_nonzero(np.concatenate(self.labels) == unknown_id(tokenizer))
        return int(unknown) / max(_count_tokens(self.labels, tokenizer), 1)

    def _without_prompts(self, tokenizer: Any, required: bool | None) -> list[Row]:
        if self.inputs is None:
            if required:
                raise InputError(f"strip_prompt=True, but the prompt is not known. {_ASK_FOR_INPUTS}.")
            if self._masked_prompts_precede_labels(tokenizer):
                raise InputError(_ANSWER_IN_PROMPT)
            if self._look_decoder_only(tokenizer):
                raise InputError(_MAYBE_PROMPTED)
            return self.predictions
        prompts = list(map(_unpadded, self.inputs))
        pairs = list(zip(map(_unpadded, self.predictions), prompts, strict=True))
        echoed = [np.array_equal(row[: len(prompt)], prompt) for row, prompt in pairs]
        if not all(echoed):
            if required:
                raise InputError(f"strip_prompt=True, but prediction {echoed.index(False)} lacks its prompt.")
            return self.predictions
        answers = [row[len(prompt) :] for row, prompt in pairs]
        if not required and _are_copies(prompts, answers, tokenizer):
            return self.predictions
        if _hold_labels(prompts, self.labels, tokenizer):
            raise InputError(_ANSWER_IN_PROMPT)
        return answers

    def _masked_prompts_precede_labels(self, tokenizer: Any) -> bool:
        """Whether the predictions are a prompt that the labels mask, followed by the labels themselves."""
        if not _hold_labels(self.predictions, self.labels, tokenizer):
            return False
        pairs = zip(self.predictions, self.labels, strict=True)
        return any(decode(tokenizer, [row[: np.argmax(labels != _IGNORED)] for row, labels in pairs]))

    def _look_decoder_only(self, tokenizer: Any) -> bool:
        if getattr(tokenizer, "padding_side", None) == "left":
            return True
        # GPT's and Llama's tokenizers end no text with a special token. As the decoder of a captioning
        # model they still start every prediction with the same one.
        special = set(getattr(tokenizer, "all_special_ids", ()))
        starts = {int(row[0]) for row in self.predictions if len(row)}
        if not special or (len(starts) == 1 and starts <= special):
            return False
        if not special.isdisjoint(tokenizer.encode("a")[-1:]):
            return False
        # Texts that were merely encoded, not generated, have no end token and are about as long as labels.
        predicted, labelled = (_count_tokens(rows, tokenizer) for rows in (self.predictions, self.labels))
        return _any_ends(self.predictions, tokenizer) or predicted > _PROMPTED_LENGTH * labelled


def decode(tokenizer: Any, rows: Sequence[Row]) -> list[str]:
    """Return each row's text, without padding and special tokens."""
    texts = tokenizer.batch_decode([_unpadded(row).tolist() for row in rows], skip_special_tokens=True)
    return [text.strip() for text in texts]


def decode_answers(tokenizer: Any, rows: Sequence[Row]) -> list[str]:
    """Decode likewise, but keep the unknown token: dropping that wrong word would raise precision."""
    texts, unknown = decode(tokenizer, rows), unknown_id(tokenizer)
    for at, row in enumerate(rows):
        if unknown is not None and unknown in row:
            hidden, (first, *rest) = wordless_ids(tokenizer), _unpadded(row).tolist()
            # Llama pads with it after the end of sequence, which is also BART's first token.
            said = [first, *takewhile(lambda token: token != tokenizer.eos_token_id, rest)]
            texts[at] = tokenizer.decode([token for token in said if token not in hidden]).strip()
    return texts


def unknown_id(tokenizer: Any) -> int | None:
    """Return the token for characters that the tokenizer lacks, unless it has another use, as in GPT-2."""
    unknown, *others = (getattr(tokenizer, f"{name}_token_id", None) for name in ("unk", "bos", "eos", "pad"))
    return None if unknown in others else unknown


def wordless_ids(tokenizer: Any) -> set[int]:
    """Return the special tokens that stand for no text."""
    added = getattr(tokenizer, "added_tokens_decoder", {})
    special = {*tokenizer.all_special_ids, *(number for number, token in added.items() if token.special)}
    return special - {unknown_id(tokenizer)}


def _unpadded(row: Row) -> Row:
    return row.compress(row != _IGNORED)


def _are_copies(prompts: list[Row], answers: list[Row], tokenizer: Any) -> bool:
    """Whether predictions that start with their inputs are copies of them, and not continuations."""
    if not any(map(len, answers)):  # A decoder-only model adds at least one token.
        return True
    # A BERT-to-BERT model that copies its input repeats the separator too, and is then padded.
    separator = getattr(tokenizer, "sep_token_id", None)
    return all(separator in prompt for prompt in prompts) and not any(decode(tokenizer, answers))


def _hold_labels(rows: list[Row], labels: list[Row], tokenizer: Any) -> bool:
    """Whether all rows have their labels' tokens in the same places, as a decoder's training inputs do."""
    for row, label in zip(rows, labels, strict=True):
        places = np.flatnonzero(np.isin(label, _fillers(tokenizer), invert=True))
        if len(places) and (places[-1] >= len(row) or not np.array_equal(row[places], label[places])):
            return False
    return _count_tokens(labels, tokenizer) > 0


def _count_tokens(rows: list[Row], tokenizer: Any) -> int:
    return int(np.isin(np.concatenate(rows), _fillers(tokenizer), invert=True).sum())


def _any_ends(rows: list[Row], tokenizer: Any) -> bool:
    """Whether any row has the end-of-sequence token."""
    return getattr(tokenizer, "eos_token_id", None) in np.concatenate(rows)


def _fillers(tokenizer: Any) -> list[int]:
    """Return the ids that the Trainer pads with."""
    ids = (getattr(tokenizer, name, None) for name in ("pad_token_id", "eos_token_id"))
    return [_IGNORED, next((each for each in ids if each is not None), _IGNORED)]


def _warn_if_cut_short(predictions: list[Row], answers: list[Row], labels: list[Row], tokenizer: Any) -> None:
    end, fillers = getattr(tokenizer, "eos_token_id", None), _fillers(tokenizer)
    widest = max(len(_unpadded(row)) for row in predictions)
    # Where no text has an end token, its absence says nothing.
    if end is None or not (widest in _DEFAULT_LENGTHS or _any_ends([*labels, *predictions], tokenizer)):
        return
    for row, answer, label in zip(map(_unpadded, predictions), map(_unpadded, answers), labels, strict=True):
        if not len(row) or len(row) < widest or row[-1] in fillers:
            continue
        # BART is made to end its last token with the end of sequence, even in mid-sentence.
        stopped = row[-1] != end or widest in _DEFAULT_LENGTHS
        if stopped and _count_tokens([label], tokenizer) > len(answer):
            warn(_CUT_SHORT.format(len(answer)))
            return


def _uneven(what: str) -> str:
    return f"{what} With several processes, the Trainer can gather only num_return_sequences=1."


def _input_rows(inputs: Any, count: int) -> list[Row] | None:
    if isinstance(inputs, Mapping):
        # Under batch_eval_metrics this is the whole batch, and unlike the predictions it is not gathered.
        own = _rows(inputs.get("input_ids"))
        rows = None if own is None else list(chain.from_iterable(on_every_rank(lambda: own)))[:count]
    else:
        rows = _rows(inputs)
    return rows if rows is not None and len(rows) == count else None


def _rows(value: Any) -> list[Row] | None:
    """Return the rows of an array, a tensor or a list of batches, or None if they are not token ids."""
    if isinstance(value, tuple) and value and getattr(value[0], "ndim", 0) >= 2:
        return _rows(value[0])  # A model's further outputs, such as encoder states, follow the first.
    if hasattr(value, "is_floating_point"):
        value = None if value.is_floating_point() else value.cpu().numpy()
    if isinstance(value, np.ndarray) and value.dtype != object:
        is_ids = value.ndim in (1, 2) and np.issubdtype(value.dtype, np.integer)
        return list(np.atleast_2d(value).astype(np.int32)) if is_ids else None
    if not isinstance(value, list | tuple | np.ndarray):
        return None
    if all(isinstance(item, int | np.integer) for item in value):
        return [np.array(value, np.int32)]
    batches = [_rows(item) for item in value]
    return None if any(rows is None for rows in batches) else [row for rows in batches for row in rows or ()]
