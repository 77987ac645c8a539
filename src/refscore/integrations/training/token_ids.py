"""Reading what a Trainer hands to `compute_metrics`: rows of token ids, in any of its layouts."""

from collections.abc import Mapping, Sequence
from itertools import chain, repeat
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from refscore._runtime.errors import InputError, warn
from refscore.integrations.distributed.collective import on_every_rank, rank_and_size

Ids = NDArray[np.int32]

#: The Trainer's padding, in labels, inputs and predictions alike. No tokenizer can decode it.
_IGNORED = -100
#: `generate`'s default limit, counted with and without the decoder's start token.
_DEFAULT_LENGTHS = (20, 21)

_LOGITS = (
    "The predictions are logits, not generated token ids. Use Seq2SeqTrainer, with predict_with_generate=True"
    " in its Seq2SeqTrainingArguments. For a decoder-only model, use refscore.GenerationCallback."
)
_MAYBE_PROMPTED = (
    "The predictions may start with their prompts, as a decoder-only model's do. Set"
    ' include_for_metrics=["inputs"] in the training arguments, so that the prompts can be removed. If the'
    " predictions hold no prompt, as for a captioning model, pass strip_prompt=False."
)
_COPY_OR_SILENCE = (
    "Every prediction is its input and nothing more. Pass strip_prompt=False if the model is an"
    " encoder-decoder that copied its input, or strip_prompt=True if it is a decoder that added nothing."
)
_ANSWER_IN_PROMPT = (
    "The model's inputs already contain the labels, so it was shown the answers that it is scored on. For"
    " evaluation by generation, use refscore.GenerationCallback."
)
_CUT_SHORT = (
    "Generation stopped at {} tokens, before some predictions were as long as their labels, which lowers the"
    " scores. Raise generation_max_length in the training arguments."
)


class Generation(NamedTuple):
    """One example's token ids. Only the label still holds the Trainer's -100."""

    prediction: Ids
    label: Ids
    #: None unless the Trainer includes the inputs, and they are token ids.
    input: Ids | None


def read_generations(output: Any) -> list[Generation]:
    """Read an `EvalPrediction`, or a pair of predictions and labels. Of several beams, the best is kept."""
    is_pair = not hasattr(output, "label_ids")
    generated, targets = output[:2] if is_pair else (output.predictions, output.label_ids)
    predictions, labels = _rows(generated), _rows(targets)
    if predictions is None:
        raise InputError(_LOGITS)
    if targets is None:  # Raw references can stand in for them.
        labels = [row[:0] for row in predictions]
    if not labels:
        raise InputError("The labels must be token ids, one sequence for each example.")
    beams, extra = divmod(len(predictions), len(labels))
    if extra or not beams or (beams > 1 and rank_and_size()[1] > 1):
        raise InputError(
            f"There are {len(predictions)} predictions for {len(labels)} labels. With several processes, the"
            " Trainer can gather only num_return_sequences=1."
        )
    inputs = _input_rows(getattr(output, "inputs", None), len(labels))
    return list(map(Generation, map(_unpadded, predictions[::beams]), labels, inputs or repeat(None)))


def without_prompts(rows: list[Generation], tokenizer: Any, strip_prompt: bool | None) -> list[Ids]:
    """Return the predictions without their prompts, or refuse if the tokens leave those in doubt."""
    predictions = [row.prediction for row in rows]
    inputs = [row.input for row in rows if row.input is not None]
    if strip_prompt is False:
        return predictions
    if len(inputs) < len(rows):
        # Whisper's output lacks its start token, but no decoder-only model uses its tokenizer.
        is_whisper = hasattr(tokenizer, "set_prefix_tokens")
        if strip_prompt or not (is_whisper or _have_decoder_start(predictions, tokenizer)):
            raise InputError(_MAYBE_PROMPTED)
        return predictions
    answers = []
    for at, (row, prompt) in enumerate(zip(predictions, inputs, strict=True)):
        # A decoder-only model returns its whole input, and adds at least one token to it.
        if len(row) <= len(prompt) or not np.array_equal(row[: len(prompt)], prompt):
            if strip_prompt:
                raise InputError(f"strip_prompt=True, but prediction {at} does not continue its prompt.")
            return predictions
        answers.append(row[len(prompt) :])
    # Only a BERT-to-BERT model starts and ends its output with the same tokens as its input.
    if tokenizer.sep_token_id in inputs[0] and not strip_prompt and not any(decode(tokenizer, answers)):
        raise InputError(_COPY_OR_SILENCE)
    if _hold_labels(inputs, [row.label for row in rows], tokenizer):
        raise InputError(_ANSWER_IN_PROMPT)
    return answers


def decode(tokenizer: Any, rows: Sequence[Ids]) -> list[str]:
    """Return each row's text, without padding and special tokens."""
    texts = tokenizer.batch_decode([_unpadded(row).tolist() for row in rows], skip_special_tokens=True)
    return [text.strip() for text in texts]


def unknown_id(tokenizer: Any) -> int | None:
    """Return the token for characters that the tokenizer lacks, unless it has another use, as in GPT-2."""
    others = tokenizer.bos_token_id, tokenizer.eos_token_id, tokenizer.pad_token_id
    return None if tokenizer.unk_token_id in others else tokenizer.unk_token_id


def wordless_ids(tokenizer: Any) -> set[int]:
    """Return the tokens that decoding with `skip_special_tokens` leaves out."""
    added = getattr(tokenizer, "added_tokens_decoder", {})
    return {*tokenizer.all_special_ids, *(number for number, token in added.items() if token.special)}


def _padding(tokenizer: Any) -> Any:
    return tokenizer.eos_token_id if tokenizer.pad_token_id is None else tokenizer.pad_token_id


def _unpadded(row: Ids) -> Ids:
    return row.compress(row != _IGNORED)


def _have_decoder_start(predictions: list[Ids], tokenizer: Any) -> bool:
    """Whether all start with an encoder-decoder's start token, which no prompt starts with.

    That is the padding token for T5 and Marian, the end token for BART, and a language code for mBART.
    It proves nothing if the tokenizer pads on the left, starts texts with that token, or adds no end token.
    """
    text, starts = tokenizer.encode("a"), {int(token) for row in predictions for token in row[:1]}
    if tokenizer.padding_side == "left" or text[-1] not in wordless_ids(tokenizer) - {unknown_id(tokenizer)}:
        return False
    known = {
        tokenizer.pad_token_id,
        tokenizer.eos_token_id,
        *getattr(tokenizer, "lang_code_to_id", {}).values(),
    }
    return len(starts) == 1 and starts <= known - {text[0]}


def _hold_labels(rows: list[Ids], labels: list[Ids], tokenizer: Any) -> bool:
    """Whether all rows have their labels' tokens in the same places, as a decoder's training inputs do."""
    for row, label in zip(rows, labels, strict=True):
        places = np.flatnonzero(np.isin(label, [_IGNORED, _padding(tokenizer)], invert=True))
        if len(places) and (places[-1] >= len(row) or not np.array_equal(row[places], label[places])):
            return False
    return any(token_counts(labels, tokenizer))


def token_counts(rows: list[Ids], tokenizer: Any) -> list[int]:
    """Return the length of each row without its padding."""
    padding = _padding(tokenizer)
    return [int(np.count_nonzero((row != _IGNORED) & (row != padding))) for row in rows]


def warn_if_cut_short(rows: list[Generation], answers: list[Ids], tokenizer: Any) -> None:
    """Warn if the length limit stopped a prediction before it was as long as its label."""
    predictions, labels = [row.prediction for row in rows], [row.label for row in rows]
    widest, end = max(map(len, predictions)), tokenizer.eos_token_id
    # Where no text has an end token, its absence says nothing.
    if end is None or not (widest in _DEFAULT_LENGTHS or end in np.concatenate([*labels, *predictions])):
        return
    for row, answer, label_length in zip(predictions, answers, token_counts(labels, tokenizer), strict=True):
        if not len(row) or len(row) < widest or row[-1] == _padding(tokenizer):
            continue
        # BART is made to end its last token with the end of sequence, even in mid-sentence.
        if (row[-1] != end or widest in _DEFAULT_LENGTHS) and label_length > len(answer):
            warn(_CUT_SHORT.format(len(answer)))
            return


def _input_rows(inputs: Any, count: int) -> list[Ids] | None:
    if isinstance(inputs, Mapping):
        # Under batch_eval_metrics this is the whole batch, and unlike the predictions it is not gathered.
        own = _rows(inputs.get("input_ids"))
        rows = None if own is None else list(chain.from_iterable(on_every_rank(lambda: own)))[:count]
    else:
        rows = _rows(inputs)
    return list(map(_unpadded, rows)) if rows is not None and len(rows) == count else None


def _rows(value: Any) -> list[Ids] | None:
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
